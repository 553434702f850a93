#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/rewrite/detail/passes/callee_copies.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// If -> Identity -> ^f    =>    If -> ^f        with each branch's result as its control output
///
/// That is how `tf.Assert` is guarded. The result is then unused, and goes.
class DependOnBranch final : public Pass {
 public:
  std::string_view name() const override { return "depend_on_branch"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Identity"}) || node.is_root() || !node.outputs_in_use().empty()) return false;
    const TensorRef value = node.input(0);
    const NodeRef branch = value.node();
    if (!is_lowered(branch) || graph.use_count(branch) != 1 || value.port() < 0) return false;
    const auto is_sole_caller = [](const CallGroup& group) {
      return group.nodes.size() == 1 && group.calls[0].kind == CallKind::branch;
    };
    Array<CallGroup> groups = copies_.groups_of(graph, branch, false, is_sole_caller);
    if (groups.empty()) return false;
    const auto place = static_cast<std::size_t>(value.port());
    const auto fits = [&](const MutableGraph& body) { return implies_control_outputs(body, place); };
    if (!std::all_of(groups[0].bodies.begin(), groups[0].bodies.end(), fits) || !copies_.make(groups[0])) return false;
    for (const MutableGraph& body : groups[0].bodies) body.keep(body.control_for(body.results()[place]));
    graph.erase(node.become("NoOp").add_control(branch));
    return true;
  }

 private:
  static bool implies_control_outputs(const MutableGraph& body, std::size_t place) {
    const std::vector<TensorRef> results = body.results();
    if (place >= results.size() || results[place].node().is_argument()) return false;
    const std::vector<NodeRef> before = body.fan_in({results[place].node()}), controls = body.control_results();
    const std::vector<NodeId> ids = sorted_ids(before);
    return std::all_of(controls.begin(), controls.end(), [&](const NodeRef& control) {
      return !is_lowered(control) && std::binary_search(ids.begin(), ids.end(), control.id());
    });
  }

  CalleeCopies copies_;
};

}  // namespace tfgraph_lite::detail
