#pragma once

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

/// The shape left of `input` once the axes that input `axes` lists are reduced.
inline Shape reduced_shape(Context& c, const Shape& input, Index axes) {
  const bool keeps = c.flag("keep_dims");
  c.reject_if(rank_of(c.in(axes)) > 1, "the axes are neither a scalar nor a vector");
  if (!input.has_rank()) return {};
  if (!c.is_constant(axes)) {
    if (keeps) return of_rank(rank_of(input));
    return element_count(c.in(axes)) == 1 ? of_rank(rank_of(input) - 1) : Shape();
  }
  bool is_reduced[kMaxRank] = {};
  for (Index i = 0; i < count(c.fact(axes).values); ++i) {
    const MaybeInt axis = c.axis(c.value(axes, i), input);
    if (axis < kMaxRank) is_reduced[*axis] = true;
  }
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank_of(input) && axis < kMaxRank; ++axis) {
    if (!is_reduced[axis] || keeps) shape.add(is_reduced[axis] ? 1 : at(input, axis));
  }
  return shape.take();
}

/// One step of a reduction or a scan. A total of floats depends on the order of the steps, so it is not followed.
inline Value accumulate(Context& c, const Value& total, const Value& next) {
  const DType dtype = c.result(0).type.dtype;
  if (is_float(dtype) || c.op() == "Mean") return {};
  return calculate(eval::combination_of(c.op()), total, next, dtype);
}

inline void reduce(Context& c) {
  const Shape shape = reduced_shape(c, c.in(0), 1);
  const Values& input = c.fact(0).values;
  // Elements are followed where each result comes from one run of neighbours.
  const bool is_last_axis = element_count(c.in(1)) == 1 && (c.value(1) == -1 || c.value(1) == rank_of(c.in(0)) - 1);
  const MaybeInt run = element_count(shape) == 1 || is_last_axis ? count(input) / element_count(shape) : kUnknown;
  Values totals;
  for (Index i = 0; run > 0 && i < count(input) && c.op() != "EuclideanNorm"; ++i) {
    if (i % run == 0) {
      totals.push_back(input[to_size(i)]);
    } else {
      totals.back() = accumulate(c, totals.back(), input[to_size(i)]);
    }
  }
  if (c.op() == "Prod" && element_count(c.in(0)) == 0 && !is_float(c.result(0).type.dtype)) totals = {1};
  c.out(0, shape, totals);
}

inline void arg_extreme(Context& c) {
  const Values& input = c.fact(0).values;
  const bool is_known = !input.empty() && c.is_constant(0) && !is_float(c.fact(0).type.dtype);
  std::size_t best = 0;
  for (std::size_t i = 1; is_known && i < input.size(); ++i) {
    if (c.op() == "ArgMax" ? input[best] < input[i] : input[i] < input[best]) best = i;
  }
  if (rank_of(c.in(0)) == 0 || rank_of(c.in(0)) == 1)
    return c.out(0, Shape::scalar(), {is_known ? Value(to_index(best)) : Value()});
  c.out(0, without_axis(c.in(0), c.axis(c.value(1), c.in(0))));
}

inline void scan(Context& c) {
  Values values = rank_of(c.in(0)) == 1 && !is_float(c.fact(0).type.dtype) ? c.fact(0).values : Values();
  const bool is_exclusive = !values.empty() && c.flag("exclusive");
  const bool is_reversed = !values.empty() && c.flag("reverse");
  Value total = c.op() == "Cumprod" ? 1 : 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Value& value = values[is_reversed ? values.size() - 1 - i : i];
    const Value next = accumulate(c, total, value);
    value = is_exclusive ? total : next;
    total = next;
  }
  c.out(0, c.in(0), values);
}

inline void top_k(Context& c) {
  const Shape input = c.at_least(0, 1);
  const MaybeInt k = c.inputs() > 1 ? c.size_in(1) : c.integer("k");
  if (at(input, -1) < k) c.mismatch("cannot take " + k.text() + " of " + at(input, -1).text() + " elements");
  c.out_all(before(input, -1) + dims({k}));
}

inline void approximate_top_k(Context& c) {
  const MaybeInt k = c.flag("aggregate_to_topk") ? c.integer("k") : kUnknown;
  c.out_all(with_size(c.in(0), c.axis(c.integer("reduction_dimension"), c.in(0)), k));
}

inline void unique_along_axis(Context& c) {
  if (at(c.in(1), 0) == 0) return match(c, "[n] -> [?] [n] [?]");
  const MaybeInt axis = c.axis(c.value(1), c.in(0));
  c.out(0, with_size(c.in(0), axis, kUnknown));
  c.out(1, dims({at(c.in(0), axis)}));
  c.out(2, of_rank(1));
}

inline void list_difference(Context& c) {
  match(c, "[?] [?] -> [?]");
  if (!c.is_constant(0) || !c.is_constant(1)) return;
  Values kept;
  Values positions;
  for (Index i = 0; i < count(c.fact(0).values); ++i) {
    const Value& value = c.fact(0).values[to_size(i)];
    const auto equals = [&](const Value& other) {
      return calculate(eval::Scalar::equal, other, value, c.fact(0).type.dtype) == 1;
    };
    if (any_of(c.fact(1).values, equals)) continue;
    kept.push_back(value);
    positions.push_back(to_value(i));
  }
  c.out(0, dims({count(kept)}), kept);
  c.out(1, dims({count(kept)}), positions);
}

inline void where(Context& c) { c.out(0, dims({kUnknown, maybe_rank(c.in(0))})); }

inline void dense_bincount(Context& c) {
  if (c.in(0).is_scalar()) c.dispute_import();  // It may give a scalar.
  c.out(0, (c.in(0).is_scalar() ? c.in(0) : before(c.in(0), -1)) + dims({c.size_in(1)}));
}

inline void nth_element(Context& c) {
  c.reject_if(c.size_in(1) >= at(c.in(0), -1), "there are too few elements");
  match(c, "[A,?] -> A");
}

inline void nearest_neighbors(Context& c) {
  c.go_beyond_import();
  c.out_all(dims({at(c.ranked(0, 2), 0), lesser(c.value(2), at(c.ranked(1, 2), 0))}));
}

inline constexpr Rule kReductionRules[] = {
    {"All Any EuclideanNorm Max Mean Min Prod ReduceJoin Sum", reduce},
    {"ArgMax ArgMin", arg_extreme},
    {"Cumprod Cumsum", scan},
    {"CumulativeLogsumexp IsotonicRegression", "A -> A"},
    {"L2Loss", "-> []"},
    {"TopK TopKV2", top_k},
    {"ApproxTopK", approximate_top_k},
    {"NthElement", nth_element},
    {"InTopK InTopKV2", "[n,?] [n] -> [n]"},
    {"LowerBound UpperBound", "[?,?] [n,m] -> [n,m]"},
    {"Unique", "[n] -> [?] [n]"},
    {"UniqueWithCounts", "A -> [?] A [?]"},
    {"UniqueV2 UniqueWithCountsV2", unique_along_axis},
    {"ListDiff", list_difference},
    {"Where", where},
    {"Bincount", "* [] -> [#1]"},
    {"DenseBincount", dense_bincount},
    {"NearestNeighbors", nearest_neighbors},
    {"KmeansPlusPlusInitialization", "[?,d] [] ~> [#1,d]"},
    {"KMC2ChainInitialization", "-> []"},
    {"HistogramFixedWidth", "* [2] [] -> [#2]"},
};

}  // namespace tfgraph_lite::detail::inference
