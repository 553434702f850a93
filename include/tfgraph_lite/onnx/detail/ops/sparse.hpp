#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/matrices.hpp"
#include "tfgraph_lite/onnx/detail/ops/scattering.hpp"

// Sparse and ragged tensors.
namespace tfgraph_lite::detail::lowering {

inline Value sparse_to_dense(Lowering& to) {
  if (!has_rank(to.input(0))) return {};
  const Value indices = rank_of(to.input(0)) == 2 ? to.input(0) : unsqueeze(flat(to.input(0)), {1});
  const Value base = fill(to.input(1), to.input(3));
  return scatter_nd(base, shaped(indices, Ints{-1, rank_of(base)}), expand(to.input(2), size_of(indices, 0)));
}

inline Value add_sparse(Lowering& to) {
  return scatter_nd(to.input(3), shaped(to.input(0), Ints{-1, rank_of(to.input(3))}), to.input(1), "add");
}

inline Value sparse_product(Lowering& to) {
  const Value indices = shaped(int64(to.input(0)), Ints{-1, 2}), dense = shaped(to.input(3), Ints{-1, -1});
  const Index outer = flag(to, "adjoint_a") ? 1 : 0;
  const Value rows = gather(flag(to, "adjoint_b") ? flipped(dense) : dense, item(indices, 1 - outer, 1));
  const Value weights = unsqueeze(shaped(to.input(1), Ints{-1}), {1});
  return collect_rows(0, item(to.input(2), outer), item(indices, outer, 1), rows * weights, "add");
}

inline Values sparse_reshape(Lowering& to) {
  const Value old_shape = to.input(1), given = to.input(2);
  const Index rank = known_size(given, 0);
  if (rank < 1 || rank > Index{kMaxTensorRank}) return refuse_all(to, "the rank of its result is unknown");
  const Value rest = reduce("ReduceProd", old_shape, {0}) / maximum(abs(reduce("ReduceProd", given, {0})), 1);
  const Value shape = where(less(given, 0), rest, given);
  Value place = flat_places(shaped(to.input(0), Ints{-1, known_size(old_shape, 0)}), old_shape);
  Values columns(to_size(rank));
  for (Index axis = rank; axis-- > 0;) {
    const Value size = maximum(item(shape, axis), 1);
    columns[to_size(axis)] = axis == 0 ? place : place % size;
    place = place / size;
  }
  return {stack(columns, 1), shape};
}

/// An entry is added for each empty row, and all are then sorted by row. TopK keeps those of a row in their order.
inline Values fill_empty_rows(Lowering& to) {
  const Value indices = shaped(to.input(0), Ints{-1, known_size(to.input(2), 0)}), rows = item(indices, 0, 1);
  const Value zero = ints(rows, {0}), no = scalar(rows, DType::boolean, 0);
  const Value is_empty = collect_rows(1, item(to.input(2), 0), rows, expand(no, size_of(rows, 0)), {});
  const Value empty = coordinates_of(is_empty), added = pad_from(empty, 1, zero, size_of(indices, 1) - 1);
  const Value all = join({indices, added}, 0);
  const Value order = shaped(top(item(all, 0, 1), size_of(all, 0), false)[1], Ints{-1});
  const Value values = join({to.input(1), expand(as_scalar(to.input(3)), size_of(empty, 0))}, 0);
  return {gather(all, order), gather(values, order), is_empty,
          slice(invert_permutation(order), 0, 0, size_of(rows, 0))};
}

/// Where each row of these lengths starts, and where the last ends.
inline Value splits_for(Value lengths) { return sizes({0, running_sum(lengths, scalar(lengths, DType::int64, 0))}); }

inline Value row_lengths(Value splits) { return slice(splits, 0, 1, kEnd) - slice(splits, 0, 0, -1); }

/// How often each number below `count` is among `places`.
inline Value tally(Value places, Value count) {
  return collect_rows(0, count, places, expand(ints(places, {1}), size_of(places, 0)), "add");
}

/// The row and the column of each element of a ragged matrix.
struct RaggedPlaces {
  explicit RaggedPlaces(Value splits)
      : rows(slice(splits_for(tally(slice(splits, 0, 1, kEnd), item(splits, -1) + 1)), 0, 1, -1)),
        columns(positions(item(splits, -1)) - gather(splits, rows)) {}

