#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

// Decides which box of a picture each node goes in.
namespace tfgraph_lite::detail {

/// The first `depth` parts of a name, or all of it for 0.
inline std::string_view scope_of(std::string_view name, std::size_t depth) {
  for (std::size_t end = 0; depth != 0 && (end = name.find('/', end + 1)) != std::string_view::npos;) {
    if (--depth == 0) return head(name, end);
  }
  return name;
}

struct Folding {
  std::vector<std::uint32_t> box_of;    ///< By node.
  std::vector<std::string_view> names;  ///< By box.
};

class Folder {
 public:
  /// The nodes that `stands_alone` marks keep a box to themselves.
  Folder(const Graph& graph, const std::vector<bool>& stands_alone)
      : graph_(graph), stands_alone_(stands_alone), order_(topological_order(graph)), is_weight_(graph.id_count()) {
    for (const NodeId id : order_) is_weight_[id] = !stands_alone[id] && is_weight(graph.node(id));
    std::reverse(order_.begin(), order_.end());
  }

  /// Nodes share a box if their names start alike. Unless the depth is 0, a weight joins the one box that uses it.
  Folding fold(std::size_t depth) const {
    Folding folding{std::vector<std::uint32_t>(graph_.id_count(), kNoBox), {}};
    Table<std::size_t> boxes;
    for (const NodeId id : order_) {
      const Node node = graph_.node(id);
      std::uint32_t& box = folding.box_of[id];
      if (depth != 0 && is_weight_[id]) box = only_user(node, folding);
      if (box != kNoBox) continue;
      const bool is_alone = depth == 0 || stands_alone_[id];
      const std::string_view name = scope_of(node.name(), is_alone ? 0 : depth);
      const std::size_t fresh = folding.names.size();
      box = static_cast<std::uint32_t>(is_alone ? fresh : boxes.emplace(name, fresh));
      if (box == fresh) folding.names.push_back(name);
    }
    return folding;
  }

  /// The deepest folding that a person can still read. A graph that is small enough is not folded at all.
  Folding fold_to_fit() const {
    constexpr std::size_t kSmallGraph = 12, kMostBoxes = 200, kEnoughBoxes = 30, kDeepest = 16;
    Folding best = fold(graph_.id_count() <= kSmallGraph ? 0 : 1);
    for (std::size_t depth = 2;
         depth <= kDeepest && graph_.id_count() > kSmallGraph && best.names.size() < kEnoughBoxes; ++depth) {
      Folding deeper = fold(depth);
      if (deeper.names.size() > kMostBoxes) break;
      best = std::move(deeper);
    }
    return best;
  }

 private:
  static constexpr std::uint32_t kNoBox = ~std::uint32_t{0};

  // A constant, a variable, or a plain read of one.
  bool is_weight(const Node& node) const {
    const std::string_view op = node.op();
    if (op == "Identity" || op == "ReadVariableOp") return node.input(0).node && is_weight_[node.input(0).node.id()];
    return op == "Const" || is_variable_op(op) || node.is_argument();
  }

  static std::uint32_t only_user(const Node& node, const Folding& folding) {
    std::uint32_t box = kNoBox;
    for (const Edge& use : node.consumers()) {
      if (use.is_control()) continue;
      if (box != kNoBox && box != folding.box_of[use.node.id()]) return kNoBox;
      box = folding.box_of[use.node.id()];
    }
    return box;
  }

  Graph graph_;
  const std::vector<bool>& stands_alone_;
  std::vector<NodeId> order_;  // Consumers first.
  std::vector<bool> is_weight_;
};

}  // namespace tfgraph_lite::detail
