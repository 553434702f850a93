#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/serving/features.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/rewrite/detail/endpoints.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/setting.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"

namespace tfgraph_lite::detail {

/// Whether some tensor has both shapes.
inline bool is_compatible(const Shape& a, const Shape& b) {
  const auto agree = [](std::int64_t one, std::int64_t other) { return one < 0 || other < 0 || one == other; };
  return !a.has_rank() || !b.has_rank() || std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
}

/// Cuts a graph at the inputs and the fixed values, and makes named roots of the inputs and outputs.
class Cutter {
 public:
  /// Stored nodes have the same ids in `model` and `graph`.
  Cutter(const Model& model, const MutableGraph& graph, Boundary& boundary)
      : model_(model), graph_(graph), boundary_(boundary), frames_(model.graph()) {}

  Status run(const Selected& selected, const FreezeOptions& options) {
    boundary_.has_keys = options.outputs.empty() || !options.signature.empty();
    Status status;
    for (const SelectedTensor& input : selected.inputs) status = status ? add_input(input) : status;
    if (status) status = selected.trace ? add_call(*selected.trace) : add_outputs(selected.outputs);
    const Reach needed = status && !options.values.empty() ? find_needed() : Reach();
    for (const auto& [name, json] : options.values) status = status ? fix_value(name, json, needed) : status;
    if (!status) return status;
    cut_at_inputs();
    if (!boundary_.cuts.empty()) leave_behind();
    name_and_keep();
    return {};
  }

 private:
  using End = Boundary::End;

  bool is_tensor(const Edge& edge) const { return edge.node && !edge.is_control() && has_port(model_, edge); }

  Result<End> from_signature(const SelectedTensor& end) const {
    if (!is_tensor(end.tensor)) {
      return make_error(Errc::bad_graph, "the signature's ", in_quotes(end.key), " is ", in_quotes(end.name),
                        ", which is no tensor of the graph");
    }
    if (Status status = check_outside_loops(frames_, end.tensor.node, "in a signature"); !status) return status.error();
    const TensorRef tensor = stored_tensor(graph_, end.tensor);
    const DType dtype = tensor.dtype() != DType::invalid ? tensor.dtype() : end.type.dtype;
    return End{end.key, tensor, {base_dtype(dtype), end.type.shape}};
  }

  Result<End> from_cut(const Edge& tensor, std::string_view name, std::string_view role) {
    const bool is_same_each_round = role == "fixed" && tensor.node.op() == "Const";
    if (Status status = check_outside_loops(frames_, tensor.node, role); !status && !is_same_each_round)
      return status.error();
    if (!inferred_) {
      Result<Inference> inferred = infer(model_);
      if (!inferred) return inferred.error();
      inferred_ = *std::move(inferred);
    }
    const Result<TensorType> type = type_at_cut(model_, *inferred_, tensor, name);
    if (!type) return type.error();
    return End{{}, stored_tensor(graph_, tensor), *type};
  }

  Status add_input(const SelectedTensor& end) {
    Result<End> input = end.key.empty()   ? from_cut(end.tensor, end.name, "an input")
                        : end.is_argument ? End{end.key, add_placeholder("input", end.type), end.type}
                                          : from_signature(end);
    if (!input) return input.error();
    if (end.is_named && input->type.dtype == DType::resource && is_variable(input->tensor.node())) {
      return node_error(Errc::unsupported, input->tensor.node(),
                        "a variable's handle cannot be an input; name a node that reads it");
    }
    if (end.is_named) input->named = end.called();
    if (end.shape) {
      if (!is_within(*end.shape, input->type.shape)) input->ruled_out = input->type.shape;
      input->type.shape = *end.shape;
      input->is_shaped = true;
    }
    if (end.key.empty()) features_[end.called()] = feature_at(end.tensor);
    boundary_.inputs.push_back(*input);
    has_new_inputs_ = has_new_inputs_ || end.key.empty();
    return {};
  }

  // The key of the tf.Example's feature that a tensor is, if it is one.
  std::string feature_at(const Edge& tensor) const {
    const std::vector<NamedTensor> features = features_by_port(tensor.node.view(), [&](std::size_t slot) {
      return graph_.constant(graph_.node(tensor.node.id()).input(slot));
    });
    const auto port = static_cast<std::size_t>(tensor.port);
    return port < features.size() ? features[port].key : std::string();
  }

