#pragma once

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

/// Records the inferred shapes of each node as `_output_shapes`, as `as_graph_def(add_shapes=True)` does. In a function
/// they are those that hold in every call. Nodes of unknown ops stay as they are.
Result<Draft> annotate(const Draft& draft, const InferOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/annotate.ipp"
#endif
