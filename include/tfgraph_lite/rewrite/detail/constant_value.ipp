#pragma once

#include <optional>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/constant_value.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::optional<Tensor> constant_value(const MutableGraph& graph, const TensorRef& tensor) {
  return detail::KnownValue::of_unconditional(graph, tensor);
}

}  // namespace tfgraph_lite
