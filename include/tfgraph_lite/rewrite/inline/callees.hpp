#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/inline/function_body.hpp"

// Which function a node calls, and what inlining it would cost. That is known before any node is copied.
namespace tfgraph_lite::detail::rewiring {

inline bool is_call(const Model& model, const WorkNode& node) {
  return is_partitioned_call_op(node.op) || model.ops().origin(node.op) == OpOrigin::function;
}

inline std::string_view callee_name(const WorkNode& call) {
  return is_partitioned_call_op(call.op) ? call.attr("f").as_func().value_or({}).name() : call.op;
}

inline bool is_random(const WorkNode& node) { return node.is_stateful() && node.takes_attr("seed"); }

/// `verify` has bounded this nesting.
inline std::uint64_t count_placeholders(const Repeated<AttrView>& attrs) {
  std::uint64_t count = 0;
  for (const AttrView& attr : attrs) {
    if (attr.kind() == AttrKind::placeholder) ++count;
    for (const FuncRefView& func : funcs_in(attr)) count += count_placeholders(func.attrs());
  }
  return count;
}

/// What a copy of some nodes adds to a model. Each count stops at a value that is past every limit.
struct Growth {
  std::uint64_t nodes = 0, names = 0, bytes = 0;  ///< `names` counts each mention of a node.

  void add(const WorkNode& node) {
    const std::size_t in_attrs = 1 + node.attr("_class").as_strings().value_or({}).count();
    add({1, 1 + node.inputs.size() + node.controls.size() + in_attrs,
         node.stored().bytes().size() + count_placeholders(node.stored().attrs()) * kLargestOutlined});
  }
  /// A body takes its call's name as a prefix, and its device.
  void add_body(const Growth& body, const WorkNode& call) {
    add({body.nodes, body.names, body.bytes + body.names * (call.name.size() + 1) + body.nodes * call.device.size()});
  }
  void add(const Growth& more) {
    constexpr std::uint64_t kMost = 0xffffffff;
    nodes = std::min(kMost, nodes + more.nodes);
    names = std::min(kMost, names + more.names);
    bytes = std::min(kMost, bytes + more.bytes);
  }
};

struct Callee : FunctionBody {
  std::vector<NodeId> effects;  ///< What a call runs besides its results.
  std::vector<NodeId> needed;   ///< All that a call runs, without the arguments.
  Growth growth;                ///< With all calls inside it inlined.
  std::uint32_t depth = 0;      ///< Of the calls in it, itself included. 0 while those are being read.
};

class Callees {
 public:
  explicit Callees(const Model& model) : model_(&model) {}

  /// The function that `call` calls. It is refused if it is recursive or nests too deeply.
  Result<const Callee*> of(const WorkNode& call, std::uint32_t outer_calls = 0) {
    const FunctionView* function = model_->find_function(callee_name(call));
    if (function == nullptr) return missing_function(call, callee_name(call));
    const std::uint32_t most = model_->limits().max_call_depth;
    const auto known = callees_.find(function);
    if (outer_calls + (known == callees_.end() ? 1 : known->second.depth) > most) {
      return node_error(Errc::too_deep, call, "calls are nested more than ", most, " deep");
    }
    if (known == callees_.end()) return read(*function, outer_calls);
    if (known->second.depth != 0) return &known->second;
    return with_node(function_error(Errc::unsupported, *function, " is recursive, so it cannot be inlined"), call.name);
  }

 private:
  Result<const Callee*> read(const FunctionView& function, std::uint32_t outer_calls) {
    Result<FunctionBody> body = read_body(*model_, function);
    if (!body) return body.error();
    Callee& callee = callees_[&function] = {*std::move(body), {}, {}, {}, 0};
    for (const std::vector<ArgumentDef>* arguments : {&callee.signature.inputs, &callee.signature.outputs}) {
      if (std::none_of(arguments->begin(), arguments->end(), [](const ArgumentDef& a) { return a.is_list(); }))
        continue;
      return function_error(Errc::unsupported, function, " has a list as an argument, so it cannot be inlined");
    }
    find_needed(callee);
    const std::uint64_t ports = callee.arguments.size() + callee.results.size() + callee.effects.size();
    callee.growth = {callee.arguments.size() + 1, 3 * ports + 1, ports};  // At most, to join it to its caller.
    std::uint32_t depth = 0;
    for (const NodeId id : callee.needed) {
      const WorkNode& node = callee.graph[id];
      callee.growth.add(node);
      if (!is_call(*model_, node)) continue;
      Result<const Callee*> inner = of(node, outer_calls + 1);
      if (!inner) return inner;
      callee.growth.add_body((*inner)->growth, node);
      depth = std::max(depth, (*inner)->depth);
    }
    callee.depth = depth + 1;
    return &callee;
  }

  // TensorFlow runs every stateful node of a function, listed in `control_ret` or not. Those that only make a handle
  // or a random number change nothing.
  static void find_needed(Callee& callee) {
    const WorkGraph& graph = callee.graph;
    std::vector<bool> is_awaited(graph.size());
    for (const NodeId id : graph.closure(callee.control_results).ids) is_awaited[id] = true;
    callee.effects = callee.control_results;
    for (NodeId id = 0; id < graph.size(); ++id) {
      const WorkNode& node = graph[id];
      const bool only_makes = is_random(node) || (node.inputs.empty() && node.takes_attr("shared_name"));
      if (node.is_stateful() && !node.is_argument && !only_makes && !is_awaited[id]) callee.effects.push_back(id);
    }
    std::vector<NodeId> roots = callee.effects;
    for (const Wire& result : callee.results) roots.push_back(result.node);
    for (const NodeId id : graph.closure(roots).ids) {
      if (!graph[id].is_argument) callee.needed.push_back(id);
    }
  }

  const Model* model_;
  std::map<const FunctionView*, Callee> callees_;
};

}  // namespace tfgraph_lite::detail::rewiring
