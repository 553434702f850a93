#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/variable_uses.hpp"

namespace tfgraph_lite::detail::rewiring {

/// An op that gives its inputs to functions.
struct FunctionalOp {
  std::string_view op;
  std::size_t first_passed;                                         ///< The first input that is passed,
  std::size_t first_argument;                                       ///< and the argument that it becomes.
  std::string_view input_dtypes, more_input_dtypes, output_dtypes;  ///< Attrs. A loop's outputs are its inputs.
};

inline const FunctionalOp* functional_op(std::string_view op) {
  static constexpr FunctionalOp kOps[] = {
      {"If", 1, 0, "Tin", "", "Tout"},
      {"Case", 1, 0, "Tin", "", "Tout"},
      {"While", 0, 0, "T", "", ""},
      {"For", 3, 1, "T", "", ""},
      {"BatchFunction", 0, 0, "Tin", "Tcaptured", "Tout"},
  };
  constexpr std::string_view kStateless = "Stateless";
  for (const FunctionalOp& known : kOps) {
    if (known.op == (starts_with(op, kStateless) ? tail(op, kStateless.size()) : op)) return &known;
  }
  return nullptr;
}

/// A function for the frozen graph's library.
struct FrozenFunction {
  std::string name;
  FunctionBody body;
  Carried arguments, results;
  bool is_done = false;
};

/// Follows the handles of variables through a graph and into functions, and makes each node take values instead.
/// A function is copied for each set of types that it is given.
class ValueFlow {
 public:
  ValueFlow(const Model& model, Inliner& inliner, StateFolder& state)
      : model_(model), inliner_(inliner), state_(state) {}

  /// `order` has each node after its producers.
  Status run(WorkGraph& graph, const std::vector<NodeId>& order) {
    std::vector<Carried> outputs(graph.size());
    for (const auto& [id, variable] : state_.variables()) outputs[id] = {&variable};
    return flow(graph, order, outputs, 0);
  }

  /// Every function that the nodes name.
  std::deque<FrozenFunction>& functions() { return functions_; }

 private:
  static const Folded* carried_by(const Wire& wire, const std::vector<Carried>& outputs) {
    const auto port = static_cast<std::size_t>(wire.port);
    return wire.node < outputs.size() && port < outputs[wire.node].size() ? outputs[wire.node][port] : nullptr;
  }

  Status flow(WorkGraph& graph, const std::vector<NodeId>& order, std::vector<Carried>& outputs, std::uint32_t depth) {
    for (const NodeId id : order) {
      WorkNode& node = graph[id];
      if (!outputs[id].empty()) continue;
      Carried inputs;
      for (const Wire& input : node.inputs) {
        const Folded* variable = carried_by(input, outputs);
        const bool is_read = variable != nullptr && variable->is_ref && !takes_ref(node, inputs.size());
        inputs.push_back(is_read ? nullptr : variable);
      }
      Result<Carried> given = adapt(graph, node, inputs, depth);
      if (!given) return given.error();
      outputs[id] = *std::move(given);
    }
    return {};
  }

  Result<Carried> adapt(WorkGraph& graph, WorkNode& node, const Carried& inputs, std::uint32_t depth) {
    if (is_variable(node)) {
      const Result<Folded> folded = state_.fold_in_function(node);
      if (!folded) return folded.error();
      return Carried{&in_functions_.emplace_back(*folded)};
    }
    if (const FunctionalOp* op = functional_op(node.op)) return adapt_functional(node, *op, inputs, depth);
    if (first_of(inputs) != nullptr) {
      if (passes_on(node)) return pass_values_on(node, inputs);
      if (Status status = read_values(graph, node, inputs); !status) return status.error();
    }
    for (const FunctionView* function : named_functions(model_, node)) {
      const Result<const FrozenFunction*> frozen = freeze_function(*function, {}, depth);
      if (!frozen) return frozen.error();
      if (const Folded* returned = first_of((*frozen)->results)) return cannot_take_value(node, *returned);
    }
    return Carried();
  }

