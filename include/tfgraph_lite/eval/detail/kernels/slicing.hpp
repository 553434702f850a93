#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/eval/detail/movement.hpp"

// Ops that take parts of a tensor, or put them in place, by position.
namespace tfgraph_lite::detail::eval {

inline void slice(Evaluation& e) {
  const Ints begin = e.vector(1), steps = strides_of(e.in(0));
  Ints shape = e.vector(2);
  if (!e.require(begin.size() == e.rank(0) && shape.size() == e.rank(0), "it takes a start and size for each axis"))
    return;
  Index origin = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Index left = begin[axis] < 0 ? -1 : e.sizes(0)[axis] - begin[axis];
    if (shape[axis] == -1) shape[axis] = left;
    if (!e.require(shape[axis] >= 0 && shape[axis] <= left, "the slice lies outside its tensor")) return;
    origin += shape[axis] > 0 ? begin[axis] * steps[axis] : 0;
  }
  e.out(strided(e, e.in(0), shape, origin, steps));
}

/// Works out a StridedSlice one entry at a time, as NumPy does an index.
class StridedSlice {
 public:
  explicit StridedSlice(Evaluation& e) : e_(e), begin_(e.vector(1)), end_(e.vector(2)), stride_(e.vector(3)) {}

  void apply() {
    constexpr std::size_t kMostEntries = 31;
    const std::size_t entries = stride_.size();
    if (!e_.require(begin_.size() == entries && end_.size() == entries && entries <= kMostEntries,
                    "its three vectors differ in length"))
      return;
    const Index ellipses = e_.integer("ellipsis_mask"), new_axes = e_.integer("new_axis_mask");
    e_.cover(ellipses >= 0 && ellipses >> entries == 0, "an ellipsis past the last entry is not covered");
    Index spare_axes = length(e_.sizes(0));
    for (std::size_t i = 0; i < entries; ++i) spare_axes -= has(ellipses | new_axes, i) ? 0 : 1;
    if (!e_.require(spare_axes >= 0 && (ellipses & (ellipses - 1)) == 0, "there are too many indices or ellipses"))
      return;
    for (std::size_t i = 0; i < entries && e_.ok(); ++i) {
      if (has(ellipses, i)) {
        keep(std::exchange(spare_axes, 0));
      } else if (has(new_axes, i)) {
        add_axis(1, 0);
      } else {
        take(i);
      }
    }
    keep(spare_axes);
    e_.out(strided(e_, e_.in(0), shape_, origin_, steps_));
  }

 private:
  static bool has(Index mask, std::size_t entry) { return (static_cast<std::uint64_t>(mask) >> entry & 1U) != 0; }

  [[gnu::noinline]] void add_axis(Index size, Index step) {
    shape_.push_back(size);
    steps_.push_back(step);
  }

  void keep(Index axes) {
    for (; axes > 0; --axes, ++axis_) add_axis(e_.sizes(0)[axis_], product(e_.sizes(0), axis_ + 1));
  }

  void take(std::size_t entry) {
    const Index size = e_.sizes(0)[axis_++], step = product(e_.sizes(0), axis_), stride = stride_[entry];
    if (!e_.require(stride != 0, "a stride is 0")) return;
    if (has(e_.integer("shrink_axis_mask"), entry)) {
      const Index index = begin_[entry] < 0 ? begin_[entry] + size : begin_[entry];
      if (e_.require(stride > 0 && index >= 0 && index < size, "an index is out of range")) origin_ += index * step;
      return;
    }
    const Index low = stride > 0 ? 0 : -1, high = size + low;
    const auto bound = [&](const char* mask, Index index, bool is_low) {
      if (has(e_.integer(mask), entry)) return is_low ? low : high;
      const Index forward = index < 0 ? index + size : index;
      return forward < low ? low : forward > high ? high : forward;
    };
    const Index begin = bound("begin_mask", begin_[entry], stride > 0);
    const Index span = bound("end_mask", end_[entry], stride < 0) - begin;
    const Index count = span == 0 || (span < 0) != (stride < 0) ? 0 : span / stride + (span % stride != 0 ? 1 : 0);
    add_axis(count, count > 1 ? stride * step : 0);
    origin_ += count > 0 ? begin * step : 0;
  }

  Evaluation& e_;
  Ints begin_, end_, stride_, shape_, steps_;
  std::size_t axis_ = 0;  // Of the input.
  Index origin_ = 0;
};

inline void strided_slice(Evaluation& e) { StridedSlice(e).apply(); }

