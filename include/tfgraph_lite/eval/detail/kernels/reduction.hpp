#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tfgraph_lite/eval/detail/formula.hpp"
#include "tfgraph_lite/eval/detail/movement.hpp"

// Ops that combine the elements along an axis.
namespace tfgraph_lite::detail::eval {

/// What combining no elements gives.
inline Lane neutral(Scalar op, const NumberFormat& format) {
  if (op == Scalar::add || op == Scalar::bit_or) return 0;
  if (op == Scalar::multiply || op == Scalar::bit_and) return lane_for(1, format);
  const double infinity = std::numeric_limits<double>::infinity();
  if (format.is_float()) return lane_of(op == Scalar::maximum ? -infinity : infinity);
  const Lane least = format.kind == NumberKind::signed_integer
                         ? fitted(static_cast<Lane>(std::uint64_t{1} << (format.bits - 1)), format)
                         : 0;
  return op == Scalar::maximum ? least : fitted(~least, format);
}

/// A sum is kept in 64 bits until its end.
inline NumberFormat widened(const NumberFormat& format) {
  if (format.is_float()) return number_format(DType::float64);
  return number_format(format.kind == NumberKind::signed_integer ? DType::int64 : DType::uint64);
}

/// Each result comes from one run of neighbours. `numbers[0]` says whether to divide by their count.
inline void combine_runs(const Operands& in, Ints& result) {
  const std::size_t run = in.x.size() / result.size();
  const NumberFormat format = in.scalar == Scalar::add ? widened(in.format) : in.format;
  for (std::size_t row = 0; row < result.size(); ++row) {
    Lane total = run == 0 ? neutral(in.scalar, format) : in.x[row * run];
    for (std::size_t i = 1; i < run; ++i) total = apply(in.scalar, total, in.x[row * run + i], format);
    result[row] =
        in.numbers[0] == 0 ? total : apply(Scalar::divide, total, lane_for(static_cast<Index>(run), format), format);
  }
}

[[gnu::noinline]] inline Tensor reduced(Evaluation& e, const Tensor& x, const Ints& axes, Scalar op, bool keeps_axes,
                                        bool is_mean = false) {
  const Ints& sizes = sizes_of(x);
  Ints is_reduced(sizes.size()), kept, rest, shape;
  for (const Index given : axes) {
    const std::size_t axis = e.axis(given, sizes.size());
    if (!e.ok() || !e.require(is_reduced[axis]++ == 0, "an axis is named twice")) return {};
  }
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    (is_reduced[axis] != 0 ? rest : kept).push_back(static_cast<Index>(axis));
    if (is_reduced[axis] == 0 || keeps_axes) shape.push_back(is_reduced[axis] != 0 ? 1 : sizes[axis]);
  }
  const Tensor runs = transposed(e, x, kept + rest);
  return by_formula(e, combine_runs, x.dtype(), shape, {&runs, 1}, {is_mean ? 1 : 0}, op);
}

inline void reduce(Evaluation& e) {
  e.require(e.rank(1) <= 1, "the axes are neither a scalar nor a vector");
  e.out(reduced(e, e.in(0), e.lanes(e.in(1)), combination_of(e.op()), e.flag("keep_dims"), e.op() == "Mean"));
}

/// `numbers` are the length of the axis, and the distance between neighbours along it.
inline void find_extremes(const Operands& in, Ints& result) {
  const std::size_t size = to_size(in.numbers[0]), step = to_size(in.numbers[1]);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Lane* line = &in.x[i / step * step * size + i % step];
    for (std::size_t place = 1; place < size; ++place) {
      if (apply(in.scalar, line[place * step], line[to_size(result[i]) * step], in.format) != 0)
        result[i] = static_cast<Index>(place);
    }
  }
}

