#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/callers.hpp"

namespace tfgraph_lite::detail {

/// The most control edges that one rewrite copies. Without a bound, each link of a chain would copy more.
inline constexpr std::size_t kMostCopiedControls = 16;

/// The distinct ids of some nodes, in order.
inline std::vector<NodeId> sorted_ids(const std::vector<NodeRef>& nodes) {
  std::vector<NodeId> ids;
  ids.reserve(nodes.size());
  for (const NodeRef& node : nodes) ids.push_back(node.id());
  if (ids.size() > 1) sort_ascending(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

/// The nodes that a node reads or has a control dependency on.
inline std::vector<NodeRef> producers_of(const NodeRef& node) {
  std::vector<NodeRef> all = node.controls();
  for (const TensorRef& input : node.inputs()) all.push_back(input.node());
  return all;
}

inline bool is_lowered(const NodeRef& node) { return is_lowered(node.traits(), node); }

/// Follows `Effects` along the edges and into the functions of a graph that is being edited. Each node is looked at
/// once, so an answer stays as it was when an edit removes an effect. Passes use the one of `shared_effects`.
class EffectFinder {
 public:
  /// Has a body's nodes looked at afresh.
  void forget(const MutableGraph& body) { bodies_[Handles::body(body).body_id] = {}; }

  Callers& callers() { return callers_; }

  /// Whether an edit brought an effect that an earlier answer lacks. No edit that keeps the graph's results does.
  bool is_outdated_by(Workspace& space, const Workspace::Edit& edit) {
    Overlay& overlay = *space.bodies[edit.body];
    if (!overlay.has(edit.from) || !overlay.has(edit.to)) return false;
    const NodeRef from = Handles::node(overlay, edit.from), to = Handles::node(overlay, edit.to);
    const Effects own_effects = from == to ? of(to) : Effects();
    if (called_.has(edit.body) && adds_to(own_effects, functions_[edit.body])) return true;
    const Body& body = bodies_[edit.body];
    if (!body.do_reads_matter.value_or(true) && writes(to) && (from == to ? follows_read(to) : reads(from)))
      return true;
    if (!body.reach.has(edit.to)) return false;
    const Effects brought = from == to ? own_effects : up_to(from, 0);
    return adds_to(brought, body.up_to[edit.to]);
  }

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
    Array<Effects> up_to;  // By id.
    std::optional<bool> do_reads_matter;
  };

  static bool adds_to(Effects effects, Effects known) {
    for (unsigned kind = 1; kind <= Effects::kInFlow; kind *= 2) {
      if (effects.has(kind) && !known.has(kind)) return true;
    }
    return false;
  }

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
    if (Overlay* body = space.bodies[id].get()) {
      for (NodeId each = 0; each < body->nodes.size(); ++each) {
        if (const NodeRef node = Handles::node(*body, each)) take(own(node), node.calls());
      }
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
    Table<std::vector<BodyId>> callees;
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
    std::optional<bool>& do_reads_matter = bodies_[overlay.body_id].do_reads_matter;
    if (!do_reads_matter) do_reads_matter = overlay.is_function || may_write_after_reading(overlay);
    return *do_reads_matter;
  }

  bool writes(const NodeRef& node) { return of(node).has(Effects::kWritesState | Effects::kOutside); }
  bool reads(const NodeRef& node) { return up_to(node, 0).has(Effects::kReadsState); }
  bool follows_read(const NodeRef& node) {
    const std::vector<NodeRef> before = producers_of(node);
    return std::any_of(before.begin(), before.end(), [&](const NodeRef& each) { return reads(each); });
  }

  // A dependency on a read only keeps it ahead of a write.
  bool may_write_after_reading(Overlay& body) {
    for (NodeId id = 0; id < body.nodes.size(); ++id) {
      const NodeRef node = Handles::node(body, id);
      if (node && writes(node) && follows_read(node)) return true;
    }
    return false;
  }

  // Of a node and all that it depends on.
  Effects up_to(const NodeRef& node, std::uint32_t depth) {
    Overlay* overlay = Handles::body(node);
    if (overlay == nullptr) return kUnknown;
    Body& body = bodies_[overlay->body_id];
    const bool is_new = body.up_to.empty();
    body.up_to.resize(overlay->nodes.size());
    if (is_new && overlay->is_function) take_arguments(*overlay, body, depth);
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
  void take_arguments(const Overlay& function, Body& body, std::uint32_t depth) {
    const std::vector<Parameter>& arguments = function.arguments;
    for (const Parameter& argument : arguments) body.up_to[argument.node] = kUnknown;
    const std::vector<NodeRef> callers = callers_.of(function);
    if (callers.empty() || depth > function.space->model().limits().max_call_depth) return;
    std::vector<bool> is_acting(arguments.size());
    for (const NodeRef& caller : callers) {
      const std::vector<Call> calls = caller.calls();
      const auto bound = std::find_if(calls.begin(), calls.end(), [](const Call& call) { return call.is_bound(); });
      if (!is_lowered(caller) || bound == calls.end()) continue;
      const bool is_loop = bound->kind != CallKind::branch;
      bool is_carried = is_loop && in_functions(caller).has(Effects::kActs);
      for (std::size_t place = 0; place < arguments.size() && !is_carried; ++place) {
        if (!acts(caller.input(bound->first_input + place).node(), depth + 1)) continue;
        is_acting[place] = true;
        is_carried = is_loop;
      }
      if (is_carried) return;
    }
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (!is_acting[place]) body.up_to[arguments[place].node] = {};
    }
  }

  Table<Body> bodies_;  // By id.
  Callers callers_;
  Reach called_;
  Array<Effects> functions_;  // By body.
};

/// The finder that all passes over a graph share. It starts afresh if an edit has outdated it.
EffectFinder& shared_effects(const MutableGraph& graph);

/// Removes the control dependencies, and a function's control outputs, that do not matter.
inline void drop_idle_controls(const MutableGraph& graph, EffectFinder& effects) {
  Overlay& body = Handles::body(graph);
  for (NodeId id = 0; id < body.nodes.size(); ++id) {
    if (id == body.sink && !body.is_function) continue;
    const Span<const EdgeId> controls = body.edges.controls(id);
    for (const EdgeId edge : std::vector<EdgeId>(controls.begin(), controls.end())) {
      if (edge != kNoEdge && !effects.matters(Handles::node(body, body.edges[edge].from.node)))
        body.remove_control(edge);
    }
  }
}

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/effect_finder.ipp"
#endif
