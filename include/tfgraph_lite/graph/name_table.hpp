#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/hashing.hpp"
#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/detail/vectors.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// A node's place in its graph, counted from 0 in stored order.
using NodeId = std::uint32_t;
inline constexpr NodeId kNoNode = ~NodeId{0};

namespace detail {

template <class NameOf>
bool is_named_before(NodeId id, std::string_view other_name, NodeId other, const NameOf& name_of) {
  const int order = name_of(id).compare(other_name);
  return order < 0 || (order == 0 && id < other);
}

/// Fills `ids` with the ids from 0 up, in order of name.
template <class NameOf>
void sort_ids_by_name(Span<NodeId> ids, const NameOf& name_of) {
  for (NodeId id = 0; id < ids.size(); ++id) ids[id] = id;
  const auto before = [&](NodeId a, NodeId b) { return is_named_before(a, name_of(b), b, name_of); };
  std::make_heap(ids.begin(), ids.end(), before);  // Heapsort neither recurses nor has a bad case.
  std::sort_heap(ids.begin(), ids.end(), before);
}

/// Finds ids by name. The names are not stored: `name_of(id)` gives them.
///
/// It is open-addressed and at most half full. The core has no randomness to seed its hash, so names can be made to
/// collide; a probe that grows too long marks the table as flooded, and `sort` then makes it a sorted array.
class NameTable {
 public:
  static constexpr std::size_t kSlotsPerName = 2;

  NameTable() = default;
  /// An empty table for ids below `slots.size() / kSlotsPerName`.
  explicit NameTable(Span<std::uint32_t> slots) : slots_(slots) {
    for (std::uint32_t& slot : slots) slot = kEmpty;
    while (id_mask_ < slots.size() / kSlotsPerName) id_mask_ = id_mask_ << 1 | 1;
  }

  bool is_flooded() const { return state_ == State::flooded; }

  /// Starts fetching the slot that a name with this hash is looked for in.
  [[gnu::always_inline]] void expect(std::uint32_t hash) const {
    prefetch(slots_.data(), home_of(hash) * sizeof(std::uint32_t));
  }

  /// Adds a name. False if an id from `least` on already has it, or the table is flooded. Ids must rise.
  template <class NameOf>
  bool insert(NodeId id, std::uint32_t hash, NodeId least, const NameOf& name_of) {
    std::uint32_t* slot = state_ == State::hashed ? probe(name_of(id), hash, least, name_of) : nullptr;
    if (slot == nullptr) state_ = State::flooded;
    if (slot == nullptr || *slot != kEmpty) return false;
    *slot = mark_of(hash) | (id + 1);
    return true;
  }

  /// The fast path of `insert`, which reads no name. If false, nothing was done.
  [[gnu::always_inline]] bool insert_if_clearly_new(NodeId id, std::uint32_t hash) const {
    std::uint32_t* const slot = first_stop(hash);
    if (rarely(slot == nullptr || *slot != kEmpty)) return false;
    *slot = mark_of(hash) | (id + 1);
    return true;
  }

  /// The first id from `least` on with this name, or `kNoNode`. A flooded table may miss names until it is sorted.
  template <class NameOf>
  NodeId find(std::string_view name, std::uint32_t hash, NodeId least, const NameOf& name_of) const {
    if (state_ == State::sorted) return search(name, least, name_of);
    const std::uint32_t* slot = slots_.empty() ? nullptr : probe(name, hash, least, name_of);
    return slot == nullptr ? kNoNode : (*slot & id_mask_) - 1;
  }

  /// The fast path of `find`, which reads no name: the first id that it would compare with, or `kNoNode` if there is
  /// none. Where it cannot tell, it guesses 0, so the table must not be empty.
  [[gnu::always_inline]] NodeId guess(std::uint32_t hash) const {
    const std::uint32_t* const slot = state_ == State::sorted ? nullptr : first_stop(hash);
    return slot == nullptr ? 0 : (*slot & id_mask_) - 1;
  }

  template <class NameOf>
  [[gnu::noinline]] void sort(NodeId id_count, const NameOf& name_of) {
    slots_ = slots_.subspan(0, id_count);
    sort_ids_by_name(slots_, name_of);
    state_ = State::sorted;
  }

 private:
  enum class State : std::uint8_t { hashed, flooded, sorted };

  static constexpr std::uint32_t kEmpty = 0;
  static constexpr unsigned kLongestProbe = 128;  // By chance, about one name in 10^11 needs more.

  // A slot is an id plus one, under as many bits of the hash as there is room for. Those spare most comparisons.
  std::uint32_t mark_of(std::uint32_t hash) const { return hash * (id_mask_ + 1); }
  std::size_t home_of(std::uint32_t hash) const {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots_.size() >> 32);
  }

  // The first slot that is empty or has the hash's mark, if that is near its home; or null.
  [[gnu::always_inline]] std::uint32_t* first_stop(std::uint32_t hash) const {
    std::size_t index = home_of(hash);
    for (unsigned step = 0; step < 4 && !rarely(index + 4 > slots_.size()); ++step, index += 4) {
      const unsigned place = first_zero_or(mark_of(hash), ~id_mask_, &slots_[index]);
      if (place != 4) return &slots_[index + place];
    }
    return nullptr;
  }

  // The slot that has the name or where it would go, or null if that is too far from its home.
  template <class NameOf>
  std::uint32_t* probe(std::string_view name, std::uint32_t hash, NodeId least, const NameOf& name_of) const {
    std::size_t index = home_of(hash);
    for (unsigned step = 0; step < kLongestProbe; ++step) {
      std::uint32_t& slot = slots_[index];
      const NodeId id = (slot & id_mask_) - 1;
      if (slot == kEmpty || ((slot & ~id_mask_) == mark_of(hash) && id >= least && is_same_text(name_of(id), name)))
        return &slot;
      if (++index == slots_.size()) index = 0;
    }
    return nullptr;
  }

  template <class NameOf>
  [[gnu::noinline]] NodeId search(std::string_view name, NodeId least, const NameOf& name_of) const {
    const std::uint32_t* found = std::partition_point(
        slots_.begin(), slots_.end(), [&](NodeId id) { return is_named_before(id, name, least, name_of); });
    return found != slots_.end() && name_of(*found) == name ? *found : kNoNode;
  }

  Span<std::uint32_t> slots_;
  std::uint32_t id_mask_ = 0;
  State state_ = State::hashed;
};

}  // namespace detail
}  // namespace tfgraph_lite
