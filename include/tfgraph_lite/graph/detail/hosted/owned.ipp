#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"

namespace tfgraph_lite {

namespace detail {

/// Runs `build` in as much memory as `shortage` asks for.
template <class Build>
Result<OwnedGraph> index_after(const Error& shortage, const Build& build) {
  if (shortage.code() != Errc::out_of_memory) return shortage;
  const auto bytes = static_cast<std::size_t>(shortage.needed());
  const std::shared_ptr<std::byte[]> memory(new (std::nothrow) std::byte[bytes]);
  if (memory == nullptr) return with_cause(shortage, "out of memory for a graph's index");
  Arena arena({memory.get(), bytes});
  const Result<Graph> graph = build(arena);
  if (!graph) return graph.error();
  return OwnedGraph(*graph, memory);
}

/// Runs `build` twice: with no memory, to learn how much it needs, and then with that.
template <class Build>
Result<OwnedGraph> index_on_heap(const Build& build) {
  Arena none;
  return index_after(build(none).error(), build);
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

TFGRAPH_LITE_DEFINE Result<OwnedGraph> detail::index_counted(const GraphView& graph, std::uint64_t nodes,
                                                             std::uint64_t edges, const Limits& limits) {
  const std::uint64_t needed = alignof(GraphArrays) - 1 + IndexBuilder::size_for(nodes, edges);
  if (nodes <= limits.max_nodes && needed < InputRecord::kUnresolved) {
    Result<OwnedGraph> built = index_after(Error(Errc::out_of_memory, Error::kNoOffset, needed),
                                           [&](Arena& arena) { return index(graph, arena, limits); });
    if (built) return built;
  }
  return index(graph, limits);  // It tells what is wrong.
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
