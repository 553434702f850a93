#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/onnx/detail/lowerer.hpp"
#include "tfgraph_lite/onnx/detail/open_sizes.hpp"
#include "tfgraph_lite/onnx/detail/refusal.hpp"
#include "tfgraph_lite/onnx/detail/write/encode.hpp"
#include "tfgraph_lite/onnx/detail/write/order.hpp"
#include "tfgraph_lite/rewrite/detail/open_frozen.hpp"

namespace tfgraph_lite::detail::lowering {

/// Lowers a structured graph between its inputs and outputs, and encodes the result.
class Exporter {
 public:
  /// `frozen` is `optimized` with its flow given structure, and `source` the model that both came from.
  Exporter(const Model& source, const Frozen& optimized, const Frozen& frozen, const ExportOptions& options)
      : source_(source),
        optimized_(optimized),
        frozen_(frozen),
        options_(options),
        graph_(open_frozen(frozen)),
        scope_{graph_, std::vector<Values>(graph_.id_count())},
        builder_(options.opset),
        lowerer_(builder_, options, frozen.draft.skeleton()),
        file_(share_new<OnnxFile>(OnnxFile{source, options.checkpoint})),
        result_{OnnxModel(file_)} {}

  /// `layers` is what `freeze` gives, if its tensors are to be outputs.
  Result<Exported> run(const Frozen* layers, Refusal* report) {
    result_.opset = options_.opset;
    result_.warnings = frozen_.warnings;
    check_channels_first();
    name_ends();
    add_inputs();
    add_assets();
    if (!status_) return status_.error();
    std::vector<NodeRef> initializers;
    for (const std::string& name : frozen_.initializers) initializers.push_back(graph_.find(name));
    lowerer_.lower(scope_, graph_.fan_in(initializers));
    lowerer_.resources.is_initializing = false;
    lowerer_.lower(scope_, graph_.sorted_nodes());
    if (!lowerer_.status) return lowerer_.status.error();
    add_outputs();
    if (layers != nullptr) add_layers(open_frozen(*layers));

    Values roots;
    for (const End& output : outputs_) roots.push_back(output.value);
    roots.insert(roots.end(), lowerer_.required.begin(), lowerer_.required.end());
    const std::vector<OnnxNode*> nodes = list_needed(roots);
    if (const Refusal refusal = find_obstacles(nodes, optimized_); !refusal.obstacles.empty()) {
      if (report != nullptr) *report = refusal;
      return error_for(refusal);
    }
    if (!status_) return status_.error();
    name_all(nodes, names_);
    name_sizes();
    for (const OnnxNode* node : nodes) ++result_.op_counts[node->op];
    warn_of_doubles(nodes);
    result_.warnings.insert(result_.warnings.end(), builder_.warnings.begin(), builder_.warnings.end());
    return encode();
  }

 private:
  template <class... Parts>
  void fail(Errc code, const Parts&... parts) {
    if (status_) status_ = make_error(code, parts...);
  }

  void check_channels_first() {
    for (const std::string& key : options_.channels_first) {
      if (frozen_.inputs.count(key) + frozen_.outputs.count(key) != 0) continue;
      Suggestions nearest(key);
      for (const auto* ends : {&frozen_.inputs, &frozen_.outputs}) {
        for (const auto& [real, tensor] : *ends) nearest.offer(real);
      }
      fail(Errc::not_found, option_names().channels_first, " names ", in_quotes(key), ", which is no input or output",
           nearest.hint());
    }
  }

  // Keys of one input share its name. An output with an input's key gets another, and one that is no other output's.
  void name_ends() {
    Table<std::string> by_tensor;
    for (const auto& [key, tensor] : frozen_.inputs) {
      std::string& name = by_tensor[tensor];
      if (name.empty()) name = names_.claim(key);
      result_.inputs[key] = name;
    }
    for (const bool clashes : {false, true}) {
      for (const auto& [key, tensor] : frozen_.outputs) {
        if ((frozen_.inputs.count(key) != 0) == clashes) result_.outputs[key] = names_.claim(key);
      }
    }
  }

