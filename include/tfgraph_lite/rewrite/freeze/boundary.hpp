#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/rewrite/endpoints.hpp"
#include "tfgraph_lite/rewrite/freeze/captures.hpp"
#include "tfgraph_lite/rewrite/freeze/options.hpp"
#include "tfgraph_lite/rewrite/freeze/resources.hpp"
#include "tfgraph_lite/rewrite/freeze/setting.hpp"

namespace tfgraph_lite::detail {

using TensorKey = std::pair<NodeId, std::int32_t>;
inline TensorKey key_of(const TensorRef& tensor) { return {tensor.node().id(), tensor.port()}; }

inline Result<SignatureView> pick_signature(const Model& model, std::string_view key) {
  if (!key.empty()) return model.signature_named(key);
  std::vector<std::string> keys;
  SignatureView last;
  for (const SignatureView& signature : model.signatures()) {
    if (signature.key() == "serving_default") return signature;
    if (signature.is_internal()) continue;
    keys.push_back(in_quotes(signature.key()));
    last = signature;
  }
  if (keys.size() == 1) return last;
  if (keys.empty()) return make_error(Errc::not_found, "the model has no signature; name the outputs to freeze");
  return make_error(Errc::not_found, "there is no signature 'serving_default'; pick one of ", join(keys, ", "));
}

/// Whether some tensor has both shapes.
inline bool is_compatible(const Shape& a, const Shape& b) {
  const auto agree = [](std::int64_t one, std::int64_t other) { return one < 0 || other < 0 || one == other; };
  return !a.has_rank() || !b.has_rank() || std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
}

/// Whether every tensor of one shape has the other too.
inline bool is_within(const Shape& shape, const Shape& wider) {
  const auto agree = [](std::int64_t size, std::int64_t wanted) { return wanted < 0 || size == wanted; };
  return !wider.has_rank() ||
         (shape.has_rank() && std::equal(shape.begin(), shape.end(), wider.begin(), wider.end(), agree));
}

/// The tensors by which a frozen graph is fed and read. Stored nodes have the same ids in `model` and `graph`.
class Boundary {
 public:
  /// A variable whose value was fixed.
  struct FixedVariable {
    NodeRef node;
    Tensor value;
  };

  /// A tensor, and the new Placeholder or Const that its readers get.
  struct Cut {
    TensorRef old, fresh;
  };

  Boundary(const Model& model, const MutableGraph& graph, Captures& captures)
      : model_(model), graph_(graph), captures_(captures), frames_(model.graph()) {}

  /// Cuts the graph at the inputs and the fixed values, and makes named roots of the inputs and outputs.
  Status draw(const FreezeOptions& options) {
    has_keys_ = options.outputs.empty();
    if (int{!has_keys_} + int{!options.signature.empty()} + int{!options.function.empty()} > 1) {
      return make_error(Errc::bad_argument, "name a signature, outputs or a function to freeze, but only one of them");
    }
    if (options.trace && options.function.empty())
      return make_error(Errc::bad_argument, "a trace is one of a function's; name that too");
    Status status = !has_keys_                 ? find_outputs(options.outputs)
                    : options.function.empty() ? find_signature(options.signature)
                                               : call_function(options);
    for (const FreezeInput& input : options.inputs) status = status ? add_input(input) : status;
    for (const auto& [name, json] : options.values) status = status ? fix_value(name, json) : status;
    if (!status) return status;
    cut();
    name_and_keep();
    return {};
  }

  /// The inputs' nodes, then the outputs'.
  const std::vector<NodeRef>& roots() const { return roots_; }
  /// The outputs that are no tensors, and so are run only for what they do.
  std::vector<NodeRef> targets() const {
    std::vector<NodeRef> nodes;
    for (const Keyed& output : outputs_) {
      if (output.tensor.port() == kControlPort) nodes.push_back(output.tensor.node());
    }
    return nodes;
  }
  const std::map<TensorKey, Cut>& cuts() const { return cuts_; }
  /// Has these nodes see the cuts, as the outputs do.
  void cut_before(const std::vector<NodeRef>& nodes) const {
    Reach needed;
    for (const NodeRef& node : nodes)
      needed.add({node.id()}, [&](NodeId id, const Reach::Next& next) { rewire(graph_.node(id), next); });
  }
  const std::vector<FixedVariable>& fixed_variables() const { return fixed_variables_; }
  /// Whether an input may now have a shape that the model ruled out, so that the shapes it records no longer hold.
  bool widens_shapes() const { return widens_shapes_; }

