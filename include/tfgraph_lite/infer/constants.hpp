#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/graph/node.hpp"
#include "tfgraph_lite/infer/values.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

namespace tfgraph_lite::detail::inference {

/// The elements of a constant of this shape, if they are few enough to follow.
inline Values small_values(const TensorView& tensor, const Shape& shape) {
  constexpr Index kMaxFloats = 8;  // Enough for scale factors, and too few for weights.
  Values elements;
  if (!is_followed(tensor.dtype()) || !is_small(shape)) return elements;
  if (!is_float(tensor.dtype())) {
    for (const std::int64_t number : values<std::int64_t>(tensor).value_or({})) elements.push_back(to_value(number));
  } else if (element_count(shape) <= kMaxFloats) {
    for (const double number : values<double>(tensor).value_or({})) {
      elements.push_back(as_element(number, DType::float64));
    }
  }
  return elements;
}

/// The strings of a Const node, if there are `expected` of them in a node that a stream would keep whole.
inline std::vector<std::string_view> small_strings(const Node& node, Index expected) {
  constexpr std::size_t kMaxNodeBytes = 4000;
  const NodeView view = node.view();
  if (node.op() != "Const" || view.bytes().size() > kMaxNodeBytes) return {};
  const auto strings = values<std::string_view>(view.attr("value").as_tensor().value_or({})).value_or({});
  if (strings.size() != to_size(expected)) return {};
  return {strings.begin(), strings.end()};
}

}  // namespace tfgraph_lite::detail::inference
