#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "tfgraph_lite/onnx/detail/build/shapes.hpp"

// Slices, pads and reduces a value in whatever layout it is held.
namespace tfgraph_lite::detail::lowering {

/// As a slice's end, past the last element. Its negation is before the first.
inline constexpr Index kEnd = INT64_MAX;

/// `starts`, `ends` and any `steps` are vectors with a number for each of `axes`.
inline Value slice_axes(Value x, const Ints& axes, Value starts, Value ends, Value steps = {}) {
  if (axes.empty()) return x;
  const Held held = Held::of(x);
  Values inputs = {held.value, int64(starts), int64(ends), ints(x, held.axes(axes))};
  if (steps && numbers_of(steps) != repeated(length(axes), 1)) inputs.push_back(int64(steps));
  Ints sizes = x.shape().sizes();
  for (const Index axis : axes) put(sizes, axis_of(x, axis), -1);
  const Value result = held.restore(make("Slice", inputs));
  return rank_of(x) < 0 ? result : shaped(result, sizes);
}

/// From `start` up to `end` on one axis. Each is a size or a number, and counts from the end if it is negative.
inline Value slice(Value x, Index axis, const Operand& start, const Operand& end) {
  if (!x) return {};
  const Value one = ints(x, {1}), first = as_size(start.like(one)), last = as_size(end.like(one));
  const std::optional<Index> from = number_of(first), to = number_of(last);
  axis = axis_of(x, axis);
  const Index size = known_size(x, axis);
  if (from == 0 && to == kEnd) return x;
  if (!from || !to || size < 0) return slice_axes(x, {axis}, first, last);
  const auto within = [&](Index place) { return std::clamp<Index>(place < 0 ? place + size : place, 0, size); };
  const Index count = std::max<Index>(within(*to) - within(*from), 0);
  if (count == size) return x;
  const auto cut = [&](auto& e) { return eval::sliced(e, x->constant, to_size(axis), within(*from), count); };
  if (const Value constant = folded(x, cut)) return constant;
  Ints sizes = x.shape().sizes();
  put(sizes, axis, count);
  return shaped(slice_axes(x, {axis}, first, last), sizes);
}

inline Value reversed(Value x, const Ints& axes) {
  if (const Held held = Held::of(x, true); held.is_moved()) return held.restore(reversed(held.value, held.axes(axes)));
  const Value back = ints(x, repeated(length(axes), -1));
  return shaped(slice_axes(x, axes, back, ints(x, repeated(length(axes), -kEnd)), back), x.shape());
}

/// Into `count` parts, whose sizes are a vector.
inline Values split(Value x, Index axis, Value sizes, std::size_t count) {
  if (count == 1) return {x};
  axis = axis_of(x, axis);
  const Held held = Held::of(x);
  Values parts = make_many("Split", count, {held.value, int64(sizes)}, {{"axis", held.axis(axis)}});
  const Ints known = numbers_of(sizes).value_or(Ints());
  Ints shape = x.shape().sizes();
  Index place = 0;
  for (Value& each : parts) {
    put(shape, axis, at(known, place++));
    each = rank_of(x) < 0 ? each : shaped(held.restore(each), shape);
  }
  return parts;
}

inline Values split_evenly(Value x, Index axis, std::size_t count) {
  const auto number = static_cast<Index>(count);
  return split(x, axis, expand(size_of(x, axis) / number, ints(x, {number})), count);
}

/// `before` and `after` are vectors with an amount for each axis.
inline Value pad(Value x, Value before, Value after, const Operand& filler = 0, std::string_view mode = "constant") {
  if (!x) return {};
  const Held held = Held::of(x);
  const auto moved = [&](Value amounts) {
    return held.is_moved() ? gather(int64(amounts), ints(x, inverse(held.order))) : amounts;
  };
  const Value amounts = sizes({moved(before), moved(after)}), fill = as_scalar(filler.like(x));
  const std::optional<Ints> known = numbers_of(amounts);
  if (known && *known == repeated(length(*known), 0)) return x;
  Values inputs = {held.value, amounts};
  if (number_of<double>(cast(fill, DType::float64)) != 0.0) inputs.push_back(fill);
  const Value result = held.restore(make("Pad", inputs, {{"mode", mode}}));
  if (!known || rank_of(x) < 0) return result;
  Ints shape = x.shape().sizes();
  for (Index axis = 0; axis < length(shape); ++axis) {
    const Index size = at(shape, axis), first = at(*known, held.axis(axis));
    const Index last = at(*known, held.axis(axis) + length(shape));
    const bool is_known = std::min({size, first, last}) >= 0 && std::max({size, first, last}) <= kMaxTensorElements;
    put(shape, axis, is_known ? size + first + last : -1);
  }
  return shaped(result, shape);
}

/// The same on the axes from `first` on, for as many as there are amounts.
inline Value pad_from(Value x, Index first, Value before, Value after, const Operand& filler = 0) {
  if (!has_rank(x)) return {};
  const Value lead = ints(x, repeated(first, 0));
  const Value rest = ints(x, repeated(rank_of(x) - first - known_size(before, 0), 0));
  return pad(x, sizes({lead, before, rest}), sizes({lead, after, rest}), filler);
}

/// `op` is such as `ReduceSum`.
inline Value reduce(std::string_view op, Value x, const Ints& given, bool keeps_axes = false) {
  if (!x || given.empty()) return x;
  const Ints axes = axes_of(x, given);
  const Held held = Held::of(x, true);
  const Ints own = as_set(held.axes(axes));
  Value result = op == "ReduceSum" || x->builder->opset >= 18
                     ? make(op, {held.value, ints(x, own)}, {{"keepdims", keeps_axes}})
                     : make(op, {held.value}, {{"axes", own}, {"keepdims", keeps_axes}});
  result = keeps_axes ? held.restore(result) : held.restore_without(result, own);
  Ints shape = x.shape().sizes();
  for (const Index axis : axes) put(shape, axis, 1);
  return rank_of(x) < 0 ? result : shaped(result, keeps_axes ? shape : without(shape, axes));
}

inline Value sum(Value x, const Ints& axes, bool keeps_axes = false) {
  return reduce("ReduceSum", x, axes, keeps_axes);
}

}  // namespace tfgraph_lite::detail::lowering