  /// Fills in the inputs, outputs and assets, once the graph holds only what it needs.
  Status report(Frozen& frozen) const {
    std::vector<bool> is_fed(graph_.id_count());
    for (const Keyed& output : outputs_) frozen.outputs[output.key] = name_of(output.tensor);
    for (const Keyed& input : inputs_) {
      frozen.inputs[input.key.empty() ? std::string(input.tensor.node().name()) : input.key] = name_of(input.tensor);
      is_fed[input.tensor.node().id()] = true;
    }
    for (const AssetView& asset : assets_of(model_.meta_graph())) {
      const TensorRef tensor = stored(model_.graph().find_tensor(asset.tensor()));
      if (!tensor || is_fed[tensor.node().id()]) continue;
      const Result<std::string> path = path_of(asset);
      if (!path) return with_node(path.error(), tensor.node().name());
      frozen.assets[name_of(tensor)] = *path;
      is_fed[tensor.node().id()] = true;
    }
    for (const NodeRef& node : graph_.nodes()) {
      if (node.name().empty() || parse_input(node.name()).node != node.name()) {
        return make_error(Errc::bad_graph, "a node is called ", in_quotes(node.name()),
                          ", by which its tensors cannot be named");
      }
      if (is_fed[node.id()] || !node.traits().is_placeholder) continue;
      if (!has_keys_) frozen.inputs[std::string(node.name())] = name_of(node.output());
      if (!has_keys_ || node.op() == "PlaceholderWithDefault") continue;
      frozen.warnings.push_back(concat(in_quotes(node.name()), " must be fed too, though the signature leaves it out"));
    }
    return {};
  }

 private:
  struct Keyed {
    std::string key;  // Empty for an input that goes by its node's name.
    TensorRef tensor;
    TensorType type;
    bool is_shaped = false;  // Its shape was asked for.
  };

  TensorRef stored(const Edge& edge) const { return graph_.node(edge.node.id()).output(edge.port); }

  Status find_outputs(const std::vector<std::string>& names) {
    std::map<std::string_view, std::size_t> sorted;
    for (const std::string& name : names) sorted[name];
    for (const auto& [name, unused] : sorted) {
      const Result<Edge> output = find_tensor_or_node(model_, name, false);
      if (!output) return output.error();
      if (Status status = check_outside_loops(frames_, output->node, "an output"); !status) return status;
      const bool is_tensor = !output->is_control() && has_port(model_, *output);
      outputs_.push_back(
          {std::string(name), graph_.node(output->node.id()).output(is_tensor ? output->port : kControlPort), {}});
    }
    return {};
  }

  Status find_signature(std::string_view key) {
    const Result<SignatureView> signature = pick_signature(model_, key);
    if (!signature) return signature.error();
    for (const NamedTensor& input : describe_tensors(signature->inputs())) {
      if (Status status = flatten(input, input.key, inputs_); !status) return status;
    }
    for (const NamedTensor& output : describe_tensors(signature->outputs())) {
      if (Status status = flatten(output, output.key, outputs_); !status) return status;
    }
    if (outputs_.empty())
      return make_error(Errc::not_found, "the signature ", in_quotes(signature->key()), " has no outputs");
    return {};
  }

  // `verify` has bounded this nesting.
  Status flatten(const NamedTensor& tensor, const std::string& key, std::vector<Keyed>& found) const {
    for (std::size_t place = 0; place < tensor.components.size(); ++place) {
      const NamedTensor& part = tensor.components[place];
      Status status = flatten(part, part.key.empty() ? concat(key, '/', place) : concat(key, '/', part.key), found);
      if (!status) return status;
    }
    if (!tensor.components.empty()) return {};
    const Edge edge = model_.graph().find_tensor(tensor.name);
    if (!edge.node || edge.is_control() || !has_port(model_, edge)) {
      return make_error(Errc::bad_graph, "the signature's ", in_quotes(key), " is ", in_quotes(tensor.name),
                        ", which is no tensor of the graph");
    }
    const DType dtype = stored(edge).dtype();
    found.push_back(
        {key, stored(edge), {base_dtype(dtype != DType::invalid ? dtype : tensor.type.dtype), tensor.type.shape}});
    return check_outside_loops(frames_, edge.node, "in a signature");
  }

