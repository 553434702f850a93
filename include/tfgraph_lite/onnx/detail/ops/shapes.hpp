#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "tfgraph_lite/onnx/detail/step.hpp"

// Ops that read, make or change a shape.
namespace tfgraph_lite::detail::lowering {

inline Values shapes_of_inputs(Lowering& to) {
  Values shapes;
  for (const Value x : to.inputs()) shapes.push_back(as_sizes(shape_of(x), to.output_type().dtype));
  return shapes;
}

inline Value broadcast_sizes(Value a, Value b) {
  const Value rank = maximum(size_of(shaped(a, Ints{-1}), 0), size_of(shaped(b, Ints{-1}), 0));
  for (Value* x : {&a, &b}) *x = pad(*x, rank - size_of(*x, 0), ints(a, {0}), 1);
  return where(equal(a, 1), b, a);
}

/// Where at most one size of the result is open, the arithmetic that gave its shape is not needed.
inline Value reshape_to(Lowering& to) {
  const Shape shape = to.output_type().shape;
  const Ints& known = shape.sizes();
  const bool is_plain = shape.has_rank() && std::count(known.begin(), known.end(), -1) < 2 && !is_in(0, known);
  return is_plain ? reshape(to.input(0), known) : reshape(to.input(0), flat(to.input(1)));
}

inline Value expand_dims(Value x, Value axis) {
  const std::optional<Index> known = number_of(axis);
  return known ? unsqueeze(x, {*known}) : make("Unsqueeze", {x, as_size(axis)});
}

inline Value squeeze_dims(Lowering& to) {
  const Value x = to.input(0);
  Ints axes = ints_attr(to, "squeeze_dims");
  if (!axes.empty()) return squeeze(x, axes);
  if (rank_of(x) < 0 || is_in(kUnknownSize, x.shape().sizes())) return make("Squeeze", {x});
  for (const Index axis : counting(rank_of(x))) {
    if (known_size(x, axis) == 1) axes.push_back(axis);
  }
  return squeeze(x, axes);
}

inline Value permute(Lowering& to) {
  Ints order = fixed_ints(to, 1, "permutation");
  for (Index& axis : order) axis += axis < 0 ? length(order) : 0;
  return transpose(to.input(0), order);
}

inline Value concatenate(Lowering& to) {
  const std::size_t count = to.inputs().size();
  if (is(to, "Concat")) return join(inputs_of(to, 1, count), fixed_int(to, 0, "axis"));
  return join(inputs_of(to, 0, count - 1), fixed_int(to, count - 1, "axis"));
}

inline Value stack(Values parts, Index axis) {
  for (Value& x : parts) x = unsqueeze(x, {axis});
  return join(parts, axis);
}

inline Values unstack(Lowering& to) {
  Values parts;
  for (const Index place : counting(static_cast<Index>(to->outputs.size())))
    parts.push_back(item(to.input(0), place, int_attr(to, "axis")));
  return parts;
}

inline Values split_by_sizes(Lowering& to) {
  const Value x = to.input(0), given = shaped(int64(to.input(1)), Ints{static_cast<Index>(to->outputs.size())});
  const Index axis = axis_of(x, fixed_int(to, 2, "axis"));
  const std::optional<Ints> known = numbers_of(given);
  if (known && !is_in(-1, *known)) return split(x, axis, given, to->outputs.size());
  Value total = known ? ints(x, {0}) : sum(given, {0}, true);
  for (const Index size : known.value_or(Ints())) total = total + size;
  return split(x, axis, where(less(given, 0), size_of(x, axis) - total - 1, given), to->outputs.size());
}

inline Value tile(Value x, Value times) {
  const Held held = Held::of(x);
  return held.restore(
      make("Tile", {held.value, held.is_moved() ? gather(int64(times), ints(x, inverse(held.order))) : int64(times)}));
}

inline Value fill(Value shape, Value x) { return expand(as_scalar(x), flat(shape)); }

inline Value new_zeros(Lowering& to) {
  if (!flag(to, "init")) return refuse(to, "its values are whatever the memory held");
  return fill(to.input(0), scalar(to.input(0), dtype_attr(to, "dtype"), 0));
}

/// TensorFlow multiplies a float step, where a runtime may add it up.
inline Value range(Lowering& to) {
  const Value start = as_scalar(to.input(0)), limit = as_scalar(to.input(1)), step = as_scalar(to.input(2));
  if (!is_float(start)) return make("Range", {start, limit, step});
  return start + cast(positions(int64(ceil(abs((limit - start) / step)))), start.dtype()) * step;
}

inline Value evenly_spaced(Lowering& to) {
  const Value start = as_scalar(to.input(0)), stop = as_scalar(to.input(1)), count = as_scalar(int64(to.input(2)));
  const Value last = maximum(count - 1, 1), places = positions(count);
  return where(equal(places, last), stop,
               start + cast(places, start.dtype()) * ((stop - start) / cast(last, start.dtype())));
}

inline Value one_hot(Lowering& to) {
  const Value indices = int64(to.input(0));
  const Index axis = int_attr(to, "axis");
  Value classes = positions(to.input(1));
  if (axis >= 0 && rank_of(indices) < 0) {
    const Value ones = expand(ints(indices, {1}), size_of(shape_of(indices), 0) - axis_of(indices, axis));
    classes = reshape(classes, sizes({size_of(classes, 0), ones}));
  } else if (axis != -1) {
    classes = has_rank(indices) ? along(classes, axis_of(indices, axis, 1), rank_of(indices) + 1) : Value();
  }
  return where(equal(unsqueeze(indices, {axis}), classes), as_scalar(to.input(2)), as_scalar(to.input(3)));
}

/// The two columns of a matrix of paddings.
inline Values sides_of(Value paddings) {
  const Value matrix = shaped(int64(paddings), Ints{-1, 2});
  return {item(matrix, 0, 1), item(matrix, 1, 1)};
}

inline Value pad_with_constant(Lowering& to) {
  if (rank_of(to.input(0)) == 0 || known_size(to.input(1), 0) == 0) return to.input(0);
  const Values sides = sides_of(to.input(1));
  return is(to, "PadV2") ? pad(to.input(0), sides[0], sides[1], to.input(2)) : pad(to.input(0), sides[0], sides[1]);
}

inline Value mirror_pad(Lowering& to) {
  Value x = to.input(0);
  const Values sides = sides_of(to.input(1));
  if (text_attr(to, "mode") == "REFLECT") return pad(x, sides[0], sides[1], 0, "reflect");
  if (!has_rank(x)) return {};
  for (const Index axis : counting(rank_of(x))) {
    const Value before = item(sides[0], axis), after = item(sides[1], axis), size = size_of(x, axis);
    if (number_of(before) == 0 && number_of(after) == 0) continue;
    const Value place = positions(size + before + after) - before;
    x = gather(x, minimum(maximum(place, -1 - place), 2 * size - 1 - place), axis);
  }
  return x;
}

inline bool has_channels_first(const Lowering& to) { return starts_with(text_attr(to, "data_format"), "NC"); }

inline Value move_blocks(Lowering& to) {
  const Value x = shaped(to.input(0), repeated(4, -1));
  const Attributes block = {{"blocksize", int_attr(to, "block_size")}};
  if (text_attr(to, "data_format") == "NCHW_VECT_C") return refuse(to, "ONNX has no such layout");
  if (has_channels_first(to)) return make(to.node().op(), {x}, block);
  return channels_last(make(to.node().op(), {channels_first(x)}, block));
}

/// From [batch, outer, within, outer, within..., rest] to [within..., batch, outer..., rest], where each of `count`
/// spatial axes is split into its outer part and its place within a block.
inline Ints blocks_to_front(Index count, Index rank) {
  Ints within, outer;
  for (const Index axis : counting(count)) {
    outer.push_back(2 * axis + 1);
    within.push_back(2 * axis + 2);
  }
  return within + Ints{0} + outer + part(counting(rank + count), 2 * count + 1);
}

/// SpaceToBatchND and its inverse.
inline Value move_blocks_by_batch(Lowering& to) {
  Value x = to.input(0);
  const bool is_old = is(to, "BatchToSpace SpaceToBatch"), is_to_batch = is(to, "SpaceToBatch SpaceToBatchND");
  const Value blocks = is_old ? ints(x, repeated(2, int_attr(to, "block_size"))) : int64(to.input(1));
  const Index count = known_size(blocks, 0);
  if (count < 1 || count > Index{kMaxTensorRank}) return refuse(to, "the length of its block shape is unknown");
  if (!has_rank(x, count + 1)) return {};
  const Values sides = sides_of(shaped(to.input(is_old ? 1 : 2), Ints{count, 2}));
  const Value rest = sizes_of(x, count + 1, rank_of(x));
  const Ints order = blocks_to_front(count, rank_of(x));
  Value volume = ints(x, {1});
  for (const Index axis : counting(count)) volume = volume * item(blocks, axis);
  if (is_to_batch) {
    x = pad_from(x, 1, sides[0], sides[1]);
    const Value outer = sizes_of(x, 1, count + 1) / blocks, batch = size_of(x, 0);
    const Value parts = reshape(x, sizes({batch, reshape(stack({outer, blocks}, 1), Ints{2 * count}), rest}));
    return reshape(transpose(parts, order), sizes({batch * volume, outer, rest}));
  }
  const Value batch = size_of(x, 0) / volume, outer = sizes_of(x, 1, count + 1), whole = outer * blocks;
  x = reshape(transpose(reshape(x, sizes({blocks, batch, outer, rest})), inverse(order)), sizes({batch, whole, rest}));
  return slice_axes(x, part(counting(count + 1), 1), sides[0], whole - sides[1]);
}

inline constexpr Row kShapeRows[] = {
    {"ConjugateTranspose Transpose", permute, "a constant permutation"},
    {"DebugGradientIdentity DeepCopy EnsureShape GuaranteeConst Identity IdentityN PlaceholderWithDefault "
     "PreventGradient Snapshot StopGradient",
     [](Lowering& to) { return to.inputs(); }},
    {"NoOp", [](Lowering&) { return Values(); }},
    {"Shape ShapeN", shapes_of_inputs},
    {"Size", [](Lowering& to) { return as_sizes(element_count(to.input(0)), to.output_type().dtype); }},
    {"Rank", [](Value x) { return as_sizes(as_scalar(size_of(shape_of(x), 0)), DType::int32); }},
    {"BroadcastArgs", broadcast_sizes},
    {"Reshape", reshape_to},
    {"ExpandDims", expand_dims},
    {"Squeeze", squeeze_dims},
    {"Concat ConcatV2", concatenate, "a constant axis"},
    {"ParallelConcat", [](Lowering& to) { return join(to.inputs(), 0); }},
    {"Pack", [](Lowering& to) { return stack(to.inputs(), int_attr(to, "axis")); }},
    {"Unpack", unstack},
    {"Split", [](Lowering& to) { return split_evenly(to.input(1), fixed_int(to, 0, "axis"), to->outputs.size()); },
     "a constant axis"},
    {"SplitV", split_by_sizes, "a constant axis"},
    {"Tile", tile},
    {"BroadcastTo", [](Value x, Value shape) { return expand(x, shape); }},
    {"Fill", fill},
    {"Empty", new_zeros, "`init`"},
    {"ZerosLike", [](Value x) { return expand(Operand(0).like(x), shape_of(x)); }},
    {"OnesLike", [](Value x) { return expand(Operand(1).like(x), shape_of(x)); }},
    {"Range", range},
    {"LinSpace", evenly_spaced},
    {"OneHot", one_hot},
    {"Pad PadV2", pad_with_constant, "no strings"},
    {"MirrorPad", mirror_pad},
    {"DepthToSpace SpaceToDepth", move_blocks, "no 64-bit integers"},
    {"BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", move_blocks_by_batch},
};

}  // namespace tfgraph_lite::detail::lowering
