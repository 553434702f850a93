#pragma once

#include <vector>

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

/// Records the inferred shapes of each node as `_output_shapes`, as `as_graph_def(add_shapes=True)` does. In a function
/// they are those that hold in every call. Nodes of unknown ops stay as they are. Where a shape could stop
/// TensorFlow's import, as before a node that cannot run in a branch that is never taken, nothing new is recorded.
Result<Draft> annotate(const Draft& draft, const InferOptions& options = {});

namespace detail {

/// The same, given what `infer_all` found in the draft's skeleton.
Result<Draft> record_shapes(const Draft& draft, const std::vector<Inference>& inferred);

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/annotate.ipp"
#endif