  Status call_function(const FreezeOptions& options) {
    const Result<Trace> trace = captures_.pick_trace(options.function, options.trace);
    if (!trace) return trace.error();
    if (trace->outputs.empty()) return make_error(Errc::not_found, in_quotes(options.function), " returns no tensor");
    std::vector<TensorRef> given;
    std::map<std::string_view, std::size_t> seen;
    for (const TraceInput& input : trace->inputs) {
      given.push_back(add_placeholder("input", input.type));
      inputs_.push_back(
          {seen[input.key]++ == 0 ? input.key : concat(input.key, '_', given.size() - 1), given.back(), input.type});
    }
    const Result<NodeRef> call = captures_.add_call(*trace, given);
    if (!call) return call.error();
    for (const std::string& key : trace->outputs) {
      const TensorRef result = call->output(static_cast<std::int32_t>(outputs_.size()));
      outputs_.push_back({key, result, {result.dtype(), {}}});
    }
    return {};
  }

  TensorRef add_placeholder(std::string_view name, const TensorType& type) const {
    return graph_.add(name, "Placeholder").set_attr("dtype", type.dtype).set_attr("shape", type.shape).output();
  }

  // An input's key, or else a tensor of the graph.
  Result<Keyed> find_named(const std::string& name, std::string_view role) {
    for (const Keyed& input : inputs_) {
      if (input.key == name) return Keyed{name, input.tensor, declared_type(input)};
    }
    const Result<Edge> tensor = find_tensor_or_node(model_, name, true);
    if (!tensor) return tensor.error();
    if (Status status = check_outside_loops(frames_, tensor->node, role); !status) return status.error();
    if (!inferred_) {
      Result<Inference> inferred = infer(model_);
      if (!inferred) return inferred.error();
      inferred_ = *std::move(inferred);
    }
    const Result<TensorType> type = type_at_cut(model_, *inferred_, *tensor, name);
    if (!type) return type.error();
    return Keyed{{}, stored(*tensor), *type};
  }

  TensorType declared_type(const Keyed& input) const {
    const NodeRef node = input.tensor.node();
    const Result<ShapeView> shape =
        node.op() == "Placeholder" ? placeholder_shape(node.view(), model_.versions()) : Error(Errc::not_found);
    return shape ? TensorType{input.type.dtype, Shape(*shape)} : input.type;
  }

  Status add_input(const FreezeInput& asked) {
    Result<Keyed> found = find_named(asked.name, "an input");
    if (!found) return found.error();
    if (found->type.dtype == DType::resource && found->tensor.node().traits().resource == ResourceKind::variable) {
      return node_error(Errc::unsupported, found->tensor.node(),
                        "a variable's handle cannot be an input; name a node that reads it");
    }
    if (asked.shape) {
      widens_shapes_ = widens_shapes_ || !is_within(*asked.shape, found->type.shape);
      found->type.shape = *asked.shape;
      found->is_shaped = true;
    }
    bool is_known = false;
    for (Keyed& input : inputs_) {
      if (input.tensor != found->tensor) continue;
      input = {input.key, input.tensor, found->type, found->is_shaped};
      is_known = true;
    }
    if (!is_known) inputs_.push_back(*found);
    has_new_inputs_ = has_new_inputs_ || !is_known;
    return {};
  }

  Status fix_value(const std::string& name, const std::string& json) {
    Result<Keyed> found = find_named(name, "fixed");
    if (!found) return found.error();
    const NodeRef node = found->tensor.node();
    const bool is_variable = node.traits().resource == ResourceKind::variable;
    if (is_variable) found->type = variable_type(node);
    const Result<Tensor> value = Setting::parse(json, found->type.dtype);
    if (!value) return with_node(value.error(), name);
    if (!is_compatible(value->shape(), found->type.shape)) {
      return with_node(make_error(Errc::bad_argument, "it is ", to_string(found->type),
                                  ", and cannot be set to a value of shape ", to_string(value->shape())),
                       name);
    }
    const auto is_set = [&](const Keyed& input) { return input.tensor == found->tensor; };
    if (std::any_of(inputs_.begin(), inputs_.end(),
                    [&](const Keyed& input) { return is_set(input) && (input.is_shaped || input.key.empty()); })) {
      return with_node(make_error(Errc::bad_argument, "it cannot be both an input and fixed"), name);
    }
    inputs_.erase(std::remove_if(inputs_.begin(), inputs_.end(), is_set), inputs_.end());
    if (is_variable) {
      fixed_variables_.push_back({node, *value});
    } else if (!cuts_
                    .emplace(key_of(found->tensor),
                             Cut{found->tensor, graph_.add_constant(*value, cut_name(found->tensor))})
                    .second) {
      return with_node(make_error(Errc::bad_argument, "it is fixed twice"), name);
    }
    return {};
  }

  static std::string cut_name(const TensorRef& tensor) { return concat(tensor.node().name(), '_', tensor.port()); }

  TensorRef after_cuts(const TensorRef& tensor) const {
    const auto found = cuts_.find(key_of(tensor));
    return found == cuts_.end() ? tensor : found->second.fresh;
  }

