#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Removes a control dependency if its source has no side effect or another path already implies it.
///
///     f ^Add          =>   f              where no effect, branch or loop comes before the Add
///     a -> b -> f ^a  =>   a -> b -> f
///     f ^NoOp ^a      =>   f ^a           and so for any pure node that nothing reads
class RemoveControlEdges final : public Pass {
 public:
  std::string_view name() const override { return "remove_control_edges"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    return drop_controls(graph, node) || release(graph, node) || bypass(graph, node);
  }

 private:
  static constexpr std::size_t kSearchSteps = 256;

  bool drop_controls(const MutableGraph& graph, const NodeRef& node) {
    if (!node.has_controls()) return false;
    marks_.resize(graph.id_count());
    ++mark_;
    const std::vector<NodeRef> controls = node.controls();
    if (runs_after_all_producers(node)) mark_implied(graph, node, controls);
    std::vector<NodeRef> kept;
    for (const NodeRef& control : controls) {
      if (!control) return false;
      if (marks_[control.id()] != mark_ && control.is_needed_as_control()) kept.push_back(control);
      marks_[control.id()] = mark_;
    }
    if (kept.size() == controls.size()) return false;
    node.set_controls(kept);
    return true;
  }

  static bool runs_after_all_producers(const NodeRef& node) {
    const FlowRole role = node.traits().flow;
    return role != FlowRole::merge && role != FlowRole::trigger && !node.is_fed();
  }

  // A call may start before an argument that it does not use is there.
  static bool needs_all_inputs(const NodeRef& node) {
    return node.traits().effect != OpEffect::calls && node.traits().effect != OpEffect::unknown;
  }

  // Marks nodes that have run before this one in any case. The search is short, so it may miss some.
  void mark_implied(const MutableGraph& graph, const NodeRef& node, const std::vector<NodeRef>& controls) {
    std::vector<NodeRef> queue;
    const auto reach = [&](const NodeRef& producer) {
      if (!producer || marks_[producer.id()] == mark_) return;
      marks_[producer.id()] = mark_;
      queue.push_back(producer);
    };
    // An output of a lowered node does not imply the node's control outputs.
    const auto reach_inputs = [&](const NodeRef& reader) {
      for (const TensorRef& input : needs_all_inputs(reader) ? reader.inputs() : std::vector<TensorRef>()) {
        if (input.node() != node && !is_lowered(input.node())) reach(input.node());
      }
    };
    // Outside a branch or loop, a constant needs no control dependency on what its one reader follows anyway.
    const bool asks_reader = node.op() == "Const" && !node.is_in_flow() && graph.use_count(node) == 1;
    const NodeRef last = asks_reader && graph.has_one_use(node.output()) ? node.output().uses()[0].node : node;
    if (last != node && (!runs_after_all_producers(last) || last.input_count() > kSearchSteps)) return;
    reach_inputs(last);
    queue.insert(queue.end(), controls.begin(), controls.end());
    std::size_t steps = kSearchSteps + 4 * controls.size();
    for (std::size_t next = 0; next < queue.size();) {
      const NodeRef each = queue[next++];
      const std::size_t cost = each.input_count() + each.control_count();
      if (cost > steps || !runs_after_all_producers(each)) continue;
      steps -= cost;
      for (const NodeRef& control : each.controls()) reach(control);
      reach_inputs(each);
    }
  }

  // A function's control output is a control dependency too.
  static bool release(const MutableGraph& graph, const NodeRef& node) {
    if (graph.name().empty() || node.is_needed_as_control()) return false;
    const std::size_t before = graph.use_count(node);
    graph.release(node);
    return graph.use_count(node) != before;
  }

  static bool bypass(const MutableGraph& graph, const NodeRef& node) {
    const OpTraits traits = node.traits();
    if (!(traits.is_pure() || traits.effect == OpEffect::random) || node.is_root() || node.is_fed()) return false;
    if (!node.outputs_in_use().empty() || graph.use_count(node) == 0) return false;
    const std::size_t before = node.input_count() + node.control_count(), after = graph.use_count(node);
    const bool is_relay = node.op() == "NoOp" || traits.passes_on;
    if (before > kMostCopiedControls || (is_relay && before * after > before + after)) return false;
    for (const TensorRef& input : node.inputs()) {
      const bool is_one_of_several = input.node().traits().flow == FlowRole::branch || is_lowered(input.node());
      if (is_relay && is_one_of_several) return false;  // It is how to depend on just that output.
    }
    for (const NodeRef& dependent : node.waiters()) {
      if (!runs_after_all_producers(dependent)) return false;
    }
    graph.erase(node);
    return true;
  }

  std::vector<std::uint64_t> marks_;
  std::uint64_t mark_ = 0;
};

}  // namespace tfgraph_lite::detail
