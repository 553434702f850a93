#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/eval/detail/kernels/reduction.hpp"

// Ops that count, search and sort.
namespace tfgraph_lite::detail::eval {

/// `numbers` are the start and the step and, if there is a third, the last element.
inline void count_up(const Operands& in, Ints& result) {
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Lane count = lane_for(static_cast<Index>(i), in.format), start = in.numbers[0], step = in.numbers[1];
    if (in.format.is_float()) {
      result[i] = i == 0 ? start : lane_of(std::fma(real_of(count), real_of(step), real_of(start)));
    } else {
      result[i] = apply(Scalar::add, start, apply(Scalar::multiply, count, step, in.format), in.format);
    }
  }
  if (in.numbers.size() > 2 && result.size() > 1) result.back() = in.numbers[2];
}

inline void range(Evaluation& e) {
  const DType dtype = e.in(0).dtype();
  if (!e.cover((only(dtype) & (kWideFloats | kIndices)) != 0, "this dtype is not covered")) return;
  const Lane start = e.scalar(0), limit = e.scalar(1), delta = e.scalar(2);
  const Index count = range_length(start, limit, delta, number_format(dtype));
  e.require(count >= 0, "the steps never reach the limit");
  e.out(by_formula(e, count_up, dtype, {count}, {}, {start, delta}));
}

inline void lin_space(Evaluation& e) {
  const NumberFormat format = number_format(e.in(0).dtype());
  const Lane start = e.scalar(0), stop = e.scalar(1), count = e.scalar(2);
  if (!e.require(count > 0, "it takes a positive count")) return;
  const Lane step =
      apply(Scalar::divide, apply(Scalar::subtract, stop, start, format), lane_for(count - 1, format), format);
  e.out(by_formula(e, count_up, e.in(0).dtype(), {count}, {}, {start, step, stop}));
}

inline void where(Evaluation& e) {
  const Ints is_set = e.lanes(converted(e, e.in(0), DType::boolean)), strides = strides_of(e.in(0));
  Index count = 0;
  for (const Lane flag : is_set) count += flag;
  if (!e.require(e.rank(0) > 0, "it takes no scalar") || !e.fits({count, length(strides)}, sizeof(Index))) return;
  Ints places;
  for (std::size_t i = 0; i < is_set.size(); ++i) {
    for (std::size_t axis = 0; axis < strides.size() && is_set[i] != 0; ++axis) {
      places.push_back(static_cast<Index>(i) / strides[axis] % e.sizes(0)[axis]);
    }
  }
  e.out(e.constant(DType::int64, {count, length(strides)}, places));
}

/// A vector's lanes, such that equal numbers have equal bits.
inline Ints keys_in(Evaluation& e, std::size_t input) {
  refuse_nan(e, e.in(input));
  const NumberFormat format = number_format(e.in(input).dtype());
  Ints keys = e.vector(input);
  for (Lane& key : keys) key = apply(Scalar::add, key, 0, format);
  return keys;
}

inline void unique(Evaluation& e) {
  const Ints keys = keys_in(e, 0);
  KeyTable numbers;
  Ints firsts, places(keys.size()), counts;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::size_t place = numbers.add(static_cast<std::uint64_t>(keys[i]));
    if (place == firsts.size()) firsts.push_back(static_cast<Index>(i));
    counts.resize(firsts.size());
    ++counts[place];
    places[i] = static_cast<Index>(place);
  }
  e.out(picked(e, e.in(0), 0, 1, firsts, {length(firsts)}));
  e.out(e.indices(e.dtype("out_idx"), places));
  if (e.op() == "UniqueWithCounts") e.out(e.indices(e.dtype("out_idx"), counts));
}

inline void list_difference(Evaluation& e) {
  const Ints keys = keys_in(e, 0), unwanted = keys_in(e, 1);
  KeyTable numbers;
  for (const Lane key : unwanted) numbers.add(static_cast<std::uint64_t>(key));
  const std::size_t first_wanted = numbers.size();
  Ints kept;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (numbers.add(static_cast<std::uint64_t>(keys[i])) >= first_wanted) kept.push_back(static_cast<Index>(i));
  }
  e.out(picked(e, e.in(0), 0, 1, kept, {length(kept)}));
  e.out(e.indices(e.dtype("out_idx"), kept));
}

inline void top_k(Evaluation& e) {
  const Index wanted = e.scalar(1);
  if (!e.require(e.rank(0) > 0 && wanted >= 0 && wanted <= e.sizes(0).back(), "there are not that many elements"))
    return;
  e.cover(e.flag("sorted"), "the order of an unsorted result is undefined");
  refuse_nan(e, e.in(0));
  const NumberFormat format = number_format(e.in(0).dtype());
  const Ints lanes = e.lanes(e.in(0)), shape = spliced(e.sizes(0), e.rank(0) - 1, e.rank(0), {wanted});
  const Index size = e.sizes(0).back();
  Ints order = counting(length(lanes)), picks, places;
  for (auto row = order.begin(); row != order.end(); row += static_cast<std::ptrdiff_t>(size)) {
    const auto last = row + static_cast<std::ptrdiff_t>(wanted);
    std::partial_sort(row, last, row + static_cast<std::ptrdiff_t>(size), [&](Index a, Index b) {
      return apply(a < b ? Scalar::greater_equal : Scalar::greater, lanes[to_size(a)], lanes[to_size(b)], format) != 0;
    });
    for (auto pick = row; pick != last; ++pick) {
      picks.push_back(*pick);
      places.push_back(*pick % size);
    }
  }
  e.out(picked(e, e.in(0), 0, e.rank(0), std::move(picks), shape));
  e.out(reshaped(e, e.indices(e.dtype("index_type"), places), shape));
}

inline constexpr Kernel kSequenceKernels[] = {
    {"LinSpace", lin_space, kWideFloats},
    {"ListDiff", list_difference, kReals | kStrings},
    {"Range", range, kReals},
    {"TopKV2", top_k, kReals},
    {"Unique", unique, kReals | kBool | kStrings},
    {"UniqueWithCounts", unique, kReals | kBool | kStrings},
    {"Where", where, (kReals | kBool) & ~only(DType::float16)},
};

}  // namespace tfgraph_lite::detail::eval