  Result<Carried> adapt_functional(WorkNode& node, const FunctionalOp& op, const Carried& inputs, std::uint32_t depth) {
    const Span<const Folded* const> passed = Span<const Folded* const>(inputs).subspan(op.first_passed);
    Carried arguments(op.first_argument);
    arguments.insert(arguments.end(), passed.begin(), passed.end());
    std::vector<const Carried*> results;
    for (const AttrView& attr : node.attrs()) {
      if (attr.element_kind() != AttrKind::func) continue;
      std::vector<AttrValue> renamed;
      for (const FuncRefView& func : funcs_in(attr)) {
        const FunctionView* function = model_.find_function(func.name());
        if (function == nullptr) return missing_function(node, func.name());
        const Result<const FrozenFunction*> frozen = freeze_function(*function, arguments, depth);
        if (!frozen) return frozen.error();
        renamed.push_back(with_name(func, (*frozen)->name));
        if (attr.key() != "cond") results.push_back(&(*frozen)->results);
      }
      node.set(attr.key(), attr.kind() == AttrKind::func ? renamed.front() : AttrValue::list(renamed));
    }
    const Carried initial(passed.begin(), passed.end());
    if (op.output_dtypes.empty()) results.push_back(&initial);
    Result<Carried> outputs = join(node, results);
    if (!outputs || (first_of(*outputs) == nullptr && first_of(inputs) == nullptr)) return outputs;
    set_dtypes(node, op.input_dtypes, passed);
    const std::size_t listed = node.attr(op.input_dtypes).as_dtypes().value_or({}).count();
    if (!op.more_input_dtypes.empty()) set_dtypes(node, op.more_input_dtypes, passed.subspan(listed));
    if (!op.output_dtypes.empty()) set_dtypes(node, op.output_dtypes, *outputs);
    restate_outputs(node, *outputs);
    return outputs;
  }

  static AttrValue with_name(const FuncRefView& func, std::string_view name) {
    std::map<std::string, AttrValue> attrs;
    for (const AttrView& attr : func.attrs()) attrs.insert_or_assign(std::string(attr.key()), attr);
    return AttrValue::func(name, attrs);
  }

  // What a node's outputs carry, whichever branch runs or however often a loop does.
  static Result<Carried> join(const WorkNode& node, const std::vector<const Carried*>& choices) {
    for (const Carried* choice : choices) {
      const Carried& first = *choices.front();
      for (std::size_t port = 0; port < std::max(first.size(), choice->size()); ++port) {
        const Folded* one = port < first.size() ? first[port] : nullptr;
        const Folded* other = port < choice->size() ? (*choice)[port] : nullptr;
        if (one == other || (one != nullptr && other != nullptr && one->type == other->type)) continue;
        return cannot_take_value(node, one != nullptr ? *one : *other);
      }
    }
    return choices.empty() ? Carried() : *choices.front();
  }

  Result<const FrozenFunction*> freeze_function(const FunctionView& function, const Carried& arguments,
                                                std::uint32_t depth) {
    std::string types;
    for (std::size_t slot = 0; slot < arguments.size(); ++slot) {
      if (arguments[slot] != nullptr) types += concat(slot, to_string(arguments[slot]->type));
    }
    FrozenFunction*& frozen = copies_[{&function, types}];
    if (frozen != nullptr && frozen->is_done) return frozen;
    if (frozen != nullptr) return function_error(Errc::unsupported, function, " is recursive, so it cannot be frozen");
    if (depth >= model_.limits().max_call_depth)
      return function_error(Errc::too_deep, function, " is nested too deeply");
    Result<FunctionBody> body = inliner_.inlined_body(function);
    if (!body) return body.error();
    frozen = &functions_.emplace_back(FrozenFunction{
        types.empty() ? std::string(function.name()) : name_for_copy(function), *std::move(body), arguments, {}});
    if (Status status = flow_through(*frozen, depth + 1); !status) return in_function(status.error(), function);
    frozen->is_done = true;
    return frozen;
  }

  Status flow_through(FrozenFunction& function, std::uint32_t depth) {
    FunctionBody& body = function.body;
    std::vector<Carried> outputs(body.graph.size());
    for (std::size_t slot = 0; slot < std::min(function.arguments.size(), body.arguments.size()); ++slot) {
      outputs[body.arguments[slot]] = {function.arguments[slot]};
    }
    if (Status status = flow(body.graph, body.graph.closure(body.graph.ids()).ids, outputs, depth); !status)
      return status;
    for (const Wire& result : body.results) {
      const Folded* variable = carried_by(result, outputs);
      function.results.push_back(variable != nullptr && !variable->is_ref ? variable : nullptr);
    }
    return {};
  }

  static Error in_function(const Error& error, const FunctionView& function) {
    constexpr std::string_view kLead = "in the function ";
    if (error.node().empty() || starts_with(error.cause(), kLead)) return error;
    return with_cause(error, concat(kLead, in_quotes(function.name()), ": ", error.cause()));
  }

  std::string name_for_copy(const FunctionView& function) {
    std::string name;
    do {
      name = concat(function.name(), "_frozen_", ++copy_count_);
    } while (model_.ops().find(name) != nullptr);
    return name;
  }

  const Model& model_;
  Inliner& inliner_;
  StateFolder& state_;
  std::deque<Folded> in_functions_;
  std::deque<FrozenFunction> functions_;
  std::map<std::pair<const FunctionView*, std::string>, FrozenFunction*> copies_;  // By the types of their values.
  std::uint64_t copy_count_ = 0;
};

}  // namespace tfgraph_lite::detail::rewiring
