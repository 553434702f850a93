#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/owning.hpp"
#include "tfgraph_lite/graph/index.hpp"
#include "tfgraph_lite/graph/traverse.hpp"

// The index and the traversals again, for programs that have a heap and would rather not size an arena.
namespace tfgraph_lite {

/// A `Graph` that keeps its own memory alive, as do its ranges of nodes and edges. Copies share it. Unless it comes
/// from a `Model`, the model's bytes must still outlive it.
class OwnedGraph : public Graph {
 public:
  OwnedGraph() = default;
  /// `graph` must be valid while `memory` lives.
  OwnedGraph(const Graph& graph, std::shared_ptr<const void> memory) : Graph(graph), memory_(std::move(memory)) {}

  /// What `Result::operator->` gives in place of a temporary one.
  struct Expiring : Owning<Graph> {
    explicit Expiring(const OwnedGraph& graph) : Owning(static_cast<const Graph&>(graph), graph.memory_) {}
  };

  // As in `Graph`. They are templates so that only their users compile them.
  template <class Kept = Expiring>
  auto nodes() const {
    return Kept(*this).nodes();
  }
  template <class Kept = Expiring>
  auto arguments() const {
    return Kept(*this).arguments();
  }
  template <class Kept = Expiring>
  auto producers(std::string_view name) const {
    return Kept(*this).producers(name);
  }
  template <class Kept = Expiring>
  auto consumers(std::string_view name) const {
    return Kept(*this).consumers(name);
  }
  template <class Kept = Expiring>
  auto nodes_with_op(std::string_view op) const {
    return Kept(*this).nodes_with_op(op);
  }
  template <class Kept = Expiring>
  auto nodes_with_op_containing(std::string_view text) const {
    return Kept(*this).nodes_with_op_containing(text);
  }
  template <class Kept = Expiring>
  auto duplicate_nodes() const {
    return Kept(*this).duplicate_nodes();
  }
  template <class Kept = Expiring>
  auto nodes_with_unresolved_inputs() const {
    return Kept(*this).nodes_with_unresolved_inputs();
  }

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
