#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/freeze/saved_values.hpp"

namespace tfgraph_lite::detail::rewiring {

/// A variable that has become a value.
struct Folded {
  std::string name;
  TensorType type;
  bool is_ref = false;
};

/// Puts into a graph the state that loading would give it. Each variable that is needed becomes its value, and any
/// other resource gets the nodes that fill it.
class StateFolder {
 public:
  StateFolder(const Draft& draft, WorkGraph& graph, const Startup& startup, std::optional<Checkpoint> checkpoint)
      : model_(draft.outline()),
        graph_(graph),
        startup_(startup),
        saved_(draft, graph, startup, std::move(checkpoint)),
        is_random_(graph.downstream_of(is_random)) {}

  /// `needed` is a closure.
  Status fold(const std::vector<NodeId>& needed) {
    is_kept_.resize(graph_.size());
    for (const NodeId id : needed) is_kept_[id] = true;
    is_run_by_outputs_ = is_kept_;
    for (const NodeId id : needed) {
      if (Status status = supply(id); !status) return status;
    }
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      if (Status status = detach(graph_[id]); !status) return status;
      if (Status status = supply(id); !status) return status;
    }
    for (const auto& [earlier, later] : orderings_) graph_[later].controls.push_back(control_on(earlier));
    return {};
  }

  /// The same for a variable's node in a function, where only a saved value can stand.
  Result<Folded> fold_in_function(WorkNode& node) {
    const Result<Value> value = value_of(node);
    if (value && !value->part)
      return node_error(Errc::unsupported, node, "this variable is in a function, and its value is computed");
    return value ? become_value(node, *value) : value.error();
  }

