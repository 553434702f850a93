#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/graph/index.hpp"
#include "tfgraph_lite/graph/traverse.hpp"

// The index and the traversals again, for programs that have a heap and would rather not size an arena.
namespace tfgraph_lite {

/// A `Graph` that owns its memory. Copies share it, and its nodes and ranges are valid while a copy lives. Unless it
/// comes from a `Model`, the model's bytes must still outlive it.
class OwnedGraph : public Graph {
 public:
  OwnedGraph() = default;
  /// `graph` must be valid while `memory` lives.
  OwnedGraph(const Graph& graph, std::shared_ptr<const void> memory) : Graph(graph), memory_(std::move(memory)) {}

  using Graph::arguments, Graph::consumers, Graph::duplicate_nodes, Graph::find, Graph::find_tensor, Graph::node,
      Graph::nodes, Graph::nodes_where, Graph::nodes_with_op, Graph::nodes_with_op_containing,
      Graph::nodes_with_unresolved_inputs, Graph::producers;
  // These would point into a temporary.
  detail::NameTheTemporaryFirst arguments() const&& = delete;
  detail::NameTheTemporaryFirst consumers(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst duplicate_nodes() const&& = delete;
  detail::NameTheTemporaryFirst find(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst find_tensor(std::string_view, const PortResolver* = nullptr) const&& = delete;
  detail::NameTheTemporaryFirst node(NodeId) const&& = delete;
  detail::NameTheTemporaryFirst nodes() const&& = delete;
  template <class Test>
  detail::NameTheTemporaryFirst nodes_where(const Test&) const&& = delete;
  detail::NameTheTemporaryFirst nodes_with_op(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst nodes_with_op_containing(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst nodes_with_unresolved_inputs() const&& = delete;
  detail::NameTheTemporaryFirst producers(std::string_view) const&& = delete;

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

namespace detail {

/// As `index`, for a caller that has counted the nodes and their inputs. That spares a pass.
Result<OwnedGraph> index_counted(const GraphView& graph, std::uint64_t nodes, std::uint64_t edges,
                                 const Limits& limits);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/graph/detail/hosted/owned.ipp"
#endif