  // Only what the outputs need is rewired: when the model is loaded, nothing is fed.
  void cut() {
    for (Keyed& input : inputs_) {
      const NodeRef node = input.tensor.node();
      if (node.op() == "Placeholder" && input.is_shaped)
        node.set_attr("shape", input.type.shape).remove_attr("_output_shapes");
      if (node.op() != "Placeholder" && cuts_.count(key_of(input.tensor)) == 0) {
        cuts_[key_of(input.tensor)] = {input.tensor, add_placeholder(cut_name(input.tensor), input.type)};
      }
      input.tensor = after_cuts(input.tensor);
    }
    if (cuts_.empty()) return;
    std::vector<NodeId> roots;
    for (Keyed& output : outputs_) roots.push_back((output.tensor = after_cuts(output.tensor)).node().id());
    Reach needed;
    needed.add(roots, [&](NodeId id, const Reach::Next& next) { rewire(graph_.node(id), next); });
    for (const auto& [key, each] : cuts_) {
      const NodeRef old = each.old.node();
      if (key.second == 0 && !needed.has(old.id())) each.fresh.node().rename(std::string(old.name()));
    }
    const auto is_left_behind = [&](const Keyed& input) {
      return has_new_inputs_ && !input.key.empty() && !needed.has(input.tensor.node().id());
    };
    inputs_.erase(std::remove_if(inputs_.begin(), inputs_.end(), is_left_behind), inputs_.end());
  }

  // What stands in for a node's first output serves for its control edges too.
  void rewire(const NodeRef& node, const Reach::Next& next) const {
    std::vector<TensorRef> inputs = node.inputs();
    std::vector<NodeRef> controls = node.controls();
    for (TensorRef& input : inputs) next.anywhere((input = after_cuts(input)).node().id());
    for (NodeRef& control : controls) next.anywhere((control = after_cuts(control.output()).node()).id());
    if (inputs != node.inputs()) node.set_inputs(inputs);
    if (controls != node.controls()) node.set_controls(controls);
  }

  // Whether a node may be called after a key. It may once.
  bool claim(const std::string& key) { return has_keys_ && is_valid_name(key) && claimed_[key]++ == 0; }

  void name_and_keep() {
    std::vector<bool> is_named(graph_.id_count());
    for (const Keyed& input : inputs_) {
      const NodeRef node = input.tensor.node();
      if (!is_named[node.id()] && claim(input.key)) node.rename(input.key);
      is_named[node.id()] = true;
    }
    for (Keyed& output : outputs_) {
      if (!claim(output.key) || (output.tensor.port() == 0 && output.tensor.node().name() == output.key)) continue;
      output.tensor = graph_.add(output.key, "Identity", {output.tensor})
                          .set_attr("T", output.type.dtype)
                          .rename(output.key)
                          .output();
    }
    for (const std::vector<Keyed>* side : {&inputs_, &outputs_}) {
      for (const Keyed& each : *side) {
        roots_.push_back(each.tensor.node());
        if (each.tensor.port() == kControlPort) graph_.keep(each.tensor.node());
        if (each.tensor.port() != kControlPort) graph_.keep(each.tensor);
      }
    }
    for (const AssetView& asset : assets_of(model_.meta_graph())) {
      if (const TensorRef tensor = stored(model_.graph().find_tensor(asset.tensor()))) graph_.mark_fed(tensor.node());
    }
  }

  static std::string name_of(const TensorRef& tensor) {
    return tensor.port() == kControlPort ? std::string(tensor.node().name())
                                         : concat(tensor.node().name(), ':', tensor.port());
  }

  Result<std::string> path_of(const AssetView& asset) const {
    if (asset.filename().empty() || leaves_folder(asset.filename())) {
      return make_error(Errc::bad_graph, "its asset ", in_quotes(asset.filename()),
                        " is outside the model's assets folder");
    }
    const std::string_view folder = head(model_.path(), model_.path().find_last_of("/\\") + 1);
    return concat(folder, "assets/", asset.filename());
  }

  const Model& model_;
  MutableGraph graph_;
  Captures& captures_;
  Frames frames_;
  std::optional<Inference> inferred_;
  bool has_keys_ = false, has_new_inputs_ = false, widens_shapes_ = false;
  std::vector<Keyed> inputs_, outputs_;
  std::map<TensorKey, Cut> cuts_;
  std::vector<FixedVariable> fixed_variables_;
  std::vector<NodeRef> roots_;
  std::map<std::string, std::size_t> claimed_;
};

}  // namespace tfgraph_lite::detail
