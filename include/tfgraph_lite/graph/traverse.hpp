#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/arena.hpp"
#include "tfgraph_lite/graph/graph.hpp"

// Each traversal takes linear time and no recursion. It keeps 4 bytes a node of the arena, and borrows up to 4 more.
namespace tfgraph_lite {
namespace detail {

template <class EdgesOf>
Result<Span<const NodeId>> reach(const Graph& graph, Span<const NodeId> roots, Arena& arena, const EdgesOf& edges_of) {
  const Result<Span<NodeId>> queue = arena.allocate<NodeId>(graph.id_count());
  if (!queue) return queue.error();
  const Result<Span<bool>> is_reached = Arena(arena).allocate<bool>(graph.id_count());
  if (!is_reached) return is_reached.error();
  std::size_t count = 0;
  const auto add = [&](NodeId id) {
    if (id >= graph.id_count() || (*is_reached)[id]) return;
    (*is_reached)[id] = true;
    (*queue)[count++] = id;
  };
  for (const NodeId root : roots) add(root);
  for (std::size_t done = 0; done < count; ++done) {
    for (const Edge& edge : edges_of(graph.node((*queue)[done]))) add(edge.node.id());
  }
  count = 0;
  for (NodeId id = 0; id < graph.id_count(); ++id) {
    if ((*is_reached)[id]) (*queue)[count++] = id;
  }
  return Span<const NodeId>(queue->data(), count);
}

}  // namespace detail

/// The roots and all that they depend on over data and control edges, in stored order.
inline Result<Span<const NodeId>> fan_in(const Graph& graph, Span<const NodeId> roots, Arena& arena) {
  return detail::reach(graph, roots, arena, [](const Node& node) { return node.inputs(); });
}

/// The roots and all that depends on them over data and control edges, in stored order.
inline Result<Span<const NodeId>> fan_out(const Graph& graph, Span<const NodeId> roots, Arena& arena) {
  return detail::reach(graph, roots, arena, [](const Node& node) { return node.consumers(); });
}

namespace detail {

/// Whether the edges out of this node lead back to the start of a loop.
inline bool closes_loop(const Node& node) { return node.op() == "NextIteration" || node.op() == "RefNextIteration"; }

inline bool is_back_edge(const Node& producer, const Node& consumer) {
  return closes_loop(producer) && (consumer.op() == "Merge" || consumer.op() == "RefMerge");
}

}  // namespace detail

/// Every id, each after its producers, and otherwise as stored. A loop is cut from `NextIteration` to `Merge`.
/// Any other cycle is cut at one of its edges, so an input that comes later than its consumer gives one away.
inline Result<Span<const NodeId>> topological_order(const Graph& graph, Arena& arena) {
  const std::size_t size = graph.id_count();
  const Result<Span<NodeId>> memory = arena.allocate<NodeId>(size);
  if (!memory) return memory.error();
  const Result<Span<std::uint32_t>> progress = Arena(arena).allocate<std::uint32_t>(size);
  if (!progress) return progress.error();

  // Depth first. The order grows from the front of the array and the stack from its back: no node is in both.
  const Span<NodeId> ids = *memory;
  std::size_t ordered = 0;
  std::size_t top = size;
  const auto push = [&](NodeId id) {
    if ((*progress)[id] != 0) return;
    (*progress)[id] = 1;  // One more than the inputs that have been followed.
    ids[--top] = id;
  };
  for (NodeId root = 0; root < size; ++root) {
    for (push(root); top != size;) {
      const Node node = graph.node(ids[top]);
      const std::uint32_t slot = (*progress)[node.id()]++ - 1;
      if (slot == node.inputs().size()) {
        ++top;
        ids[ordered++] = node.id();
      } else if (const Node producer = node.input(slot).node; producer && !detail::is_back_edge(producer, node)) {
        push(producer.id());
      }
    }
  }
  return Span<const NodeId>(ids);
}

}  // namespace tfgraph_lite
