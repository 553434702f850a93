#pragma once

#include <cstddef>
#include <vector>

#include "tfgraph_lite/eval/detail/kernels/shape.hpp"

// Ops that fill, join, repeat and reorder.
namespace tfgraph_lite::detail::eval {

inline void fill(Evaluation& e) {
  e.require(e.rank(0) <= 1 && e.rank(1) <= 1, "it takes a vector and a scalar");
  e.out(broadcast_to(e, reshaped(e, e.in(1), {}), e.lanes(e.in(0))));
}

inline void zeros_like(Evaluation& e) { e.out(broadcast_to(e, zero(e, e.in(0).dtype()), e.sizes(0))); }

inline void ones_like(Evaluation& e) {
  e.out(broadcast_to(e, converted(e, e.constant(DType::int32, {}, {1}), e.in(0).dtype()), e.sizes(0)));
}

inline void broadcast_input(Evaluation& e) { e.out(broadcast_to(e, e.in(0), e.vector(1))); }

inline void transpose(Evaluation& e) {
  Ints order = e.vector(1);
  e.require(order.size() == e.rank(0), "it takes a place for each axis");
  for (Index& axis : order) axis = static_cast<Index>(e.axis(axis, e.rank(0)));
  inverse_of(e, order);
  e.out(transposed(e, e.in(0), order));
}

inline void concat(Evaluation& e) {
  const std::size_t count = e.inputs.size() - 1;
  const bool is_axis_first = e.op() == "Concat";
  const Span<const Tensor> parts = e.inputs.subspan(is_axis_first ? 1 : 0, count);
  e.out(joined(e, parts, e.axis(e.scalar(is_axis_first ? 0 : count), sizes_of(parts[0]).size())));
}

inline void pack(Evaluation& e) {
  const std::size_t axis = e.axis(e.integer("axis"), e.rank(0) + 1);
  const Ints shape = spliced(e.sizes(0), axis, axis, {1});
  std::vector<Tensor> parts(e.inputs.size());
  for (std::size_t i = 0; i < parts.size() && e.require(e.sizes(i) == e.sizes(0), "the parts differ in shape"); ++i) {
    parts[i] = reshaped(e, e.in(i), shape);
  }
  e.out(joined(e, parts, axis));
}

inline void tile(Evaluation& e) {
  const Ints multiples = e.vector(1), strides = strides_of(e.in(0));
  if (!e.require(multiples.size() == e.rank(0), "it takes a multiple for each axis")) return;
  Ints pairs(2 * e.rank(0)), steps(pairs.size()), shape = e.sizes(0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    pairs[2 * axis] = multiples[axis];
    pairs[2 * axis + 1] = shape[axis];
    steps[2 * axis + 1] = strides[axis];
  }
  if (!e.fits(pairs, 0)) return;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= multiples[axis];
  e.out(reshaped(e, strided(e, e.in(0), pairs, 0, steps), shape));
}

/// Two amounts for each of `axes` axes.
inline Ints amounts_in(Evaluation& e, std::size_t input, std::size_t axes) {
  e.require(e.sizes(input) == Ints{static_cast<Index>(axes), 2}, "it takes two amounts for each axis");
  return e.lanes(e.in(input));
}

inline void pad(Evaluation& e) {
  const bool has_filler = e.inputs.size() > 2;
  e.require(!has_filler || e.rank(2) == 0, "the filler is not a scalar");
  e.out(padded(e, e.in(0), 0, amounts_in(e, 1, e.rank(0)), has_filler ? e.in(2) : zero(e, e.in(0).dtype())));
}

inline void mirror_pad(Evaluation& e) {
  const Ints amounts = amounts_in(e, 1, e.rank(0));
  const Index edge = e.text("mode") == "REFLECT" ? 1 : 0;
  Tensor result = e.in(0);
  for (std::size_t axis = 0; axis < e.rank(0) && e.ok(); ++axis) {
    const Index size = e.sizes(0)[axis], low = amounts[2 * axis], high = amounts[2 * axis + 1];
    e.require(low >= 0 && high >= 0 && low <= size - edge && high <= size - edge,
              "an amount exceeds what there is to mirror");
    if (!e.ok() || !e.fits({low + size + high}, sizeof(Index))) return;
    Ints picks = counting(low + size + high);
    for (Index& pick : picks) {
      pick -= low;
      pick = pick < 0 ? edge - 1 - pick : pick >= size ? 2 * size - 1 - edge - pick : pick;
    }
    result = picked(e, result, axis, axis + 1, picks, {length(picks)});
  }
  e.out(result);
}

inline void reverse(Evaluation& e) {
  Ints steps = strides_of(e.in(0)), is_reversed(steps.size());
  Index origin = 0;
  for (const Index given : e.rank(0) == 0 ? Ints() : e.vector(1)) {
    const std::size_t axis = e.axis(given, e.rank(0));
    if (!e.require(is_reversed[axis]++ == 0, "an axis is named twice")) return;
    origin += (e.sizes(0)[axis] - 1) * steps[axis];
    steps[axis] = -steps[axis];
  }
  e.out(strided(e, e.in(0), e.sizes(0), origin, steps));
}

inline void roll(Evaluation& e) {
  e.require(e.rank(0) > 0 && e.rank(1) <= 1 && e.sizes(1) == e.sizes(2), "it takes a shift for each axis");
  const Ints shifts = e.lanes(e.in(1)), axes = e.lanes(e.in(2));
  Ints totals(e.rank(0));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = e.axis(axes[i], e.rank(0));
    const Index size = e.sizes(0)[axis];
    if (size > 0) totals[axis] = (totals[axis] + shifts[i] % size + size) % size;
  }
  Tensor result = e.in(0);
  for (std::size_t axis = 0; axis < totals.size(); ++axis) {
    if (totals[axis] == 0) continue;
    const Index kept = e.sizes(0)[axis] - totals[axis];
    const Tensor parts[] = {sliced(e, result, axis, kept, totals[axis]), sliced(e, result, axis, 0, kept)};
    result = joined(e, parts, axis);
  }
  e.out(result);
}

