#pragma once

#include <cstdint>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

inline void slice(Context& c) {
  const MaybeInt rank = c.same(at(c.ranked(1, 1), 0), at(c.ranked(2, 1), 0));
  const Shape input = c.same(c.in(0), of_rank(rank));
  c.checked_shape_in(1);
  c.checked_shape_in(2);
  if (!input.has_rank()) return;
  ShapeBuilder sizes;
  MaybeInt first = 0;
  for (Index axis = 0; axis < rank_of(input); ++axis) {
    c.reject_if(c.value(2, axis) == -1 && at(input, axis) < c.value(1, axis), "the slice starts past the end");
    sizes.add(c.value(2, axis) == -1 ? at(input, axis) - c.value(1, axis) : c.value(2, axis));
    first = first * at(input, axis) + c.value(1, axis);
  }
  const Shape shape = sizes.take();
  c.out(0, shape, c.fact(0).values.empty() ? Values() : strided(c.fact(0).values, shape, first, strides_of(input)));
}

/// Works out a StridedSlice one entry at a time, as NumPy does an index.
class StridedSlice {
 public:
  explicit StridedSlice(Context& c)
      : c_(c),
        input_(c.in(0)),
        begin_mask_(c.integer("begin_mask")),
        end_mask_(c.integer("end_mask")),
        ellipsis_mask_(c.integer("ellipsis_mask")),
        new_axis_mask_(c.integer("new_axis_mask")),
        shrink_mask_(c.integer("shrink_axis_mask")),
        strides_(strides_of(input_)) {}

  void apply(Index entries) {
    Index spare_axes = rank_of(input_);
    for (Index i = 0; i < entries; ++i) spare_axes -= has(ellipsis_mask_, i) || has(new_axis_mask_, i) ? 0 : 1;
    if (c_.reject_if(spare_axes < 0, "there are more indices than axes")) return;
    for (Index i = 0; i < entries; ++i) {
      if (has(ellipsis_mask_, i)) {
        for (; spare_axes > 0; --spare_axes) keep_axis();
      } else if (has(new_axis_mask_, i)) {
        add_axis(1, 0);
      } else if (has(shrink_mask_, i)) {
        c_.reject_if(c_.value(3, i) <= 0, "a single index has a stride that is not positive");
        pick(c_.value(1, i));
      } else {
        take_range(i);
      }
    }
    for (; spare_axes > 0; --spare_axes) keep_axis();
    const Shape shape = shape_.take();
    c_.out(0, shape, strided(c_.fact(0).values, shape, first_, steps_));
  }

 private:
  static bool has(MaybeInt mask, Index entry) {
    return entry < 32 && mask.known() && (static_cast<std::uint64_t>(*mask) >> entry & 1U) != 0;
  }

  void add_axis(MaybeInt size, MaybeInt step) {
    shape_.add(size);
    steps_.push_back(step);
  }

  void keep_axis() {
    add_axis(at(input_, axis_), strides_[to_size(axis_)]);
    ++axis_;
  }

  void pick(MaybeInt index) {
    const MaybeInt size = at(input_, axis_);
    const MaybeInt position = index < 0 ? index + size : index;
    if (position < 0 || position >= size) c_.mismatch("index " + index.text() + " is outside a size of " + size.text());
    first_ = first_ + position * strides_[to_size(axis_++)];
  }

  void take_range(Index entry) {
    const MaybeInt step = c_.value(3, entry);
    c_.reject_if(step == 0, "a stride is 0");
    const MaybeInt size = at(input_, axis_);
    const bool is_forward = !(step < 0);
    const MaybeInt low = is_forward ? 0 : -1;
    const MaybeInt high = size + low;
    const auto clamped = [&](MaybeInt index) {
      return index < 0 - size ? low : lesser(index < 0 ? index + size : index, high);
    };
    const MaybeInt begin = has(begin_mask_, entry) ? (is_forward ? low : high) : clamped(c_.value(1, entry));
    const MaybeInt end = has(end_mask_, entry) ? (is_forward ? high : low) : clamped(c_.value(2, entry));
    const MaybeInt span = greater(is_forward ? end - begin : begin - end, 0);
    const MaybeInt stride = strides_[to_size(axis_++)];
    add_axis(divide_up(span, is_forward ? step : 0 - step), step * stride);
    first_ = first_ + (step.known() ? begin * stride : kUnknown);
  }

  Context& c_;
  const Shape& input_;
  MaybeInt begin_mask_, end_mask_, ellipsis_mask_, new_axis_mask_, shrink_mask_;
  Array<MaybeInt> strides_;
  Index axis_ = 0;  // Of the input.
  ShapeBuilder shape_;
  MaybeInt first_ = 0;
  Array<MaybeInt> steps_;
};