  Value rows, columns;
};

inline Values ragged_range(Lowering& to) {
  const Value zeros = flat(to.input(0) * 0 + to.input(1) * 0 + to.input(2) * 0);
  const Value start = zeros + to.input(0), step = zeros + to.input(2), span = to.input(1) - start;
  const Value lengths = is_float(span) ? ceil(span / step) : (span + step - make("Sign", {step})) / step;
  const Value splits = splits_for(maximum(int64(lengths), 0));
  const RaggedPlaces places(splits);
  return {splits, gather(start, places.rows) + cast(places.columns, start.dtype()) * gather(step, places.rows)};
}

/// The row splits that are the first inputs, before `others` more.
inline Values nested_splits(Lowering& to, std::size_t others) {
  Values levels = inputs_of(to, 0, to.inputs().size() - others);
  for (Value& splits : levels) splits = shaped(int64(splits), Ints{-1});
  return levels;
}

inline Values ragged_gather(Lowering& to) {
  const std::size_t count = to.inputs().size();
  const Value indices = to.input(count - 1);
  if (!has_rank(indices, 1)) return {};
  Values results;
  for (Index axis = 1; axis < rank_of(indices); ++axis)
    results.push_back(positions(count_of(indices, 0, axis) + 1) * size_of(indices, axis));
  Value picks = flat(int64(indices));
  for (const Value splits : nested_splits(to, 2)) {
    const Value starts = gather(splits, picks);
    const RaggedPlaces places(results.emplace_back(splits_for(gather(splits, picks + 1) - starts)));
    picks = gather(starts, places.rows) + places.columns;
  }
  results.push_back(gather(to.input(count - 2), picks));
  return results;
}

inline Value longest_row(Value splits) { return reduce("ReduceMax", sizes({row_lengths(splits), 0}), {0}, true); }

/// The values' own axes are taken as further levels, whose rows are all as long.
inline Values ragged_to_sparse(Lowering& to) {
  const Value values = to.input(to.inputs().size() - 1);
  Values levels = nested_splits(to, 1);
  if (levels.empty() || !has_rank(values, 1)) return {};
  Values shape = {size_of(levels[0], 0) - 1}, coordinates = {positions(shape[0])};
  for (const Value splits : levels) shape.push_back(longest_row(splits));
  for (Index axis = 1; axis < rank_of(values); ++axis) {
    shape.push_back(size_of(values, axis));
    levels.push_back(positions(count_of(values, 0, axis) + 1) * shape.back());
  }
  if (levels.size() > kMaxTensorRank) return refuse_all(to, "it has too many axes");
  for (const Value splits : levels) {
    const RaggedPlaces places(splits);
    for (Value& each : coordinates) each = gather(each, places.rows);
    coordinates.push_back(places.columns);
  }
  return {stack(coordinates, 1), flat(values), join(shape, 0)};
}

/// The splits of each level, from the inputs of a RaggedTensorToTensor. None if they are of another kind.
inline Values partition_splits(Lowering& to) {
  Values levels;
  Value rows;  // Of the next level.
  std::size_t slot = 3;
  for (const std::string_view kind : to.node().attr("row_partition_types").as_strings().value_or({})) {
    const Value given = int64(to.input(slot++));
    if (kind == "FIRST_DIM_SIZE") {
      rows = as_size(given);
    } else if (kind == "ROW_SPLITS" || kind == "VALUE_ROWIDS") {
      const Value vector = shaped(given, Ints{-1});
      levels.push_back(kind == "ROW_SPLITS" ? vector : splits_for(tally(vector, rows)));
      rows = item(levels.back(), -1);
    } else {
      return {};
    }
  }
  return levels;
}

/// Level by level, finds the row that each place of the result lies in. One more row, past the last, stands for none.
inline Value ragged_to_dense(Lowering& to) {
  const Value shape = int64(to.input(0)), values = to.input(1);
  const Values levels = partition_splits(to);
  if (levels.empty() || levels.size() > kMaxTensorRank) return refuse(to, "its rows are partitioned in another way");
  if (!has_rank(shape) || !has_rank(values, 1)) return {};
  Index axis = 0;
  const auto next_positions = [&](Value needed) {
    const Value wanted = rank_of(shape) == 0 ? ints(shape, {-1}) : as_size(item(shape, axis++));
    if (const std::optional<Index> known = number_of(wanted)) return positions(*known < 0 ? needed : wanted);
    return positions(where(less(wanted, 0), needed, wanted));
  };
  const Value count = size_of(levels[0], 0) - 1;
  Value rows = minimum(next_positions(count), count);
  for (const Value splits : levels) {
    const Value total = as_size(item(splits, -1)), each = unsqueeze(rows, {-1});
    const Value places = gather(splits, each) + next_positions(longest_row(splits));
    rows = where(less(places, gather(sizes({splits, total}), each + 1)), places, total);
  }
  const Value filler = expand(to.input(2), sizes({1, sizes_of(values, 1, rank_of(values))}));
  return gather(join({slice(values, 0, 0, item(levels.back(), -1)), filler}, 0), rows);
}

inline constexpr Row kSparseRows[] = {
    {"SparseToDense", sparse_to_dense},
    {"SparseTensorDenseAdd", add_sparse, "opset 16"},
    {"SparseTensorDenseMatMul", sparse_product, "opset 16"},
    {"SparseReshape", sparse_reshape},
    {"SparseFillEmptyRows", fill_empty_rows},
    {"RaggedRange", ragged_range, "opset 16"},
    {"RaggedGather", ragged_gather, "opset 16"},
    {"RaggedTensorToSparse", ragged_to_sparse, "opset 16"},
    {"RaggedTensorToTensor", ragged_to_dense, "row ids need opset 16"},
};

}  // namespace tfgraph_lite::detail::lowering
