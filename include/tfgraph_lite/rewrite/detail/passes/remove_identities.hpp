#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> Identity -> f    =>    x -> f
///         ^a                       ^a
///
/// Likewise StopGradient and IdentityN. An Identity that only has control edges left is for `RemoveControlEdges`.
class RemoveIdentities final : public Pass {
 public:
  std::string_view name() const override { return "remove_identities"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.traits().passes_on || node.is_root()) return false;
    if (node.computes({"IdentityN"})) return bypass_all(graph, node);
    if (!node.computes({"Identity", "StopGradient", "PreventGradient", "Snapshot"})) return false;
    if (node.input_count() != 1 || is_ref(node.input(0).dtype())) return false;  // It takes the value of the moment.
    const std::vector<Use> uses = node.output().uses();
    if (uses.empty() || !can_copy_controls(node, uses)) return false;
    for (const Use& use : uses) {
      for (const NodeRef& control : node.controls()) use.node.add_control(control);
    }
    graph.move_uses(node.output(), node.input(0));
    return true;
  }

 private:
  // A Merge runs even if a control input is dead, and a function's result has no control inputs.
  static bool can_copy_controls(const NodeRef& node, const std::vector<Use>& uses) {
    const std::size_t count = node.control_count();
    if (count == 0) return true;
    if (count > kMostCopiedControls || (count - 1) * (uses.size() - 1) > kMostCopiedControls) return false;
    const auto takes_controls = [](const Use& use) { return use.node && use.node.traits().flow != FlowRole::merge; };
    return std::all_of(uses.begin(), uses.end(), takes_controls);
  }

  // Each output depends on all inputs. If one of those has an effect, the output becomes an Identity that keeps it.
  static bool bypass_all(const MutableGraph& graph, const NodeRef& node) {
    const std::vector<TensorRef> inputs = node.inputs(), outputs = node.outputs_in_use();
    if (outputs.empty() || node.output_count() != static_cast<std::int32_t>(inputs.size())) return false;
    std::size_t control_count = node.control_count();
    for (const TensorRef& input : inputs) {
      if (is_ref(input.dtype())) return false;
      if (inputs.size() > 1 && input.node().is_needed_as_control()) ++control_count;
    }
    for (const TensorRef& output : outputs) {
      if (output.port() < 0 || output.port() >= node.output_count()) return false;
    }
    if (control_count != 0 && (control_count > kMostCopiedControls || outputs.size() > kMostCopiedControls))
      return false;
    std::vector<NodeRef> controls = inputs.size() > 1 ? graph.controls_for(inputs) : std::vector<NodeRef>();
    for (const NodeRef& control : node.controls()) controls.push_back(control);
    for (const TensorRef& output : outputs) {
      TensorRef value = inputs[static_cast<std::size_t>(output.port())];
      if (control_count != 0) {
        value =
            graph.add(node.name(), "Identity", {value}).set_attr("T", output.dtype()).set_controls(controls).output();
      }
      graph.move_uses(output, value);
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