  // The order that takes an end to its layout in the ONNX model. Empty where that is TensorFlow's.
  Ints order_for(const std::string& key, const Shape& shape) {
    if (key.empty() || !is_in(key, options_.channels_first)) return {};
    if (shape.rank() >= 3) return channels_to_first(shape.rank());
    fail(Errc::bad_argument, option_names().channels_first, " needs at least three axes, and ", in_quotes(key),
         " has the shape ", to_string(shape));
    return {};
  }

  void add_end(std::vector<End>& ends, Value x, const std::string& name, const std::string& tensor, const Ints& order) {
    x->name = name;
    x->is_named = x->is_end = true;
    ends.push_back({x, x.shape()});
    sized_.push_back({tensor, name, order.empty() ? x.shape() : Shape(permuted(x.shape().sizes(), inverse(order)))});
    orders_.push_back(order);
    if (rank_of(x) < 0)
      builder_.warn(concat("the rank of ", in_quotes(name),
                           " is unknown, which some runtimes refuse; give shapes with ", option_names().inputs));
  }

  // A constant default becomes an initializer, which ONNX lets a feed replace.
  void add_input(const std::string& key, const std::string& name, const std::string& tensor) {
    const TensorRef source = graph_.find_tensor(tensor);
    TensorType type = graph_.type_of(source);
    type.dtype = plain_dtype(type.dtype);
    if (onnx_number(type.dtype) == 0)
      fail(Errc::unsupported, "the input ", in_quotes(name), " is of ", to_string(type.dtype),
           ", which ONNX has no ops for");
    const Ints order = order_for(key, type.shape);
    if (!order.empty()) type.shape = Shape(permuted(type.shape.sizes(), order));
    const Value x = builder_.new_value(type);
    add_end(inputs_, x, name, tensor, order);
    builder_.origin = &builder_.new_origin(source.node(), nullptr);
    scope_.outputs[source.node().id()] = {order.empty() ? x : channels_last(x)};
    if (source.node().op() == "PlaceholderWithDefault") {
      const std::optional<Tensor> fallback = graph_.constant(source.node().input(0));
      const Value given = fallback ? builder_.constant(*fallback) : Value();
      inputs_.back().fallback = (order.empty() ? given : transpose(given, order)).constant().value_or(Tensor());
      if (!fallback)
        builder_.warn(concat("the input ", in_quotes(name), " must be fed, since its default is not a constant"));
    }
    builder_.origin = nullptr;
    builder_.obstacle.clear();
  }

  void add_inputs() {
    Table<std::string> moved;  // By tensor, any of its keys that `channels_first` has.
    for (const auto& [key, tensor] : frozen_.inputs) {
      if (is_in(key, options_.channels_first)) moved[tensor] = key;
    }
    KeyTable added;
    for (const auto& [key, tensor] : frozen_.inputs) {
      if (added.insert(tensor)) add_input(moved[tensor], result_.inputs[key], tensor);
    }
    for (const CarriedState& state : frozen_.state) {
      result_.state.push_back({state.name, names_.claim(state.name), names_.claim(state.name + "/next")});
      add_input({}, result_.state.back().input, state.input);
    }
  }

  // Only what the model lists as an asset is read, and through its own folder.
  void add_assets() {
    const std::size_t folder = source_.path().find_last_of("/\\") + 1 + std::string_view("assets/").size();
    for (const auto& [tensor, path] : frozen_.assets) {
      const NodeRef node = graph_.find_tensor(tensor).node();
      const Result<SharedBytes> file = read_asset(source_, tail(path, folder));
      Contents contents;
      if (file) contents.file = *file;
      builder_.origin = &builder_.new_origin(node, nullptr);
      scope_.outputs[node.id()] = {builder_.new_handle(DType::string, contents)};
    }
    builder_.origin = nullptr;
  }

  void add_output(const std::string& key, const std::string& name, const std::string& tensor) {
    const TensorRef source = graph_.find_tensor(tensor);
    Value x = scope_[source];
    if (!x || x->is_sequence || (onnx_number(x.dtype()) == 0 && x->producer->obstacle.empty() && !x->is_doubtful))
      return fail(Errc::unsupported, "the output ", in_quotes(name), x ? " is a list" : " is no tensor",
                  ", and ONNX's outputs are tensors");
    builder_.origin = &builder_.new_origin(source.node(), nullptr);
    const Ints order = order_for(key, x.shape());
    if (!order.empty()) x = transpose(x, order);
    add_end(outputs_, x->producer == nullptr || x->is_end ? copy_of(x) : x, name, tensor, order);
  }

