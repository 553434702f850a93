#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite::detail {

/// A tensor that becomes a Placeholder.
struct Cut {
  TensorType type;
  std::string name;  ///< Of the Placeholder.
};
using Cuts = std::map<std::pair<NodeId, std::int32_t>, Cut>;  ///< By node and port.

/// The nodes that a prune keeps: the roots and all that they need over data edges, control edges and colocation.
class Closure {
 public:
  Closure(const Graph& graph, const Cuts& cuts) : graph_(graph), cuts_(&cuts), is_kept_(graph.node_count()) {}

  bool has(std::size_t id) const { return id < is_kept_.size() && is_kept_[id]; }

  void keep(std::size_t id) {
    if (!is_kept_[id]) pending_.push_back(id);
    is_kept_[id] = true;
  }
  /// Keeps what gives a tensor, unless it is cut. A Placeholder in a node's place serves for its control edges too.
  void need(const Edge& edge) {
    if (edge.node && cuts_->count({edge.node.id(), edge.is_control() ? 0 : edge.port}) == 0) keep(edge.node.id());
  }
  void need(const std::vector<std::string_view>& names) {
    for (const std::string_view name : names) need(graph_.find_tensor(name));
  }
  /// Keeps a node without what it needs. For use after `complete`.
  void keep_alone(NodeId id) { is_kept_[id] = true; }

  /// An id past those of the nodes, which stands for something that several of them share.
  std::size_t new_id() {
    is_kept_.push_back(false);
    return is_kept_.size() - 1;
  }
  /// Has `then` kept if `when` is. For use before `complete`.
  void imply(std::size_t when, std::size_t then) { implied_.emplace(when, then); }

  /// Follows what the nodes kept since the last call need, and gives all of those nodes.
  std::vector<NodeId> complete() {
    std::vector<NodeId> added;
    while (!pending_.empty()) {
      const std::size_t id = pending_.back();
      pending_.pop_back();
      for (auto [each, end] = implied_.equal_range(id); each != end; ++each) keep(each->second);
      if (id < graph_.node_count()) need_all_of(graph_.node(added.emplace_back(static_cast<NodeId>(id))));
    }
    return added;
  }

 private:
  void need_all_of(const Node& node) {
    for (const Edge& input : node.inputs()) need(input);
    for (const std::string_view group : node.view().attr("_class").as_strings().value_or({})) {
      if (!starts_with(group, kColocationPrefix)) continue;
      need({graph_.find(tail(group, kColocationPrefix.size())), kControlPort, 0, {}});
    }
  }

  Graph graph_;
  const Cuts* cuts_;
  std::vector<bool> is_kept_;
  std::vector<std::size_t> pending_;
  std::multimap<std::size_t, std::size_t> implied_;
};

}  // namespace tfgraph_lite::detail
