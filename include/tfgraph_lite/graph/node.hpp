#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/range.hpp"
#include "tfgraph_lite/graph/detail/arrays.hpp"
#include "tfgraph_lite/view/input.hpp"
#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite {

/// The port of an edge in a function when nothing could tell which port its `argument:index` is.
/// `parse_function_input` on the consumer's input gives those.
inline constexpr std::int32_t kUnknownPort = -2;

struct Edge;

namespace detail {
struct InputEdges;
struct ConsumerEdges;
struct OnPort;
}  // namespace detail

/// A node in an index. It is two words, and valid for as long as the index's memory.
class Node {
 public:
  /// No node: it converts to false, and has no name and no edges.
  Node() = default;

  explicit operator bool() const { return id_ != kNoNode; }
  bool operator==(const Node& other) const { return id_ == other.id_ && (!*this || arrays_ == other.arrays_); }
  bool operator!=(const Node& other) const { return !(*this == other); }

  NodeId id() const { return id_; }
  std::string_view name() const { return arrays_->text(record().name); }
  std::string_view op() const { return is_argument() ? "_Arg" : arrays_->text(record().op); }
  /// Whether this stands for one of a function's arguments.
  bool is_argument() const { return *this && id_ >= arrays_->node_count; }

  /// The stored node, for its attrs and device; making it costs a pass over its fields.
  /// It is empty for an argument, and in an index from a stream.
  NodeView view() const {
    const detail::Extent encoded = record().encoded;
    return detail::make_view<NodeView>(detail::Cursor(arrays_->text(encoded), arrays_->source_offset + encoded.start));
  }

  /// An edge for each input, in order. `Edge::node` is the producer.
  SizedRange<detail::InputEdges> inputs() const;
  /// One of those, in constant time. Its node is false if there is no such input.
  Edge input(std::size_t slot) const;
  /// An edge for each use of any output, control edges too, in stored order. `Edge::node` is the consumer.
  SizedRange<detail::ConsumerEdges> consumers() const;
  /// Only those that use one port, or `kControlPort`.
  Range<detail::Filtered<detail::ConsumerEdges, detail::OnPort>> consumers(std::int32_t port) const;

 private:
  friend struct detail::Access;

  Node(const detail::GraphArrays* arrays, NodeId node_id) : arrays_(arrays), id_(node_id) {}

  detail::NodeRecord record() const { return *this ? arrays_->node(id_) : detail::NodeRecord(); }

  const detail::GraphArrays* arrays_ = &detail::kNoArrays;
  NodeId id_ = kNoNode;
};

/// An edge, seen from one of its ends.
struct Edge {
  Node node;                    ///< The other end. False for an input that names no node.
  std::int32_t port = 0;        ///< The producer's output, or `kControlPort`.
  std::uint32_t slot = 0;       ///< Its place among the consumer's inputs.
  std::string_view unresolved;  ///< The input as written, if it names no node.

  bool is_control() const { return port == kControlPort; }
};

/// Tells the index what only op definitions can. `OpSet` is one.
class PortResolver {
 public:
  /// How many outputs a node has, or -1 if that is unknown.
  virtual std::int32_t output_count(const Node& node) const = 0;
  /// The port of the first tensor in a node's output argument, or -1 if that is unknown.
  virtual std::int32_t first_port(const Node& node, std::string_view argument) const = 0;

 protected:
  ~PortResolver() = default;
};

namespace detail {

struct InputEdges {
  using Value = Edge;

  Node consumer;
  std::uint32_t count = 0, slot = 0;

  std::size_t size() const { return count; }
  bool next(Edge& edge) {
    if (slot == count) return false;
    edge = consumer.input(slot++);
    return true;
  }
};

struct ConsumerEdges {
  using Value = Edge;

  const GraphArrays* arrays = nullptr;
  Span<const InputPlace> uses;
  std::size_t index = 0;

  std::size_t size() const { return uses.size(); }
  bool next(Edge& edge) {
    if (index == uses.size()) return false;
    const InputPlace place = uses[index++];
    const InputRecord input = *arrays->input_at(place);
    const std::uint32_t slot = (place - arrays->node(input.consumer).inputs_start) / std::uint32_t{sizeof input};
    edge = {Access::make<Node>(arrays, input.consumer), input.port, slot, {}};
    return true;
  }
};

struct OnPort {
  std::int32_t port = 0;

  bool operator()(const Edge& edge) const { return edge.port == port; }
};

}  // namespace detail

inline Edge Node::input(std::size_t slot) const {
  if (slot >= record().input_count) return {};
  const detail::InputRecord stored = arrays_->inputs(id_)[slot];
  if (stored.is_resolved()) return {Node(arrays_, stored.node), stored.port, static_cast<std::uint32_t>(slot), {}};
  const std::string_view text = arrays_->text(stored.text());
  return {Node(), parse_input(text).port, static_cast<std::uint32_t>(slot), text};
}

inline SizedRange<detail::InputEdges> Node::inputs() const {
  return SizedRange<detail::InputEdges>({*this, record().input_count});
}

inline SizedRange<detail::ConsumerEdges> Node::consumers() const {
  return SizedRange<detail::ConsumerEdges>({arrays_, *this ? arrays_->uses_of(id_) : Span<const detail::InputPlace>()});
}

inline Range<detail::Filtered<detail::ConsumerEdges, detail::OnPort>> Node::consumers(std::int32_t port) const {
  const detail::ConsumerEdges all{arrays_, *this ? arrays_->uses_of(id_) : Span<const detail::InputPlace>()};
  return Range<detail::Filtered<detail::ConsumerEdges, detail::OnPort>>({all, {port}});
}

}  // namespace tfgraph_lite
