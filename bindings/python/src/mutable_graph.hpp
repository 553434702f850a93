#pragma once

#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// A MutableGraph is for one thread at a time, so nothing lets go of the GIL while it uses one.
namespace binding {

/// Python's `NodeRef`, which knows its graph, and with that its op's definition.
struct NodeRef {
  tfgraph_lite::MutableGraph graph;
  tfgraph_lite::NodeRef node;
};

}  // namespace binding
