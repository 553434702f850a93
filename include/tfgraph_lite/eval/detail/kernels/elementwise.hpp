#pragma once

#include <cstddef>

#include "tfgraph_lite/eval/detail/movement.hpp"

namespace tfgraph_lite::detail::eval {

/// For each op in `kScalarOps`.
inline void elementwise(Evaluation& e) {
  e.out(calculated(e, find_scalar_op(e.op())->scalar, e.in(0), e.in(e.inputs.size() - 1)));
}

inline void cast(Evaluation& e) {
  const DType target = e.dtype("DstT");
  e.cover(!e.flag("Truncate") || (only(target) & kFloats) == 0, "a cast that truncates is not covered");
  e.out(converted(e, e.in(0), target));
}

inline void leaky_relu(Evaluation& e) {
  const float alpha = e.attr("alpha", AttrKind::floating).as_float().value_or(0);
  e.out(calculated(e, Scalar::leaky_relu, e.in(0), e.constant(e.in(0).dtype(), {}, {lane_of(alpha)})));
}

inline void add_n(Evaluation& e) {
  Tensor sum = e.in(0);
  for (std::size_t i = 1; i < e.inputs.size(); ++i) {
    e.require(e.sizes(i) == e.sizes(0), "the terms differ in shape");
    sum = calculated(e, Scalar::add, sum, e.in(i));
  }
  e.out(sum);
}

inline void bias_add(Evaluation& e) {
  if (!e.require(e.rank(0) >= 2 && e.rank(1) == 1, "it takes a tensor of rank 2 or more, and a vector")) return;
  const std::size_t channel = e.text("data_format") == "NCHW" ? 1 : e.rank(0) - 1;
  e.require(e.sizes(1)[0] == e.sizes(0)[channel], "the bias does not have a value for each channel");
  e.out(calculated(e, Scalar::add, e.in(0), reshaped(e, e.in(1), e.sizes(1) + Ints(e.rank(0) - 1 - channel, 1))));
}

inline void clip(Evaluation& e) {
  e.require((e.rank(1) == 0 || e.sizes(1) == e.sizes(0)) && (e.rank(2) == 0 || e.sizes(2) == e.sizes(0)),
            "a bound is neither a scalar nor of the input's shape");
  for (const Lane is_ordered : e.lanes(calculated(e, Scalar::less_equal, e.in(1), e.in(2)))) {
    e.cover(is_ordered != 0, "bounds that are out of order are not covered");
  }
  refuse_nan(e, e.in(0));
  e.out(calculated(e, Scalar::maximum, calculated(e, Scalar::minimum, e.in(0), e.in(2)), e.in(1)));
}

/// The condition is a scalar, picks rows, or has the shape of the values.
inline void select(Evaluation& e) {
  const bool picks_rows = e.rank(0) == 1 && e.rank(1) > 1 && e.sizes(0)[0] == e.sizes(1)[0];
  e.require(e.sizes(1) == e.sizes(2) && (e.rank(0) == 0 || picks_rows || e.sizes(0) == e.sizes(1)),
            "the shapes differ");
  const Tensor condition = picks_rows ? reshaped(e, e.in(0), e.sizes(0) + Ints(e.rank(1) - 1, 1)) : e.in(0);
  e.out(selected(e, condition, e.in(1), e.in(2)));
}

inline void select_v2(Evaluation& e) { e.out(selected(e, e.in(0), e.in(1), e.in(2))); }

inline constexpr Kernel kElementwiseKernels[] = {
    {"AddN", add_n, kReals},
    {"BiasAdd", bias_add, kReals},
    {"Cast", cast, kReals | kBool},
    {"ClipByValue", clip, kFloats | kSigned | only(DType::uint8) | only(DType::uint16)},
    {"LeakyRelu", leaky_relu, kFloats},
    {"Select", select},
    {"SelectV2", select_v2},
};

}  // namespace tfgraph_lite::detail::eval
