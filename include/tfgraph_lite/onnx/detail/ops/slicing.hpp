#pragma once

#include <optional>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Slices and gathers.
namespace tfgraph_lite::detail::lowering {

inline Value slice_by_size(Lowering& to) {
  const Value x = to.input(0), begin = int64(to.input(1)), size = int64(to.input(2));
  const Value end = where(less(size, 0), kEnd - begin, size) + begin;
  if (known_size(begin, 0) == 0) return x;  // A scalar.
  if (rank_of(x) < 0) return make("Slice", {x, begin, end});
  Ints axes;
  for (const Index axis : counting(rank_of(x))) {
    const Index last = number_of(item(end, axis)).value_or(-1);
    const bool is_whole =
        number_of(item(begin, axis)) == 0 && last >= 0 && (last == kEnd || last == known_size(x, axis));
    if (!is_whole) axes.push_back(axis);
  }
  return slice_axes(x, axes, gather(begin, ints(x, axes)), gather(end, ints(x, axes)));
}

/// A StridedSlice is a Slice, then a Gather for each axis that it drops, then an Unsqueeze. Axes after an ellipsis
/// count from the end, so the rank need not be known.
class StridedSlice {
 public:
  explicit StridedSlice(Lowering& to) : to_(to), x_(to.input(0)) {}

  Value convert() {
    const Index count =
        std::max({known_size(to_.input(1), 0), known_size(to_.input(2), 0), known_size(to_.input(3), 0)});
    if (count < 0 || count > 32) return refuse(to_, "the number of axes that it slices is unknown");
    Index ellipsis = 0;
    while (ellipsis < count && !has("ellipsis_mask", ellipsis)) ++ellipsis;
    for (Index place = 0, axis = 0, kept = 0; place < ellipsis; ++place) add(place, axis, kept, 1);
    for (Index place = count - 1, axis = -1, kept = -1; place > ellipsis; --place) add(place, axis, kept, -1);
    Value result = slice_axes(x_, axes_, join(starts_, 0), join(ends_, 0), join(steps_, 0));
    for (std::size_t index = dropped_.size(); index-- > 0;) result = gather(result, picks_[index], dropped_[index]);
    return unsqueeze(result, added_);
  }

 private:
  bool has(std::string_view mask, Index place) const { return (int_attr(to_, mask) >> place & 1) != 0; }

  // From the value before a Pack, where there is one, since the Pack's other elements are often all that varies.
  Value element(std::size_t slot, Index place) const {
    const NodeRef source = to_.node().input(slot).node();
    if (source.computes({"Pack"}) && to_size(place) < source.input_count())
      return as_size(to_->scope[source.input(to_size(place))]);
    return gather(shaped(int64(to_.input(slot)), Ints{-1}), ints(x_, {place}));
  }

  // `axis` is the next of the input, and `kept` the next of the result.
  void add(Index place, Index& axis, Index& kept, Index direction) {
    if (has("new_axis_mask", place)) {
      added_.push_back(std::exchange(kept, kept + direction));
      return;
    }
    const Index own = std::exchange(axis, axis + direction);
    if (has("shrink_axis_mask", place)) {
      dropped_.push_back(own);
      picks_.push_back(as_scalar(element(1, place)));
      return;
    }
    kept += direction;
    if (known_size(x_, own) == 0) return;  // ONNX's shape inference would find an element in it, going back.
    const Value step = element(3, place), is_back = less(step, 0), end_of_axis = ints(x_, {kEnd});
    const Value start = has("begin_mask", place) ? -int64(is_back) : element(1, place);
    Value end = has("end_mask", place) ? where(is_back, -kEnd, end_of_axis) : element(2, place);
    if (number_of(step) == 1 && number_of(start) == 0 && number_of(end) == kEnd) return;
    if (number_of(step).value_or(-1) < 0) {
      // Going back, ONNX takes a start before the axis as its first element, and ONNX Runtime a huge end as none.
      end = where(is_back, minimum(end, INT32_MAX - 1), end);
      if (!has("begin_mask", place)) end = where(both(is_back, less(start, -size_of(x_, own))), 0, end);
    }
    axes_.push_back(axis_of(x_, own));
    starts_.push_back(start);
    ends_.push_back(end);
    steps_.push_back(step);
  }

