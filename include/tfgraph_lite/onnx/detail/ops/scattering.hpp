#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/arithmetic.hpp"
#include "tfgraph_lite/onnx/detail/ops/reductions.hpp"
#include "tfgraph_lite/onnx/detail/ops/slicing.hpp"

// Scatters and segments. All come down to ScatterElements, which takes repeated places in order; ONNX
// Runtime's ScatterND gives them to several threads at once.
namespace tfgraph_lite::detail::lowering {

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
  const Value updates = to.input(1).dtype() == DType::boolean ? int64(to.input(1)) : to.input(1);
  return scatter_nd(fill(to.input(2), Operand(0).like(updates)), to.input(0), updates, "add");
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

/// The op's name says how it combines rows.
inline Value combine_segments(Lowering& to, Value rows, Value ids, Value count, bool is_zero_if_empty) {
  const auto does = [&](std::string_view word) { return contains(to.node().op(), word); };
  const auto sizes_as = [&](Value like) {
    return along(collect_rows(0, count, ids, expand(Operand(1).like(like), size_of(ids, 0)), "add"), 0, rank_of(rows));
  };
  if (does("Prod")) return collect_rows(1, count, ids, rows, "mul");
  if (does("Max") || does("Min")) {
    const Value start = is_zero_if_empty ? bound(rows, does("Max")) : extreme(rows, does("Max"));
    const Value found = collect_rows(start, count, ids, rows, does("Max") ? "max" : "min");
    return is_zero_if_empty ? where(equal(sizes_as(ids), 0), 0, found) : found;
  }
  const Value total = collect_rows(0, count, ids, precise(rows), "add");
  if (does("Sum")) return total;
  const Value size = maximum(sizes_as(total), 1);
  return total / (does("SqrtN") ? sqrt(size) : size);
}

inline Value sorted_segments(Lowering& to) {
  const Value ids = shaped(int64(to.input(1)), Ints{-1});
  return combine_segments(to, to.input(0), ids, count_for(ids), true);
}

inline Value sparse_segments(Lowering& to) {
  const Value ids = shaped(int64(to.input(2)), Ints{-1}), rows = gather(to.input(0), shaped(to.input(1), Ints{-1}));
  return combine_segments(to, rows, ids, to.inputs().size() > 3 ? to.input(3) : count_for(ids), true);
}

/// Rows with a negative id go to one more segment, which is then dropped.
inline Value combine_unsorted(Lowering& to, Value rows) {
  const Value ids = flat(int64(to.input(1))), count = as_size(to.input(2));
  if (all_of(numbers_of(ids).value_or(Ints{-1}), [](Index id) { return id >= 0; }))
    return combine_segments(to, rows, ids, count, false);
  return slice(combine_segments(to, rows, where(less(ids, 0), count, ids), count + 1, false), 0, 0, count);
}

/// Where a rank is unknown, each row is made a vector.
inline Value unsorted_segments(Lowering& to) {
  const Value x = to.input(0), ids = to.input(1);
  if (rank_of(x) >= 0 && rank_of(ids) >= 0) return combine_unsorted(to, as_rows(x, rank_of(ids)));
  const Value row = slice(shape_of(x), 0, size_of(shape_of(ids), 0), kEnd);
  const Value matrix = sizes({as_size(element_count(ids)), reduce("ReduceProd", sizes({row, 1}), {0}, true)});
  return reshape(combine_unsorted(to, reshape(x, matrix)), sizes({as_size(to.input(2)), row}));
}

inline Value count_bins(Lowering& to) {
  const Value x = int64(to.input(0)), count = as_size(to.input(1)), given = flat(to.input(2));
  const bool has_rows = is(to, "DenseBincount") && has_rank(x) && rank_of(x) == 2;
  const Value bins = count + 1, row_count = has_rows ? size_of(x, 0) : ints(x, {1});  // The last bin takes the rest.
  const Value bin = to.input(0).dtype() == DType::int64 ? smaller(x, count) : minimum(x, count);
  const Value places = flat(has_rows ? bin + unsqueeze(positions(row_count) * bins, {1}) : bin);
  const Value weights = pad(given, ints(x, {0}), size_of(places, 0) - size_of(given, 0), 1);
  Value found = flag(to, "binary_output")
                    ? collect_rows(0, row_count * bins, places, expand(Operand(1).like(given), size_of(places, 0)), {})
                    : collect_rows(0, row_count * bins, places, weights, "add");
  if (has_rows) found = reshape(found, sizes({row_count, bins}));
  return slice(found, -1, 0, count);
}

inline Value histogram(Lowering& to) {
  const Value x = flat(to.input(0)), low = item(to.input(1), 0), high = item(to.input(1), 1);
  const Value count = as_scalar(to.input(2));
  const Value bins = cast(count, DType::float64);
  const Value width = cast(high, DType::float64) / bins - cast(low, DType::float64) / bins;
  const Value places = int64(minimum(cast(larger(x, low) - low, DType::float64) / width, bins - 1));
  return collect_rows(0, count, places, expand(scalar(x, dtype_attr(to, "dtype"), 1), size_of(places, 0)), "add");
}

inline Value invert_permutation(Value given) {
  const Value order = shaped(given, Ints{-1});
  return scatter_rows(order, order, cast(positions(size_of(order, 0)), order.dtype()));
}

inline constexpr Row kScatteringRows[] = {
    {"TensorScatterUpdate", scatter_into},
    {"TensorScatterAdd TensorScatterSub", scatter_into, "opset 16"},
    {"TensorScatterMax TensorScatterMin", scatter_into, "opset 18"},
    {"ScatterNd", scatter_onto_zeros, "opset 16"},
    {"DynamicStitch ParallelDynamicStitch", stitch},
    {"InvertPermutation", invert_permutation},
    {"SegmentMean SegmentProd SegmentSum", sorted_segments, "opset 16"},
    {"SegmentMax SegmentMin", sorted_segments, "opset 18"},
    {"UnsortedSegmentProd UnsortedSegmentSum", unsorted_segments, "opset 16"},
    {"UnsortedSegmentMax UnsortedSegmentMin", unsorted_segments, "opset 18"},
    {"SparseSegmentMean SparseSegmentMeanWithNumSegments SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments "
     "SparseSegmentSum SparseSegmentSumWithNumSegments",
     sparse_segments, "opset 16"},
    {"Bincount DenseBincount", count_bins, "opset 16"},
    {"HistogramFixedWidth", histogram, "opset 16"},
};

}  // namespace tfgraph_lite::detail::lowering
