#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "tfgraph_lite/base/arena.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/graph/graph.hpp"

namespace tfgraph_lite::detail {

/// Lays a graph's arrays out in all that an arena has left, without knowing their sizes ahead:
///
///     | GraphArrays | inputs and copied text, growing up | free | node records | name table |
///
/// The records and the table move down when they need room. `finish` adds the consumers and gives back the rest.
class IndexBuilder {
 public:
  static constexpr std::size_t kNodeBytes = sizeof(NodeRecord) + NameTable::kSlotsPerName * sizeof(std::uint32_t);
  static constexpr std::size_t kEdgeBytes = sizeof(InputRecord) + sizeof(UseRecord);
  static constexpr std::size_t kFixedBytes = sizeof(GraphArrays) + alignof(GraphArrays);

  IndexBuilder(Arena& arena, const Limits& limits) : arena_(&arena), max_nodes_(limits.max_nodes) {
    const Span<std::byte> memory = arena.rest(alignof(GraphArrays)).subspan(0, InputRecord::kUnresolved - 1);
    arrays_.source = arrays_.memory = memory.data();
    size_ = memory.size() & ~(alignof(NodeRecord) - 1);
  }

  GraphArrays& arrays() { return arrays_; }
  bool failed() const { return code_ != Errc::ok; }

  /// Makes sure of room for `nodes` more nodes, and for `bytes` more of inputs and text.
  bool make_room(std::uint64_t nodes, std::uint64_t bytes) {
    const bool has_room = arrays_.id_count + nodes <= capacity_ && used_ + bytes + capacity_ * kNodeBytes <= size_;
    return !failed() && (has_room || rearrange(arrays_.id_count + nodes, used_ + bytes));
  }
  /// Makes room for exactly the whole graph, so that nothing need move again.
  void reserve(std::uint64_t nodes, std::uint64_t edges) {
    const std::uint64_t needed = used_ + nodes * kNodeBytes + edges * kEdgeBytes;
    if (needed < size_) size_ = static_cast<std::size_t>(needed);
    rearrange(nodes, used_ + edges * kEdgeBytes);
  }

  /// Each of these needs room to have been made.
  std::uint32_t allocate(std::size_t bytes) {
    const auto start = static_cast<std::uint32_t>(used_);
    used_ += bytes;
    return start;
  }
  std::uint32_t allocate_inputs(std::size_t count) {
    used_ += -used_ & (alignof(InputRecord) - 1);
    return allocate(count * sizeof(InputRecord));
  }
  void set_input(std::uint32_t inputs_start, std::size_t slot, InputRecord input) {
    new (arrays_.memory + inputs_start + slot * sizeof(InputRecord)) InputRecord(input);
  }
  void add_node(const NodeRecord& record) {
    add_id(record, 0);
    arrays_.edge_count += record.input_count;
    ++arrays_.node_count;
  }
  /// Arguments come after all nodes.
  void add_argument(Extent name) { add_id({name, {}, {}, sizeof(GraphArrays)}, arrays_.node_count); }

  std::size_t used() const { return used_; }

  /// An input's producer if that has been added already, as it usually has; otherwise an unresolved record.
  InputRecord resolve_early(std::string_view input) const {
    const InputName name = parse_input(input);
    return {arrays_.find(name.node), name.port};
  }

  Result<Graph> finish(const PortResolver* resolver) {
    const std::uint32_t uses_start = allocate_inputs(0);
    const std::uint64_t end_of_uses = uses_start + std::uint64_t{arrays_.edge_count} * sizeof(UseRecord);
    const std::uint64_t needed = end_of_uses + std::uint64_t{arrays_.id_count} * kNodeBytes;
    if (!failed() && needed > size_) fail(Errc::out_of_memory, needed);
    if (failed()) return Error(code_, Error::kNoOffset, needed_);
    size_ = static_cast<std::size_t>(needed);
    move_nodes(arrays_.id_count);
    if (arrays_.names.is_flooded()) arrays_.names.sort(arrays_.id_count, arrays_);
    arrays_.uses = reinterpret_cast<UseRecord*>(arrays_.memory + uses_start);
    const GraphArrays* const arrays = new (arrays_.memory) GraphArrays(arrays_);
    count_uses(Graph(arrays), resolver);
    list_uses();
    arena_->use_up_to(arrays_.memory + size_);
    return Graph(arrays);
  }

