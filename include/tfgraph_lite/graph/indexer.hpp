#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

#include "tfgraph_lite/graph/detail/index_builder.hpp"
#include "tfgraph_lite/stream/visitor.hpp"

namespace tfgraph_lite {

/// A visitor that indexes a graph in one pass over a stream, keeping only names, ops and edges.
/// Of a SavedModel it indexes the first meta graph. To do more in the same pass, derive from it and call its callbacks.
class Indexer : public Visitor {
 public:
  /// Takes all that is left of the arena until `finish`.
  explicit Indexer(Arena& arena, const Limits& limits = {}) : builder_(arena, limits) {}

  Flow node(const NodeView& whole) { return node_part(whole, true); }

  Flow node_part(const NodeView& part, bool is_last) {
    return add_inputs(part, is_last) && (!is_last || add_node(part)) ? Flow::next : Flow::stop;
  }

  static Flow end_meta_graph() { return Flow::stop; }

  /// The index, or `Errc::out_of_memory` if the arena ran out, which stops the stream. Call it once.
  Result<Graph> finish() { return builder_.finish(builder_.arrays().id_count, edge_count_, link); }

 private:
  friend class MetadataReader;

  static constexpr std::size_t kInputBytes = sizeof(detail::InputRecord), kKnownOps = 64;

  static void link(const detail::GraphArrays& arrays) {
    for (NodeId id = 0; id < arrays.node_count; ++id) {
      resolve_each(arrays, arrays.inputs(id));
      count_uses(arrays, arrays.inputs(id));
    }
    make_counts_starts(arrays);
    for (NodeId id = 0; id < arrays.node_count; ++id) list_uses(arrays, arrays.inputs(id));
  }

  bool add_inputs(const NodeView& part, bool is_last) {
    // A third more than is needed takes no more than these edges' uses will.
    const std::size_t count = record_.input_count + part.inputs().size();
    if ((is_last || count > input_capacity_) && !resize_inputs(is_last ? count : count + count / 3)) return false;
    for (const std::string_view text : part.inputs()) {
      const InputName name = parse_input(text);
      builder_.list_names();  // Making room may have emptied the table.
      detail::InputRecord input{builder_.arrays().find(name.node), name.port, builder_.arrays().id_count};
      if (!input.is_resolved()) {
        if (!builder_.make_room(0, text.size())) return false;
        input = detail::InputRecord::unresolved(copy(text), input.consumer);
      }
      new (builder_.arrays().input_at(record_.inputs_start) + record_.input_count++) detail::InputRecord(input);
    }
    return true;
  }

  // The same, for a caller that has copied some text since the node began, which moves with the rest.
  bool add_inputs(const NodeView& part, bool is_last, detail::Extent& copied) {
    const std::size_t capacity = input_capacity_;
    if (!add_inputs(part, is_last)) return false;
    if (capacity != 0 && copied.start > record_.inputs_start) {
      copied.start += static_cast<std::uint32_t>((input_capacity_ - capacity) * kInputBytes);
    }
    return true;
  }

  bool add_node(const NodeView& last_part) {
    if (!builder_.make_room(1, last_part.name().size() + last_part.op().size())) return false;
    record_.name = copy(last_part.name());
    record_.op = intern(last_part.op());
    builder_.add(record_, detail::hash_name(last_part.name()));
    edge_count_ += record_.input_count;
    record_ = {};
    input_capacity_ = 0;
    return true;
  }

  // A node's inputs lie together, in front of the text of those that name no node yet. That text moves out of their
  // way.
  bool resize_inputs(std::size_t capacity) {
    if (capacity == input_capacity_) return true;
    const std::uint64_t added =
        capacity > input_capacity_ ? std::uint64_t{capacity - input_capacity_} * kInputBytes : 0;
    if (!builder_.make_room(0, added + alignof(detail::InputRecord))) return false;
    if (input_capacity_ == 0) record_.inputs_start = builder_.align();
    const std::size_t from = record_.inputs_start + std::exchange(input_capacity_, capacity) * kInputBytes;
    const std::size_t to = record_.inputs_start + capacity * kInputBytes;
    builder_.move_tail(from, to);
    for (detail::InputRecord& input : Span(builder_.arrays().input_at(record_.inputs_start), record_.input_count)) {
      if (!input.is_resolved()) input.node += static_cast<std::uint32_t>(to - from);
    }
    return true;
  }

  detail::Extent copy(std::string_view text) {
    const std::uint32_t start = builder_.allocate(text.size());
    if (!text.empty()) std::memcpy(builder_.arrays().memory + start, text.data(), text.size());
    return {start, static_cast<std::uint32_t>(text.size())};
  }

  // A graph has few ops, so a small table shares nearly all of their text. Where it is full, the newcomer stays.
  detail::Extent intern(std::string_view op) {
    constexpr std::size_t kMostSteps = 16;
    std::size_t place = detail::hash_name(op);
    for (std::size_t step = 1;; ++step) {
      detail::Extent& known = known_ops_[place++ % kKnownOps];
      if (builder_.arrays().text(known) == op) return known;
      if (known.size == 0 || step == kMostSteps) return known = copy(op);
    }
  }

  detail::IndexBuilder builder_;
  detail::NodeRecord record_;  // Of the node that is arriving.
  std::size_t input_capacity_ = 0;
  std::uint32_t edge_count_ = 0;
  detail::Extent known_ops_[kKnownOps];
};

}  // namespace tfgraph_lite
