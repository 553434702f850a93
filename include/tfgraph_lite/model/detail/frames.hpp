#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite::detail {

/// Which of TensorFlow 1's loops and branches each node of a body is in. A loop is the frame that its Enter nodes name.
/// A node counts as being where its outputs are, so an Enter is inside its loop and an Exit outside.
class Frames {
 public:
  /// Loops are numbered from 0, each after the one around it.
  static constexpr NodeId kNoLoop = kNoNode;

  struct Loop {
    std::string_view name;
    NodeId outer = kNoLoop, outermost = kNoLoop;  ///< The latter may be itself.
    NodeId condition = kNoNode;                   ///< Its LoopCond.
    std::vector<NodeId> enters = {}, next_iterations = {}, exits = {};
  };

  /// With no nodes yet. This is for a graph that is being edited, whose nodes are then given to `add`.
  Frames() = default;

  /// A graph that has no loop costs only a look at its ops, unless its branches are asked for too.
  explicit Frames(const Graph& graph, bool with_branches = false) {
    const auto starts_flow = [&](const Node& node) {
      const std::string_view op = node.op();
      return op == "Enter" || op == "RefEnter" || op == "Exit" || op == "RefExit" ||
             (with_branches && op_traits(op).flow == FlowRole::branch);
    };
    const auto nodes = graph.nodes();
    if (!any_of(nodes, starts_flow)) return;
    std::vector<NodeId> producers;
    for (const NodeId id : topological_order(graph)) {
      const Node node = graph.node(id);
      producers.clear();
      for (const Edge& input : node.inputs()) producers.push_back(input.node.id());
      const FlowRole role = producers.empty() ? FlowRole::none : op_traits(node.op()).flow;
      add(id, role, role == FlowRole::enter ? node.view().attr("frame_name").as_string().value_or("") : "", producers);
    }
  }

  /// Places a node after its producers, but for those that close a loop. One that follows no Switch and no Enter need
  /// not be added. `frame_name` is an Enter's, and must outlive this.
  void add(NodeId id, FlowRole role, std::string_view frame_name, const std::vector<NodeId>& producers) {
    Place own;
    for (const NodeId producer : producers) {
      const Place given = place_of(producer);
      if (!own.is_added) own.from = given.loop;
      own.is_added = own.is_added || given.is_added;
      own.branches = std::max(own.branches, given.branches);
    }
    own.is_added = true;
    own.loop = role == FlowRole::enter ? loop_called(frame_name, own.from) : own.from;
    if (own.loop == kNoLoop) {
      if (role == FlowRole::branch) ++own.branches;
      if (role == FlowRole::merge && own.branches != 0) --own.branches;
    } else {
      Loop& loop = loops_.value(own.loop);
      if (role == FlowRole::loop_condition) loop.condition = id;
      if (role == FlowRole::enter) loop.enters.push_back(id);
      if (role == FlowRole::next_iteration) loop.next_iterations.push_back(id);
      if (role == FlowRole::exit) loop.exits.push_back(id);
      if (role == FlowRole::exit) own.loop = loop.outer;
    }
    if (id >= places_.size()) places_.resize(id + std::size_t{1});
    places_[id] = own;
  }

  /// Whether no node was placed, so that all are outside any loop.
  bool is_empty() const { return places_.empty(); }
  std::size_t loop_count() const { return loops_.size(); }
  const Loop& loop(NodeId index) const { return loops_.value(index); }
  /// Empty for `kNoLoop`.
  std::string_view name_of(NodeId index) const { return index == kNoLoop ? "" : loop(index).name; }

  /// The innermost loop that a node's outputs are in. A tensor in a loop can be neither fed nor fetched.
  NodeId loop_of(NodeId id) const { return place_of(id).loop; }
  /// The one that its inputs are in, which is another only for an Enter or an Exit.
  NodeId loop_before(NodeId id) const { return place_of(id).from; }
  bool is_in_loop(NodeId id) const { return loop_of(id) != kNoLoop; }
  /// Whether it is in no loop and no branch, and so runs just once.
  bool always_runs(NodeId id) const { return !is_in_loop(id) && place_of(id).branches == 0; }

 private:
  struct Place {
    NodeId from = kNoLoop, loop = kNoLoop;
    std::uint32_t branches = 0;  // Those around it that are outside all loops.
    bool is_added = false;
  };

  Place place_of(NodeId id) const { return id < places_.size() ? places_[id] : Place(); }

  NodeId loop_called(std::string_view name, NodeId outer) {
    const auto next = static_cast<NodeId>(loops_.size());
    loops_.emplace({outer, name}, Loop{name, outer, outer == kNoLoop ? next : loop(outer).outermost});
    return static_cast<NodeId>(loops_.keys().find({outer, name}));
  }

  std::vector<Place> places_;  // By id.
  Table<Loop> loops_;
};

}  // namespace tfgraph_lite::detail
