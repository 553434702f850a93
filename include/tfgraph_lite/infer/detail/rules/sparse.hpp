#pragma once

#include "tfgraph_lite/infer/detail/rules/linear_algebra.hpp"
#include "tfgraph_lite/infer/detail/rules/reduction.hpp"
#include "tfgraph_lite/infer/detail/rules/slicing.hpp"

namespace tfgraph_lite::detail::inference {

/// Gives the three outputs from `port` on the shapes of a sparse tensor's indices, values and dense shape.
inline void output_sparse(Context& c, Index port, MaybeInt entries, MaybeInt rank) {
  c.out(port, dims({entries, rank}));
  c.out(port + 1, dims({entries}));
  c.out(port + 2, dims({rank}));
}

inline void unsorted_segments(Context& c) { c.out(0, dims({c.size_in(2)}) + past_prefix(c, c.in(0), c.in(1))); }

inline void sparse_dense_product(Context& c) {
  const Shape sparse = c.same(c.shape_in(2), of_rank(2));
  c.out(0, product_shape(c, sparse, c.flag("adjoint_a"), c.ranked(3, 2), c.flag("adjoint_b")));
}

inline void sparse_dense_add(Context& c) { c.out(0, refined(c.in(3), c.shape_in(2))); }

inline void sparse_reduce(Context& c) {
  c.go_beyond_import();
  c.out(0, reduced_shape(c, c.shape_in(2), 3));
}

inline void edit_distance(Context& c) {
  const Shape hypothesis = before(c.shape_in(2), -1);
  if (!hypothesis.has_rank()) return;
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank_of(hypothesis); ++axis) shape.add(greater(at(hypothesis, axis), c.value(5, axis)));
  c.out(0, shape.take());
}

inline void sparse_concat(Context& c) {
  const Index parts = c.inputs() / 3;
  MaybeInt entries = 0;
  MaybeInt rank;
  for (Index part = 0; part < parts; ++part) {
    entries = entries + c.same(at(c.ranked(part, 2), 0), at(c.ranked(parts + part, 1), 0));
    rank = rank.otherwise(at(c.in(part), 1)).otherwise(at(c.in(2 * parts + part), 0));
  }
  output_sparse(c, 0, entries, rank);
}

inline void sparse_split(Context& c) {
  const Index parts = c.outputs() / 3;
  const MaybeInt rank = element_count(c.in(3));
  const Shape shapes[] = {dims({kUnknown, rank}), of_rank(1), c.in(3)};
  for (Index port = 0; port < 3 * parts; ++port) c.out(port, shapes[port / parts]);
}

inline void sparse_bincount(Context& c) { c.out(0, before(c.shape_in(2), -1) + dims({c.value(3)})); }

inline void set_operation(Context& c) {
  const MaybeInt first = c.inputs() == 6 ? at(c.in(2), 0).otherwise(at(c.in(0), 1)) : maybe_rank(c.in(0));
  const MaybeInt second =
      c.inputs() == 2 ? maybe_rank(c.in(1)) : at(c.in(c.inputs() - 1), 0).otherwise(at(c.in(c.inputs() - 3), 1));
  output_sparse(c, 0, kUnknown, first.otherwise(second));
}

inline void dense_count(Context& c) { output_sparse(c, 0, kUnknown, maybe_rank(c.in(0))); }

inline constexpr Rule kSparseRules[] = {
    {"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum", "[?,A] [?] -> [?,A]"},
    {"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin "
     "UnsortedSegmentProd UnsortedSegmentSum",
     unsorted_segments},
    {"SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum", "[?,A] [n] [n] -> [?,A]"},
    {"SparseSegmentMeanGrad SparseSegmentMeanWithNumSegments SparseSegmentSqrtNGrad SparseSegmentSqrtNWithNumSegments "
     "SparseSegmentSumGrad SparseSegmentSumWithNumSegments",
     "[?,A] [n] [n] [] -> [#3,A]"},
    {"SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2 SparseSegmentSumGradV2", "[?,A] [n] [n] [] -> [?,A] [?]"},
    {"SparseToDense", "-> $1"},
    {"SparseReorder", "[n,r] [m] [?] -> [n,r] [m]"},
    {"SparseSoftmax", "[?,?] [n] [?] -> [n]"},
    {"SparseFillEmptyRows", "[n,?] [n] [r] [] -> [?,r] [?] [?] [n]"},
    {"SparseFillEmptyRowsGrad", "[n] [?] -> [n] []"},
    {"SparseReshape", "[n,?] [?] [r] -> [n,r] [r]"},
    {"SparseAdd", "* * [r] -> [?,r] [?] [r]"},
    {"SparseAddGrad", "* [n,?] [m,?] -> [n] [m]"},
    {"SparseSparseMaximum SparseSparseMinimum", "-> [?,?] [?]"},
    {"SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul", "[n,?] -> [n]"},
    {"SparseTensorDenseAdd", sparse_dense_add},
    {"SparseTensorDenseMatMul", sparse_dense_product},
    {"SparseReduceMax SparseReduceSum", sparse_reduce},
    {"SparseReduceMaxSparse SparseReduceSumSparse", "* ~> [?,?] [?] [?]"},
    {"SparseSlice", "* * [r] ~> [?,r] [?] [r]"},
    {"SparseSliceGrad", "* [n,?] -> [n]"},
    {"SparseConcat", sparse_concat},
    {"SparseSplit", sparse_split},
    {"SparseCross SparseCrossHashed SparseCrossV2", "-> [?,2] [?] [2]"},
    {"SparseBincount", sparse_bincount},
    {"SerializeSparse", "-> [3]"},
    {"SerializeManySparse", "-> [?,3]"},
    {"AddSparseToTensorsMap SparseTensorToCSRSparseMatrix", "-> []"},
    {"AddManySparseToTensorsMap", "-> [?]"},
    {"DeserializeManySparse DeserializeSparse TakeManySparseFromTensorsMap", "-> [?,?] [?] [?]"},
    {"DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation", set_operation},
    {"EditDistance", edit_distance},
    {"DenseCountSparseOutput", dense_count},
    {"SparseCountSparseOutput", "[?,r] -> [?,r] [?] [r]"},
};

}  // namespace tfgraph_lite::detail::inference
