#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/attrs.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"

// Decides which node of one body is which node of another.
namespace tfgraph_lite::detail::diffing {

/// Things to be taken by key, each once. Those of one key go in the order in which they were added.
class MatchPool {
 public:
  void add(std::uint64_t key, std::uint32_t thing) {
    entries_.emplace_back(key, things_.size());
    things_.push_back(thing);
  }

  /// The next thing with this key that has no partner yet, or `kNoNode`. Add nothing after this.
  std::uint32_t take(std::uint64_t key, const std::vector<std::uint32_t>& partners) {
    if (taken_.empty()) {
      std::sort(entries_.begin(), entries_.end());
      taken_.resize(entries_.size() + 1);
    }
    const auto first =
        static_cast<std::size_t>(std::lower_bound(entries_.begin(), entries_.end(), Entry(key, 0)) - entries_.begin());
    for (std::size_t at = first + taken_[first]; at < entries_.size() && entries_[at].first == key; ++at) {
      ++taken_[first];
      if (const std::uint32_t thing = things_[entries_[at].second]; partners[thing] == kNoNode) return thing;
    }
    return kNoNode;
  }

 private:
  using Entry = std::pair<std::uint64_t, std::size_t>;

  Array<Entry> entries_;
  std::vector<std::uint32_t> things_;
  std::vector<std::size_t> taken_;  // At the first entry of each key.
};

/// Names that start with `from` start with `to` instead.
struct ScopeChange {
  std::string_view from, to;

  std::string apply(std::string_view name) const {
    return starts_with(name, from) ? concat(to, tail(name, from.size())) : std::string(name);
  }
};

/// The change of scope under which most of a sample of `first`'s names are in `second`.
inline ScopeChange find_scope_change(const Graph& first, const Graph& second) {
  constexpr std::size_t kSamples = 64, kProbes = 5, kDeepest = 8;
  const auto sample = [](const Graph& graph, std::size_t i, std::size_t count) {
    return graph.node(static_cast<NodeId>(std::uint64_t{graph.node_count()} * i / count)).name();
  };
  const auto scopes = [&](const Graph& graph) {
    std::vector<std::string_view> found(1);
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
      const std::string_view name = sample(graph, probe, kProbes);
      std::size_t end = 0;
      for (std::size_t depth = 0; depth < kDeepest && (end = name.find('/', end) + 1) != 0; ++depth) {
        if (!is_in(head(name, end), found)) found.push_back(head(name, end));
      }
    }
    return found;
  };
  const auto score = [&](const ScopeChange& change) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < kSamples; ++i) {
      const std::string_view name = sample(first, i, kSamples);
      if (starts_with(name, change.from) && second.find(change.apply(name))) ++count;
    }
    return count;
  };
  ScopeChange best;
  std::size_t best_score = std::max(score(best), kSamples / 2);
  if (best_score == kSamples) return best;
  const std::vector<std::string_view> targets = scopes(second);
  for (const std::string_view from : scopes(first)) {
    for (const std::string_view to : targets) {
      const std::size_t count = score({from, to});
      if (count > best_score) best = {from, to};
      best_score = std::max(best_score, count);
    }
  }
  return best;
}

/// Pairs arguments by place, and nodes by name. A node that is left is paired with one of its op that feeds the same
/// input, or else that is computed in the same way, or else that reads the same tensor.
class Matching {
 public:
  Matching(const Graph& first, const OpSet& first_ops, const Graph& second, const OpSet& second_ops,
           const ScopeChange& scope)
      : first_(first), second_(second), in_second_(first.id_count(), kNoNode), in_first_(second.id_count(), kNoNode) {
    for (std::size_t i = 0; i < first.arguments().size() && i < second.arguments().size(); ++i) {
      pair(static_cast<NodeId>(first.node_count() + i), static_cast<NodeId>(second.node_count() + i));
    }
    if (scope.from != scope.to) {
      for (const Node& node : first.nodes()) pair(node.id(), second.find(scope.apply(node.name())).id());
    }
    for (const Node& node : first.nodes()) pair(node.id(), second.find(node.name()).id());
    if (pairs_.size() == first.id_count() || pairs_.size() == second.id_count()) return;
    pair_inputs();
    const std::vector<NodeId> order = topological_order(first);
    pair_by_derivation(order, first_ops, second_ops);
    for (const NodeId id : order) pair_by_source(first.node(id));
  }

