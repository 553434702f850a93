#pragma once

#include <string>
#include <vector>

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/rewrite/prune_options.hpp"

namespace tfgraph_lite {

/// Keeps what the roots need, in stored order, with the functions that it uses and the initializers of its tables and
/// iterators. Signatures, collections, assets and the saver lose whatever names a node that is gone. It refuses a root
/// or a cut inside one of TensorFlow 1's loops, and an edge to a port that is not there.
Result<Draft> prune(const Draft& draft, const PruneOptions& options);

/// Those of `names`, such as `x` or `split:2`, that are tensors of the model: what can still be fed after a prune.
std::vector<std::string> existing_tensors(const Model& model, const std::vector<std::string>& names);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/prune.ipp"
#endif
