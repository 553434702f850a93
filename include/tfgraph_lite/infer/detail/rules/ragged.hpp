#pragma once

#include "tfgraph_lite/infer/detail/rules/sparse.hpp"

namespace tfgraph_lite::detail::inference {

inline void ragged_range(Context& c) {
  scalars_or_same(c);
  c.out(0, dims({element_count(c.result(0).type.shape) + 1}));
  c.out(1, of_rank(1));
}

inline void ragged_gather(Context& c) {
  c.out_all(of_rank(1));
  c.out(c.outputs() - 1, of_rank(1) + from(c.in(c.inputs() - 2), 1));
}

inline void ragged_to_sparse(Context& c) {
  const Shape& values = c.in(c.inputs() - 1);
  output_sparse(c, 0, element_count(values), maybe_rank(values) + (c.inputs() - 1));
}

inline void ragged_to_tensor(Context& c) {
  const std::vector<std::string_view> partitions = c.texts("row_partition_types");
  const Index ragged_rank = count(partitions) - (!partitions.empty() && partitions[0] == "FIRST_DIM_SIZE" ? 1 : 0);
  const Shape given = c.shape_in(0);
  const Shape natural = of_rank(ragged_rank + 1) + from(c.in(1), 1);
  c.out(0, refined(given, natural));
}

inline void ragged_to_variant(Context& c) {
  if (!c.flag("batched_input")) return c.out(0, Shape::scalar());
  c.out(0, dims({at(c.in(0), 0) - (c.inputs() > 1 ? 1 : 0)}));
}

inline void ragged_from_variant(Context& c) {
  for (Index port = 0; port + 1 < c.outputs(); ++port) c.out(port, of_rank(1));
}

inline void ragged_cross(Context& c) {
  const Index ragged = count(c.numbers("ragged_values_types"));
  const Index sparse = count(c.numbers("sparse_values_types"));
  const Index first_dense = 2 * ragged + 3 * sparse;
  MaybeInt rows;
  for (Index i = ragged; i < 2 * ragged && i < c.inputs(); ++i) rows = rows.otherwise(at(c.in(i), 0) - 1);
  for (Index i = first_dense; i < c.inputs(); ++i) rows = rows.otherwise(at(c.in(i), 0));
  c.out(0, of_rank(1));
  c.out(1, dims({rows + 1}));
}

inline constexpr Rule kRaggedRules[] = {
    {"RaggedRange", ragged_range},
    {"RaggedGather", ragged_gather},
    {"RaggedTensorToSparse", ragged_to_sparse},
    {"RaggedTensorToTensor", ragged_to_tensor},
    {"RaggedTensorToVariant", ragged_to_variant},
    {"RaggedTensorFromVariant", ragged_from_variant},
    {"RaggedTensorToVariantGradient", "-> $2"},
    {"RaggedFillEmptyRows", "[n] [n] -> [?] [?] [?] [n]"},
    {"RaggedFillEmptyRowsGrad", "[n] [?] -> [n] []"},
    {"RaggedCross", ragged_cross},
    {"RaggedCountSparseOutput", "* [?] ~> [?,2] [?] [2]"},
};

}  // namespace tfgraph_lite::detail::inference
