#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/callers.hpp"

namespace tfgraph_lite::detail {

/// The nodes that a node reads or has a control dependency on.
inline std::vector<NodeRef> producers_of(const NodeRef& node) {
  std::vector<NodeRef> all = node.controls();
  for (const TensorRef& input : node.inputs()) all.push_back(input.node());
  return all;
}

inline bool is_lowered(const NodeRef& node) { return is_lowered(node.traits(), node); }

/// Follows `Effects` along the edges and into the functions of a graph that is being edited. Each node is looked at
/// once; since a rewrite adds no dependency on an effect, an answer can only become too careful.
class EffectFinder {
 public:
  /// Has a body's nodes looked at afresh.
  void forget(const MutableGraph& body) { bodies_.erase(&Handles::body(body)); }

  /// Of the functions that a node names, and all that those name.
  Effects in_functions(const NodeRef& node) {
    Effects found;
    for (const Call& call : node.calls()) {
      Workspace& space = *Handles::body(node)->space;
      found |= of_function(space, space.find_function(call.function));
    }
    return found;
  }

  /// Of a node and its functions.
  Effects of(const NodeRef& node) {
    Effects found = own(node);
    return found |= in_functions(node);
  }

  /// Whether a node, or one that it depends on, checks, changes or uses up something, or reads what may then change.
  bool acts(const NodeRef& node) { return acts(node, 0); }

  /// Whether a dependency on a node must be kept: it acts, or ties its consumers to a branch or loop of TensorFlow 1.
  bool matters(const NodeRef& node) { return node.is_in_flow() || acts(node) || up_to(node, 0).has(Effects::kInFlow); }

 private:
  static constexpr Effects kUnknown = Effects(Effects::kOutside);

  struct Body {
    Reach reach;
    std::vector<Effects> up_to;  // By id.
    std::optional<bool> do_reads_matter;
  };

  template <class Node>
  static Effects own(const OpInfo& op, const Node& node, const std::vector<Call>& calls) {
    if (!op.is_function && op.traits.effect != OpEffect::calls) return Effects::of(op.traits, node);
    const bool is_followed = std::all_of(calls.begin(), calls.end(), [](const Call& call) { return call.is_bound(); });
    return is_followed && !calls.empty() ? Effects() : kUnknown;
  }

  // Whatever is given a reference reads it.
  static Effects own(const NodeRef& node) {
    if (node.is_argument()) return {};
    Effects found = own(*Handles::body(node)->nodes[node.id()].op, node, node.calls());
    if (found.has(Effects::kNamesResource) && is_ref(node.output().dtype())) found |= Effects(Effects::kReadsState);
    return found;
  }

  // Gives `take(effects, calls)` each node of a function, without opening it.
  template <class Take>
  static void for_each_node(Workspace& space, BodyId id, const Take& take) {
    if (space.bodies[id] != nullptr) {
      for (const NodeRef& node : Handles::graph(*space.bodies[id]).nodes()) take(own(node), node.calls());
      return;
    }
    for (const NodeView& node : space.program.function(id).nodes()) {
      const std::vector<Call> calls = space.program.calls(node);
      take(own(*space.op(node.op()), node, calls), calls);
    }
  }

  // Functions that call each other are all given the effects of any that were found with them.
  Effects of_function(Workspace& space, BodyId first) {
    if (first == kNoBody) return kUnknown;
    if (called_.has(first)) return functions_[first];
    functions_.resize(space.bodies.size());
    std::map<BodyId, std::vector<BodyId>> callees;
    const std::size_t known = called_.order().size();
    called_.add({first}, [&](BodyId id, const Reach::Next& next) {
      for_each_node(space, id, [&](Effects effects, const std::vector<Call>& calls) {
        functions_[id] |= effects;
        for (const Call& call : calls) next.before(callees[id].emplace_back(space.find_function(call.function)));
      });
    });
    const Span<const BodyId> fresh(called_.order().data() + known, called_.order().size() - known);
    for (const BodyId id : fresh) {
      for (const BodyId callee : callees[id]) functions_[id] |= callee == kNoBody ? kUnknown : functions_[callee];
    }
    for (const BodyId id : called_.in_cycle() != kNoNode ? fresh : Span<const BodyId>())
      (functions_[id] |= functions_[first]) |= kUnknown;
    return functions_[first];
  }

