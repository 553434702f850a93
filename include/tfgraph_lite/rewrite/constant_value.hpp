#pragma once

#include <optional>

#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite {

/// The value of a Const, or of a short expression of constants whose results are up to 64 KiB each, such as a batch
/// norm's `gamma / sqrt(variance + epsilon)`. Nothing if any part of it is fed, has a control dependency, or cannot be
/// evaluated.
std::optional<Tensor> constant_value(const MutableGraph& graph, const TensorRef& tensor);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/constant_value.ipp"
#endif
