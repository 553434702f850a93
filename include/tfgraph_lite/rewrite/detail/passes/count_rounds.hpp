#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"

namespace tfgraph_lite::detail {

/// What unrolling a loop takes, or why it has to stay.
struct Unrolling {
  std::string obstacle;
  std::size_t rounds = 0;
  std::uint64_t bytes = 0;  ///< Of one round.
};

/// A loop of either kind. Each list has an entry for each of its variables.
struct LoopParts {
  std::vector<TensorRef> starts, next;
  std::vector<NodeRef> in_condition, in_body;  ///< The nodes that stand for the variables there.
  TensorRef goes_on;
};

/// Plays a loop on the few values that are known. `copied` are the nodes that each round adds to `graph`.
inline Unrolling count_rounds(const MutableGraph& graph, const LoopParts& loop, const std::vector<NodeRef>& copied,
                              std::size_t most_rounds) {
  const Limits& limits = limits_of(graph);
  const std::size_t most_nodes = std::min(limits.max_inlined_nodes, limits.max_nodes);
  const std::size_t fitting = (most_nodes - std::min(most_nodes, graph.id_count())) / (copied.size() + 1);
  Array<std::optional<Tensor>> values;
  for (const TensorRef& start : loop.starts) values.push_back(KnownValue::of(graph, start));
  Unrolling plan;
  for (;; ++plan.rounds) {
    const std::optional<Tensor> goes_on = KnownValue::given(graph, loop.goes_on, loop.in_condition, values);
    if (!goes_on || !goes_on->shape().is_scalar()) return {"its number of rounds is unknown"};
    const Result<std::vector<std::int64_t>> truth = goes_on->values<std::int64_t>();
    if (!truth) return {"its condition is no bool"};
    if (truth->front() == 0) break;
    if (plan.rounds == most_rounds) return {concat("it runs more than ", most_rounds, " rounds")};
    if (plan.rounds == fitting) return {past_limit("it would add more nodes", "max_inlined_nodes", most_nodes)};
    Array<std::optional<Tensor>> next;
    for (const TensorRef& tensor : loop.next) next.push_back(KnownValue::given(graph, tensor, loop.in_body, values));
    values = std::move(next);
  }
  for (const NodeRef& node : copied) {
    const std::optional<Tensor> value = graph.constant(node.output());
    plan.bytes += Handles::body(node)->nodes[node.id()].stored.size() + (value ? stored_bytes(node, *value) : 0);
  }
  return plan;
}

}  // namespace tfgraph_lite::detail
