#pragma once

#include <string_view>

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Random ops, which draw other numbers than TensorFlow's from the same distribution.
namespace tfgraph_lite::detail::lowering {

inline Value draw(Lowering& to, std::string_view op, Value like, const Attributes& attributes = {}) {
  to->builder.warn("random ops draw other numbers than TensorFlow's, from the same distributions");
  return make(op, {like}, attributes);
}

/// `op` is such as `RandomUniformLike`, and the shape is input 0.
inline Value draw_floats(Lowering& to, std::string_view op, DType dtype) {
  const Value zeros = fill(to.input(0), scalar(to.input(0), dtype == DType::float64 ? dtype : DType::float32, 0));
  return shaped(draw(to, op, zeros), zeros.shape());
}

/// A short float is rounded down to its own steps, so that it never reaches 1.
inline Value uniform(Lowering& to) {
  const DType dtype = dtype_attr(to, "dtype");
  const Value drawn = draw_floats(to, "RandomUniformLike", dtype);
  const int steps = 1 << (number_format(dtype).fraction_bits & 15);
  return dtype_size(dtype) == 2 ? floor(drawn * steps) / steps : drawn;
}

inline Value uniform_integers(Lowering& to) {
  const Value low = as_scalar(int64(to.input(1))), count = as_scalar(int64(to.input(2))) - low;
  return low +
         minimum(int64(draw_floats(to, "RandomUniformLike", DType::float64) * cast(count, DType::float64)), count - 1);
}

/// Draws again whatever lies more than two deviations out.
inline Value truncated_normal(Lowering& to) {
  const Value first = draw_floats(to, "RandomNormalLike", dtype_attr(to, "dtype"));
  const auto is_out = [](Value x) { return at_least(abs(x), 2); };
  const auto goes_on = [&](Value x) { return greater(sum(flat(int64(is_out(x))), {0}), 0); };
  const auto step = [&](Value, const Values& x) {
    const Value next = where(is_out(x[0]), draw(to, "RandomNormalLike", x[0]), x[0]);
    return Round{{next}, {}, goes_on(next)};
  };
  return Loop{{}, goes_on(first), {first}}.build(step)[0];
}

inline Value multinomial(Lowering& to) {
  const Attributes attributes = {{"sample_size", fixed_int(to, 1, "number of samples")},
                                 {"dtype", onnx_number(DType::int64)}};
  return typed(draw(to, "Multinomial", single(to.input(0)), attributes), DType::int64);
}

inline constexpr Row kRandomRows[] = {
    {"RandomUniform", uniform},
    {"RandomUniformInt", uniform_integers},
    {"RandomStandardNormal", [](Lowering& to) { return draw_floats(to, "RandomNormalLike", dtype_attr(to, "dtype")); }},
    {"TruncatedNormal", truncated_normal},
    {"Multinomial", multinomial, "a constant number of samples"},
};

}  // namespace tfgraph_lite::detail::lowering