/// Each part reads the whole, so a few may stay lazy but many must share it.
inline Tensor shared_by(Evaluation& e, const Tensor& whole, std::size_t parts) {
  constexpr std::size_t kFewParts = 8;
  return parts > kFewParts ? e.resident(whole) : whole;
}

inline void output_parts(Evaluation& e, const Tensor& x, std::size_t axis, const Ints& sizes) {
  const Tensor whole = shared_by(e, x, sizes.size());
  Index start = 0;
  for (std::size_t i = 0; i < sizes.size() && e.ok(); ++i) {
    e.out(sliced(e, whole, axis, start, sizes[i]));
    start += e.ok() ? sizes[i] : 0;
  }
  if (e.ok()) e.require(start == sizes_of(x)[axis], "the parts do not add up to the whole");
}

inline void unpack(Evaluation& e) {
  const std::size_t axis = e.axis(e.integer("axis"), e.rank(0));
  output_parts(e, e.in(0), axis, Ints(to_size(e.integer("num")), 1));
  for (Tensor& part : e.outputs) part = reshaped(e, part, spliced(e.sizes(0), axis, axis + 1));
}

inline void split(Evaluation& e) {
  const std::size_t axis = e.axis(e.scalar(0), e.rank(1));
  const Index parts = e.integer("num_split");
  if (e.ok()) output_parts(e, e.in(1), axis, Ints(to_size(parts), e.sizes(1)[axis] / parts));
}

inline void split_by_sizes(Evaluation& e) {
  const std::size_t axis = e.axis(e.scalar(2), e.rank(0));
  Ints sizes = e.vector(1);
  if (!e.require(length(sizes) == e.integer("num_split"), "it takes a size for each part")) return;
  Index rest = e.sizes(0)[axis];
  for (const Index size : sizes) rest -= size > 0 && rest >= 0 ? size : 0;
  for (Index& size : sizes) size = size == -1 ? std::exchange(rest, -1) : size;
  output_parts(e, e.in(0), axis, sizes);
}

inline void gather(Evaluation& e) {
  const std::size_t axis = e.axis(e.inputs.size() > 2 ? e.scalar(2) : 0, e.rank(0));
  const Index given = e.integer("batch_dims"), batch_axes = given < 0 ? given + length(e.sizes(1)) : given;
  if (!e.require(batch_axes >= 0 && batch_axes <= length(e.sizes(1)) && to_size(batch_axes) <= axis,
                 "batch_dims is out of range"))
    return;
  const std::size_t batch = to_size(batch_axes);
  e.require(before(e.sizes(0), batch) == before(e.sizes(1), batch), "the batches differ");
  const Ints indices = e.lanes(e.in(1)), part = from(e.sizes(1), batch);
  if (batch == 0) return e.out(picked(e, e.in(0), axis, axis + 1, indices, part));
  const Ints laid_out = before(e.sizes(0), axis) + part;
  if (!e.fits(laid_out, sizeof(Index))) return;
  const Index size = e.sizes(0)[axis], each = product(part), rows = product(e.sizes(0), batch, axis);
  for (const Index index : indices) e.require(index >= 0 && index < size, "an index is out of range");
  Ints picks = counting(e.ok() ? product(laid_out) : 0);
  for (Index& pick : picks) pick = pick / each * size + indices[to_size(pick / each / rows * each + pick % each)];
  e.out(picked(e, e.in(0), 0, axis + 1, std::move(picks), laid_out));
}

/// The row-major position in `shape` of each of `count` runs of indices.
inline Ints positions_in(Evaluation& e, const Ints& shape, const Ints& indices, Index count) {
  if (!e.fits({count}, sizeof(Index))) return {};
  Ints positions(to_size(count));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Index size = shape[i % shape.size()];
    if (!e.require(indices[i] >= 0 && indices[i] < size, "an index is out of range")) return {};
    positions[i / shape.size()] = positions[i / shape.size()] * size + indices[i];
  }
  return positions;
}

inline void gather_nd(Evaluation& e) {
  if (!e.require(e.rank(0) > 0 && e.rank(1) > 0 && e.sizes(1).back() <= length(e.sizes(0)),
                 "an index has too many parts"))
    return;
  const std::size_t depth = to_size(e.sizes(1).back());
  const Ints part = before(e.sizes(1), e.rank(1) - 1);
  e.require(product(part) == 0 || product(e.sizes(0)) > 0, "there is nothing to gather from");
  e.out(
      picked(e, e.in(0), 0, depth, positions_in(e, before(e.sizes(0), depth), e.lanes(e.in(1)), product(part)), part));
}

