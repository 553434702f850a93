#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/graph/node.hpp"
#include "tfgraph_lite/infer/detail/values.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

namespace tfgraph_lite::detail::inference {

/// The elements of a constant of this shape, if they are few enough to follow.
inline Values small_values(const TensorView& tensor, const Shape& shape) {
  constexpr Index kMaxFloats = 8;  // Enough for scale factors, and too few for weights.
  Values elements;
  if (!is_followed(tensor.dtype()) || !is_small(shape)) return elements;
  if (is_float(tensor.dtype()) && element_count(shape) > kMaxFloats) return elements;
  Result<NumberDecoder> numbers = NumberDecoder::open(tensor);
  if (!numbers || numbers->size() != static_cast<std::uint64_t>(*element_count(shape))) return elements;
  elements.resize(static_cast<std::size_t>(numbers->size()));
  std::uint64_t bits = 0;
  for (Value& element : elements) {
    if (numbers->next(bits)) element = eval::from_bits(bits, numbers->format());
  }
  return elements;
}

/// The strings of a Const node, if there are `expected` of them in a node that a stream would keep whole.
inline std::vector<std::string_view> small_strings(const Node& node, Index expected) {
  constexpr std::size_t kMaxNodeBytes = 4000;
  const NodeView view = node.view();
  if (node.op() != "Const" || view.bytes().size() > kMaxNodeBytes) return {};
  const Result<TensorView> tensor = view.attr("value").as_tensor();
  Result<StringDecoder> decoder = tensor ? StringDecoder::open(*tensor) : tensor.error();
  if (!decoder || decoder->size() != static_cast<std::uint64_t>(expected)) return {};
  std::vector<std::string_view> strings(to_size(expected));
  for (std::string_view& text : strings) decoder->next(text);
  return strings;
}

}  // namespace tfgraph_lite::detail::inference
