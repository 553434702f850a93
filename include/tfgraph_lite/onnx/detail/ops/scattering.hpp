#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/reductions.hpp"
#include "tfgraph_lite/onnx/detail/ops/slicing.hpp"

// Scatters, segments and sparse tensors. All come down to ScatterElements, which takes repeated places in order; ONNX
// Runtime's ScatterND gives them to several threads at once.
namespace tfgraph_lite::detail::lowering {

/// `x`, with its first `count` axes as one.
inline Value as_rows(Value x, Index count) {
  if (!has_rank(x, count)) return {};
  return count == 1 ? x : reshape(x, sizes({count_of(x, 0, count), sizes_of(x, count, rank_of(x))}));
}

/// Combines each of `rows` with the row of `base` at its place. `how` is `add`, `mul`, `max`, `min`, or empty to
/// replace.
inline Value scatter_rows(Value base, Value places, Value rows, std::string_view how = {}) {
  if (!has_rank(rows, 1)) return {};
  const int opset = how.empty() ? 0 : how == "max" || how == "min" ? 18 : 16;
  if (rows->builder->opset < opset) return refuse(rows, concat("it needs opset ", opset), opset);
  const Value each =
      rank_of(rows) == 1 ? int64(places) : expand(along(int64(places), 0, rank_of(rows)), shape_of(rows));
  return make("ScatterElements", {base, each, rows}, how.empty() ? Attributes{} : Attributes{{"reduction", how}});
}

/// The same onto `count` rows of `start`.
inline Value collect_rows(const Operand& start, Value count, Value places, Value rows, std::string_view how) {
  return scatter_rows(expand(start.like(rows), sizes({as_size(count), sizes_of(rows, 1, rank_of(rows))})), places, rows,
                      how);
}

/// Where each row of `indices` lies in the flattened tensor, whose first sizes are `shape`.
inline Value flat_places(Value indices, Value shape) {
  const Index depth = known_size(indices, -1);
  if (depth < 1 || depth > Index{kMaxTensorRank}) return refuse(indices, "the length of its indices is unknown");
  const Value rows = as_rows(int64(indices), rank_of(indices) - 1);
  Value place = item(rows, 0, 1);
  for (Index axis = 1; axis < depth; ++axis) place = place * item(shape, axis) + item(rows, axis, 1);
  return place;
}

inline Value scatter_nd(Value base, Value indices, Value updates, std::string_view how = {}) {
  if (rank_of(indices) == 1 && rank_of(updates) == rank_of(base) && rank_of(base) > 0)
    indices = unsqueeze(indices, {1});
  if (!has_rank(base, 1) || !has_rank(indices, 1)) return {};
  const Value places = flat_places(indices, shape_of(base)), target = as_rows(base, known_size(indices, -1));
  const Value rows = reshape(updates, sizes({size_of(places, 0), sizes_of(target, 1, rank_of(target))}));
  return reshape(scatter_rows(target, places, rows, how), shape_of(base));
}

inline Value scatter_into(Lowering& to) {
  const std::string how = lowercase(tail(to.node().op(), std::string_view("TensorScatter").size()));
  const Value updates = how == "sub" ? 0 - to.input(2) : to.input(2);
  return scatter_nd(to.input(0), to.input(1), updates, how == "update" ? std::string() : how == "sub" ? "add" : how);
}

inline Value scatter_onto_zeros(Lowering& to) {
  const Value updates = to.input(1);
  return scatter_nd(fill(to.input(2), Operand(0).like(updates)), to.input(0), updates,
                    updates.dtype() == DType::boolean ? "max" : "add");
}

inline Value sparse_to_dense(Lowering& to) {
  if (!has_rank(to.input(0))) return {};
  const Value indices = rank_of(to.input(0)) == 2 ? to.input(0) : unsqueeze(flat(to.input(0)), {1});
  const Value base = fill(to.input(1), to.input(3));
  return scatter_nd(base, shaped(indices, Ints{-1, rank_of(base)}), expand(to.input(2), size_of(indices, 0)));
}

inline Value add_sparse(Lowering& to) {
  return scatter_nd(to.input(3), shaped(to.input(0), Ints{-1, rank_of(to.input(3))}), to.input(1), "add");
}

/// One more than the highest, or 0 if there is none.
inline Value count_for(Value places) { return reduce("ReduceMax", sizes({places, -1}), {0}, true) + 1; }

inline Value stitch(Lowering& to) {
  const std::size_t count = to.inputs().size() / 2;
  Values places, rows;
  for (std::size_t slot = 0; slot < count; ++slot) {
    if (!has_rank(to.input(slot))) return {};
    places.push_back(flat(int64(to.input(slot))));
    rows.push_back(as_rows(to.input(count + slot), rank_of(to.input(slot))));
  }
  const Value all = join(places, 0);
  return collect_rows(0, count_for(all), all, join(rows, 0), {});
}

/// An op's name ends in how it combines rows, but for a version.
inline Value combine_segments(Lowering& to, Value rows, Value ids, Value count, bool is_zero_if_empty) {
  const auto does = [&](std::string_view word) { return contains(to.node().op(), word); };
  const auto sizes_as = [&](Value like) {
    return along(collect_rows(0, count, ids, expand(Operand(1).like(like), size_of(ids, 0)), "add"), 0, rank_of(rows));
  };
  if (does("Prod")) return collect_rows(1, count, ids, rows, "mul");
  if (does("Max") || does("Min")) {
    const Value found = collect_rows(extreme(rows, does("Max")), count, ids, rows, does("Max") ? "max" : "min");
    return is_zero_if_empty ? where(equal(sizes_as(ids), 0), 0, found) : found;
  }
  const Value total = collect_rows(0, count, ids, precise(rows), "add");
  if (does("Sum")) return total;
  const Value size = maximum(sizes_as(total), 1);
  return total / (does("SqrtN") ? sqrt(size) : size);
}

inline Value sorted_segments(Lowering& to) {
  const Value ids = shaped(int64(to.input(1)), Ints{-1});
  const bool has_count = to.inputs().size() > 2;
  return combine_segments(to, to.input(0), ids, has_count ? to.input(2) : count_for(ids), !has_count);
}

inline Value sparse_segments(Lowering& to) {
  const Value ids = shaped(int64(to.input(2)), Ints{-1}), rows = gather(to.input(0), shaped(to.input(1), Ints{-1}));
  return combine_segments(to, rows, ids, to.inputs().size() > 3 ? to.input(3) : count_for(ids), true);
}

/// Rows with a negative id go to one more segment, which is then dropped.
inline Value unsorted_segments(Lowering& to) {
  if (!has_rank(to.input(1))) return {};
  const Value ids = flat(int64(to.input(1))), count = as_size(to.input(2)),
              rows = as_rows(to.input(0), rank_of(to.input(1)));
  if (all_of(numbers_of(ids).value_or(Ints{-1}), [](Index id) { return id >= 0; }))
    return combine_segments(to, rows, ids, count, false);
  return slice(combine_segments(to, rows, where(less(ids, 0), count, ids), count + 1, false), 0, 0, count);
}

inline Value count_bins(Lowering& to) {
  const Value x = int64(to.input(0)), count = as_size(to.input(1)), given = flat(to.input(2));
  const bool has_rows = is(to, "DenseBincount") && has_rank(x) && rank_of(x) == 2;
  const Value bins = count + 1, row_count = has_rows ? size_of(x, 0) : ints(x, {1});  // The last bin takes the rest.
  const Value places =
      flat(has_rows ? minimum(x, count) + unsqueeze(positions(row_count) * bins, {1}) : minimum(x, count));
  const Value weights = pad(given, ints(x, {0}), size_of(places, 0) - size_of(given, 0), 1);
  Value found = flag(to, "binary_output")
                    ? collect_rows(0, row_count * bins, places, expand(Operand(1).like(given), size_of(places, 0)), {})
                    : collect_rows(0, row_count * bins, places, weights, "add");
  if (has_rows) found = reshape(found, sizes({row_count, bins}));
  return slice(found, -1, 0, count);
}

inline Value histogram(Lowering& to) {
  const Value x = flat(to.input(0)), low = item(to.input(1), 0), high = item(to.input(1), 1),
              count = as_scalar(to.input(2));
  const Value bins = cast(count, DType::float64),
              width = cast(high, DType::float64) / bins - cast(low, DType::float64) / bins;
  const Value places = int64(minimum(cast(maximum(x, low) - low, DType::float64) / width, bins - 1));
  return collect_rows(0, count, places, expand(scalar(x, dtype_attr(to, "dtype"), 1), size_of(places, 0)), "add");
}

inline Value invert_permutation(Value given) {
  const Value order = shaped(given, Ints{-1});
  return scatter_rows(order, order, cast(positions(size_of(order, 0)), order.dtype()));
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
  const Value all = join({indices, added}, 0),
              order = shaped(top(item(all, 0, 1), size_of(all, 0), false)[1], Ints{-1});
  const Value values = join({to.input(1), expand(as_scalar(to.input(3)), size_of(empty, 0))}, 0);
  return {gather(all, order), gather(values, order), is_empty,
          slice(invert_permutation(order), 0, 0, size_of(rows, 0))};
}

inline Values ragged_range(Lowering& to) {
  const Value zeros = flat(to.input(0) * 0 + to.input(1) * 0 + to.input(2) * 0), axis = scalar(zeros, DType::int64, 0);
  const Value start = zeros + to.input(0), step = zeros + to.input(2), span = to.input(1) - start;
  const Value counts =
      maximum(int64(is_float(span) ? ceil(span / step) : (span + step - make("Sign", {step})) / step), 0);
  const Value splits = sizes({0, running_sum(counts, axis)}), total = item(splits, -1), places = positions(total);
  const Value ends = slice(splits, 0, 1, kEnd);
  const Value row = slice(running_sum(collect_rows(0, total + 1, ends, ends * 0 + 1, "add"), axis), 0, 0, -1);
  return {splits, gather(start, row) + cast(places - gather(splits, row), start.dtype()) * gather(step, row)};
}

inline constexpr Row kScatteringRows[] = {
    {"TensorScatterUpdate", scatter_into},
    {"TensorScatterAdd TensorScatterSub", scatter_into, "opset 16"},
    {"TensorScatterMax TensorScatterMin", scatter_into, "opset 18"},
    {"ScatterNd", scatter_onto_zeros, "opset 16"},
    {"DynamicStitch ParallelDynamicStitch", stitch},
    {"InvertPermutation", invert_permutation},
    {"SegmentMean SegmentProd SegmentProdV2 SegmentSum SegmentSumV2", sorted_segments, "opset 16"},
    {"SegmentMax SegmentMaxV2 SegmentMin SegmentMinV2", sorted_segments, "opset 18"},
    {"UnsortedSegmentProd UnsortedSegmentSum", unsorted_segments, "opset 16"},
    {"UnsortedSegmentMax UnsortedSegmentMin", unsorted_segments, "opset 18"},
    {"SparseSegmentMean SparseSegmentMeanWithNumSegments SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments "
     "SparseSegmentSum SparseSegmentSumWithNumSegments",
     sparse_segments, "opset 16"},
    {"Bincount DenseBincount", count_bins, "opset 16"},
    {"HistogramFixedWidth", histogram, "opset 16"},
    {"SparseToDense", sparse_to_dense},
    {"SparseTensorDenseAdd", add_sparse, "opset 16"},
    {"SparseReshape", sparse_reshape},
    {"SparseFillEmptyRows", fill_empty_rows},
    {"RaggedRange", ragged_range, "opset 16"},
};

}  // namespace tfgraph_lite::detail::lowering