inline void dynamic_partition(Evaluation& e) {
  if (!e.require(e.rank(1) <= e.rank(0) && before(e.sizes(0), e.rank(1)) == e.sizes(1),
                 "the data do not match their partitions"))
    return;
  Array<Ints> parts(to_size(e.integer("num_partitions")));
  Index row = 0;
  for (const Index part : e.lanes(e.in(1))) {
    if (!e.require(part >= 0 && to_size(part) < parts.size(), "a partition is out of range")) return;
    parts[to_size(part)].push_back(row++);
  }
  const Tensor whole = shared_by(e, e.in(0), parts.size());
  for (const Ints& picks : parts) e.out(picked(e, whole, 0, e.rank(1), picks, {length(picks)}));
}

inline void dynamic_stitch(Evaluation& e) {
  const std::size_t count = e.inputs.size() / 2;
  std::vector<Tensor> parts(count);
  Ints picks;
  Index row = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Ints& data = e.sizes(count + i);
    if (!e.require(data.size() >= e.rank(i) && before(data, e.rank(i)) == e.sizes(i),
                   "the data do not match their indices"))
      return;
    parts[i] = reshaped(e, e.in(count + i), spliced(data, 0, e.rank(i), {product(e.sizes(i))}));
    for (const Index index : e.lanes(e.in(i))) {
      if (!e.require(index >= 0, "an index is negative") || !e.fits({index + 1}, sizeof(Index))) return;
      if (index >= length(picks)) picks.resize(to_size(index) + 1, -1);
      e.cover(picks[to_size(index)] < 0 || e.op() == "DynamicStitch",
              "an index is given twice, so the result is undefined");
      picks[to_size(index)] = row++;
    }
  }
  for (const Index pick : picks) e.cover(pick >= 0, "an index is left out, so the result is undefined");
  e.out(picked(e, joined(e, parts, 0), 0, 1, picks, {length(picks)}));
}

inline void sparse_to_dense(Evaluation& e) {
  const Ints shape = e.vector(1);
  const Index count = e.rank(0) > 0 ? e.sizes(0)[0] : 1;
  e.require(e.rank(0) <= 2 && (e.rank(0) == 2 ? e.sizes(0)[1] : 1) == length(shape) && e.rank(3) == 0 && !shape.empty(),
            "the indices do not match the shape");
  e.require(e.rank(2) == 0 || e.sizes(2) == Ints{count}, "the values do not match their indices");
  if (!e.fits(shape, sizeof(Index))) return;
  const Ints positions = positions_in(e, shape, e.lanes(e.in(0)), count);
  const bool must_be_sorted = e.flag("validate_indices");
  Ints picks(to_size(product(shape)), count);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    e.require(!must_be_sorted || i == 0 || positions[i - 1] < positions[i], "the indices are out of order");
    picks[to_size(positions[i])] = static_cast<Index>(i);
  }
  const Tensor parts[] = {broadcast_to(e, e.in(2), {count}), reshaped(e, e.in(3), {1})};
  e.out(picked(e, joined(e, parts, 0), 0, 1, std::move(picks), shape));
}

inline void one_hot(Evaluation& e) {
  const Index given = e.integer("axis"), depth = e.scalar(1);
  e.require(given >= -1 && e.rank(2) == 0 && e.rank(3) == 0, "it takes an axis from -1 on, and two scalars");
  const std::size_t axis = e.axis(given, e.rank(0) + 1);
  if (!e.fits({depth}, sizeof(Index))) return;
  const Tensor hot = reshaped(e, converted(e, e.in(0), DType::int64), spliced(e.sizes(0), axis, axis, {1}));
  const Tensor places = e.constant(DType::int64, spliced(Ints(e.rank(0) - axis, 1), 0, 0, {depth}), counting(depth));
  e.out(selected(e, calculated(e, Scalar::equal, hot, places), e.in(2), e.in(3)));
}

inline constexpr Kernel kSlicingKernels[] = {
    {"DynamicPartition", dynamic_partition},
    {"DynamicStitch", dynamic_stitch},
    {"Gather", gather},
    {"GatherNd", gather_nd},
    {"GatherV2", gather},
    {"OneHot", one_hot},
    {"ParallelDynamicStitch", dynamic_stitch},
    {"Slice", slice},
    {"SparseToDense", sparse_to_dense, kReals | kBool | kStrings},
    {"Split", split},
    {"SplitV", split_by_sizes},
    {"StridedSlice", strided_slice},
    {"Unpack", unpack},
};

}  // namespace tfgraph_lite::detail::eval