  Lowering& to_;
  Value x_;
  Ints axes_, dropped_, added_;
  Values starts_, ends_, steps_, picks_;
};

inline Value gather_nd(Value x, Value indices, Index batch_axes = 0) {
  const Index depth = known_size(indices, -1);
  if (depth == 0) return expand(x, sizes({slice(shape_of(indices), 0, 0, -1), shape_of(x)}));
  const Value result =
      make("GatherND", {x, int64(indices)}, batch_axes == 0 ? Attributes{} : Attributes{{"batch_dims", batch_axes}});
  if (depth < 0 || depth > rank_of(x)) return result;
  return shaped(result,
                part(indices.shape().sizes(), 0, rank_of(indices) - 1) + part(x.shape().sizes(), batch_axes + depth));
}

inline Value gather_along(Lowering& to) {
  const Value x = to.input(0), indices = to.input(1);
  const Index given = is(to, "GatherV2") ? fixed_int(to, 2, "axis") : 0;
  if (int_attr(to, "batch_dims") == 0) return gather(x, indices, given);
  if (!has_rank(x, 1) || !has_rank(indices, 1)) return {};
  const Index stated = int_attr(to, "batch_dims"), batch = stated < 0 ? stated + rank_of(indices) : stated;
  const Index axis = std::max(axis_of(x, given), batch), picked = rank_of(indices) - batch;
  if (batch < 0 || picked < 0 || axis >= rank_of(x)) return refuse(to, "it has too many batch axes");
  const Value result = gather_nd(transpose(x, moving(rank_of(x), axis, batch)), unsqueeze(indices, {-1}), batch);
  const Ints all = counting(rank_of(x) + picked - 1);
  return transpose(result, part(all, 0, batch) + part(all, batch + picked, axis + picked) +
                               part(all, batch, batch + picked) + part(all, axis + picked));
}

/// The first Reverse has a bool for each axis.
inline Value reverse_axes(Lowering& to) {
  const Value x = to.input(0);
  const std::optional<Ints> given = numbers_of(int64(to.input(1)));
  if (!given) return refuse(to, "its axes must be constant");
  Ints axes;
  for (const Index place : counting(length(*given))) {
    const Index axis = axis_of(x, is(to, "Reverse") ? place : at(*given, place));
    if (known_size(x, axis) != 0 && (is(to, "ReverseV2") || at(*given, place) != 0)) axes.push_back(axis);
  }
  return reversed(x, axes_of(x, axes));
}

/// ONNX's op wants the batch and time axes to be the first two.
inline Value reverse_sequence(Lowering& to) {
  const Value x = to.input(0);
  if (!has_rank(x, 2)) return {};
  const Index batch = axis_of(x, int_attr(to, "batch_dim")), time = axis_of(x, int_attr(to, "seq_dim"));
  const Ints first = as_set(Ints{batch, time}), order = first + without(counting(rank_of(x)), first);
  // ONNX Runtime gives zeros for a length of 0.
  const Value lengths = maximum(int64(to.input(1)), minimum(size_of(x, time), 1));
  return transpose(make("ReverseSequence", {transpose(x, order), lengths},
                        {{"batch_axis", batch > time}, {"time_axis", batch < time}}),
                   inverse(order));
}

inline Value roll(Lowering& to) {
  Value x = to.input(0);
  Index place = 0;
  for (const Index given : fixed_ints(to, 2, "axes")) {
    const Index axis = axis_of(x, given);
    const Value size = size_of(x, axis), by = item(flat(int64(to.input(1))), place++);
    x = gather(x, (positions(size) - by) % maximum(size, 1), axis);
  }
  return x;
}

/// `x`, with its first `count` axes as one.
inline Value as_rows(Value x, Index count) {
  if (!has_rank(x, count)) return {};
  return count == 1 ? x : reshape(x, sizes({count_of(x, 0, count), sizes_of(x, count, rank_of(x))}));
}

inline Values partition(Lowering& to) {
  const Value x = to.input(0), labels = to.input(1);
  if (!has_rank(labels)) return {};
  const Value rows = as_rows(x, rank_of(labels));
  Values parts;
  for (const Index label : counting(static_cast<Index>(to->outputs.size())))
    parts.push_back(make("Compress", {rows, equal(flat(labels), label)}, {{"axis", 0}}));
  return parts;
}

inline constexpr Row kSlicingRows[] = {
    {"Slice", slice_by_size},
    {"StridedSlice", [](Lowering& to) { return StridedSlice(to).convert(); }},
    {"Gather GatherV2", gather_along, "a constant axis"},
    {"GatherNd", [](Value x, Value indices) { return gather_nd(x, indices); }},
    {"Reverse ReverseV2", reverse_axes, "constant axes"},
    {"ReverseSequence", reverse_sequence},
    {"Roll", roll, "constant axes"},
    {"DynamicPartition", partition},
};

}  // namespace tfgraph_lite::detail::lowering
