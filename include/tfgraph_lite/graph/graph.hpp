#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/graph/node.hpp"

namespace tfgraph_lite {
namespace detail {

struct NodeRun {
  using Value = Node;

  const GraphArrays* arrays = nullptr;
  NodeId id = 0, end = 0;

  std::size_t size() const { return end - id; }
  bool next(Node& node) {
    if (id == end) return false;
    node = Access::make<Node>(arrays, id++);
    return true;
  }
};

struct HasOp {
  std::string_view text;
  bool is_exact = true;

  bool operator()(const Node& node) const { return is_exact ? node.op() == text : contains(node.op(), text); }
};

struct IsDuplicate {
  const GraphArrays* arrays = nullptr;

  bool operator()(const Node& node) const { return arrays->find(node.name()) != node.id(); }
};

struct HasUnresolvedInput {
  bool operator()(const Node& node) const {
    for (const Edge& input : node.inputs()) {
      if (!input.node) return true;
    }
    return false;
  }
};

}  // namespace detail

class OwnedGraph;

/// The index of a graph or of a function's body: names, producers and consumers. It is one pointer, valid for as long
/// as the memory it was built in and, unless it came from a stream, the model's bytes. `index` and `Indexer` build one.
class Graph {
 public:
  /// A graph of no nodes.
  Graph() = default;
  /// A temporary `OwnedGraph` would take the memory with it.
  template <class Owned, class = std::enable_if_t<std::is_same_v<const Owned, const OwnedGraph>>>
  Graph(Owned&&) = delete;
  template <class Owned, class = std::enable_if_t<std::is_same_v<const Owned, const OwnedGraph>>>
  Graph& operator=(Owned&&) = delete;

  std::size_t node_count() const { return arrays_->node_count; }
  /// The size for an array with an element for each `NodeId`: the nodes, then a function's arguments.
  std::size_t id_count() const { return arrays_->id_count; }
  /// The inputs of all nodes, resolved or not.
  std::size_t edge_count() const { return arrays_->edge_count; }

  /// In stored order.
  SizedRange<detail::NodeRun> nodes() const& { return SizedRange<detail::NodeRun>({arrays_, 0, arrays_->node_count}); }
  /// A function's arguments, in order, as nodes with the op `_Arg` and one output. None for a GraphDef.
  SizedRange<detail::NodeRun> arguments() const& {
    return SizedRange<detail::NodeRun>({arrays_, arrays_->node_count, arrays_->id_count});
  }

  /// Each is false if there is no such node. Where a name is used twice, the first node has it.
  Node node(NodeId id) const& { return id < arrays_->id_count ? detail::Access::make<Node>(arrays_, id) : Node(); }
  Node find(std::string_view name) const& { return node(arrays_->find(name)); }

  /// The producer and port that an input such as `x:1` or `^x` would name. In a function, ports need a resolver.
  /// If it names no node, the edge's `unresolved` is `input` itself.
  Edge find_tensor(std::string_view input, const PortResolver* resolver = nullptr) const& {
    const InputName name = arrays_->is_function ? parse_function_input(input) : parse_input(input);
    Edge edge{{}, name.port, 0, {}};
    const bool may_be_argument = arrays_->is_function && name.argument.empty() && !edge.is_control();
    if (may_be_argument) edge.node = node(arrays_->find(name.node, arrays_->node_count));
    if (!edge.node) edge.node = find(name.node);
    if (!edge.node) edge.unresolved = input;
    if (!edge.node || name.argument.empty() || edge.is_control()) return edge;
    const std::int32_t first = resolver != nullptr ? resolver->first_port(edge.node, name.argument) : -1;
    const bool is_known = first >= 0 && name.port <= std::numeric_limits<std::int32_t>::max() - first;
    edge.port = is_known ? first + name.port : kUnknownPort;
    return edge;
  }

  /// Short for `find(name).inputs()` and `find(name).consumers()`.
  auto producers(std::string_view name) const& { return find(name).inputs(); }
  auto consumers(std::string_view name) const& { return find(name).consumers(); }

  /// The nodes for which `test(node)` holds. `Test` must be default-constructible.
  template <class Test>
  Range<detail::Filtered<detail::NodeRun, Test>> nodes_where(const Test& test) const& {
    return Range<detail::Filtered<detail::NodeRun, Test>>({{arrays_, 0, arrays_->node_count}, test});
  }
  /// These filters are lazy and take one pass, so the text that they are given must outlive the range.
  auto nodes_with_op(std::string_view op) const& { return nodes_where(detail::HasOp{op, true}); }
  auto nodes_with_op_containing(std::string_view text) const& { return nodes_where(detail::HasOp{text, false}); }
  /// The nodes whose name an earlier node has. No edge leads from them.
  auto duplicate_nodes() const& { return nodes_where(detail::IsDuplicate{arrays_}); }
  /// The nodes that have an input which names no node.
  auto nodes_with_unresolved_inputs() const& { return nodes_where(detail::HasUnresolvedInput()); }

 private:
  friend struct detail::Access;

  explicit Graph(const detail::GraphArrays* arrays) : arrays_(arrays) {}

  const detail::GraphArrays* arrays_ = &detail::kNoArrays;
};

}  // namespace tfgraph_lite