  Status add_outputs(const std::vector<SelectedTensor>& ends) {
    Table<TensorRef> by_key;
    for (const SelectedTensor& end : ends) {
      const NodeRef node = graph_.node(end.tensor.node.id());
      const Result<End> output =
          end.is_named ? End{end.key, node.output(is_tensor(end.tensor) ? end.tensor.port : kControlPort), {}, end.key}
                       : from_signature(end);
      if (!output) return output.error();
      if (Status status = check_outside_loops(frames_, end.tensor.node, "an output"); !status) return status;
      if (by_key.emplace(end.key, output->tensor) != output->tensor)
        return make_error(Errc::bad_argument, in_quotes(end.key), " is a node, and the key of another output too");
      boundary_.outputs.push_back(*output);
    }
    if (!boundary_.has_keys)  // The order in which they are named makes no difference.
      sort_by(boundary_.outputs, [](const End& a, const End& b) { return a.key < b.key; });
    return {};
  }

  Status add_call(const Trace& trace) {
    std::vector<TensorRef> given;
    for (std::size_t place = 0; place < trace.inputs.size(); ++place) given.push_back(boundary_.inputs[place].tensor);
    const Result<NodeRef> call = boundary_.captures.add_call(trace, given);
    if (!call) return call.error();
    for (const std::string& key : trace.outputs) {
      const TensorRef result = call->output(static_cast<std::int32_t>(boundary_.outputs.size()));
      boundary_.outputs.push_back({key, result, {result.dtype(), {}}});
    }
    return {};
  }

  TensorRef add_placeholder(std::string_view name, const TensorType& type) const {
    return graph_.add(name, "Placeholder").set_attr("dtype", type.dtype).set_attr("shape", type.shape).output();
  }

  Reach find_needed() const {
    Reach needed;
    for (const End& output : boundary_.outputs) {
      needed.add({output.tensor.node().id()},
                 [&](NodeId id, const Reach::Next& next) { lead_to_producers(graph_.node(id), next); });
    }
    return needed;
  }

  // An input's key, a tensor that the outputs need, a saved variable that they need, or else any tensor.
  Result<End> find_to_fix(const std::string& name, const Reach& needed) {
    for (const End& input : boundary_.inputs) {
      if (!name.empty() && input.key == name) return input;
    }
    const Result<Edge> tensor = find_tensor_or_node(model_, name, true);
    if (tensor && needed.has(tensor->node.id())) return from_cut(*tensor, name, "fixed");
    std::vector<std::string> used;
    NodeRef variable;
    for (const std::uint64_t object : saved_variables_called(model_, name)) {
      const NodeRef node = boundary_.captures.node_of(object);
      if (needed.has(node.id())) used.push_back(in_quotes(node.name()));
      if (needed.has(node.id()) || !variable) variable = node;
    }
    if (used.size() > 1) {
      return make_error(Errc::bad_argument, "the outputs read several variables called ", in_quotes(name),
                        "; name one of their nodes: ", join(used, ", "));
    }
    if (variable && (!used.empty() || !tensor)) return End{{}, variable.output(), {}};
    return tensor ? from_cut(*tensor, name, "fixed") : tensor.error();
  }

  Status fix_value(const std::string& name, const std::string& json, const Reach& needed) {
    Result<End> found = find_to_fix(name, needed);
    if (!found) return found.error();
    const TensorRef tensor = found->tensor;
    const NodeRef node = tensor.node();
    if (is_variable(node)) found->type = variable_type(node);
    const Result<Tensor> value = Setting::parse(json, found->type.dtype);
    if (!value) return with_node(value.error(), name);
    const auto refuse = [&](const auto&... words) { return with_node(make_error(Errc::bad_argument, words...), name); };
    if (!is_compatible(value->shape(), found->type.shape)) {
      return refuse("it is ", to_string(found->type), ", and cannot be set to a value of shape ",
                    to_string(value->shape()));
    }
    std::vector<End>& inputs = boundary_.inputs;
    const auto is_set = [&](const End& input) { return input.tensor == tensor; };
    if (std::any_of(inputs.begin(), inputs.end(), [&](const End& end) { return is_set(end) && !end.named.empty(); }))
      return refuse("it cannot be both an input and fixed");
    inputs.erase(std::remove_if(inputs.begin(), inputs.end(), is_set), inputs.end());
    if (!fixed_.insert(tensor_key(node.id(), tensor.port()))) return refuse("it is fixed twice");
    const NodeRef holder = is_variable(node) ? node : add_cut(tensor, graph_.add_constant(*value, cut_name(tensor)));
    if (holder != node && frames_.is_in_loop(node.id())) holder.set_controls(node.controls());
    boundary_.fixed.push_back({name, holder, *value, needed.has(node.id())});
    return {};
  }

  static std::string cut_name(const TensorRef& tensor) { return concat(tensor.node().name(), '_', tensor.port()); }

  NodeRef add_cut(const TensorRef& old, const TensorRef& fresh) {
    old_.push_back(old);
    return (boundary_.cuts[tensor_key(old.node().id(), old.port())] = fresh).node();
  }

