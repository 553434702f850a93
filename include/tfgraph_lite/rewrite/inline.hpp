#pragma once

#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite {

/// Replaces each call, in the graph and in its loops and branches, with the function's body, named `call/node`. Every
/// tensor keeps its name, and functions that are no longer used go. A call that XLA must compile stays. Recursion and
/// growth past `Limits` are refused.
Result<Draft> inline_calls(const Draft& draft);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/inline.ipp"
#endif