  bool fail(Errc code, std::uint64_t needed = 0) {
    code_ = code;
    needed_ = needed == 0 ? 0 : arena_->used() + needed + alignof(GraphArrays) - 1;
    return false;
  }

 private:
  void add_id(const NodeRecord& record, NodeId least) {
    new (arrays_.nodes + arrays_.id_count) NodeRecord(record);
    arrays_.names.insert(arrays_.id_count++, least, arrays_);
  }

  // The records take no more than half of the free space, so each move halves that or doubles them: there are few.
  [[gnu::noinline]] bool rearrange(std::uint64_t nodes, std::uint64_t bytes) {
    if (nodes > max_nodes_) return fail(Errc::too_large);
    const std::uint64_t needed = bytes + nodes * kNodeBytes;
    if (needed > size_) return fail(Errc::out_of_memory, needed);
    const auto count = static_cast<std::size_t>(nodes);
    const std::size_t spare = std::min((size_ - static_cast<std::size_t>(needed)) / (2 * kNodeBytes), count + 64);
    move_nodes(std::min<std::size_t>(count + spare, max_nodes_));
    return true;
  }

  void move_nodes(std::size_t capacity) {
    auto* const nodes = reinterpret_cast<NodeRecord*>(arrays_.memory + size_ - capacity * kNodeBytes);
    if (nodes == arrays_.nodes && capacity == capacity_) return;
    if (arrays_.id_count != 0) std::memmove(nodes, arrays_.nodes, arrays_.id_count * sizeof(NodeRecord));
    arrays_.nodes = nodes;
    capacity_ = capacity;
    arrays_.names =
        NameTable({reinterpret_cast<std::uint32_t*>(nodes + capacity), capacity * NameTable::kSlotsPerName});
    for (NodeId id = 0; id < arrays_.id_count; ++id) {
      arrays_.names.insert(id, id < arrays_.node_count ? 0 : arrays_.node_count, arrays_);
    }
  }

  // Also resolves the inputs that name a later node.
  void count_uses(const Graph& graph, const PortResolver* resolver) const {
    for (NodeId id = 0; id < arrays_.node_count; ++id) {
      for (InputRecord& input : arrays_.inputs(id)) {
        if (!input.is_resolved()) {
          const Edge edge = graph.find_tensor(arrays_.text(input.text()), resolver);
          if (!edge.node) continue;
          input = {edge.node.id(), edge.port};
        }
        ++arrays_.nodes[input.node].uses_end;
      }
    }
  }

  // A counting sort: each node's count becomes its start, which moves up to its end as its uses are listed.
  void list_uses() const {
    std::uint32_t start = 0;
    for (NodeRecord& node : Span<NodeRecord>(arrays_.nodes, arrays_.id_count)) {
      start += node.uses_end;
      node.uses_end = start - node.uses_end;
    }
    for (NodeId id = 0; id < arrays_.node_count; ++id) {
      std::uint32_t slot = 0;
      for (const InputRecord& input : arrays_.inputs(id)) {
        if (input.is_resolved()) new (arrays_.uses + arrays_.nodes[input.node].uses_end++) UseRecord{id, slot};
        ++slot;
      }
    }
  }

  GraphArrays arrays_;
  Arena* arena_;
  std::size_t size_ = 0;
  std::size_t used_ = sizeof(GraphArrays);
  std::size_t capacity_ = 0;
  std::uint64_t needed_ = 0;
  std::uint32_t max_nodes_;
  Errc code_ = Errc::ok;
};

}  // namespace tfgraph_lite::detail
