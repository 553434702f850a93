#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "tfgraph_lite/base/arena.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/graph/detail/link.hpp"

namespace tfgraph_lite::detail {

/// Lays a graph's arrays out in all that an arena has left, without knowing their sizes ahead:
///
///     | GraphArrays | inputs and copied text, growing up | free | ends of uses | name table | node records |
///
/// The records grow down, and the two arrays in front of them move down when they need room. `finish` adds the
/// consumers and gives back what is free.
class IndexBuilder {
 public:
  static constexpr std::size_t kNodeBytes = sizeof(NodeRecord) + (1 + NameTable::kSlotsPerName) * sizeof(std::uint32_t);
  static constexpr std::size_t kEdgeBytes = sizeof(InputRecord) + sizeof(InputPlace);

  /// The size of an index that copies no text.
  static std::uint64_t size_for(std::uint64_t ids, std::uint64_t edges) {
    return sizeof(GraphArrays) + ids * kNodeBytes + edges * kEdgeBytes;
  }

  IndexBuilder(Arena& arena, const Limits& limits) : arena_(&arena), max_nodes_(limits.max_nodes) {
    const Span<std::byte> memory = arena.rest(alignof(GraphArrays)).subspan(0, InputRecord::kUnresolved - 1);
    arrays_.source = arrays_.memory = memory.data();
    size_ = memory.size() & ~(alignof(NodeRecord) - 1);
    arrays_.nodes_end = reinterpret_cast<NodeRecord*>(memory.data() + size_);
  }

  GraphArrays& arrays() { return arrays_; }
  std::size_t used() const { return used_; }
  Errc code() const { return code_; }

  /// Makes sure of room for `nodes` more nodes, and for `bytes` more of inputs and text.
  bool make_room(std::uint32_t nodes, std::uint64_t bytes) {
    return has_room(nodes, bytes) || rearrange(std::uint64_t{arrays_.id_count} + nodes, used_ + bytes);
  }
  [[gnu::always_inline]] bool has_room(std::uint32_t nodes, std::uint64_t bytes) const {
    return arrays_.id_count + nodes <= capacity_ && used_ + bytes < free_end_;
  }

  /// Each of these needs room to have been made.
  std::uint32_t allocate(std::size_t bytes) { return static_cast<std::uint32_t>(std::exchange(used_, used_ + bytes)); }
  /// Where inputs can start.
  InputPlace align() {
    used_ += -used_ & (alignof(InputRecord) - 1);
    return static_cast<InputPlace>(used_);
  }
  /// Moves all that was allocated from `from` on to `to`, up or down.
  void move_tail(std::size_t from, std::size_t to) {
    std::memmove(arrays_.memory + to, arrays_.memory + from, used_ - from);
    used_ = used_ - from + to;
  }
  /// A function's arguments come after all of its nodes.
  [[gnu::always_inline]] NodeId add(const NodeRecord& record, std::uint32_t hash) {
    const NodeId id = arrays_.id_count++;
    arrays_.uses_ends[id] = hash;
    new (&arrays_.node(id)) NodeRecord(record);
    return id;
  }

  /// Brings the name table up to date, so that `arrays().find` works.
  [[gnu::noinline]] void list_names() {
    constexpr std::size_t kAhead = 16;
    if (listed_ == 0) arrays_.names = NameTable({arrays_.uses_ends + capacity_, capacity_ * NameTable::kSlotsPerName});
    const NameTable names = arrays_.names;  // Copies stay in registers.
    const Span<const std::uint32_t> hashes(arrays_.uses_ends, arrays_.id_count);
    for (NodeId id = std::exchange(listed_, arrays_.id_count); id < hashes.size(); ++id) {
      if constexpr (kFastPaths) {
        if (id + kAhead < hashes.size()) names.expect(hashes[id + kAhead]);
        if (names.insert_if_clearly_new(id, hashes[id])) continue;
      }
      list_name(id);
    }
  }
  bool may_have_duplicates() const { return may_have_duplicates_; }