inline void arg_extreme(Evaluation& e) {
  const std::size_t axis = e.axis(e.scalar(1), e.rank(0));
  const DType dtype = e.dtype("output_type");
  if (!e.ok() || !e.require(e.sizes(0)[axis] > 0, "the axis is empty")) return;
  e.indices(dtype, {e.sizes(0)[axis]});
  refuse_nan(e, e.in(0));
  e.out(by_formula(e, find_extremes, dtype, spliced(e.sizes(0), axis, axis + 1), e.inputs.subspan(0, 1),
                   {e.sizes(0)[axis], product(e.sizes(0), axis + 1)},
                   e.op() == "ArgMax" ? Scalar::greater : Scalar::less));
}

/// `numbers` are as for `find_extremes`, and then whether it is exclusive and whether reversed.
inline void scan_lines(const Operands& in, Ints& result) {
  const std::size_t size = to_size(in.numbers[0]), step = to_size(in.numbers[1]);
  for (std::size_t line = 0; line < result.size() / size; ++line) {
    Lane total = neutral(in.scalar, in.format);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t at = (line / step * size + (in.numbers[3] != 0 ? size - 1 - i : i)) * step + line % step;
      const Lane next = apply(in.scalar, total, in.x[at], in.format);
      result[at] = in.numbers[2] != 0 ? total : next;
      total = next;
    }
  }
}

inline void scan(Evaluation& e) {
  const std::size_t axis = e.axis(e.scalar(1), e.rank(0));
  if (!e.ok()) return;
  const Ints numbers = {e.sizes(0)[axis], product(e.sizes(0), axis + 1), e.flag("exclusive") ? 1 : 0,
                        e.flag("reverse") ? 1 : 0};
  e.out(
      by_formula(e, scan_lines, e.in(0).dtype(), e.sizes(0), e.inputs.subspan(0, 1), numbers, combination_of(e.op())));
}

/// `numbers` say to which row of the result each row of the input is added. A negative one drops it.
inline void add_rows(const Operands& in, Ints& result) {
  for (std::size_t i = 0; i < in.x.size(); ++i) {
    const std::size_t width = in.x.size() / in.numbers.size();
    if (in.numbers[i / width] < 0) continue;
    Lane& total = result[to_size(in.numbers[i / width]) * width + i % width];
    total = apply(Scalar::add, total, in.x[i], in.format);
  }
}

inline void segment_sum(Evaluation& e) {
  const Index count = e.scalar(2);
  const Ints segments = e.lanes(e.in(1));
  if (!e.require(e.rank(1) <= e.rank(0) && before(e.sizes(0), e.rank(1)) == e.sizes(1),
                 "the data do not match their segments"))
    return;
  for (const Index segment : segments) e.require(segment < count, "a segment is out of range");
  e.out(by_formula(e, add_rows, e.in(0).dtype(), spliced(e.sizes(0), 0, e.rank(1), {count}), e.inputs.subspan(0, 1),
                   segments));
}

inline void softmax(Evaluation& e) {
  const Tensor shifted = calculated(e, Scalar::subtract, e.in(0), reduced(e, e.in(0), {-1}, Scalar::maximum, true));
  const Tensor powers = calculated(e, Scalar::exp, shifted);
  const Tensor total = reduced(e, powers, {-1}, Scalar::add, true);
  if (e.op() == "Softmax") return e.out(calculated(e, Scalar::divide, powers, total));
  e.out(calculated(e, Scalar::subtract, shifted, calculated(e, Scalar::log, total)));
}

inline constexpr Kernel kReductionKernels[] = {
    {"All", reduce, kBool},
    {"Any", reduce, kBool},
    {"ArgMax", arg_extreme, kReals | kBool},
    {"ArgMin", arg_extreme, kReals | kBool},
    {"Cumprod", scan, kReals},
    {"Cumsum", scan, kReals},
    {"LogSoftmax", softmax, kFloats},
    {"Max", reduce, kReals},
    {"Mean", reduce, kReals},
    {"Min", reduce, kReals},
    {"Prod", reduce, kReals},
    {"Softmax", softmax, kFloats},
    {"Sum", reduce, kReals},
    {"UnsortedSegmentSum", segment_sum, kReals},
};

}  // namespace tfgraph_lite::detail::eval