inline Ints block_in(Evaluation& e) {
  Ints block = e.vector(1);
  e.require(block.size() < e.rank(0), "the block has too many axes");
  if (e.fits(block, 0)) e.require(product(block) > 0, "the block is empty");
  return block;
}

/// The order that takes [batch, x / block x, block x, ..., rest] to [block x, ..., batch, x / block x, ..., rest].
inline Ints blocks_first(std::size_t block_rank, std::size_t rank) {
  Ints order = counting(static_cast<Index>(rank + block_rank));
  for (std::size_t i = 0; i < block_rank; ++i) {
    order[i] = static_cast<Index>(2 * i + 2);
    order[block_rank + 1 + i] = static_cast<Index>(2 * i + 1);
  }
  order[block_rank] = 0;
  return order;
}

inline void space_to_batch(Evaluation& e) {
  const Ints block = block_in(e);
  const Tensor whole = padded(e, e.in(0), 1, amounts_in(e, 2, block.size()), zero(e, e.in(0).dtype()));
  if (!e.ok()) return;
  Ints shape = sizes_of(whole), split = {shape[0]};
  for (std::size_t i = 0; i < block.size(); ++i) {
    e.require(shape[i + 1] % block[i] == 0, "the block does not divide the padded input");
    shape[i + 1] /= block[i];
    split = split + Ints{shape[i + 1], block[i]};
  }
  const Tensor blocks = reshaped(e, whole, split + from(shape, block.size() + 1));
  if (!e.ok()) return;
  shape[0] *= product(block);
  e.out(reshaped(e, transposed(e, blocks, blocks_first(block.size(), shape.size())), shape));
}

inline void batch_to_space(Evaluation& e) {
  const Ints block = block_in(e), crops = amounts_in(e, 2, block.size());
  Ints shape = e.sizes(0);
  if (!e.ok() || !e.require(shape[0] % product(block) == 0, "the block does not divide the batch")) return;
  shape[0] /= product(block);
  const Tensor blocks = reshaped(e, e.in(0), block + shape);
  if (!e.ok()) return;
  for (std::size_t i = 0; i < block.size(); ++i) shape[i + 1] *= block[i];
  Tensor result = reshaped(e, transposed(e, blocks, inverse_of(e, blocks_first(block.size(), shape.size()))), shape);
  for (std::size_t i = 0; i < block.size(); ++i) {
    const Index low = crops[2 * i], high = crops[2 * i + 1];
    if (!e.require(low >= 0 && high >= 0 && low <= shape[i + 1], "a crop is out of range")) return;
    result = sliced(e, result, i + 1, low, shape[i + 1] - low - high);
  }
  e.out(result);
}

inline constexpr Kernel kArrayKernels[] = {
    {"BatchToSpaceND", batch_to_space, kReals},
    {"BroadcastTo", broadcast_input},
    {"Concat", concat},
    {"ConcatV2", concat},
    {"Fill", fill},
    {"MirrorPad", mirror_pad},
    {"OnesLike", ones_like, kReals | kBool},
    {"Pack", pack},
    {"Pad", pad},
    {"PadV2", pad},
    {"ReverseV2", reverse},
    {"Roll", roll},
    {"SpaceToBatchND", space_to_batch, kReals},
    {"Tile", tile},
    {"Transpose", transpose},
    {"ZerosLike", zeros_like},
};

}  // namespace tfgraph_lite::detail::eval
