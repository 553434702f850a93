#pragma once

#include <cstdint>
#include <vector>

#include "tfgraph_lite/infer/fact.hpp"

namespace tfgraph_lite::detail::inference {

/// The shape's sizes, as the elements of a vector.
inline Values sizes_as_values(const Shape& shape) {
  Values values;
  for (Index axis = 0; axis < rank_of(shape); ++axis) values.push_back(to_value(at(shape, axis)));
  return values;
}

/// Whether the elements of a tensor with this shape are followed.
inline bool is_small(const Shape& shape) { return is_complete(shape) && element_count(shape) <= kMaxValues; }

inline bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

/// Whether the elements of a tensor with this dtype are followed.
inline bool is_followed(DType dtype) {
  return dtype == DType::int32 || dtype == DType::int64 || dtype == DType::boolean || is_float(dtype);
}

// Rounding, for numbers within `MaybeInt::kHuge`. <cmath> would take longer to compile than all the rules.
inline double towards_zero(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }
inline double round_down(double x) { return towards_zero(x) - (towards_zero(x) > x ? 1 : 0); }
inline double round_up(double x) { return -round_down(-x); }
inline double round_to_even(double x) {
  const double below = round_down(x);
  return x - below < 0.5 || (x - below == 0.5 && static_cast<std::int64_t>(below) % 2 == 0) ? below : below + 1;
}

/// A computed number as a tensor of `dtype` holds it. Unknown where it is out of range.
inline Value as_element(double number, DType dtype) {
  const double bound = dtype == DType::int32 ? double{INT32_MAX} + 1 : static_cast<double>(MaybeInt::kHuge);
  if (!(number >= -bound && number < bound)) return {};
  if (dtype == DType::boolean) return number != 0;
  if (dtype == DType::float32) return static_cast<float>(number);
  return dtype == DType::float64 ? number : towards_zero(number);
}

/// Whether arithmetic on this value is exact: it is known, and was not clamped.
inline bool is_exact(const Value& value) { return value && MaybeInt(static_cast<std::int64_t>(*value)).exact(); }

/// The distance between neighbours along `axis` of a row-major tensor.
inline MaybeInt stride_of(const Shape& shape, Index axis) { return element_count(from(shape, axis + 1)); }

/// Reads a tensor of `shape` out of `values`, starting at `first` and moving by a step for each axis.
inline Values strided(const Values& values, const Shape& shape, MaybeInt first, const std::vector<MaybeInt>& steps) {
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

inline std::vector<MaybeInt> strides_of(const Shape& shape) {
  std::vector<MaybeInt> strides(shape.sizes().size());
  MaybeInt stride = 1;
  for (Index axis = rank_of(shape) - 1; axis >= 0; --axis) {
    strides[to_size(axis)] = stride;
    stride = stride * at(shape, axis);
  }
  return strides;
}

/// The elements of the part of `source` that has `shape` and starts at `start` along `axis`.
inline Values section(const Fact& source, const Shape& shape, MaybeInt axis, MaybeInt start) {
  if (source.values.empty() || !axis.known()) return {};
  return strided(source.values, shape, start * stride_of(source.type.shape, *axis), strides_of(source.type.shape));
}

/// The elements of `source`, broadcast to `shape`. Unknown ones where `source` has none.
inline Values broadcast_values(const Fact& source, const Shape& shape) {
  if (!is_small(shape)) return {};
  const Shape& own = source.type.shape;
  if (source.values.empty() || rank_of(own) > rank_of(shape)) return Values(to_size(*element_count(shape)));
  std::vector<MaybeInt> steps(to_size(rank_of(shape) - rank_of(own)), 0);
  const std::vector<MaybeInt> strides = strides_of(own);
  for (Index axis = 0; axis < rank_of(own); ++axis) steps.push_back(at(own, axis) == 1 ? 0 : strides[to_size(axis)]);
  return strided(source.values, shape, 0, steps);
}

}  // namespace tfgraph_lite::detail::inference
