#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/variable_uses.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"

namespace tfgraph_lite::detail {

/// Follows the handles of variables through a graph and into functions, and makes each node take values instead.
/// A function is copied for each set of types that it is given.
class ValueFlow {
 public:
  ValueFlow(const MutableGraph& graph, Inliner& inliner, FrozenVariables& variables)
      : graph_(graph), inliner_(inliner), variables_(variables), limits_(limits_of(graph)) {}

  Status run() {
    for (const MutableGraph& body : graph_.bodies()) editable_.add(body.name());
    const auto matters = [](const OpTraits& op) { return op.resource == ResourceKind::variable || may_call(op); };
    if (!may_have_op(graph_, matters)) return {};
    std::vector<Carried> outputs(graph_.id_count());
    for (NodeId id = 0; id < outputs.size(); ++id) {
      if (const FrozenVariable* variable = variables_.of(id)) outputs[id] = {variable};
    }
    return flow(graph_, {}, outputs, 0);
  }

  const Obstacles& obstacles() const { return obstacles_; }

 private:
  struct Callee {
    std::string_view name;  // Empty while it is being followed.
    Carried results;
    bool has_obstacle = false;
  };

  static const FrozenVariable* carried_by(const TensorRef& tensor, const std::vector<Carried>& outputs) {
    const auto port = static_cast<std::size_t>(tensor.port());
    const NodeId id = tensor.node().id();
    return id < outputs.size() && port < outputs[id].size() ? outputs[id][port] : nullptr;
  }

  Status flow(const MutableGraph& body, std::string_view function, std::vector<Carried>& outputs, std::uint32_t depth) {
    Carried inputs;
    for (const NodeRef& node : body.sorted_nodes()) {
      if (!outputs[node.id()].empty()) continue;
      inputs.clear();
      for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
        const FrozenVariable* variable = carried_by(node.input(slot), outputs);
        inputs.push_back(variable != nullptr && variable->is_ref && !takes_ref(node, slot) ? nullptr : variable);
      }
      Result<Carried> given = adapt(body, function, node, inputs, depth);
      if (!given) return given.error();
      outputs[node.id()] = *std::move(given);
    }
    return {};
  }

  Result<Carried> adapt(const MutableGraph& body, std::string_view function, const NodeRef& node, const Carried& inputs,
                        std::uint32_t depth) {
    if (obstacle_given(node, obstacles_) != nullptr) return Carried();  // Its function was followed before.
    if (is_variable(node)) {
      const Result<const FrozenVariable*> variable = variables_.freeze_in_function(node);
      if (!variable) return variable.error();
      return Carried{*variable};
    }
    if (!bound_calls(node).empty()) return adapt_caller(body, node, inputs, depth);
    const FrozenVariable* variable = first_of(inputs);
    if (variable != nullptr && node.traits().passes_on) {
      const bool is_choice =
          node.traits().flow == FlowRole::merge &&
          static_cast<std::size_t>(std::count(inputs.begin(), inputs.end(), nullptr)) + 1 < inputs.size();
      const Carried outputs = pass_values_on(node, inputs);
      return is_choice ? Carried{any_like(variable)} : outputs;
    }
    if (variable != nullptr && !read_values(body, node, inputs)) return give_handle(body, function, node, inputs);
    for (const Call& call : node.calls()) {
      if (Status status = follow_unbound(body, node, call, depth); !status) return status.error();
    }
    return Carried();
  }

  // The node still waits for the value, which keeps it in its branch and loop.
  Carried give_handle(const MutableGraph& body, std::string_view function, const NodeRef& node, const Carried& inputs) {
    const FrozenVariable* variable = first_of(inputs);
    const bool is_sole =
        static_cast<std::size_t>(std::count(inputs.begin(), inputs.end(), nullptr)) + 1 == inputs.size();
    const auto slot = static_cast<std::size_t>(std::find(inputs.begin(), inputs.end(), variable) - inputs.begin());
    const std::string name = concat(variable->name, "/needed_by_", obstacles_.size());
    obstacles_[name] = {variable, function, is_sole && node.traits().changes_resource()};
    const NodeRef handle = body.add(concat(node.name(), "/variable"), "VarHandleOp").set_attr("shared_name", name);
    node.add_control(body.control_for(node.input(slot))).set_input(slot, handle.output());
    ++obstacles_met_;
    return is_ref(node.output().dtype()) ? Carried{variable} : Carried();
  }

