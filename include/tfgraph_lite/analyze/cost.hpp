#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/selection.hpp"
#include "tfgraph_lite/model/program.hpp"

namespace tfgraph_lite {

/// What some nodes cost in one run. The sums stop at the largest number there is.
struct CostTotals {
  std::uint64_t nodes = 0;
  std::uint64_t macs = 0;   ///< The multiply-accumulates of convolutions and matrix products.
  std::uint64_t flops = 0;  ///< Two for each of those, and the other ops' arithmetic, on numbers of any dtype.
  /// Of variables and constants, apart from scalar constants and short integer ones, which are settings.
  std::uint64_t parameters = 0, weight_bytes = 0;
  std::uint64_t activation_bytes = 0;  ///< The sizes of all tensors that are fed or computed, each once.

  CostTotals& operator+=(const CostTotals& other);
};

/// The totals of one op or name scope.
struct CostGroup {
  std::string name;
  CostTotals totals;
};

/// What one node costs, with all that it calls, over all of its runs.
struct NodeCost {
  BodyId body = kTopLevel;
  NodeId node = kNoNode;
  CostTotals totals;
};

/// A tensor that takes memory. One in a function is named `FUNCTION:NODE:PORT`.
struct LiveTensor {
  std::string name;
  TensorType type;
  std::uint64_t bytes = 0;
};

/// Why something is missing from the totals.
enum class UncountedReason : std::uint8_t {
  unknown_size,    ///< The node's arithmetic or the memory of an output is missing.
  unknown_op,      ///< Its arithmetic is missing, since there is no formula for its op.
  unknown_loop,    ///< One round is counted, since their number is unknown.
  unfollowed_call  ///< The function that it runs is missing, recursive, or run in a way that depends on the op.
};

/// The enumerator's own name.
constexpr std::string_view uncounted_reason_name(UncountedReason reason) {
  constexpr std::string_view kNames[] = {"unknown_size", "unknown_op", "unknown_loop", "unfollowed_call"};
  return kNames[static_cast<std::size_t>(reason)];
}

/// A node that is not counted in full.
struct Uncounted {
  UncountedReason reason = UncountedReason::unknown_size;
  std::string op, node, function;
};

/// What `cost` found. All of its text may come from the model, so print it through `printable`.
struct Cost {
  CostTotals totals;
  /// The most arithmetic first. A weight counts with the first node that reads it.
  std::vector<CostGroup> by_op, by_scope;
  std::vector<NodeCost> by_node;  ///< By body, and then as stored.
  /// The most memory that activations take at once, if nodes run one at a time, each just after its inputs and
  /// otherwise as stored. A tensor lives until its last reader is done, and nothing is computed in place.
  std::uint64_t peak_bytes = 0;
  std::string peak_node;                  ///< The first that runs at the peak.
  std::vector<LiveTensor> peak_tensors;   ///< Those alive then, the largest first.
  std::vector<std::string> outputs;       ///< The tensors whose cost this is.
  std::vector<std::string> batch_of_one;  ///< The inputs whose unknown first size was taken to be 1.
  std::vector<Uncounted> uncounted;
  Warnings warnings;  ///< One for each shape that was given to a tensor that the outputs do not need.
};

struct CostOptions {
  Selection selection = {};
  /// How many parts of a name make a scope; 0 is all. By default, the first depth that tells layers apart.
  std::optional<std::size_t> depth = {};
};

/// Counts one run of a model, through its calls and loops, without reading a weight. Of an If or a Case it counts the
/// costliest branch. It fails where the selection is unclear, a given shape does not fit, or the calls with different
/// arguments come to over `Limits::max_inlined_nodes`.
Result<Cost> cost(const Model& model, const CostOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/cost.ipp"
#endif