  /// Each is no node where there is no partner.
  Node in_second(const Node& node) const { return node ? second_.node(in_second_[node.id()]) : Node(); }
  Node in_first(const Node& node) const { return node ? first_.node(in_first_[node.id()]) : Node(); }

 private:
  void pair(NodeId a, NodeId b) {
    if (a == kNoNode || b == kNoNode || in_second_[a] != kNoNode || in_first_[b] != kNoNode) return;
    in_second_[a] = b;
    in_first_[b] = a;
    pairs_.push_back(a);
  }

  // Of each pair that is new, and of those that this makes.
  void pair_inputs() {
    for (; pairs_done_ < pairs_.size(); ++pairs_done_) {
      const Node a = first_.node(pairs_[pairs_done_]), b = in_second(a);
      for (const Edge& input : a.inputs()) {
        const Edge other = b.input(input.slot);
        if (!input.is_control() && input.node.op() == other.node.op()) pair(input.node.id(), other.node.id());
      }
    }
  }

  // By node: who it is if it has a partner, and otherwise a digest of it and all that it reads.
  std::vector<std::uint64_t> derivations(const Graph& graph, const std::vector<NodeId>& order, const OpSet& ops,
                                         bool is_first) const {
    std::vector<std::uint64_t> keys(graph.id_count());
    for (const NodeId id : order) {
      note_progress(id);
      const NodeId partner = is_first ? in_second_[id] : in_first_[id];
      if (partner != kNoNode) {
        keys[id] = Digest().add(std::uint64_t{is_first ? id : partner}).value;
        continue;
      }
      const Node node = graph.node(id);
      Digest digest{digest_of_node(node, ops)};
      std::uint64_t controls = 0;
      for (const Edge& input : node.inputs()) {
        const std::uint64_t source = input.node && !is_back_edge(input.node, node) ? keys[input.node.id()] : 0;
        if (input.is_control()) {
          controls += source;
        } else {
          digest.add(source).add(static_cast<std::uint64_t>(input.port));
        }
      }
      keys[id] = digest.add(controls).value;
    }
    return keys;
  }

  // Readers go first, since they tell equal constants apart.
  void pair_by_derivation(const std::vector<NodeId>& order, const OpSet& first_ops, const OpSet& second_ops) {
    const std::vector<NodeId> other_order = topological_order(second_);
    const std::vector<std::uint64_t> keys = derivations(first_, order, first_ops, true);
    const std::vector<std::uint64_t> other_keys = derivations(second_, other_order, second_ops, false);
    MatchPool pool;
    for (auto id = other_order.rbegin(); id != other_order.rend(); ++id) {
      if (in_first_[*id] == kNoNode) pool.add(other_keys[*id], *id);
    }
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      if (in_second_[*id] == kNoNode) pair(*id, pool.take(keys[*id], in_first_));
      pair_inputs();
    }
  }

  void pair_by_source(const Node& node) {
    constexpr std::size_t kMostReaders = 16;
    for (const Edge& input : node.inputs()) {
      const Node source = in_second(input.node);
      if (in_second(node) || input.is_control() || source.consumers().size() > kMostReaders) continue;
      for (const Edge& use : source.consumers()) {
        const bool is_alike = use.slot == input.slot && use.port == input.port && use.node.op() == node.op();
        if (is_alike) pair(node.id(), use.node.id());
      }
    }
    pair_inputs();
  }

  Graph first_, second_;
  std::vector<NodeId> in_second_, in_first_;
  std::vector<NodeId> pairs_;  // By their ids in the first.
  std::size_t pairs_done_ = 0;
};

}  // namespace tfgraph_lite::detail::diffing
