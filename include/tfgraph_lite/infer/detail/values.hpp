#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/eval/detail/scalar.hpp"
#include "tfgraph_lite/graph/node.hpp"
#include "tfgraph_lite/infer/detail/fact.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

namespace tfgraph_lite::detail::inference {

/// The shape's sizes, as the elements of a vector.
[[gnu::noinline]] inline Values sizes_as_values(const Shape& shape) {
  Values values;
  for (Index axis = 0; axis < rank_of(shape); ++axis) values.push_back(to_value(at(shape, axis)));
  return values;
}

/// Whether the elements of a tensor with this shape are followed.
[[gnu::noinline]] inline bool is_small(const Shape& shape) {
  return is_complete(shape) && element_count(shape) <= kMaxValues;
}

inline bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

/// Whether the elements of a tensor with this dtype are followed.
inline bool is_followed(DType dtype) {
  return dtype == DType::int32 || dtype == DType::int64 || dtype == DType::boolean || is_float(dtype);
}

/// What `eval::calculate` gives for two known elements. A function that TensorFlow only approximates gives nothing,
/// since its last bit could decide a size.
[[gnu::noinline]] inline Value calculate(eval::Scalar op, const Value& x, const Value& y, DType dtype) {
  if (!x || !y || !is_followed(dtype)) return {};
  const Value result = eval::calculate(op, *x, *y, number_format(dtype));
  if (!is_float(dtype) || !eval::is_approximated(op)) return result;
  const auto is_whole = [](eval::Lane lane) { return std::trunc(eval::real_of(lane)) == eval::real_of(lane); };
  constexpr double kLargest = 1 << 20;
  const bool is_small_power = op == eval::Scalar::power && is_whole(*x) && is_whole(*y) && eval::real_of(*y) >= 0 &&
                              std::fabs(eval::real_of(result.value_or(0))) < kLargest;
  return is_small_power ? result : Value();
}

/// The distance between neighbours along `axis` of a row-major tensor.
[[gnu::noinline]] inline MaybeInt stride_of(const Shape& shape, Index axis) {
  return element_count(from(shape, axis + 1));
}

/// Reads a tensor of `shape` out of `values`, starting at `first` and moving by a step for each axis.
[[gnu::noinline]] inline Values strided(const Values& values, const Shape& shape, MaybeInt first,
                                        const Array<MaybeInt>& steps) {
  Values result;
  if (values.empty() || !is_small(shape) || count(steps) != rank_of(shape)) return result;
  const MaybeInt total = element_count(shape);
  for (Index element = 0; element < total; ++element) {
    MaybeInt source = first;
    MaybeInt rest = element;
    for (Index axis = rank_of(shape) - 1; axis >= 0; --axis) {
      source = source + rest % at(shape, axis) * steps[to_size(axis)];
      rest = rest / at(shape, axis);
    }
    result.push_back(source >= 0 && source < count(values) ? values[to_size(*source)] : Value());
  }
  return result;
}

[[gnu::noinline]] inline Array<MaybeInt> strides_of(const Shape& shape) {
  Array<MaybeInt> strides(shape.sizes().size());
  MaybeInt stride = 1;
  for (Index axis = rank_of(shape) - 1; axis >= 0; --axis) {
    strides[to_size(axis)] = stride;
    stride = stride * at(shape, axis);
  }
  return strides;
}

/// The elements of the part of `source` that has `shape` and starts at `start` along `axis`.
[[gnu::noinline]] inline Values section(const Fact& source, const Shape& shape, MaybeInt axis, MaybeInt start) {
  if (source.values.empty() || !axis.known()) return {};
  return strided(source.values, shape, start * stride_of(source.type.shape, *axis), strides_of(source.type.shape));
}

/// The elements of `source`, broadcast to `shape`. Unknown ones where `source` has none.
[[gnu::noinline]] inline Values broadcast_values(const Fact& source, const Shape& shape) {
  if (!is_small(shape)) return {};
  const Shape& own = source.type.shape;
  if (source.values.empty() || rank_of(own) > rank_of(shape)) return Values(to_size(*element_count(shape)));
  Array<MaybeInt> steps(to_size(rank_of(shape) - rank_of(own)), 0);
  const Array<MaybeInt> strides = strides_of(own);
  for (Index axis = 0; axis < rank_of(own); ++axis) steps.push_back(at(own, axis) == 1 ? 0 : strides[to_size(axis)]);
  return strided(source.values, shape, 0, steps);
}

/// The elements of a constant of this shape, if they are few enough to follow.
inline Values small_values(const TensorView& tensor, const Shape& shape) {
  constexpr Index kMaxFloats = 8;  // Enough for scale factors. More, or a matrix of them, are weights.
  Values elements;
  if (!is_followed(tensor.dtype()) || !is_small(shape)) return elements;
  if (is_float(tensor.dtype()) && (element_count(shape) > kMaxFloats || rank_of(shape) > 1)) return elements;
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
