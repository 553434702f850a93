#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"

namespace tfgraph_lite {

namespace detail {

/// Runs `build` twice: with no memory, to learn how much it needs, and then with that.
template <class Build>
Result<OwnedGraph> index_on_heap(const Build& build) {
  Arena arena;
  const Error sizing = build(arena).error();
  if (sizing.code() != Errc::out_of_memory) return sizing;
  const auto bytes = static_cast<std::size_t>(sizing.needed());
  const std::shared_ptr<std::byte[]> memory(new (std::nothrow) std::byte[bytes]);
  if (memory == nullptr) return with_cause(sizing, "out of memory for a graph's index");
  arena = Arena({memory.get(), bytes});
  const Result<Graph> graph = build(arena);
  if (!graph) return graph.error();
  return OwnedGraph(*graph, memory);
}

template <class Traverse>
std::vector<NodeId> traverse_on_heap(const Graph& graph, const Traverse& traverse) {
  std::vector<std::byte> memory((2 * graph.id_count() + 1) * sizeof(NodeId));
  Arena arena(memory);
  const Span<const NodeId> ids = *traverse(arena);  // It cannot run out.
  return {ids.begin(), ids.end()};
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<OwnedGraph> index(const GraphView& graph, const Limits& limits) {
  return detail::index_on_heap([&](Arena& arena) { return index(graph, arena, limits); });
}

TFGRAPH_LITE_DEFINE Result<OwnedGraph> index(const FunctionView& function, const PortResolver* resolver,
                                             const Limits& limits) {
  return detail::index_on_heap([&](Arena& arena) { return index(function, arena, resolver, limits); });
}

TFGRAPH_LITE_DEFINE std::vector<NodeId> fan_in(const Graph& graph, Span<const NodeId> roots) {
  return detail::traverse_on_heap(graph, [&](Arena& arena) { return fan_in(graph, roots, arena); });
}

TFGRAPH_LITE_DEFINE std::vector<NodeId> fan_out(const Graph& graph, Span<const NodeId> roots) {
  return detail::traverse_on_heap(graph, [&](Arena& arena) { return fan_out(graph, roots, arena); });
}

TFGRAPH_LITE_DEFINE std::vector<NodeId> topological_order(const Graph& graph) {
  return detail::traverse_on_heap(graph, [&](Arena& arena) { return topological_order(graph, arena); });
}

}  // namespace tfgraph_lite
