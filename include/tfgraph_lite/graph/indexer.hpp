#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>

#include "tfgraph_lite/graph/index_builder.hpp"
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
    if (!add_inputs(part)) return Flow::stop;
    if (!is_last) return Flow::next;
    if (!builder_.make_room(1, part.name().size() + part.op().size())) return Flow::stop;
    record_.name = copy(part.name());
    record_.op = intern(part.op());
    builder_.add(record_, detail::hash_name(part.name()));
    edge_count_ += record_.input_count;
    builder_.list_names();
    record_ = {};
    input_capacity_ = 0;
    return Flow::next;
  }

  static Flow end_meta_graph() { return Flow::stop; }

  /// The index, or `Errc::out_of_memory` if the arena ran out, which stops the stream. Call it once.
  Result<Graph> finish() { return builder_.finish(builder_.arrays().id_count, edge_count_, link); }

 private:
  static constexpr std::size_t kInputBytes = sizeof(detail::InputRecord);

  static void link(const detail::GraphArrays& arrays) {
    for (NodeId id = 0; id < arrays.node_count; ++id) {
      resolve_each(arrays, arrays.inputs(id));
      count_uses(arrays, arrays.inputs(id));
    }
    make_counts_starts(arrays);
    for (NodeId id = 0; id < arrays.node_count; ++id) list_uses(arrays, arrays.inputs(id));
  }

  bool add_inputs(const NodeView& part) {
    if (!make_room_for_inputs(record_.input_count + part.inputs().size())) return false;
    for (const std::string_view text : part.inputs()) {
      const InputName name = parse_input(text);
      detail::InputRecord input{builder_.arrays().find(name.node), name.port, builder_.arrays().id_count};
      if (!input.is_resolved()) {
        if (!builder_.make_room(0, text.size())) return false;
        input = detail::InputRecord::unresolved(copy(text), input.consumer);
      }
      new (builder_.arrays().input_at(record_.inputs_start) + record_.input_count++) detail::InputRecord(input);
    }
    return true;
  }

  // A node's inputs lie together. When it comes in parts they grow in place, or move and double if text is in the way.
  bool make_room_for_inputs(std::size_t count) {
    if (count <= input_capacity_) return true;
    const bool is_in_place =
        input_capacity_ != 0 && builder_.used() == record_.inputs_start + input_capacity_ * kInputBytes;
    const std::size_t added = is_in_place ? count - input_capacity_ : std::max(count, 2 * input_capacity_);
    if (!builder_.make_room(0, std::uint64_t{added} * kInputBytes + alignof(detail::InputRecord))) return false;
    const std::uint32_t start = builder_.allocate_inputs(added);
    input_capacity_ = is_in_place ? count : added;
    if (is_in_place) return true;
    std::byte* const memory = builder_.arrays().memory;
    std::memcpy(memory + start, memory + record_.inputs_start, record_.input_count * kInputBytes);
    record_.inputs_start = start;
    return true;
  }

  detail::Extent copy(std::string_view text) {
    const std::uint32_t start = builder_.allocate(text.size());
    if (!text.empty()) std::memcpy(builder_.arrays().memory + start, text.data(), text.size());
    return {start, static_cast<std::uint32_t>(text.size())};
  }

  // A graph has few ops, so remembering the last one seen for each hash shares nearly all of their text.
  detail::Extent intern(std::string_view op) {
    detail::Extent& recent = recent_ops_[detail::hash_name(op) % (sizeof recent_ops_ / sizeof *recent_ops_)];
    if (builder_.arrays().text(recent) != op) recent = copy(op);
    return recent;
  }

  detail::IndexBuilder builder_;
  detail::NodeRecord record_;  // Of the node that is arriving.
  std::size_t input_capacity_ = 0;
  std::uint32_t edge_count_ = 0;
  detail::Extent recent_ops_[64];
};

}  // namespace tfgraph_lite
