#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "tfgraph_lite/graph/index.hpp"
#include "tfgraph_lite/graph/traverse.hpp"

// The index and the traversals again, for programs that have a heap and would rather not size an arena.
namespace tfgraph_lite {

/// A `Graph` that keeps its own memory alive. Copies share it. The model's bytes must still outlive it.
class OwnedGraph : public Graph {
 public:
  OwnedGraph() = default;
  /// Internal.
  OwnedGraph(const Graph& graph, std::shared_ptr<const void> memory) : Graph(graph), memory_(std::move(memory)) {}

 private:
  std::shared_ptr<const void> memory_;
};

/// Each of these is as its namesake that takes an `Arena`.
Result<OwnedGraph> index(const GraphView& graph, const Limits& limits = {});

Result<OwnedGraph> index(const FunctionView& function, const PortResolver* resolver = nullptr,
                         const Limits& limits = {});

std::vector<NodeId> fan_in(const Graph& graph, Span<const NodeId> roots);

std::vector<NodeId> fan_out(const Graph& graph, Span<const NodeId> roots);

std::vector<NodeId> topological_order(const Graph& graph);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/graph/hosted/owned.ipp"
#endif