  const std::map<NodeId, Folded>& variables() const { return variables_; }
  const std::vector<NodeId>& initializers() const { return initializers_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  // A part of the checkpoint, or else a tensor.
  struct Value {
    std::optional<SavedPart> part;
    Wire computed;
    bool may_change_shape = false;
  };

  void keep(NodeId id) {
    if (id >= is_kept_.size() || is_kept_[id]) return;
    is_kept_[id] = true;
    pending_.push_back(id);
  }

  // Cuts a node of the startup off from the rest of it, and from the checkpoint.
  Status detach(WorkNode& node) {
    std::vector<Wire> controls;
    for (const Wire& control : node.controls) {
      if (control.node != kNoNode && graph_[control.node].is_in_flow) controls.push_back(control);
    }
    node.controls = std::move(controls);
    for (const Wire& control : node.controls) keep(control.node);
    for (Wire& input : node.inputs) {
      if (input.node == kNoNode || !is_restore(graph_[input.node])) {
        keep(input.node);
        continue;
      }
      const Result<SavedPart> part = saved_.part_restored_by(input);
      if (!part) return part.error();
      input = {graph_.add(node.name + "/saved", "Const"), 0};
      if (const Result<TensorType> type = saved_.load(*part, graph_[input.node]); !type) return type.error();
    }
    return {};
  }

  Status supply(NodeId id) {
    WorkNode& node = graph_[id];
    if (is_variable(node)) return fold_variable(id);
    if (is_resource(node)) keep_initializers(node);
    std::vector<const FunctionView*> functions = named_functions(model_, node);
    while (!functions.empty()) {  // A function can reach a table by its shared name.
      const FunctionView* function = functions.back();
      functions.pop_back();
      if (!searched_.insert(function).second) continue;
      const Result<OwnedGraph> body = index(*function, nullptr, model_.limits());
      if (!body) return body.error();
      for (const Node& stored : body->nodes()) {
        const WorkNode inner(stored, model_.ops());
        if (stored.inputs().empty() && is_resource(inner) && !is_variable(inner)) keep_initializers(inner);
        if (const FunctionView* callee = model_.find_function(inner.op)) functions.push_back(callee);
        add_named_functions(model_, stored.view().attrs(), functions);
      }
    }
    return {};
  }

  void keep_initializers(const WorkNode& resource) {
    const std::string key = resource_key(resource);
    if (!supplied_.try_emplace(key).second) return;
    NodeId earlier = kNoNode;
    for (const Startup::Step& step : startup_.steps_on(key)) {
      if (is_run_by_outputs_[step.node]) continue;
      if (!is_kept_[step.node]) initializers_.push_back(step.node);
      if (earlier != kNoNode) orderings_.emplace_back(earlier, step.node);
      keep(earlier = step.node);
    }
  }

  Status fold_variable(NodeId id) {
    WorkNode& node = graph_[id];
    const auto [first, is_first] = supplied_.try_emplace(resource_key(node), id);
    const Result<Value> value = is_first ? value_of(node) : Value{std::nullopt, {first->second, 0}};
    if (!value) return value.error();
    Result<Folded> folded = become_value(node, *value);
    if (!folded) return folded.error();
    variables_[id] = *std::move(folded);
    return value->part ? Status() : detach(node);
  }

  // The last value that the startup assigns. Where a graph has several savers, the one that fits the checkpoint counts.
  Result<Value> value_of(const WorkNode& variable) {
    std::optional<Value> chosen;
    int best_fit = -1;
    for (const Startup::Step& step : startup_.steps_on(resource_key(variable))) {
      const WorkNode& node = graph_[step.node];
      if (!is_assignment(node) || node.inputs.size() != 2) {
        return node_error(Errc::unsupported, node, "this ", node.op,
                          " runs when the model is loaded and may change the variable ", in_quotes(variable.name),
                          ", so its value is not known");
      }
      const bool is_repeatable = !node.is_in_flow && !is_random_[step.node];
      if (!step.is_restoring && (chosen || !is_repeatable)) {
        warnings_.push_back(concat("the init op sets ", in_quotes(variable.name), " at ", in_quotes(node.name),
                                   is_repeatable ? ", so its saved value is not used"
                                                 : " to a value that may vary; its saved value is used instead"));
      }
      if (!is_repeatable) continue;
      const Result<Value> value = assigned_by(node);
      if (!value) return value.error();
      const int fit = step.is_restoring ? fit_of(*value, variable) : best_fit;
      if (fit >= best_fit) chosen = *value;
      best_fit = std::max(best_fit, fit);
    }
    return chosen ? *chosen : Value{saved_.part_named_after(variable), {}};
  }

  int fit_of(const Value& value, const WorkNode& variable) {
    if (!value.part || !saved_.has(*value.part)) return value.part ? 1 : 0;
    return value.part->key == variable.stored().name() ? 3 : 2;
  }

  Result<Value> assigned_by(const WorkNode& assignment) {
    const Wire origin = startup_.origin(assignment.inputs[1]);
    if (origin.node == kNoNode || !is_restore(graph_[origin.node])) return Value{std::nullopt, assignment.inputs[1]};
    const Result<SavedPart> part = saved_.part_restored_by(origin);
    if (!part) return part.error();
    return Value{*part, {}, assignment.op == "Assign" && !assignment.attr("validate_shape").as_bool().value_or(true)};
  }

  Result<Folded> become_value(WorkNode& node, const Value& value) {
    Folded folded{std::string(node.stored().name()),
                  {base_dtype(node.attr("dtype").as_dtype().value_or(DType::invalid)),
                   Shape(node.attr("shape").as_shape().value_or({}))},
                  node.op != "VarHandleOp"};
    if (folded.is_ref && folded.type.shape.is_scalar()) folded.type.shape = {};  // Old graphs mean "unknown" by it.
    node.inputs.clear();
    if (!value.part) {
      node.inputs = {value.computed};
      node.become("Identity").set("T", folded.type.dtype);
      return folded;
    }
    const Result<TensorType> type = saved_.load(*value.part, node);
    if (!type) return type.error();
    if (type->dtype != folded.type.dtype || !(value.may_change_shape || fits(type->shape, folded.type.shape))) {
      return node_error(Errc::bad_checkpoint, node, "this variable is ", to_string(folded.type), ", but ",
                        in_quotes(value.part->key), " in the checkpoint is ", to_string(*type));
    }
    folded.type = *type;
    return folded;
  }

  static bool fits(const Shape& saved, const Shape& declared) {
    const auto agree = [](std::int64_t size, std::int64_t wanted) { return wanted < 0 || size == wanted; };
    return !declared.has_rank() || std::equal(saved.begin(), saved.end(), declared.begin(), declared.end(), agree);
  }

  const Model& model_;
  WorkGraph& graph_;
  const Startup& startup_;
  SavedValues saved_;
  std::vector<bool> is_random_, is_kept_, is_run_by_outputs_;
  std::vector<NodeId> pending_, initializers_;
  std::vector<std::pair<NodeId, NodeId>> orderings_;
  std::map<std::string, NodeId> supplied_;  // By resource key; for a variable, the node that has its value.
  std::set<const FunctionView*> searched_;
  std::map<NodeId, Folded> variables_;
  Warnings warnings_;
};

}  // namespace tfgraph_lite::detail::rewiring
