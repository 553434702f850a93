#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/rewrite/freeze.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite {

struct OptimizeOptions : FreezeOptions {
  /// Passes to leave out, of those that `optimize_pass_names` gives. Any other name is `Errc::not_found`.
  std::vector<std::string> skip{};
  /// Your own, which are offered each node after the library's. They must keep the shape of each tensor that stays.
  std::vector<Pass*> passes{};
  /// How many bytes more than its inputs a folded constant may take.
  std::uint64_t max_constant_growth = std::uint64_t{128} << 10;
  /// No pass makes a model larger once it takes this many bytes.
  std::uint64_t max_grown_bytes = std::uint64_t{256} << 20;
  /// Removes Assert, CheckNumerics and printing, with what only they need.
  bool strips_checks = false;
  /// Unrolls each loop that is known to run at most this many rounds. One of a single round always goes.
  std::size_t unroll = 1;
};

/// A node that reads only constants, and was not folded.
struct UnfoldedNode {
  std::string function;  ///< Empty at the top level.
  std::string node, op;
  std::string reason;  ///< Such as "it is random".
};

/// A frozen graph that is simplified for inference. Folded weights are computed when its draft is written.
struct Optimized : Frozen {
  /// Each pass that ran, the library's first.
  std::vector<PassReport> passes{};
  std::vector<UnfoldedNode> unfolded{};
  /// The nodes other than constants, those of functions included: after freezing, and at the end.
  std::uint64_t ops_before = 0, ops_after = 0;
};

/// Freezes a model, and runs passes over it and its functions until none changes anything. The results are the
/// original's, but for rounding. It fails where `freeze` does.
Result<Optimized> optimize(const Draft& draft, const OptimizeOptions& options = {});

/// The library's passes, in the order in which a node is offered to them.
std::vector<std::string> optimize_pass_names();

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/optimize.ipp"
#endif
