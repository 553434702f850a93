#pragma once

#include <optional>
#include <string_view>

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"

// Reductions, scans and searches.
namespace tfgraph_lite::detail::lowering {

/// The axes in input 1, if they are known.
inline std::optional<Ints> reduced_axes(Lowering& to) {
  return to.input(1).shape().element_count() == 0 ? Ints() : numbers_of(to.input(1));
}

/// Over the axes in input 1, which need not be constant. ONNX Runtime ignores a negative axis of an empty tensor.
inline Value reduce_input(Lowering& to, std::string_view op, Value x, bool always_keeps_axes = false) {
  const bool keeps_axes = always_keeps_axes || flag(to, "keep_dims");
  const bool takes_input = op == "ReduceSum" || to.opset() >= 18;
  const std::optional<Ints> axes = reduced_axes(to);
  if (axes && (rank_of(x) >= 0 || !takes_input || all_of(*axes, [](Index axis) { return axis >= 0; })))
    return reduce(op, x, *axes, keeps_axes);
  if (!takes_input) return refuse(to, "axes that vary need opset 18", 18);
  const Value from_start = flat(int64(to.input(1))) % maximum(size_of(shape_of(x), 0), 1);
  return make(op, {x, from_start}, {{"keepdims", keeps_axes}, {"noop_with_empty_axes", 1}});
}

/// Whether each axis in input 1 is known to have elements.
inline bool reduces_something(Lowering& to) {
  const std::optional<Ints> axes = reduced_axes(to);
  if (!axes) return to.input(0).shape().element_count() > 0;
  return all_of(axes_of(to.input(0), *axes), [&](Index axis) { return known_size(to.input(0), axis) > 0; });
}

/// The global pool of an NCHW value, if a Mean is over just its spatial axes. Runtimes have fast kernels for it.
inline Value global_average(Lowering& to) {
  const Value x = to.input(0);
  const Held held = Held::of(x);
  const std::optional<Ints> axes = reduced_axes(to);
  if (!held.is_moved() || !axes || !is_float(x) || x.dtype() == DType::float64) return {};
  if (axes_of(x, *axes) != part(counting(rank_of(x)), 1, rank_of(x) - 1) || is_in(0, x.shape().sizes())) return {};
  const Value pooled = shaped(make("GlobalAveragePool", {held.value}),
                              part(held.value.shape().sizes(), 0, 2) + repeated(rank_of(x) - 2, 1));
  return flag(to, "keep_dims") ? held.restore(pooled) : make("Flatten", {pooled});
}

/// The mean of no floats is NaN, which runtimes do not agree on, so a count that may be zero is divided by.
inline Value mean(Lowering& to) {
  if (const Value pooled = global_average(to)) return pooled;
  const Value x = to.input(0);
  const std::optional<Ints> axes = reduced_axes(to);
  if (axes && axes->empty()) return x;
  if (axes && is_float(x) && reduces_something(to)) return reduce("ReduceMean", x, *axes, flag(to, "keep_dims"));
  const Value count = reduce("ReduceProd", sizes({gather(shape_of(x), flat(to.input(1))), 1}), {0});
  if (is_float(x)) return reduce_input(to, "ReduceSum", precise(x)) / cast(count, precise(x).dtype());
  if (x.dtype() == DType::uint64) return refuse(to, "ONNX's ReduceMean does not take uint64");
  return reduce_input(to, "ReduceSum", int64(x)) / maximum(count, 1);
}

/// ONNX Runtime compares int64 wrongly from 2^31 on, so its halves are compared as float64: first the high one, and
/// then the low one of those that tie.
inline Value reduce_halves(Lowering& to, std::string_view op, Value x) {
  constexpr Index kHalf = Index{1} << 32;
  const Value rest = x % kHalf, low = cast(rest, DType::float64), high = cast((x - rest) / kHalf, DType::float64);
  const Value is_best = equal(high, reduce_input(to, op, high, true));
  return int64(reduce_input(to, op, high)) * kHalf +
         int64(reduce_input(to, op, where(is_best, low, op == "ReduceMax" ? 0 : kHalf)));
}

/// ONNX Runtime gives 0 as the largest or least of no integers. Its GlobalMaxPool will not do, which never gives -inf.
inline Value largest_or_least(Lowering& to) {
  const bool is_max = is(to, "Max");
  const Value x = to.input(0), exact = x.dtype() == DType::uint32 ? cast(x, DType::float64) : x;
  const std::string_view op = is_max ? "ReduceMax" : "ReduceMin";
  const Value found = x.dtype() == DType::int64 ? reduce_halves(to, op, x) : reduce_input(to, op, exact);
  if (is_float(x) || reduces_something(to)) return found;
  return where(equal(element_count(x), 0), cast(bound(x, is_max), exact.dtype()), found);
}

/// The least of no floats is true, unlike that of no bytes.
inline Value all_true(Lowering& to) {
  return reduce_input(to, "ReduceMin", cast(to.input(0), reduces_something(to) ? DType::uint8 : DType::float32));
}

/// Over no axes, ReduceL2 would leave the signs.
inline Value euclidean_norm(Lowering& to) {
  return reduce_input(to, "ReduceL2", to.input(1).shape().element_count() > 0 ? to.input(0) : abs(to.input(0)));
}

inline Value arg_extreme(Lowering& to) {
  const Held held = Held::of(to.input(0), true);
  const Index axis = held.axis(axis_of(to.input(0), fixed_int(to, 1, "axis")));
  return held.restore_without(make(to.node().op(), {held.value}, {{"axis", axis}, {"keepdims", 0}}), {axis});
}

inline Value running_sum(Value x, Value axis, bool is_exclusive = false, bool is_reverse = false) {
  return make("CumSum", {x, as_scalar(axis)}, {{"exclusive", is_exclusive}, {"reverse", is_reverse}});
}

/// Each round multiplies by the products that lie twice as far back.
inline Value running_product(Lowering& to) {
  Value x = to.input(0);
  const Index axis = axis_of(x, fixed_int(to, 1, "axis"));
  if (!has_rank(x, 1)) return {};
  const Value size = size_of(x, axis), zero = ints(x, {0}), one = ints(x, {1});
  const auto delayed = [&](Value y, Value by) { return slice(pad_from(y, axis, by, zero, 1), axis, 0, size); };
  if (flag(to, "reverse")) x = reversed(x, {axis});
  if (flag(to, "exclusive")) x = shaped(delayed(x, one), x.shape());
  const auto step = [&](Value, const Values& y) {
    const Value reach = y[1] * 2;
    return Round{{y[0] * delayed(y[0], y[1]), reach}, {}, as_scalar(less(reach, size))};
  };
  x = Loop{{}, as_scalar(less(one, size)), {x, one}, {x.shape(), {1}}}.build(step)[0];
  return flag(to, "reverse") ? reversed(x, {axis}) : x;
}

/// Along the last axis, with their places. Of equal ones the first comes first.
inline Values top(Value x, Value count, bool is_largest = true) {
  return make_many("TopK", 2, {x, as_size(count)}, {{"largest", is_largest}});
}

inline Values top_k(Lowering& to) {
  return top(to.input(0), is(to, "TopK") ? ints(to.input(0), {int_attr(to, "k")}) : to.input(1));
}

inline Value in_top_k(Lowering& to) {
  const Value scores = shaped(to.input(0), Ints{-1, -1}), target = shaped(int64(to.input(1)), Ints{-1});
  const Value classes = size_of(scores, 1);
  const Value k = is(to, "InTopK") ? ints(scores, {int_attr(to, "k")}) : as_size(to.input(2));
  const Value is_class = both(at_least(target, 0), less(target, classes));
  const Value own = make("GatherElements", {scores, unsqueeze(where(is_class, target, 0), {1})}, {{"axis", 1}});
  const Value is_finite = reduce("ReduceMin", less(abs(scores), kInfinity), {1});
  return both(both(is_class, is_finite), less(sum(int64(greater(scores, own)), {1}), k));
}

/// How many of the last axis of `edges` lie below each of `x`, or with `takes_equal` not above it.
inline Value count_below(Value edges, Value x, bool takes_equal) {
  const Value each = unsqueeze(x, {-1});
  const Value below = int64(takes_equal ? opposite(less(each, edges)) : less(edges, each));
  return rank_of(x) >= 0 ? sum(below, {-1}) : make("ReduceSum", {below, size_of(shape_of(x), 0)}, {{"keepdims", 0}});
}

inline Value search_rows(Lowering& to) {
  const Value edges = shaped(to.input(0), Ints{-1, -1}), x = shaped(to.input(1), Ints{-1, -1});
  return count_below(unsqueeze(edges, {1}), x, is(to, "UpperBound"));
}

inline Value bucketize(Lowering& to) {
  std::vector<float> edges;
  for (const float edge : to.node().attr("boundaries").as_floats().value_or({})) edges.push_back(edge);
  if (edges.empty()) return expand(scalar(to.input(0), DType::int32, 0), shape_of(to.input(0)));
  const Value x = is_float(to.input(0)) ? to.input(0) : single(to.input(0));
  return count_below(cast(to.constant(Tensor::of({static_cast<Index>(edges.size())}, edges)), x.dtype()), x, true);
}

inline Values unique(Lowering& to) {
  Attributes attributes = {{"sorted", 0}};
  const Ints axis = to.input(1) ? fixed_ints(to, 1, "axis") : Ints();
  if (!axis.empty() && rank_of(to.input(0)) != 1) attributes.emplace_back("axis", axis_of(to.input(0), axis[0]));
  const Values found = make_many("Unique", 4, {to.input(0)}, attributes);
  return {found[0], found[2], found[3]};
}

/// The elements of `x` that are not among `others`, and their places.
inline Values list_difference(Lowering& to) {
  const Value x = shaped(to.input(0), Ints{-1}), others = to.input(1);
  const Value is_kept = equal(sum(int64(equal(unsqueeze(x, {1}), others)), {1}), 0);
  return {make("Compress", {x, is_kept}), make("Compress", {positions(size_of(x, 0)), is_kept})};
}

/// ONNX Runtime gives a scalar one coordinate, where it should have none.
inline Value coordinates_of(Value mask) {
  const Value found = make("NonZero", {cast(rank_of(mask) == 0 ? flat(mask) : mask, DType::boolean)});
  const Value rows = transpose(shaped(found, Ints{rank_of(mask) == 0 ? 1 : rank_of(mask), -1}), {1, 0});
  return slice(rows, 1, 0, size_of(shape_of(mask), 0));
}

inline constexpr Row kReductionRows[] = {
    {"Sum", [](Lowering& to) { return reduce_input(to, "ReduceSum", to.input(0)); }},
    {"Mean", mean, "no uint64"},
    {"Prod", [](Lowering& to) { return reduce_input(to, "ReduceProd", to.input(0)); }, "axes that vary need opset 18"},
    {"Max Min", largest_or_least, "no uint64; axes that vary need opset 18"},
    {"Any", [](Lowering& to) { return reduce_input(to, "ReduceMax", cast(to.input(0), DType::uint8)); },
     "axes that vary need opset 18"},
    {"All", all_true, "axes that vary need opset 18"},
    {"EuclideanNorm", euclidean_norm, "floats; axes that vary need opset 18"},
    {"L2Loss", [](Value x) { return sum(square(flat(x)), {0}) / 2; }},
    {"ArgMax ArgMin", arg_extreme, "a constant axis; no uint64"},
    {"Cumsum",
     [](Lowering& to) { return running_sum(to.input(0), to.input(1), flag(to, "exclusive"), flag(to, "reverse")); }},
    {"Cumprod", running_product, "a constant axis"},
    {"TopK TopKV2", top_k, "no uint64"},
    {"NthElement",
     [](Lowering& to) { return item(top(to.input(0), to.input(1) + 1, flag(to, "reverse"))[0], -1, -1); }},
    {"InTopK InTopKV2", in_top_k},
    {"Bucketize", bucketize},
    {"LowerBound UpperBound", search_rows},
    {"Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", unique, "a constant axis"},
    {"ListDiff", list_difference, "strings need opset 19"},
    {"Where", coordinates_of},
};

}  // namespace tfgraph_lite::detail::lowering