  // A variable of this type, which may not be this one.
  const FrozenVariable* any_like(const FrozenVariable* variable) {
    if (variable == nullptr || !variable->node) return variable;
    FrozenVariable& other = stand_ins_.emplace_back(*variable);
    other.node = {};
    return &other;
  }

  // A function that must stay as it is can have no variable.
  Status follow_unbound(const MutableGraph& body, const NodeRef& node, const Call& call, std::uint32_t depth) {
    if (!editable_.contains(call.function) || call.kind == CallKind::gradient) {
      for (const NodeView& inner : resources_named_in(node, effects_)) {
        if (op_traits(inner.op()).resource != ResourceKind::variable) continue;
        return node_error(Errc::unsupported, node, "its function has the variable ", in_quotes(inner.name()),
                          ", and cannot be changed; cut the graph after it with ", option_names().inputs);
      }
      return {};
    }
    const Result<const Callee*> callee = freeze_callee(body, node, call, {}, depth);
    if (!callee) return callee.error();
    const FrozenVariable* returned = first_of((*callee)->results);
    return returned != nullptr ? VariableObstacle{returned, {}}.error(node) : Status();
  }

  Result<Carried> adapt_caller(const MutableGraph& body, const NodeRef& node, const Carried& inputs,
                               std::uint32_t depth) {
    std::vector<Call> calls = bound_calls(node);
    if (calls.front().key.empty()) {
      if (Status status = become_partitioned_call(body, node, calls.front()); !status) return status.error();
      calls = bound_calls(node);
    }
    const Carried passed(
        inputs.begin() + static_cast<std::ptrdiff_t>(std::min(calls.front().first_input, inputs.size())), inputs.end());
    Carried arguments(calls.front().first_argument);
    arguments.insert(arguments.end(), passed.begin(), passed.end());
    std::vector<const Carried*> choices;
    std::vector<std::string_view> names;
    bool is_loop = false, is_renamed = false;
    for (const Call& call : calls) {
      const Result<const Callee*> callee = freeze_callee(body, node, call, arguments, depth);
      if (!callee) return callee.error();
      names.push_back((*callee)->name);
      is_renamed = is_renamed || names.back() != call.function;
      is_loop = is_loop || call.kind == CallKind::loop_body;
      if (call.kind != CallKind::loop_condition) choices.push_back(&(*callee)->results);
    }
    if (is_renamed) redirect_calls(node, calls, names);
    if (is_loop) choices.push_back(&passed);
    Result<Carried> outputs = join(node, choices);
    if (!outputs || (first_of(*outputs) == nullptr && first_of(inputs) == nullptr)) return outputs;
    set_dtypes(node, "Tcaptured", passed, dtypes_attr(node, "Tin").size());
    set_dtypes(node, is_loop ? "T" : "Tin", passed);
    set_dtypes(node, "Tout", *outputs);
    restate_outputs(node, *outputs);
    return outputs;
  }

  // A call by the function's name has no attrs to say what its types have become.
  Status become_partitioned_call(const MutableGraph& body, const NodeRef& node, const Call& call) {
    const Result<MutableGraph> callee = inliner_.instances().body_of(body, node, call);
    if (!callee) return callee.error();
    std::vector<DType> taken, given;
    for (const NodeRef& argument : callee->arguments()) taken.push_back(argument.output().dtype());
    for (std::int32_t port = 0; port < node.output_count(); ++port) given.push_back(node.output(port).dtype());
    const AttrView must_compile = node.stated_attr("_XlaMustCompile");
    node.become("StatefulPartitionedCall", node.inputs()).set_attr("f", AttrValue::func(callee->name()));
    node.set_attr("Tin", AttrValue::list(taken)).set_attr("Tout", AttrValue::list(given));
    if (must_compile.exists()) node.set_attr("_XlaMustCompile", must_compile);
    for (const NodeRef& inner : callee->nodes()) {  // Such a call ran these without being asked to.
      if (inner.has_side_effect() && !inner.is_in_flow()) callee->keep(inner);
    }
    return {};
  }

