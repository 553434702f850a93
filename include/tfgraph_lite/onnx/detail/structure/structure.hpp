#pragma once

#include "tfgraph_lite/onnx/detail/structure/branches.hpp"
#include "tfgraph_lite/onnx/detail/structure/loops.hpp"
#include "tfgraph_lite/rewrite/detail/open_frozen.hpp"

namespace tfgraph_lite::detail::lowering {

/// The graph with TensorFlow 1's loops and branches as While and If. Each tensor outside them keeps its name.
inline Result<Draft> give_structure(const Frozen& frozen) {
  if (!has_stored_op(frozen.draft.skeleton(), [](std::string_view op) { return op == "Merge"; })) return frozen.draft;
  const MutableGraph graph = open_frozen(frozen);
  for (const MutableGraph& body : graph.bodies()) structure_loops(body);
  for (const MutableGraph& body : graph.bodies()) BranchStructure(body).apply();
  return commit_trusted(graph);
}

}  // namespace tfgraph_lite::detail::lowering