  void add_outputs() {
    for (const auto& [key, tensor] : frozen_.outputs) add_output(key, result_.outputs[key], tensor);
    for (std::size_t index = 0; index < frozen_.state.size(); ++index)
      add_output({}, result_.state[index].output, frozen_.state[index].output);
  }

  // An If or a While that has lost outputs renumbers the others, and a loop computes only those that are read.
  void add_layers(const MutableGraph& named) {
    for (const NodeRef& node : graph_.sorted_nodes()) {
      const NodeRef original = named.find(node.name());
      if (!original || (!node.calls().empty() && original.output_count() != node.output_count())) continue;
      if (node.is_fed() || node.op() == "Const" || original.op() == "Switch") continue;
      const Values& outputs = scope_.outputs[node.id()];
      for (std::size_t port = 0; port < outputs.size(); ++port) {
        const Value x = outputs[port];
        const std::string tensor = concat(node.name(), ':', port);
        const bool is_tensor =
            x && x->contents == nullptr && !x->is_sequence && (x->producer == nullptr || !x->producer->op.empty());
        const bool is_read =
            (port == 0 && node.calls().empty()) || !node.output(static_cast<std::int32_t>(port)).uses().empty();
        if (is_tensor && is_read && result_.outputs.count(tensor) == 0)
          add_output({}, result_.outputs[tensor] = names_.claim(tensor), tensor);
      }
    }
  }

  void name_sizes() {
    const std::vector<std::vector<std::string>> names =
        OpenSizes(frozen_.draft.skeleton(), sized_, inputs_.size()).names();
    for (std::size_t index = 0; index < names.size(); ++index) {
      End& end = index < inputs_.size() ? inputs_[index] : outputs_[index - inputs_.size()];
      std::vector<std::string> sizes;
      for (const Index axis : counting(length(end.shape.sizes()))) {
        end.size_names.push_back(names[index][to_size(at(orders_[index], axis, axis))]);
        sizes.push_back(end.size_names.back().empty() ? std::to_string(end.shape[to_size(axis)])
                                                      : end.size_names.back());
      }
      result_.types[end.value->name] =
          concat(to_string(end.value.dtype()), '[', end.shape.has_rank() ? detail::join(sizes, ", ") : "...", ']');
    }
  }

  // Computing these in float32 would not be exact.
  void warn_of_doubles(const std::vector<OnnxNode*>& nodes) {
    constexpr std::string_view kOnlySingle = "Acos Asin Atan AveragePool Conv ConvTranspose Det Erf GRU LRN LSTM";
    for (const OnnxNode* node : nodes) {
      if (node->outputs[0].dtype() == DType::float64 && is_among(node->op, kOnlySingle))
        builder_.warn(concat("ONNX Runtime cannot run ", node->op, " on float64, though ONNX allows it"));
    }
  }

  Result<Exported> encode() {
    const Status status = ModelEncoder(*file_).run(builder_, frozen_.signature, inputs_, outputs_);
    if (!status) return status.error();
    file_->size = file_->encode().size();
    file_->has_external_data = file_->size > std::min(options_.max_file_bytes, ExportOptions().max_file_bytes);
    return std::move(result_);
  }

  const Model& source_;
  const Frozen &optimized_, &frozen_;
  const ExportOptions& options_;
  MutableGraph graph_;
  Scope scope_;
  Builder builder_;
  Lowerer lowerer_;
  std::shared_ptr<OnnxFile> file_;
  Exported result_;
  Names names_;
  std::vector<End> inputs_, outputs_;
  std::vector<OpenSizes::End> sized_;  // The inputs and then the outputs, in TensorFlow's layout.
  std::vector<Ints> orders_;           // For each of those.
  Status status_;
};

}  // namespace tfgraph_lite::detail::lowering