  // What a node's outputs carry, whichever branch runs or however often a loop does.
  Result<Carried> join(const NodeRef& node, const std::vector<const Carried*>& choices) {
    Carried outputs = choices.empty() ? Carried() : *choices.front();
    for (const Carried* choice : choices) {
      for (std::size_t port = 0; port < std::max(outputs.size(), choice->size()); ++port) {
        const FrozenVariable* one = port < outputs.size() ? outputs[port] : nullptr;
        const FrozenVariable* other = port < choice->size() ? (*choice)[port] : nullptr;
        if (one == other || (one != nullptr && other != nullptr && one->type == other->type)) continue;
        return VariableObstacle{one != nullptr ? one : other, {}}.error(node);
      }
    }
    for (const FrozenVariable*& output : outputs) output = any_like(output);
    return outputs;
  }

  // A copy that has an obstacle serves only for the same variables, and any other for all of the same types.
  Result<const Callee*> freeze_callee(const MutableGraph& body, const NodeRef& node, const Call& call,
                                      const Carried& arguments, std::uint32_t depth) {
    const Result<MutableGraph> original = inliner_.instances().body_of(body, node, call);
    if (!original) return original.error();
    std::string types = concat(original->name(), '\0'), identities;
    for (std::size_t slot = 0; slot < arguments.size(); ++slot) {
      if (arguments[slot] == nullptr) continue;
      types += concat(slot, to_string(arguments[slot]->type));
      identities += concat(' ', arguments[slot]->node.id());
    }
    const Callee* known = callees_.find(types);
    if (known != nullptr && known->has_obstacle) known = callees_.find(types += identities);
    if (known != nullptr && known->name.empty())
      return function_error(Errc::unsupported, call.function, " is recursive, so it cannot be frozen");
    if (known != nullptr && known->has_obstacle) ++obstacles_met_;
    if (known != nullptr) return known;
    if (depth >= limits_.max_call_depth) {
      return function_error(Errc::too_deep, call.function,
                            past_limit(" is nested more deeply", "max_call_depth", limits_.max_call_depth));
    }
    Callee& callee = callees_[types];
    const bool is_changed =
        first_of(arguments) != nullptr || (original->name() == call.function && !editable_.contains(call.function));
    const MutableGraph own =
        is_changed ? *body.copy_function(original->name(), concat(call.function, "_frozen_", ++copy_count_))
                   : *original;
    const std::size_t obstacles_before = obstacles_met_;
    if (Status status = flow_through(own, call.function, arguments, callee.results, depth + 1); !status)
      return in_function(status.error(), call.function);
    callee.name = own.name();
    callee.has_obstacle = obstacles_met_ != obstacles_before;
    if (callee.has_obstacle && !ends_with(types, identities)) callees_[types + identities] = callee;
    return &callee;
  }

  Status flow_through(const MutableGraph& body, std::string_view function, const Carried& arguments, Carried& results,
                      std::uint32_t depth) {
    if (Status status = inliner_.grow(body.id_count(), 0); !status) return status;
    if (Status status = inliner_.inline_among(body, body.nodes()); !status) return status;
    std::vector<Carried> outputs(body.id_count());
    const std::vector<NodeRef> nodes = body.arguments();
    for (std::size_t slot = 0; slot < std::min(arguments.size(), nodes.size()); ++slot) {
      outputs[nodes[slot].id()] = {arguments[slot]};
      if (arguments[slot] != nullptr) body.set_argument_type(slot, arguments[slot]->type);
    }
    if (Status status = flow(body, function, outputs, depth); !status) return status;
    for (const TensorRef& result : body.results()) {
      const FrozenVariable* variable = carried_by(result, outputs);
      if (variable != nullptr && !variable->is_ref) body.set_result_dtype(results.size(), variable->type.dtype);
      results.push_back(variable != nullptr && !variable->is_ref ? variable : nullptr);
    }
    return {};
  }

  MutableGraph graph_;
  Inliner& inliner_;
  FrozenVariables& variables_;
  EffectFinder effects_;
  Limits limits_;
  KeyTable editable_;
  Table<Callee> callees_;
  Pool<FrozenVariable> stand_ins_;
  Obstacles obstacles_;
  std::size_t obstacles_met_ = 0, copy_count_ = 0;
};

}  // namespace tfgraph_lite::detail
