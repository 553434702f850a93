#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "tfgraph_lite/analyze/detail/support/largest_part.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/onnx/detail/build/graph.hpp"
#include "tfgraph_lite/onnx/export.hpp"

// One report of all that stands in the way of an export.
namespace tfgraph_lite::detail::lowering {

/// `names` are those of the refused nodes, and of the If and While nodes around them.
inline void find_largest_part(const Frozen& optimized, const KeyTable& names, Refusal& refusal) {
  const Model& model = optimized.draft.skeleton();
  const Program program(model);
  const Graph& graph = model.graph();
  SelectedEnds ends;
  for (const auto& [key, tensor] : optimized.outputs) {
    const Edge output = graph.find_tensor(tensor);
    if (output.node && !output.is_control()) ends.outputs.push_back(output);
  }
  std::vector<bool> is_lacking(graph.id_count());
  for (const Node& node : graph.nodes()) is_lacking[node.id()] = names.contains(node.name());
  const supporting::Stages stages(program, graph, ends, running_order(graph, walk_needed(program, ends)), is_lacking);
  refusal.node_count = stages.node_count();
  refusal.largest_part = stages.largest();
}

/// Has no obstacles if none of the nodes is refused.
inline Refusal find_obstacles(const std::vector<OnnxNode*>& nodes, const Frozen& optimized) {
  Refusal refusal;
  KeyTable kinds, names;
  Table<const OnnxNode*> worst;  // For each TensorFlow node: what no opset mends, or else what needs the highest.
  for (const OnnxNode* node : nodes) {
    if (node->obstacle.empty() || node->origin == nullptr) continue;
    const OnnxNode*& known = worst[reinterpret_cast<std::uintptr_t>(node->origin)];
    if (known == nullptr || (known->opset != 0 && (node->opset == 0 || node->opset > known->opset))) known = node;
  }
  for (std::size_t index = 0; index < worst.size(); ++index) {
    const OnnxNode& node = *worst.value(index);
    const NodeRef& source = node.origin->node;
    const std::size_t kind = kinds.add(concat(source.op(), '\n', node.obstacle));
    if (kind == refusal.obstacles.size())
      refusal.obstacles.push_back({std::string(source.op()), node.obstacle, 0, std::string(source.name()), node.opset});
    ++refusal.obstacles[kind].count;
    for (const Origin* origin = node.origin; origin != nullptr; origin = origin->caller) names.add(origin->node.name());
  }
  sort_by(refusal.obstacles,
          [](const Obstacle& a, const Obstacle& b) { return a.count != b.count ? a.count > b.count : a.op < b.op; });
  if (!refusal.obstacles.empty()) find_largest_part(optimized, names, refusal);
  return refusal;
}

inline Error error_for(const Refusal& refusal) {
  std::vector<std::string> parts;
  int opset = 0;
  for (const Obstacle& each : refusal.obstacles) {
    parts.push_back(
        concat(head(each.op, 300), " (", each.count, ", such as ", in_quotes(each.example), "): ", each.reason));
    opset = std::max(opset, each.opset);
  }
  if (all_of(refusal.obstacles, [](const Obstacle& each) { return each.opset != 0; })) {
    parts.push_back(concat("set ", option_names().opset, " to ", opset));
  } else if (const SupportedPart& part = refusal.largest_part; part.node_count != 0) {
    parts.push_back(concat("the largest part without them has ", part.node_count, " of the ", refusal.node_count,
                           " nodes that optimize leaves, from ", detail::join(part.inputs, ", "), " to ",
                           detail::join(part.outputs, ", ")));
  }
  return make_error(Errc::unsupported, "some ops have no exact form in ONNX: ", detail::join(parts, "; "));
}

}  // namespace tfgraph_lite::detail::lowering