  TensorRef after_cuts(const TensorRef& tensor) const {
    const TensorRef* fresh = boundary_.cuts.find(tensor_key(tensor.node().id(), tensor.port()));
    return fresh != nullptr ? *fresh : tensor;
  }

  // A signature's input that need not be fed stays so.
  static bool keeps_default(const End& input) {
    const NodeRef node = input.tensor.node();
    return !input.key.empty() && !input.is_shaped && node.op() == "PlaceholderWithDefault" && !node.has_controls() &&
           node.input_count() == 1 && node.input(0).node().op() == "Const" && !node.input(0).node().has_controls();
  }

  void cut_at_inputs() {
    for (End& input : boundary_.inputs) {
      const NodeRef node = input.tensor.node();
      if (node.op() == "Placeholder" && input.is_shaped)
        node.set_attr("shape", input.type.shape).remove_attr("_output_shapes");
      if (node.op() != "Placeholder" && !keeps_default(input) && after_cuts(input.tensor) == input.tensor)
        add_cut(input.tensor, add_placeholder(cut_name(input.tensor), input.type));
      input.tensor = after_cuts(input.tensor);
    }
    for (End& output : boundary_.outputs) output.tensor = after_cuts(output.tensor);
    KeyTable rewired;
    for (const TensorRef& old : old_) {
      std::vector<NodeRef> readers = old.node().waiters();
      for (const Use& use : old.uses()) readers.push_back(use.node);
      for (const NodeRef& reader : readers) {
        if (!rewired.insert(reader.id())) continue;
        std::vector<TensorRef> inputs = reader.inputs();
        std::vector<NodeRef> controls = reader.controls();
        for (TensorRef& input : inputs) input = after_cuts(input);
        for (NodeRef& control : controls) control = after_cuts(control.output()).node();
        reader.set_inputs(inputs).set_controls(controls);
      }
    }
  }

  // A node that is no longer needed gives its name to what took its place, and such an input goes.
  void leave_behind() {
    const Reach needed = find_needed();
    for (const TensorRef& old : old_) {
      if (old.port() == 0 && !needed.has(old.node().id()))
        after_cuts(old).node().rename(std::string(old.node().name()));
    }
    for (Boundary::Fixed& fixed : boundary_.fixed) fixed.is_needed = needed.has(fixed.node.id());
    std::vector<End> kept;
    for (End& input : boundary_.inputs) {
      const bool goes = has_new_inputs_ && !input.key.empty() && !needed.has(input.tensor.node().id());
      if (goes && !input.named.empty()) boundary_.left_behind.push_back(input.named);
      if (!goes) kept.push_back(std::move(input));
    }
    boundary_.inputs = std::move(kept);
  }

  void name_and_keep() {
    KeyTable keys, named;
    const auto claim = [&](const std::string& key) {
      return boundary_.has_keys && is_valid_name(key) && keys.insert(key);
    };
    for (const End& input : boundary_.inputs) {
      if (named.insert(input.tensor.node().id()) && claim(input.key)) input.tensor.node().rename(input.key);
    }
    for (End& input : boundary_.inputs) {
      const std::string* feature = input.key.empty() ? features_.find(input.named) : nullptr;
      if (feature == nullptr || feature->empty() || keys.contains(*feature)) continue;
      keys.add(input.key = *feature);
      if (is_valid_name(input.key)) input.tensor.node().rename(input.key);
    }
    for (End& output : boundary_.outputs) {
      if (!output.named.empty() || !claim(output.key) ||
          (output.tensor.port() == 0 && output.tensor.node().name() == output.key))
        continue;
      const NodeRef relay = graph_.add(output.key, "Identity", {output.tensor}).set_attr("T", output.type.dtype);
      output.tensor = relay.rename(output.key).output();
    }
    for (const std::vector<End>* side : {&boundary_.inputs, &boundary_.outputs}) {
      for (const End& end : *side) {
        boundary_.roots.push_back(end.tensor.node());
        end.tensor.port() == kControlPort ? graph_.keep(end.tensor.node()) : graph_.keep(end.tensor);
      }
    }
    for (const AssetView& asset : assets_of(model_.meta_graph())) {
      if (const TensorRef tensor = stored_tensor(graph_, model_.graph().find_tensor(asset.tensor())))
        graph_.mark_fed(tensor.node());
    }
  }

  const Model& model_;
  MutableGraph graph_;
  Boundary& boundary_;
  Frames frames_;
  std::optional<Inference> inferred_;
  bool has_new_inputs_ = false;
  KeyTable fixed_;
  Table<std::string> features_;  // By the name of a cut.
  std::vector<TensorRef> old_;   // The tensors that were cut.
};

}  // namespace tfgraph_lite::detail
