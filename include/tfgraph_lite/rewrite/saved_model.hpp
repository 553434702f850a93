#pragma once

#include "tfgraph_lite/rewrite/freeze_options.hpp"

namespace tfgraph_lite {

/// A SavedModel of a frozen or optimized graph, for `save` to write as a folder. It is tagged `serve`, and has one
/// signature, an init op that runs the initializers, and the assets. Each carried variable is an input and an output of
/// the signature, keyed by their nodes' names. It refuses an output that is no tensor, and a graph that needs a
/// feed which TensorFlow's loaders would not give.
Result<Draft> to_saved_model(const Frozen& frozen);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/saved_model.ipp"
#endif
