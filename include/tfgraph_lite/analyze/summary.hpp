#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite {

/// An input or output of a graph or signature.
struct NamedTensor {
  std::string name;  ///< Such as `x:0`. Empty for a sparse or composite tensor, which has `components`.
  std::string key;   ///< What its signature, or the NNEF rule, calls it.
  TensorType type;
  std::vector<NamedTensor> components;
};

/// A signature, with each tensor's key, name and type.
struct SignatureSummary {
  std::string key, method_name;
  bool is_internal = false;                  ///< One of the loader's own, which no user means.
  std::vector<NamedTensor> inputs, outputs;  ///< Sorted by key.
};

/// How many nodes have one op.
struct OpCount {
  std::string op;
  std::size_t count = 0;
};

/// A number of tensors, and what those of known size hold. The sums stop at the largest number there is.
struct TensorTotals {
  std::uint64_t tensors = 0, elements = 0, bytes = 0;
};

/// What `tfgraph inspect` shows beyond the model's own accessors.
struct Summary {
  std::vector<SignatureSummary> signatures;  ///< Sorted by key.
  std::vector<NamedTensor> inputs, outputs;  ///< By `IoOptions`, in stored order.
  std::vector<OpCount> op_counts;            ///< Functions included, the most frequent first.
  TensorTotals constants, variables;         ///< Functions included.
  std::vector<ShapeMismatch> mismatches;     ///< What inference met, as when a pinned shape does not fit.
  Inference inference = {};                  ///< Of the graph, for `suggest_serving` and the like.
};

struct SummaryOptions {
  IoOptions io;
  /// Where it pins shapes, the signatures too show what follows from them rather than what they state.
  InferOptions inference;
};

/// Sums a model up, with inferred shapes, without reading any weights. It fails where `infer` does.
Result<Summary> summarize(const Model& model, const SummaryOptions& options = {});

namespace detail {

/// A signature's inputs or outputs, sorted by key.
std::vector<NamedTensor> describe_tensors(const Repeated<SignatureTensorView>& entries);

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/summary.ipp"
#endif
