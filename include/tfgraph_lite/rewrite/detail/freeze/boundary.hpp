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

#include "tfgraph_lite/analyze/detail/new_shapes.hpp"
#include "tfgraph_lite/analyze/detail/op_lists.hpp"
#include "tfgraph_lite/rewrite/detail/endpoints.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/captures.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/resources.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/setting.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"

namespace tfgraph_lite::detail {

using TensorKey = std::pair<NodeId, std::int32_t>;
inline TensorKey key_of(const TensorRef& tensor) { return {tensor.node().id(), tensor.port()}; }

/// Whether some tensor has both shapes.
inline bool is_compatible(const Shape& a, const Shape& b) {
  const auto agree = [](std::int64_t one, std::int64_t other) { return one < 0 || other < 0 || one == other; };
  return !a.has_rank() || !b.has_rank() || std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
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
    forces_shapes_ = options.forces_shapes;
    SelectionWords words{{}, options.outputs, options.function, options.trace};
    if (!options.signature.empty()) words.signatures = {options.signature};
    for (const FreezeInput& input : options.inputs) words.inputs.push_back({input.name, input.shape});
    const Result<Selected> selected = select_tensors(model_, words);
    Status status = selected ? take(*selected) : selected.error();
    if (status && !options.values.empty()) find_needed();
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
  bool widens_shapes() const {
    return std::any_of(inputs_.begin(), inputs_.end(), [](const Keyed& input) { return input.ruled_out.has_value(); });
  }

  /// Fills in the inputs, outputs and assets, once the graph holds only what it needs, and checks new shapes against
  /// that.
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
      if (has_keys_ && node.op() == "PlaceholderWithDefault") continue;
      frozen.inputs.emplace(node.name(), name_of(node.output()));
      if (has_keys_)
        frozen.warnings.push_back(
            concat(in_quotes(node.name()), " is an input too, though the signature leaves it out"));
    }
    warn_of_idle_words(frozen.warnings);
    return widens_shapes() && !forces_shapes_ ? check_shapes() : Status();
  }

 private:
  struct Keyed {
    std::string key;  // Empty for an input that goes by its node's name.
    TensorRef tensor;
    TensorType type;
    std::string named = {};               // What the user called this input, if at all.
    bool is_shaped = false;               // Its shape was asked for.
    std::optional<Shape> ruled_out = {};  // The declared shape, if it rules that one out.
  };

  struct Fixed {
    std::string name;
    NodeRef node;            // The variable, or the new Const.
    bool is_needed = false;  // By the outputs, before any branch is dropped.
  };

  TensorRef stored(const Edge& edge) const { return graph_.node(edge.node.id()).output(edge.port); }

  Status take(const Selected& selected) {
    if (selected.outputs.empty()) {
      return make_error(Errc::not_found,
                        "the model has no signature; name what to freeze with --output NAME, for which tfgraph inspect "
                        "lists candidates");
    }
    for (const SelectedTensor& input : selected.inputs) {
      if (Status status = add_input(input); !status) return status;
    }
    if (selected.trace) return add_call(*selected.trace);
    for (const SelectedTensor& output : selected.outputs) {
      if (Status status = add_output(output); !status) return status;
    }
    if (!has_keys_)  // The order in which they are named makes no difference.
      std::sort(outputs_.begin(), outputs_.end(), [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
    return {};
  }

  bool is_tensor(const Edge& edge) const { return edge.node && !edge.is_control() && has_port(model_, edge); }

  Result<Keyed> from_signature(const SelectedTensor& end) const {
    if (!is_tensor(end.tensor)) {
      return make_error(Errc::bad_graph, "the signature's ", in_quotes(end.key), " is ", in_quotes(end.name),
                        ", which is no tensor of the graph");
    }
    if (Status status = check_outside_loops(frames_, end.tensor.node, "in a signature"); !status) return status.error();
    const TensorRef tensor = stored(end.tensor);
    const DType dtype = tensor.dtype() != DType::invalid ? tensor.dtype() : end.type.dtype;
    return Keyed{end.key, tensor, {base_dtype(dtype), end.type.shape}};
  }

  Result<Keyed> from_cut(const Edge& tensor, std::string_view name, std::string_view role) {
    if (Status status = check_outside_loops(frames_, tensor.node, role); !status) return status.error();
    if (!inferred_) {
      Result<Inference> inferred = infer(model_);
      if (!inferred) return inferred.error();
      inferred_ = *std::move(inferred);
    }
    const Result<TensorType> type = type_at_cut(model_, *inferred_, tensor, name);
    if (!type) return type.error();
    return Keyed{{}, stored(tensor), *type};
  }

  Status add_output(const SelectedTensor& end) {
    if (!end.is_named) {
      const Result<Keyed> output = from_signature(end);
      if (output) outputs_.push_back(*output);
      return output ? Status() : output.error();
    }
    const NodeRef node = graph_.node(end.tensor.node.id());
    outputs_.push_back({end.key, node.output(is_tensor(end.tensor) ? end.tensor.port : kControlPort), {}});
    return check_outside_loops(frames_, end.tensor.node, "an output");
  }

  Status add_input(const SelectedTensor& end) {
    Result<Keyed> input = end.key.empty()   ? from_cut(end.tensor, end.name, "an input")
                          : end.is_argument ? Keyed{end.key, add_placeholder("input", end.type), end.type}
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
    inputs_.push_back(*input);
    has_new_inputs_ = has_new_inputs_ || end.key.empty();
    return {};
  }

  Status add_call(const Trace& trace) {
    std::vector<TensorRef> given;
    for (std::size_t place = 0; place < trace.inputs.size(); ++place) given.push_back(inputs_[place].tensor);
    const Result<NodeRef> call = captures_.add_call(trace, given);
    if (!call) return call.error();
    for (const std::string& key : trace.outputs) {
      const TensorRef result = call->output(static_cast<std::int32_t>(outputs_.size()));
      outputs_.push_back({key, result, {result.dtype(), {}}});
    }
    return {};
  }

  TensorRef add_placeholder(std::string_view name, const TensorType& type) const {
    return graph_.add(name, "Placeholder").set_attr("dtype", type.dtype).set_attr("shape", type.shape).output();
  }

  void find_needed() {
    std::vector<NodeRef> roots;
    roots.reserve(outputs_.size());
    for (const Keyed& output : outputs_) roots.push_back(output.tensor.node());
    is_needed_.resize(graph_.id_count());
    for (const NodeRef& node : graph_.fan_in(roots)) is_needed_[node.id()] = true;
  }
  bool is_needed(const NodeRef& node) const { return node && node.id() < is_needed_.size() && is_needed_[node.id()]; }

  // An input's key, a tensor that the outputs need, a saved variable that they need, or else any tensor.
  Result<Keyed> find_to_fix(const std::string& name) {
    for (const Keyed& input : inputs_) {
      if (!name.empty() && input.key == name) return input;
    }
    const Result<Edge> tensor = find_tensor_or_node(model_, name, true);
    if (tensor && is_needed(stored(*tensor).node())) return from_cut(*tensor, name, "fixed");
    const std::vector<std::uint64_t> objects = saved_variables_called(model_, name);
    std::vector<std::string> used;
    NodeRef variable;
    for (const std::uint64_t object : objects) {
      const NodeRef node = captures_.node_of(object);
      if (is_needed(node)) used.push_back(in_quotes(node.name()));
      if (is_needed(node) || !variable) variable = node;
    }
    if (used.size() > 1) {
      return make_error(Errc::bad_argument, "the outputs read several variables called ", in_quotes(name),
                        "; name one of their nodes: ", join(used, ", "));
    }
    if (variable && (!used.empty() || !tensor)) return Keyed{{}, variable.output(), {}};
    return tensor ? from_cut(*tensor, name, "fixed") : tensor.error();
  }

  Status fix_value(const std::string& name, const std::string& json) {
    Result<Keyed> found = find_to_fix(name);
    if (!found) return found.error();
    const NodeRef node = found->tensor.node();
    if (is_variable(node)) found->type = variable_type(node);
    const Result<Tensor> value = Setting::parse(json, found->type.dtype);
    if (!value) return with_node(value.error(), name);
    if (!is_compatible(value->shape(), found->type.shape)) {
      return with_node(make_error(Errc::bad_argument, "it is ", to_string(found->type),
                                  ", and cannot be set to a value of shape ", to_string(value->shape())),
                       name);
    }
    const auto is_set = [&](const Keyed& input) { return input.tensor == found->tensor; };
    if (std::any_of(inputs_.begin(), inputs_.end(),
                    [&](const Keyed& input) { return is_set(input) && !input.named.empty(); })) {
      return with_node(make_error(Errc::bad_argument, "it cannot be both an input and fixed"), name);
    }
    inputs_.erase(std::remove_if(inputs_.begin(), inputs_.end(), is_set), inputs_.end());
    const auto is_same = [&](const FixedVariable& fixed) { return fixed.node == node; };
    if (cuts_.count(key_of(found->tensor)) != 0 ||
        std::any_of(fixed_variables_.begin(), fixed_variables_.end(), is_same))
      return with_node(make_error(Errc::bad_argument, "it is fixed twice"), name);
    if (is_variable(node)) {
      fixed_variables_.push_back({node, *value});
      fixed_.push_back({name, node, is_needed(node)});
      return {};
    }
    const TensorRef constant = graph_.add_constant(*value, cut_name(found->tensor));
    cuts_[key_of(found->tensor)] = {found->tensor, constant};
    fixed_.push_back({name, constant.node()});
    return {};
  }

  bool is_unread(const Keyed& input) const {
    const std::vector<Use> uses = input.tensor.uses();
    const auto is_it = [&](const Keyed& output) { return output.tensor == input.tensor; };
    return input.tensor.node().waiters().empty() && std::none_of(outputs_.begin(), outputs_.end(), is_it) &&
           std::none_of(uses.begin(), uses.end(), [](const Use& use) { return bool{use.node}; });
  }

  // A value that is needed and does not stay may have picked a branch.
  void warn_of_idle_words(Warnings& warnings) const {
    const auto warn = [&](std::string_view flag, const std::string& name) {
      warnings.push_back(concat(flag, ' ', in_quotes(name), " changes nothing: no output depends on it"));
    };
    for (const Fixed& fixed : fixed_) {
      if (!fixed.node && !(fixed.is_needed && may_branch())) warn("--set", fixed.name);
    }
    for (const Keyed& input : inputs_) {
      if (!input.named.empty() && is_unread(input)) warn("--input", input.named);
    }
    for (const std::string& name : left_behind_) warn("--input", name);
  }

  bool may_branch() const {
    const auto branches = [](std::string_view op) {
      return op_traits(op).flow == FlowRole::branch ||
             is_among(op, "If StatelessIf Case StatelessCase While StatelessWhile For");
    };
    bool found = false;
    for (const Node& node : model_.graph().nodes()) found = found || branches(node.op());
    for (const FunctionView& function : model_.functions()) {
      for (const NodeView& node : function.nodes()) found = found || branches(node.op());
    }
    return found;
  }

  Status check_shapes() const {
    const Result<Draft> draft = commit_trusted(graph_);
    if (!draft) return draft.error();
    const Model& frozen = draft->skeleton();
    std::vector<NewShape> shapes;
    for (const Keyed& input : inputs_) {
      if (!input.ruled_out) continue;
      if (is_unread(input)) {
        return make_error(Errc::bad_argument, in_quotes(input.named), " has the shape ", to_string(*input.ruled_out),
                          " and nothing reads it, so the outputs may have been built for that; export the model with ",
                          "the size left open, or take the risk with --force-shapes");
      }
      shapes.push_back({input.named, name_of(input.tensor), *input.ruled_out, input.type.shape});
    }
    return check_new_shapes(frozen, topological_order(frozen.graph()), shapes);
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
    for (Fixed& fixed : fixed_) fixed.is_needed = needed.has(fixed.node.id());
    const auto is_left_behind = [&](const Keyed& input) {
      return has_new_inputs_ && !input.key.empty() && !needed.has(input.tensor.node().id());
    };
    for (const Keyed& input : inputs_) {
      if (is_left_behind(input) && !input.named.empty()) left_behind_.push_back(input.named);
    }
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
  bool has_keys_ = false, has_new_inputs_ = false, forces_shapes_ = false;
  std::vector<Keyed> inputs_, outputs_;
  std::vector<bool> is_needed_;  // By id, before any cut.
  std::vector<Fixed> fixed_;
  std::vector<std::string> left_behind_;  // The inputs that were named, and that a cut made needless.
  std::map<TensorKey, Cut> cuts_;
  std::vector<FixedVariable> fixed_variables_;
  std::vector<NodeRef> roots_;
  std::map<std::string, std::size_t> claimed_;
};

}  // namespace tfgraph_lite::detail
