#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail {

/// What leaves a loop of TensorFlow 1 depends on its body only through the edges that close the loop, which a sort by
/// producers passes over. This makes that dependence plain: a loop's first Exit follows all of its NextIterations, and
/// each other Exit follows the first.
class LoopEnds {
 public:
  /// `nodes` has all that its members depend on.
  explicit LoopEnds(const std::vector<NodeRef>& nodes) {
    std::map<NodeId, std::vector<NodeRef>> by_condition;
    for (const NodeRef& node : nodes) {
      if (node.traits().flow != FlowRole::merge) continue;
      for (const TensorRef& input : node.inputs()) {
        if (input.node().traits().flow == FlowRole::next_iteration)
          by_condition[condition_of(node)].push_back(input.node());
      }
    }
    by_condition.erase(kNoNode);
    for (const NodeRef& node : nodes) {
      if (node.traits().flow != FlowRole::exit) continue;
      const auto loop = by_condition.find(node.input(0).node().input(1).node().id());
      if (loop == by_condition.end()) continue;
      awaited_[node.id()].swap(loop->second);
      loop->second = {node};
    }
  }

  /// What an Exit follows besides its inputs.
  std::vector<NodeRef> before(const NodeRef& node) const {
    const auto found = awaited_.find(node.id());
    return found == awaited_.end() ? std::vector<NodeRef>() : found->second;
  }

  /// The same nodes, with each loop's body ahead of its Exits.
  std::vector<NodeRef> sorted(const MutableGraph& graph, std::vector<NodeRef> nodes) const {
    if (awaited_.empty()) return nodes;
    std::vector<NodeId> ids;
    ids.reserve(nodes.size());
    for (const NodeRef& node : nodes) ids.push_back(node.id());
    Reach order;
    order.add(ids, [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = graph.node(id);
      for (const TensorRef& input : node.inputs()) {
        if (input.node().traits().flow != FlowRole::next_iteration) next.before(input.node().id());
      }
      for (const NodeRef& control : node.controls()) next.before(control.id());
      for (const NodeRef& end : before(node)) next.before(end.id());
    });
    nodes.clear();
    for (const NodeId id : order.order()) nodes.push_back(graph.node(id));
    return nodes;
  }

 private:
  static NodeId condition_of(const NodeRef& merge) {
    for (const Use& use : merge.output().uses()) {
      const NodeRef predicate = use.node.input(1).node();
      if (predicate.traits().flow == FlowRole::loop_condition) return predicate.id();
    }
    return kNoNode;
  }

  std::map<NodeId, std::vector<NodeRef>> awaited_;
};

}  // namespace tfgraph_lite::detail
