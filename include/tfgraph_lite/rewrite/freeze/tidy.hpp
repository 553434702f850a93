#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/inline/inliner.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

// Clears away what calls and variables leave behind, so that a converter sees only the computation.
namespace tfgraph_lite::detail::rewiring {

/// Whether waiting for a node can make a difference.
inline bool is_worth_awaiting(const WorkNode& node) {
  return node.def == nullptr || node.is_stateful() || node.is_in_flow;
}

/// An input's producer if it has this op and waits for nothing; else null.
inline const WorkNode* plain_producer(const WorkGraph& graph, const WorkNode& node, std::size_t slot,
                                      std::string_view op) {
  if (slot >= node.inputs.size() || node.inputs[slot].node == kNoNode) return nullptr;
  const WorkNode& producer = graph[node.inputs[slot].node];
  return producer.op == op && producer.controls.empty() ? &producer : nullptr;
}

/// Keras 3 reshapes each bias and squeezes it back, and importers want a constant there. Such a Squeeze becomes a
/// relay.
inline void undo_reshape(const WorkGraph& graph, WorkNode& squeeze) {
  const WorkNode* reshape = plain_producer(graph, squeeze, 0, "Reshape");
  if (reshape == nullptr || !squeeze.attr("squeeze_dims").as_ints().value_or({}).empty()) return;
  const WorkNode* bias = plain_producer(graph, *reshape, 0, "Const");
  const WorkNode* shape = plain_producer(graph, *reshape, 1, "Const");
  if (bias == nullptr || shape == nullptr) return;
  const TensorView tensor = bias->attr("value").as_tensor().value_or({});
  const Result<TensorValues<std::int64_t>> sizes = values<std::int64_t>(shape->attr("value").as_tensor().value_or({}));
  constexpr std::size_t kLargestRank = 254;
  if (!sizes || sizes->size() > kLargestRank) return;
  std::vector<std::int64_t> squeezed;
  for (const std::int64_t size : *sizes) {
    if (size != 1) squeezed.push_back(size);
  }
  if (Shape(squeezed) != Shape(tensor.shape())) return;
  squeeze.inputs = {reshape->inputs.front()};
  become_relay(squeeze, {tensor.dtype()});
}

/// Drops the control edges that wait for nothing but arithmetic, and leads edges past relays that wait for nothing.
/// `order` has each node after its producers.
inline void tidy(WorkGraph& graph, const std::vector<NodeId>& order) {
  const std::vector<bool> matters = graph.downstream_of(is_worth_awaiting);
  for (const NodeId id : order) {
    std::vector<Wire>& controls = graph[id].controls;
    const auto is_idle = [&](const Wire& control) { return control.node != kNoNode && !matters[control.node]; };
    controls.erase(std::remove_if(controls.begin(), controls.end(), is_idle), controls.end());
    for (Wire& input : graph[id].inputs) {
      if (input.node == kNoNode) continue;
      const WorkNode& producer = graph[input.node];
      const auto port = static_cast<std::size_t>(input.port);
      if (producer.is_relay && producer.controls.empty() && port < producer.inputs.size())
        input = producer.inputs[port];
    }
    if (graph[id].op == "Squeeze") undo_reshape(graph, graph[id]);
  }
}

}  // namespace tfgraph_lite::detail::rewiring
