#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/simplifier.hpp"

namespace tfgraph_lite::detail {

/// x -> Identity -> f    =>    x -> f
///         ^a                       ^a
///
/// Likewise StopGradient and IdentityN. An Identity that only has waiters left is for `RemoveControlEdges`.
class RemoveIdentities final : public Simplifier {
 public:
  std::string_view name() const override { return "remove_identities"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.traits().passes_on || node.is_root()) return false;
    if (computes(node, {"IdentityN"})) return bypass_all(graph, node);
    if (!computes(node, {"Identity", "StopGradient", "PreventGradient", "Snapshot"})) return false;
    if (node.input_count() != 1 || is_ref(node.input(0).dtype())) return false;  // It takes the value of the moment.
    const std::vector<Use> uses = node.output().uses();
    if (uses.empty() || !can_hand_on_waits(node, uses)) return false;
    for (const Use& use : uses) {
      for (const NodeRef& awaited : node.controls()) use.node.add_control(awaited);
    }
    move_readers(graph, node.output(), node.input(0));
    return true;
  }

 private:
  // A Merge runs even if what it waits for is dead, and a function's result cannot wait.
  static bool can_hand_on_waits(const NodeRef& node, const std::vector<Use>& uses) {
    const std::size_t count = node.control_count();
    if (count == 0) return true;
    if (count > kMostWaitsHandedOn || (count - 1) * (uses.size() - 1) > kMostWaitsHandedOn) return false;
    for (const Use& use : uses) {
      if (!use.node || use.node.traits().flow == FlowRole::merge) return false;
    }
    return true;
  }

  // Each output waits for all inputs, so with several it becomes an Identity that waits for those that matter.
  bool bypass_all(const MutableGraph& graph, const NodeRef& node) {
    const std::vector<TensorRef> inputs = node.inputs(), outputs = node.outputs_in_use();
    if (outputs.empty() || node.output_count() != static_cast<std::int32_t>(inputs.size())) return false;
    std::size_t waits = node.control_count();
    for (const TensorRef& input : inputs) {
      if (is_ref(input.dtype())) return false;
      if (inputs.size() > 1 && matters(input.node())) ++waits;
    }
    for (const TensorRef& output : outputs) {
      if (output.port() < 0 || output.port() >= node.output_count()) return false;
    }
    if (waits != 0 && (waits > kMostWaitsHandedOn || outputs.size() > kMostWaitsHandedOn)) return false;
    std::vector<NodeRef> awaited = inputs.size() > 1 ? waits_for(graph, inputs) : std::vector<NodeRef>();
    for (const NodeRef& control : node.controls()) awaited.push_back(control);
    for (const TensorRef& output : outputs) {
      TensorRef value = inputs[static_cast<std::size_t>(output.port())];
      if (waits != 0) {
        value =
            graph.add(node.name(), "Identity", {value}).set_attr("T", output.dtype()).set_controls(awaited).output();
      }
      move_readers(graph, output, value);
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
