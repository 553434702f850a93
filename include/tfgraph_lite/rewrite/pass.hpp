#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite {

/// One kind of simplification: it matches a node, and rewrites it without changing the graph's results.
/// `NodeRef::replace_with` and `replace_input` keep the control dependencies that this takes.
class Pass {
 public:
  virtual ~Pass() = default;

  /// Such as `fold_constants`.
  virtual std::string_view name() const = 0;
  /// Called before the nodes of each body, to forget those of the last.
  virtual void begin(const MutableGraph& /*graph*/) {}
  /// False if it left the graph as it was, as it must where it is unsure. Each change must bring the graph nearer to an
  /// end, or the pipeline gives up.
  virtual bool rewrite(const MutableGraph& graph, const NodeRef& node) = 0;
};

/// What one pass did.
struct PassReport {
  std::string name;
  std::size_t changes = 0;  ///< How often it rewrote a node.
};

/// Offers each node of the graph and of its functions to each pass, producers first, and then those around each change,
/// until no pass changes anything. Nodes that fall out of use are removed on the way. Gives a report for each pass.
Result<std::vector<PassReport>> run_passes(const MutableGraph& graph, Span<Pass* const> passes);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/pass.ipp"
#endif
