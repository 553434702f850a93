#pragma once

#include <cstdint>
#include <string>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::string to_string(const Shape& shape) {
  if (!shape.has_rank()) return "[...]";
  std::string text = "[";
  for (const std::int64_t size : shape) {
    if (text.size() > 1) text += ", ";
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text + "]";
}

TFGRAPH_LITE_DEFINE std::string to_string(DType dtype) {
  return std::string(dtype_name(dtype).empty() ? "?" : dtype_name(dtype));
}

TFGRAPH_LITE_DEFINE std::string to_string(const TensorType& type) {
  return to_string(type.dtype) + to_string(type.shape);
}

}  // namespace tfgraph_lite