  /// Completes the index. `link(arrays)` resolves the inputs that are still text, and lists the uses.
  template <class Link>
  Result<Graph> finish(std::uint32_t node_count, std::uint32_t edge_count, const Link& link) {
    arrays_.node_count = node_count;
    arrays_.edge_count = edge_count;
    const std::uint32_t uses_start = align();
    const std::uint64_t needed = uses_start + std::uint64_t{arrays_.edge_count} * sizeof(InputPlace) +
                                 std::uint64_t{arrays_.id_count} * kNodeBytes;
    if (code_ == Errc::ok && needed > size_) fail(Errc::out_of_memory, needed);
    if (code_ != Errc::ok) return Error(code_, Error::kNoOffset, needed_);
    const bool has_spare =
        size_ - needed >= alignof(GraphArrays);  // Not so in an arena of the size that was asked for.
    if (has_spare) size_ = static_cast<std::size_t>(needed);
    move_hashes(arrays_.id_count);
    if (has_spare) move_records();
    list_names();
    if (arrays_.names.is_flooded()) arrays_.names.sort(arrays_.id_count, arrays_);
    std::fill_n(arrays_.uses_ends, arrays_.id_count, 0);
    arrays_.uses = reinterpret_cast<InputPlace*>(arrays_.memory + uses_start);
    const GraphArrays* const arrays = new (arrays_.memory) GraphArrays(arrays_);
    link(*arrays);
    arena_->use_up_to(arrays_.memory + size_);
    return Access::make<Graph>(arrays);
  }

  /// `needed` counts from the start of the index.
  bool fail(Errc code, std::uint64_t needed = 0) {
    code_ = needed >= InputRecord::kUnresolved ? Errc::too_large : code;
    needed_ = code_ == Errc::out_of_memory ? arena_->used() + alignof(GraphArrays) - 1 + needed : 0;
    free_end_ = 0;
    return false;
  }

 private:
  [[gnu::noinline]] void list_name(NodeId id) {
    const NodeId least = id < arrays_.node_count ? 0 : arrays_.node_count;  // An argument may have a node's name.
    if (!arrays_.names.insert(id, arrays_.uses_ends[id], least, arrays_)) may_have_duplicates_ = true;
  }

  // The records take no more than half of the free space, so each move halves that or multiplies them: there are few.
  [[gnu::noinline]] bool rearrange(std::uint64_t nodes, std::uint64_t bytes) {
    if (code_ != Errc::ok) return false;
    if (nodes > max_nodes_) return fail(Errc::too_large);
    const std::uint64_t needed = bytes + nodes * kNodeBytes;
    if (needed > size_) return fail(Errc::out_of_memory, needed);
    const auto count = static_cast<std::size_t>(nodes);
    const std::size_t spare = std::min((size_ - static_cast<std::size_t>(needed)) / (2 * kNodeBytes), 3 * count + 64);
    move_hashes(std::min<std::size_t>(count + spare, max_nodes_));
    return true;
  }

  void move_hashes(std::size_t capacity) {
    const std::size_t start = size_ - capacity * kNodeBytes;
    auto* const hashes = reinterpret_cast<std::uint32_t*>(arrays_.memory + start);
    if (arrays_.id_count != 0) std::memmove(hashes, arrays_.uses_ends, arrays_.id_count * sizeof(std::uint32_t));
    arrays_.uses_ends = hashes;
    arrays_.names = NameTable();
    free_end_ = start + 1;
    capacity_ = capacity;
    listed_ = 0;
  }

  void move_records() {
    auto* const end = reinterpret_cast<NodeRecord*>(arrays_.memory + size_);
    const std::size_t count = arrays_.id_count;
    std::memmove(end - count, std::exchange(arrays_.nodes_end, end) - count, count * sizeof(NodeRecord));
  }

  GraphArrays arrays_;
  Arena* arena_;
  std::size_t size_ = 0;
  std::size_t used_ = sizeof(GraphArrays);
  std::size_t free_end_ = 0;  // Just above what `used_` may reach; 0 after an error.
  std::size_t capacity_ = 0;
  std::uint64_t needed_ = 0;
  std::uint32_t max_nodes_;
  NodeId listed_ = 0;  // The ids below this are in the name table.
  Errc code_ = Errc::ok;
  bool may_have_duplicates_ = false;
};

}  // namespace tfgraph_lite::detail
