#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/replay.hpp"

namespace tfgraph_lite::detail {

/// A variable that has become a value.
struct FrozenVariable {
  std::string name;
  TensorType type;
  bool is_ref = false;
  NodeRef node;         ///< Has the value. False where the variable may be read in another way, or may be another.
  TensorType declared;  ///< What it may hold after a write.
};

/// What a node lacks. That does no harm if the node goes, as one in a dead branch does.
struct Lack {
  NodeRef node;
  Error why;
};

/// Turns the nodes of variables into the values that loading left them with. Their readers still expect handles.
class FrozenVariables {
 public:
  FrozenVariables(const MutableGraph& graph, const Boundary& boundary, const LoadedState& state, SavedValues& saved,
                  Replay& replay, std::vector<Lack>& lacks, Warnings& warnings)
      : graph_(graph),
        boundary_(boundary),
        state_(state),
        saved_(saved),
        replay_(replay),
        lacks_(lacks),
        warnings_(warnings) {
    for (const Boundary::Fixed& fixed : boundary.fixed) {
      if (is_variable(fixed.node)) fixed_[resource_key(fixed.node, replay.stored_name(fixed.node))] = &fixed.value;
    }
  }

  /// For a variable's node at the top level.
  Status freeze(const NodeRef& node) {
    const std::string_view name = replay_.stored_name(node);
    if (node.id() >= by_node_.size()) by_node_.resize(graph_.id_count());
    if (const LoadStep* earlier = replay_.step_copied_to(node))
      return become_value_or_lack(add(node, name), state_.values[earlier->value]);
    const std::string key = resource_key(node, name);
    FrozenVariable*& first = by_key_[key];
    if (first != nullptr) {
      by_node_[node.id()] = first;
      become_relay(node, {first->node.output()}, {first->type.dtype});
      return {};
    }
    first = &add(node, name);
    if (const Tensor* const* fixed = fixed_.find(key)) {
      become_relay(node, {graph_.add_constant(**fixed, concat(node.name(), "/value"))}, {first->type.dtype});
      return {};
    }
    const LoadedResource* loaded = state_.resources.find(key);
    if (loaded != nullptr && !loaded->warning.empty()) warnings_.push_back(loaded->warning);
    return become_value_or_lack(*first, value_of(key));
  }

  /// For one in a function, where only a saved value can stand.
  Result<const FrozenVariable*> freeze_in_function(const NodeRef& node) {
    const std::string key = resource_key(node, node.name());
    const VariableValue& value = value_of(key);
    if (value.writer != kNoStep || fixed_.contains(key))
      return node_error(Errc::unsupported, node, "this variable is in a function, and its value is computed");
    if (FrozenVariable** outside = by_key_.find(key)) (*outside)->node = {};
    FrozenVariable& variable = all_.emplace_back(describe(node, node.name()));
    const Status status = value.known ? become_saved(variable, value, kNoNode) : value.known;
    if (!status) return status.error();
    variable.node = {};
    return &variable;
  }

  /// The variable that a node of the top level was, or null.
  const FrozenVariable* of(NodeId id) const { return id < by_node_.size() ? by_node_[id] : nullptr; }
  /// The one of the top level with this name, or null.
  const FrozenVariable* named(std::string_view name) const {
    for (std::size_t index = 0; index < by_key_.size(); ++index) {
      if (by_key_.value(index)->name == name) return by_key_.value(index);
    }
    return nullptr;
  }
  std::size_t count() const { return by_key_.size(); }

 private:
  static FrozenVariable describe(const NodeRef& node, std::string_view name) {
    return {std::string(name), variable_type(node), node.op() != "VarHandleOp", node, variable_type(node)};
  }

  FrozenVariable& add(const NodeRef& node, std::string_view name) {
    FrozenVariable& variable = all_.emplace_back(describe(node, name));
    by_node_[node.id()] = &variable;
    return variable;
  }

  const VariableValue& value_of(const std::string& key) const {
    const LoadedResource* loaded = state_.resources.find(key);
    return state_.values[loaded != nullptr ? loaded->value : 0];
  }

  Status become_value_or_lack(FrozenVariable& variable, const VariableValue& value) {
    const NodeRef& node = variable.node;
    if (!value.known) return become_lack(variable, value.known.error());
    if (value.writer != kNoStep && replay_.needs_input(value.computed))
      return become_lack(variable,
                         unknown_value(state_.steps[value.writer].node, in_quotes(variable.name), kMayDiffer));
    if (value.writer != kNoStep) {
      become_relay(node, {replay_.tensor_for(value.computed, node)}, {variable.type.dtype});
      return {};
    }
    const LoadStep* earlier = replay_.step_copied_to(node);
    Status status = become_saved(variable, value, earlier != nullptr ? earlier->stored : node.id());
    if (status || status.error().code() != Errc::not_found || !saved_.has_any()) return status;
    const std::string_view cause = status.error().cause();
    const std::string advice = concat(cause, ends_with(cause, "?") ? " If" : "; if",
                                      " it was never saved, give it a value with ", option_names().values);
    return become_lack(variable, with_cause(status.error(), advice));
  }

  Status become_lack(const FrozenVariable& variable, const Error& why) {
    lacks_.push_back({variable.node, why});
    variable.node.become("Placeholder").set_attr("dtype", variable.type.dtype);
    return {};
  }

  Status become_saved(FrozenVariable& variable, const VariableValue& value, NodeId stored) {
    const NodeRef& node = variable.node;
    const SavedPart part =
        value.part ? *value.part : saved_.part_named_after(node, variable.name, boundary_.captures.object_of(stored));
    const Result<Tensor> saved = saved_.load(part, node);
    if (!saved) return saved.error();
    if (saved->dtype() != variable.type.dtype ||
        !(value.may_change_shape || is_within(saved->shape(), variable.type.shape))) {
      return node_error(Errc::bad_checkpoint, node, "this variable is ", to_string(variable.type), ", but ",
                        in_quotes(part.key), " in the checkpoint is ", to_string(saved->type()));
    }
    const AttrValue encoded(*saved);
    if (Status status = encode(encoded).status(); !status) return status;
    node.become("Const").set_attr("dtype", saved->dtype()).set_attr("value", encoded);
    variable.type = saved->type();
    return {};
  }

  MutableGraph graph_;
  const Boundary& boundary_;
  const LoadedState& state_;
  SavedValues& saved_;
  Replay& replay_;
  std::vector<Lack>& lacks_;
  Warnings& warnings_;
  Pool<FrozenVariable> all_;
  Table<const Tensor*> fixed_;  // By `resource_key`, as is the next.
  Table<FrozenVariable*> by_key_;
  std::vector<const FrozenVariable*> by_node_;
};

}  // namespace tfgraph_lite::detail