inline void strided_slice(Context& c) {
  const MaybeInt entries = c.same(c.same(at(c.ranked(1, 1), 0), at(c.ranked(2, 1), 0)), at(c.ranked(3, 1), 0));
  if (c.in(0).has_rank() && entries <= kMaxRank) StridedSlice(c).apply(*entries);
}

/// Gathers the indices in input 1 along an axis of `params`.
inline Shape gathered_shape(Context& c, const Shape& params, MaybeInt axis) {
  return splice(params, c.axis(axis, params), 1, from(c.in(1), c.integer("batch_dims").otherwise(0)));
}

inline void gather(Context& c) {
  Values values;
  for (Index i = 0; rank_of(c.in(0)) == 1 && i < count(c.fact(1).values); ++i) {
    const MaybeInt index = c.value(1, i);
    values.push_back(index >= 0 && index < count(c.fact(0).values) ? c.fact(0).values[to_size(*index)] : Value());
  }
  if (c.inputs() > 2) c.ranked(2, 0);
  // Without the axis, it subtracts a negative `batch_dims` as it stands.
  if (c.inputs() > 2 && c.integer("batch_dims") < 0 && c.node().input(2).node.op() != "Const") c.dispute_import();
  c.out(0, gathered_shape(c, c.in(0), c.inputs() > 2 ? c.value(2) : 0), values);
}

inline Shape gathered_nd_shape(Context& c, const Shape& params) {
  const Shape indices = c.at_least(1, 1);
  c.reject_if(at(indices, -1) > maybe_rank(params), "an index has more parts than the tensor has axes");
  return before(indices, -1) + from(params, at(indices, -1));
}

inline void gather_nd(Context& c) { c.out(0, gathered_nd_shape(c, c.in(0))); }

/// What is left of `data` once its first axes, which must be those of `prefix`, are taken off.
inline Shape past_prefix(Context& c, const Shape& data, const Shape& prefix) {
  c.reject_if(maybe_rank(data) < maybe_rank(prefix), "the data has fewer axes than its indices");
  c.same(before(data, maybe_rank(prefix)), prefix);
  return from(data, maybe_rank(prefix));
}

inline void scatter_nd(Context& c) {
  const Index indices = c.takes("shape") ? 0 : 1;
  const Shape target = indices == 0 ? c.checked_shape_in(2) : c.at_least(0, 1);
  if (rank_of(c.in(indices)) > 0 && rank_of(c.in(indices + 1)) > 0)
    c.same(past_prefix(c, c.in(indices + 1), before(c.in(indices), -1)), from(target, at(c.in(indices), -1)));
  c.out(0, target);
}

inline void dynamic_partition(Context& c) {
  const Shape element = past_prefix(c, c.in(0), c.in(1));
  if (!c.is_constant(1) || c.outputs() > kMaxValues) return c.out_all(of_rank(1) + element);
  const Values& data = c.fact(0).values;
  for (Index port = 0; port < c.outputs(); ++port) {
    Values part;
    for (Index i = 0; i < count(c.fact(1).values); ++i) {
      if (c.value(1, i) == port) part.push_back(i < count(data) ? data[to_size(i)] : Value());
    }
    c.out(port, dims({count(part)}) + element, element.is_scalar() ? part : Values());
  }
}

inline void dynamic_stitch(Context& c) {
  const Index parts = c.inputs() / 2;
  Shape element;
  MaybeInt length = 0;
  for (Index part = 0; part < parts; ++part) {
    element = c.same(element, past_prefix(c, c.in(parts + part), c.in(part)));
    if (!c.is_constant(part)) length = kUnknown;
    for (Index i = 0; i < count(c.fact(part).values); ++i) length = greater(length, c.value(part, i) + 1);
  }
  Values values(rank_of(element) == 0 && length <= kMaxValues ? to_size(*length) : 0);
  for (Index part = 0; part < parts && !values.empty(); ++part) {
    const Values& data = c.fact(parts + part).values;
    for (Index i = 0; i < count(c.fact(part).values); ++i) {
      if (c.value(part, i) >= 0) values[to_size(*c.value(part, i))] = i < count(data) ? data[to_size(i)] : Value();
    }
  }
  c.out(0, dims({length}) + element, values);
}

inline constexpr Rule kSlicingRules[] = {
    {"Slice", slice},
    {"StridedSlice", strided_slice},
    {"StridedSliceGrad", "-> $0"},
    {"Gather GatherV2", gather},
    {"GatherNd", gather_nd},
    {"ScatterNd ScatterNdNonAliasingAdd TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub "
     "TensorScatterUpdate",
     scatter_nd},
    {"InplaceAdd InplaceSub InplaceUpdate StridedSliceAssign TensorStridedSliceUpdate", unchanged},
    {"DynamicPartition", dynamic_partition},
    {"DynamicStitch ParallelDynamicStitch", dynamic_stitch},
};

}  // namespace tfgraph_lite::detail::inference
