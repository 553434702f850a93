#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/passes/merge_nodes.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Const w -> f         Const w -> f
/// Const w -> g    =>           \-> g        for constants that are too large for `MergeNodes`
///
/// It tells them apart by type, then by their first bytes and only then by all, so most are hardly read.
class MergeWeights final : public Pass {
 public:
  std::string_view name() const override { return "merge_weights"; }
  void begin(const MutableGraph& /*graph*/) override { seen_ = {}; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.op() != "Const" || is_surely_small(node)) return false;
    const std::optional<Tensor> value = graph.constant(node.output());
    if (!value || full_bytes(*value) <= kLargestMergedAsNode) return false;
    if (full_bytes(*value) > 8 * stored_bytes(node, *value) + kMostValuesToMatch)
      return false;  // It is short as it is.
    std::string key = NodeKey(node).take() + to_string(value->type());
    for (int stage = 0;; ++stage) {
      NodeId& id = seen_.emplace(key, node.id());
      if (id == node.id()) return false;
      const NodeRef other = graph.node(id);
      const std::optional<Tensor> known = graph.constant(other.output());
      if (stage == 2) {
        const NodeRef kept = known && are_equal(*known, *value) ? merge_equal(graph, other, node) : NodeRef();
        if (kept) id = kept.id();
        return static_cast<bool>(kept);
      }
      if (known) seen_.emplace(key + digest(*known, stage == 1), id);
      id = kSeveral;
      key += digest(*value, stage == 1);
    }
  }

 private:
  static constexpr NodeId kSeveral = kNoNode;  // They are filed under longer keys.

  static bool is_surely_small(const NodeRef& constant) {
    const Result<TensorView> view = constant.attr("value").as_tensor();
    return view && !view->is_left_out() && !view->content().empty() && view->content().size() <= kLargestMergedAsNode;
  }

  static std::string digest(const Tensor& value, bool of_all) {
    if (of_all) {
      const Result<SharedBytes> content = value.content();
      return '#' + std::to_string(content ? std::hash<std::string_view>()(Bytes(*content).text()) : 0);
    }
    constexpr std::size_t kFirstBytes = 256;
    return ':' + first_bytes(value, kFirstBytes);
  }

  Table<NodeId> seen_;
};

}  // namespace tfgraph_lite::detail
