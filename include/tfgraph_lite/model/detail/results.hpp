#pragma once

#include <algorithm>
#include <vector>

#include "tfgraph_lite/ops/op_set.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite::detail {

/// A tensor for each of a function's results. One that is missing has no node.
inline std::vector<Edge> results_of(const FunctionView& function, const OpSet& ops, const Graph& graph) {
  const PortCache ports(ops);
  const std::vector<ReturnView> returns = unique_entries(function.returns());
  std::vector<Edge> results;
  for (const ArgumentView& output : function.outputs()) {
    const auto is_earlier = [&](const ReturnView& other) { return other.key() < output.name(); };
    const auto found = std::partition_point(returns.begin(), returns.end(), is_earlier);
    const bool exists = found != returns.end() && found->key() == output.name();
    results.push_back(exists ? graph.find_tensor(found->source(), &ports) : Edge());
  }
  return results;
}

}  // namespace tfgraph_lite::detail