  bool acts(const NodeRef& node, std::uint32_t depth) {
    const Effects effects = up_to(node, depth);
    if (effects.has(Effects::kActs) || !effects.has(Effects::kReadsState)) return effects.has(Effects::kActs);
    Overlay& overlay = *Handles::body(node);
    std::optional<bool>& do_reads_matter = bodies_[&overlay].do_reads_matter;
    if (!do_reads_matter) do_reads_matter = overlay.is_function || may_write_after_reading(Handles::graph(overlay));
    return *do_reads_matter;
  }

  // A dependency on a read only keeps it ahead of a write.
  bool may_write_after_reading(const MutableGraph& graph) {
    for (const NodeRef& node : graph.nodes()) {
      if (!of(node).has(Effects::kWritesState | Effects::kOutside)) continue;
      const std::vector<NodeRef> before = producers_of(node);
      const auto reads = [&](const NodeRef& each) { return up_to(each, 0).has(Effects::kReadsState); };
      if (std::any_of(before.begin(), before.end(), reads)) return true;
    }
    return false;
  }

  // Of a node and all that it depends on.
  Effects up_to(const NodeRef& node, std::uint32_t depth) {
    Overlay* overlay = Handles::body(node);
    if (overlay == nullptr) return kUnknown;
    const auto [place, is_new] = bodies_.try_emplace(overlay);
    Body& body = place->second;
    body.up_to.resize(overlay->nodes.size());
    if (is_new && overlay->is_function) take_arguments(Handles::graph(*overlay), body, depth);
    if (body.reach.has(node.id())) return body.up_to[node.id()];

    const std::size_t known = body.reach.order().size();
    body.reach.add({node.id()}, [&](NodeId id, const Reach::Next& next) { overlay->lead_to_producers(id, next, 0); });
    const Span<const NodeId> fresh(body.reach.order().data() + known, body.reach.order().size() - known);
    Effects carried;  // Round the loops of TensorFlow 1, whose ends come after their starts.
    const auto gather = [&] {
      const Effects from_last_round = carried;
      for (const NodeId id : fresh) {
        overlay->for_each_producer(id, [&](Port from) {
          body.up_to[id] |= body.up_to[from.node];
          if (overlay->nodes[from.node].op->traits.flow == FlowRole::next_iteration) body.up_to[id] |= from_last_round;
        });
        if (overlay->nodes[id].op->traits.flow == FlowRole::next_iteration) carried |= body.up_to[id];
      }
    };
    for (const NodeId id : fresh) body.up_to[id] |= of(Handles::node(*overlay, id));
    gather();
    if (carried.has(~0U)) gather();
    return body.up_to[node.id()];
  }

  // The function of a lowered node is pruned with the graph around it, so an argument stands for what it is given.
  void take_arguments(const MutableGraph& function, Body& body, std::uint32_t depth) {
    const std::vector<NodeRef> arguments = function.arguments();
    for (const NodeRef& argument : arguments) body.up_to[argument.id()] = kUnknown;
    const std::vector<NodeRef> callers = callers_.of(function);
    if (callers.empty() || depth > Handles::body(function).space->model().limits().max_call_depth) return;
    std::vector<bool> is_acting(arguments.size());
    for (const NodeRef& caller : callers) {
      const std::vector<Call> calls = bound_calls(caller);
      if (!is_lowered(caller) || calls.empty()) continue;
      const bool is_loop = calls.front().kind != CallKind::branch;
      bool is_carried = is_loop && in_functions(caller).has(Effects::kActs);
      for (std::size_t place = 0; place < arguments.size() && !is_carried; ++place) {
        if (!acts(caller.input(calls.front().first_input + place).node(), depth + 1)) continue;
        is_acting[place] = true;
        is_carried = is_loop;
      }
      if (is_carried) return;
    }
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (!is_acting[place]) body.up_to[arguments[place].id()] = {};
    }
  }

  std::map<const Overlay*, Body> bodies_;
  Callers callers_;
  Reach called_;
  std::vector<Effects> functions_;  // By body.
};

/// Removes the control dependencies, and a function's control outputs, that do not matter.
inline void drop_idle_controls(const MutableGraph& body, EffectFinder& effects) {
  const auto is_idle = [&](const NodeRef& node) { return !effects.matters(node); };
  for (const NodeRef& node : body.nodes()) {
    if (!node.has_controls()) continue;
    std::vector<NodeRef> controls = node.controls();
    controls.erase(std::remove_if(controls.begin(), controls.end(), is_idle), controls.end());
    if (controls.size() != node.control_count()) node.set_controls(controls);
  }
  for (const NodeRef& node : body.control_results()) {
    if (is_idle(node)) body.release(node);
  }
}

}  // namespace tfgraph_lite::detail
