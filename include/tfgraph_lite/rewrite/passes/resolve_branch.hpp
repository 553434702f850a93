#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"
#include "tfgraph_lite/rewrite/passes/known_value.hpp"

namespace tfgraph_lite::detail {

/// Inlines the one branch that an If or a Case on a known predicate runs.
///
///     If(true, x, then_branch: f, else_branch: g)   ->   f(x), inlined
class ResolveBranch final : public Pass {
 public:
  std::string_view name() const override { return "resolve_branch"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || !status_) return false;
    const std::vector<Call> calls = bound_calls(node);
    if (calls.empty() || calls.front().kind != CallKind::branch) return false;
    const std::optional<std::int64_t> predicate = known_scalar(graph, node.input(0));
    const Call* taken = predicate ? taken_of(calls, *predicate) : nullptr;
    if (taken == nullptr) return false;

    const AttrView inputs = node.attr("Tin"), outputs = node.attr("Tout"), shapes = node.stated_attr("_output_shapes");
    const bool is_lowered = node.attr("_lower_using_switch_merge").as_bool().value_or(false);
    std::vector<TensorRef> given = node.inputs();
    node.add_control(graph.control_for(given.front()));
    given.erase(given.begin());
    node.become(node.traits().is_stateful ? "StatefulPartitionedCall" : "PartitionedCall", given);
    node.set_attr("f", renamed(taken->ref, taken->function)).set_attr("Tin", inputs).set_attr("Tout", outputs);
    if (shapes.exists()) node.set_attr("_output_shapes", shapes);
    if (!inliner_) inliner_.emplace(graph, UnclearPorts::make_do);
    status_ = inliner_->inline_whole(graph, node, !is_lowered);
    return true;
  }

  /// Why it stopped inlining, if it did. The call that it left in the branch's place is right all the same.
  const Status& status() const { return status_; }
  Warnings warnings() const { return inliner_ ? inliner_->warnings() : Warnings(); }

 private:
  // A Case runs its last branch for any index out of range.
  static const Call* taken_of(const std::vector<Call>& calls, std::int64_t predicate) {
    if (calls.front().key == "branches") {
      const auto index = static_cast<std::uint64_t>(predicate);
      return index < calls.size() ? &calls[static_cast<std::size_t>(index)] : &calls.back();
    }
    const std::string_view key = predicate != 0 ? "then_branch" : "else_branch";
    const auto found = std::find_if(calls.begin(), calls.end(), [&](const Call& call) { return call.key == key; });
    return found == calls.end() ? nullptr : &*found;
  }

  std::optional<Inliner> inliner_;
  Status status_;
};

}  // namespace tfgraph_lite::detail
