#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/graph/graph.hpp"
#include "tfgraph_lite/model/detail/kind_key.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"

namespace tfgraph_lite::detail {

/// Sorts a body's nodes into kinds, so that what follows from an op and its attrs is worked out once for each. Nodes of
/// one kind have the same `KindKey`. Such nodes are nearly always given one kind, and an op one number, but nothing may
/// rely on that.
class NodeKinds {
 public:
  struct Kind {
    NodeId first = kNoNode;
    std::uint32_t op = 0;  ///< Its place in `ops()`.
    std::uint32_t node_count = 0;
  };

  NodeKinds() = default;
  explicit NodeKinds(const Graph& graph) {
    RecentValues<Known> known(graph.id_count());
    RecentValues<std::uint32_t> known_ops(graph.id_count());
    members_.reserve(graph.id_count());
    for (NodeId id = 0; id < graph.id_count(); ++id) {
      note_progress(id);
      const Node node = graph.node(id);
      const Bytes stored = node.view().bytes();
      const std::optional<KindKey> key = KindKey::of(node.op(), stored);
      const std::uint64_t hash = key ? key->hash() : 0;
      const Known* same = key ? known.find(hash, [&](const Known& other) { return other.key == *key; }) : nullptr;
      const std::uint32_t kind = same != nullptr ? same->kind : static_cast<std::uint32_t>(kinds_.size());
      if (same == nullptr) kinds_.push_back({id, number_of(node.op(), known_ops)});
      if (same == nullptr && key) known.add(hash, {*key, kind});
      ++kinds_[kind].node_count;
      members_.push_back({kind, static_cast<std::uint32_t>(stored.size())});
    }
  }

  /// In the order of their first nodes.
  const Array<Kind>& kinds() const { return kinds_; }
  const std::vector<std::string_view>& ops() const { return ops_; }

  /// A node's place in each of those.
  std::uint32_t kind_of(NodeId id) const { return members_[id].kind; }
  std::uint32_t op_of(NodeId id) const { return kinds_[kind_of(id)].op; }
  /// The size of its `NodeDef`.
  std::size_t stored_size(NodeId id) const { return members_[id].stored_size; }

 private:
  struct Member {
    std::uint32_t kind = 0, stored_size = 0;
  };

  struct Known {
    KindKey key;
    std::uint32_t kind = 0;
  };

  std::uint32_t number_of(std::string_view op, RecentValues<std::uint32_t>& known) {
    const std::uint64_t hash = mixed(0, hash_name(op));
    const std::uint32_t* found = known.find(hash, [&](std::uint32_t number) { return ops_[number] == op; });
    if (found != nullptr) return *found;
    ops_.push_back(op);
    return known.add(hash, static_cast<std::uint32_t>(ops_.size() - 1));
  }

  Array<Member> members_;  // By node.
  Array<Kind> kinds_;
  std::vector<std::string_view> ops_;
};

/// What follows from each node's op alone, worked out once for each op. `kinds` must outlive it.
template <class Value>
class ByOp {
 public:
  template <class Describe>
  ByOp(const NodeKinds& kinds, const Describe& describe) : kinds_(&kinds) {
    values_.reserve(kinds.ops().size());
    for (const std::string_view op : kinds.ops()) values_.push_back(describe(op));
  }

  decltype(auto) operator[](const Node& node) const { return values_[kinds_->op_of(node.id())]; }
  const std::vector<Value>& values() const { return values_; }

 private:
  const NodeKinds* kinds_;
  std::vector<Value> values_;
};

}  // namespace tfgraph_lite::detail
