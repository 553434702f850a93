#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "tfgraph_lite/base/arena.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/graph/link.hpp"

namespace tfgraph_lite::detail {

/// Lays a graph's arrays out in all that an arena has left, without knowing their sizes ahead:
///
///     | GraphArrays | inputs and copied text, growing up | free | node records | ends of uses | name table |
///
/// The records move down when they need room. `finish` adds the consumers and gives back what is free.
class IndexBuilder {
 public:
  static constexpr std::size_t kNodeBytes = sizeof(NodeRecord) + (1 + NameTable::kSlotsPerName) * sizeof(std::uint32_t);
  static constexpr std::size_t kEdgeBytes = sizeof(InputRecord) + sizeof(UseRecord);

  IndexBuilder(Arena& arena, const Limits& limits) : arena_(&arena), max_nodes_(limits.max_nodes) {
    const Span<std::byte> memory = arena.rest(alignof(GraphArrays)).subspan(0, InputRecord::kUnresolved - 1);
    arrays_.source = arrays_.memory = memory.data();
    size_ = memory.size() & ~(alignof(NodeRecord) - 1);
  }

  GraphArrays& arrays() { return arrays_; }
  std::size_t used() const { return used_; }
  Errc code() const { return code_; }

  /// Makes sure of room for `nodes` more nodes, and for `bytes` more of inputs and text.
  bool make_room(std::uint64_t nodes, std::uint64_t bytes) {
    const bool has_room = arrays_.id_count + nodes <= capacity_ && used_ + bytes + capacity_ * kNodeBytes <= size_;
    return code_ == Errc::ok && (has_room || rearrange(arrays_.id_count + nodes, used_ + bytes));
  }

  /// Each of these needs room to have been made.
  std::uint32_t allocate(std::size_t bytes) { return static_cast<std::uint32_t>(std::exchange(used_, used_ + bytes)); }
  std::uint32_t allocate_inputs(std::size_t count) {
    used_ += -used_ & (alignof(InputRecord) - 1);
    return allocate(count * sizeof(InputRecord));
  }
  void set_input(std::uint32_t inputs_start, std::size_t slot, InputRecord input) const {
    new (arrays_.memory + inputs_start + slot * sizeof(InputRecord)) InputRecord(input);
  }
  /// A function's arguments come after all of its nodes.
  NodeId add(const NodeRecord& record, bool is_argument = false) {
    arrays_.uses_ends[arrays_.id_count] = hash_name(arrays_.text(record.name));
    new (arrays_.nodes + arrays_.id_count) NodeRecord(record);
    arrays_.edge_count += record.input_count;
    arrays_.node_count += is_argument ? 0 : 1;
    return arrays_.id_count++;
  }

  /// Brings the name table up to date, so that `arrays().find` works.
  void list_names() {
    constexpr NodeId kAhead = 12;
    if (listed_ == 0) arrays_.names = NameTable({arrays_.uses_ends + capacity_, capacity_ * NameTable::kSlotsPerName});
    GraphArrays arrays = arrays_;  // A copy stays in registers.
    for (NodeId id = std::exchange(listed_, arrays.id_count); id < arrays.id_count; ++id) {
      if (kFastPaths && id + kAhead < arrays.id_count) arrays.names.expect(arrays.uses_ends[id + kAhead]);
      const NodeId least = id < arrays.node_count ? 0 : arrays.node_count;
      if (!arrays.names.insert(id, arrays.uses_ends[id], least, arrays)) may_have_duplicates_ = true;
    }
    arrays_.names = arrays.names;
  }

  /// Completes the index. `resolve(arrays, may_have_duplicates)` resolves the inputs that are still text,
  /// and counts each node's uses.
  template <class Resolve>
  Result<Graph> finish(const Resolve& resolve) {
    const std::uint32_t uses_start = allocate_inputs(0);
    const std::uint64_t needed = uses_start + std::uint64_t{arrays_.edge_count} * sizeof(UseRecord) +
                                 std::uint64_t{arrays_.id_count} * kNodeBytes;
    if (code_ == Errc::ok && needed > size_) fail(Errc::out_of_memory, needed);
    if (code_ != Errc::ok) return Error(code_, Error::kNoOffset, needed_);
    size_ = static_cast<std::size_t>(needed);
    move_nodes(arrays_.id_count);
    list_names();
    if (arrays_.names.is_flooded()) arrays_.names.sort(arrays_.id_count, arrays_);
    std::fill_n(arrays_.uses_ends, arrays_.id_count, 0);
    arrays_.uses = reinterpret_cast<UseRecord*>(arrays_.memory + uses_start);
    const GraphArrays* const arrays = new (arrays_.memory) GraphArrays(arrays_);
    resolve(*arrays, may_have_duplicates_);
    list_uses(*arrays);
    arena_->use_up_to(arrays_.memory + size_);
    return Access::make<Graph>(arrays);
  }

  /// `needed` counts from the start of the index.
  bool fail(Errc code, std::uint64_t needed = 0) {
    code_ = needed >= InputRecord::kUnresolved ? Errc::too_large : code;
    needed_ = code_ == Errc::out_of_memory ? arena_->used() + alignof(GraphArrays) - 1 + needed : 0;
    return false;
  }

 private:
  // The records take no more than half of the free space, so each move halves that or multiplies them: there are few.
  [[gnu::noinline]] bool rearrange(std::uint64_t nodes, std::uint64_t bytes) {
    if (nodes > max_nodes_) return fail(Errc::too_large);
    const std::uint64_t needed = bytes + nodes * kNodeBytes;
    if (needed > size_) return fail(Errc::out_of_memory, needed);
    const auto count = static_cast<std::size_t>(nodes);
    const std::size_t spare = std::min((size_ - static_cast<std::size_t>(needed)) / (2 * kNodeBytes), 3 * count + 64);
    move_nodes(std::min<std::size_t>(count + spare, max_nodes_));
    return true;
  }

  void move_nodes(std::size_t capacity) {
    auto* const nodes = reinterpret_cast<NodeRecord*>(arrays_.memory + size_ - capacity * kNodeBytes);
    auto* const hashes = reinterpret_cast<std::uint32_t*>(nodes + capacity);
    if (arrays_.id_count != 0) {
      const auto move_records = [&] { std::memmove(nodes, arrays_.nodes, arrays_.id_count * sizeof(NodeRecord)); };
      const bool is_down = nodes < arrays_.nodes;  // The array in front goes first, out of the other's way.
      if (is_down) move_records();
      std::memmove(hashes, arrays_.uses_ends, arrays_.id_count * sizeof(std::uint32_t));
      if (!is_down) move_records();
    }
    arrays_.nodes = nodes;
    arrays_.uses_ends = hashes;
    arrays_.names = NameTable();
    capacity_ = capacity;
    listed_ = 0;
  }

  GraphArrays arrays_;
  Arena* arena_;
  std::size_t size_ = 0;
  std::size_t used_ = sizeof(GraphArrays);
  std::size_t capacity_ = 0;
  std::uint64_t needed_ = 0;
  std::uint32_t max_nodes_;
  NodeId listed_ = 0;  // The ids below this are in the name table.
  Errc code_ = Errc::ok;
  bool may_have_duplicates_ = false;
};

}  // namespace tfgraph_lite::detail
