#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/node_builder.hpp"

// What the inliner and the freezer work on: edges that can be moved, between nodes whose attrs stay where they are
// stored.
namespace tfgraph_lite::detail::rewiring {

inline bool is_one_of(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

/// The producer's end of an edge.
struct Wire {
  NodeId node = kNoNode;
  std::int32_t port = 0;
  std::string_view text{};  ///< As it was written, for where the node or the port is unknown.

  std::pair<NodeId, std::int32_t> key() const { return {node, port}; }
};

inline Wire control_on(NodeId node) { return {node, kControlPort}; }

class WorkNode {
 public:
  std::string name;
  std::string_view op, device;
  const OpDef* def = nullptr;  ///< Null for an unknown op.
  std::vector<Wire> inputs, controls;
  bool is_argument = false;
  bool is_relay = false;    ///< An Identity or IdentityN that a call or a read left behind, which edges may skip.
  bool is_in_flow = false;  ///< It follows a Switch or an Enter, so it may run many times or never.

  WorkNode() = default;
  WorkNode(const Node& node, const OpSet& ops)
      : name(node.name()), op(node.op()), def(ops.find(op)), is_argument(node.is_argument()), stored_(node.view()) {
    device = stored_.device();
  }

  /// Takes one of TensorFlow's own ops, and loses all attrs.
  WorkNode& become(std::string_view builtin) {
    op = builtin;
    def = builtin_op(builtin);
    stored_ = {};
    edits_.clear();
    return *this;
  }

  bool is_stateful() const { return def != nullptr && def->is_stateful; }
  bool takes_attr(std::string_view key) const { return def != nullptr && def->find_attr(key) != nullptr; }

  /// Valid until that attr is changed.
  AttrView attr(std::string_view key) const {
    const auto edit = edits_.find(key);
    if (edit == edits_.end()) return stored_.attr(key);
    return edit->second.value ? AttrView(key, Cursor(edit->second.encoded)) : AttrView();
  }
  std::vector<AttrView> attrs() const {
    std::vector<AttrView> all;
    for (const AttrView& stored : unique_entries(stored_.attrs())) {
      if (edits_.count(stored.key()) == 0) all.push_back(stored);
    }
    for (const auto& [key, edit] : edits_) {
      if (edit.value) all.push_back(attr(key));
    }
    return all;
  }
  std::string_view text_attr(std::string_view key) const { return attr(key).as_string().value_or({}); }

  /// The key must outlive the node.
  WorkNode& set(std::string_view key, const AttrValue& value) {
    edits_[key] = {value, value.encode().outline()};
    return *this;
  }
  void unset(std::string_view key) {
    if (attr(key).exists()) edits_[key] = {};
  }

  /// All of the node but its inputs.
  NodeBuilder build(const Draft& draft) const {
    NodeBuilder node(draft, stored_);
    node.name = name;
    node.op = op;
    node.device = device;
    node.inputs.clear();
    for (const auto& [key, edit] : edits_) edit.value ? node.attr(key, *edit.value) : node.remove_attr(key);
    return node;
  }
  /// The node as it was read, before any change. Empty for a new one.
  const NodeView& stored() const { return stored_; }

 private:
  struct Edit {
    std::optional<AttrValue> value;
    std::string encoded;
  };

  NodeView stored_;
  std::map<std::string_view, Edit> edits_;
};

template <class... Parts>
Error node_error(Errc code, const WorkNode& node, const Parts&... parts) {
  return with_node(make_error(code, parts...), node.name);
}

/// A graph or a function's body. Nodes are only ever added, so ids and references stay valid.
class WorkGraph {
 public:
  WorkGraph() = default;
  /// Has the ids of `graph`.
  WorkGraph(const Graph& graph, const OpSet& ops) {
    for (NodeId id = 0; id < graph.id_count(); ++id) {
      const Node stored = graph.node(id);
      WorkNode& node = nodes_.emplace_back(stored, ops);
      names_.emplace(node.name, id);
      std::size_t slot = 0;
      for (const std::string_view text : stored.view().inputs()) {
        Edge edge = stored.input(slot++);
        const bool is_control = edge.is_control();
        if (is_control && !edge.node) edge.node = graph.find_tensor(tail(text, 1)).node;  // A function's argument.
        (is_control ? node.controls : node.inputs).push_back({edge.node.id(), edge.port, text});
      }
    }
    const std::vector<bool> is_in_flow = downstream_of([](const WorkNode& node) {
      return is_one_of(node.op, {"Switch", "RefSwitch", "_SwitchN", "Enter", "RefEnter"});
    });
    for (NodeId id = 0; id < size(); ++id) nodes_[id].is_in_flow = is_in_flow[id];
  }

  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  WorkNode& operator[](NodeId id) { return nodes_[id]; }
  const WorkNode& operator[](NodeId id) const { return nodes_[id]; }
  NodeId find(std::string_view name) const {
    const auto found = names_.find(name);
    return found == names_.end() ? kNoNode : found->second;
  }
  std::vector<NodeId> ids() const {
    std::vector<NodeId> all;
    for (NodeId id = 0; id < size(); ++id) all.push_back(id);
    return all;
  }

  /// Adds a node, with a number after its name if that is taken.
  NodeId add(WorkNode node) {
    nodes_.push_back(std::move(node));
    name_uniquely(size() - 1);
    return size() - 1;
  }
  NodeId add(std::string name, std::string_view builtin, std::vector<Wire> inputs = {}) {
    WorkNode node;
    node.name = std::move(name);
    node.inputs = std::move(inputs);
    return add(std::move(node.become(builtin)));
  }
  /// Gives a node exactly this name. Another that had it gets a new one.
  void rename(NodeId id, std::string_view name) {
    const NodeId holder = find(name);
    nodes_[id].name = name;
    names_[nodes_[id].name] = id;
    if (holder != kNoNode && holder != id && nodes_[holder].name == name) name_uniquely(holder);
  }

  /// For each node, whether `is_source` holds for it or for any that it depends on.
  std::vector<bool> downstream_of(bool (*is_source)(const WorkNode&)) const {
    std::vector<bool> is_reached(size());
    std::vector<NodeId> pending;
    const auto reach = [&](NodeId id) {
      if (!is_reached[id]) pending.push_back(id);
      is_reached[id] = true;
    };
    for (NodeId id = 0; id < size(); ++id) {
      if (is_source(nodes_[id])) reach(id);
    }
    if (pending.empty()) return is_reached;
    std::vector<std::vector<NodeId>> consumers(size());
    for (NodeId id = 0; id < size(); ++id) {
      for (std::size_t slot = 0; slot < edge_count(id); ++slot) {
        if (const NodeId from = producer(id, slot); from != kNoNode) consumers[from].push_back(id);
      }
    }
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      for (const NodeId consumer : consumers[id]) reach(consumer);
    }
    return is_reached;
  }

  struct Closure {
    std::vector<NodeId> ids;    ///< Each after its producers, but for the edges that close loops.
    NodeId in_cycle = kNoNode;  ///< A node on a cycle that is no loop, if there is one.
  };

  /// The roots and all that they depend on.
  Closure closure(std::vector<NodeId> roots) const {
    Closure found;
    std::vector<bool> is_seen(size()), is_done(size());
    std::vector<std::pair<NodeId, std::size_t>> stack;  // With the next slot to follow.
    const auto visit = [&](NodeId id) {
      if (id == kNoNode || is_done[id]) return;
      is_seen[id] ? void(found.in_cycle = id) : void(stack.emplace_back(id, 0));
      is_seen[id] = true;
    };
    for (std::size_t root = 0; root < roots.size(); ++root) {
      for (visit(roots[root]); !stack.empty();) {
        const NodeId id = stack.back().first;
        if (const std::size_t slot = stack.back().second++; slot < edge_count(id)) {
          const NodeId from = producer(id, slot);
          from != kNoNode&& ends_with(nodes_[from].op, "NextIteration") ? roots.push_back(from) : visit(from);
          continue;
        }
        is_done[id] = true;
        found.ids.push_back(id);
        stack.pop_back();
      }
    }
    return found;
  }

 private:
  std::size_t edge_count(NodeId id) const { return nodes_[id].inputs.size() + nodes_[id].controls.size(); }
  NodeId producer(NodeId id, std::size_t slot) const {
    const WorkNode& node = nodes_[id];
    return (slot < node.inputs.size() ? node.inputs[slot] : node.controls[slot - node.inputs.size()]).node;
  }

  void name_uniquely(NodeId id) {
    std::string& name = nodes_[id].name;
    for (const std::size_t stem = name.size(); !names_.emplace(name, id).second;) {
      name.resize(stem);
      name += concat('_', ++clashes_);
    }
  }

  std::deque<WorkNode> nodes_;
  std::map<std::string, NodeId, std::less<>> names_;
  std::uint64_t clashes_ = 0;
};

/// Where a node is, which decides how its inputs are written.
enum class Place : std::uint8_t { graph, function };

/// An input as it is written. Empty if its node or its port is unknown.
inline std::string spell(const WorkGraph& graph, const Wire& wire, Place place) {
  if (wire.node == kNoNode) return {};
  const WorkNode& node = graph[wire.node];
  if (wire.port == kControlPort) return '^' + node.name;
  if (place == Place::graph) {
    if (wire.port >= 0) return wire.port == 0 ? node.name : concat(node.name, ':', wire.port);
    return node.attr("_output_shapes").as_shapes().value_or({}).count() == 1 ? node.name : "";  // Its only output.
  }
  if (node.is_argument) return node.name;
  const bool has_one_output = node.def != nullptr && node.def->outputs.size() == 1 && wire.port >= 0;
  if (has_one_output) return concat(node.name, ':', node.def->outputs.front().name, ':', wire.port);
  return concat(node.name, tail(wire.text, wire.text.find(':')));
}

inline Result<NodeBuilder> build_node(const Draft& draft, const WorkGraph& graph, NodeId id, Place place) {
  const WorkNode& node = graph[id];
  NodeBuilder built = node.build(draft);
  for (const std::vector<Wire>* wires : {&node.inputs, &node.controls}) {
    for (const Wire& wire : *wires) {
      if (!built.inputs.emplace_back(spell(graph, wire, place)).empty()) continue;
      if (wire.node == kNoNode)
        return node_error(Errc::bad_graph, node, "its input ", in_quotes(wire.text), " names no node");
      return node_error(Errc::unsupported, node, "cannot tell which output of the op ", in_quotes(graph[wire.node].op),
                        " its input ", in_quotes(wire.text), " is; a custom op needs its definition");
    }
  }
  return built;
}

}  // namespace tfgraph_lite::detail::rewiring
