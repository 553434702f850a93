#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"

namespace tfgraph_lite::detail {

/// Nodes that run the same functions in the same way, for a pass that changes those functions for all of them.
struct CallGroup {
  std::vector<NodeRef> nodes;
  std::vector<Call> calls;           ///< The bound calls of each node.
  std::vector<MutableGraph> bodies;  ///< One for each call. Two branches may have the same.

  /// Whether no earlier call has this one's function.
  bool is_first_use(std::size_t index) const {
    const auto is_same = [&](const MutableGraph& body) { return body.name() == bodies[index].name(); };
    return std::find_if(bodies.begin(), bodies.end(), is_same) - bodies.begin() == static_cast<std::ptrdiff_t>(index);
  }
};

/// Gives a group copies of its functions to edit. The originals then fall out of use, so the model does not grow.
class CalleeCopies {
 public:
  using MayGain = FunctionRef<bool(const CallGroup&)>;

  /// The groups in which a node's functions may be changed: all of their callers, and with `may_split` the node alone.
  /// The latter adds functions, up to a small budget, and is only for what freezing would otherwise refuse.
  /// Only groups that `may_gain` are given. That must not turn true when a group gains a node.
  Array<CallGroup> groups_of(const MutableGraph& graph, const NodeRef& node, bool may_split, MayGain may_gain) {
    CallGroup alone{{node}, bound_calls(node), {}};
    std::uint64_t size = 0;
    for (const Call& call : alone.calls) {
      const Result<MutableGraph> body = graph.function(call.function);
      if (!body || call.key.empty() ||
          body->arguments().size() + call.first_input != node.input_count() + call.first_argument)
        return {};
      alone.bodies.push_back(*body);
      size += body->id_count();
      if (call.kind != CallKind::branch && !alone.is_first_use(alone.bodies.size() - 1)) return {};
    }
    if (alone.bodies.empty() || !may_gain(alone)) return {};
    Array<CallGroup> groups = {alone};
    if (!add_peers(groups.front(), may_gain)) groups.clear();
    const bool is_shared = groups.empty() || groups.front().nodes.size() > 1;
    // Callers share the generators of a function that is not lowered.
    if (is_shared && may_split && (split_ += size) <= kMostSplit &&
        (is_lowered(node) || !shared_effects(graph).in_functions(node).has(Effects::kDrawsSeeded)))
      groups.push_back(alone);
    return groups;
  }

  /// Has the group call copies, and puts those in its `bodies`. False, with nothing changed, once the copies together
  /// would pass `Limits::max_inlined_nodes`.
  bool make(CallGroup& group) {
    for (const MutableGraph& body : group.bodies) copied_ += body.id_count();
    if (copied_ > group.bodies.front().base().skeleton().limits().max_inlined_nodes) return false;
    const auto first_call_of = [&](std::string_view function) {
      std::size_t index = 0;
      while (group.calls[index].function != function) ++index;
      return index;
    };
    for (std::size_t index = 0; index < group.calls.size(); ++index) {
      const std::size_t first = first_call_of(group.calls[index].function);
      MutableGraph& body = group.bodies[index];
      body = first < index ? group.bodies[first] : *body.copy_function(body.name(), body.name());
    }
    for (const NodeRef& node : group.nodes) {
      const std::vector<Call> calls = bound_calls(node);
      std::vector<std::string_view> names(calls.size());
      for (std::size_t index = 0; index < calls.size(); ++index)
        names[index] = group.bodies[first_call_of(calls[index].function)].name();
      redirect_calls(node, calls, names);
    }
    return true;
  }

 private:
  static constexpr std::uint64_t kMostSplit = std::uint64_t{1} << 16;

  static bool calls_alike(const NodeRef& caller, const CallGroup& group) {
    const auto is_same = [](const Call& a, const Call& b) { return a.function == b.function && a.key == b.key; };
    const std::vector<Call> calls = caller.calls();
    return caller.input_count() == group.nodes.front().input_count() &&
           caller.output_count() == group.nodes.front().output_count() &&
           std::is_permutation(calls.begin(), calls.end(), group.calls.begin(), group.calls.end(), is_same);
  }

  // Adds the other callers to a group of one. False if any runs a function in another way, or all together cannot gain.
  bool add_peers(CallGroup& group, MayGain may_gain) {
    Callers& callers = shared_effects(group.bodies.front()).callers();
    const NodeRef first = group.nodes.front();
    std::vector<NodeRef>& blockers = blockers_[group.bodies.front().name()];
    for (const NodeRef& blocker : blockers) {
      const auto is_run = [&](const MutableGraph& body) { return callers.runs(blocker, Handles::body(body)); };
      if (blocker == first || std::none_of(group.bodies.begin(), group.bodies.end(), is_run)) continue;
      if (!calls_alike(blocker, group)) return false;
      group.nodes.push_back(blocker);
    }
    if (group.nodes.size() > 1 && !may_gain(group)) return false;

    std::vector<NodeRef> all;
    for (const MutableGraph& body : group.bodies) {
      all = callers.of(Handles::body(body));
      if (std::find(all.begin(), all.end(), first) == all.end()) return false;
      const auto odd =
          std::find_if(all.begin(), all.end(), [&](const NodeRef& each) { return !calls_alike(each, group); });
      if (odd == all.end()) continue;
      blockers.push_back(*odd);
      return false;
    }
    CallGroup trial = group;
    group.nodes = all;
    if (all.size() == 1 || may_gain(group)) return true;
    const auto sample_size = static_cast<std::ptrdiff_t>(trial.nodes.size());
    const auto gains_up_to = [&](const NodeRef& last) {
      trial.nodes.erase(trial.nodes.begin() + sample_size, trial.nodes.end());
      trial.nodes.insert(trial.nodes.end(), std::as_const(all).data(), &last + 1);
      return may_gain(trial);
    };
    blockers.push_back(*std::partition_point(all.begin(), all.end() - 1, gains_up_to));
    return false;
  }

  // By function, callers that kept the group of all callers from gaining. Asking these few first spares each of n
  // callers a look at all n.
  Table<std::vector<NodeRef>> blockers_;
  std::uint64_t copied_ = 0, split_ = 0;
};

}  // namespace tfgraph_lite::detail
