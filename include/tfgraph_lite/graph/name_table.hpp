#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// A node's place in its graph, counted from 0 in stored order.
using NodeId = std::uint32_t;
inline constexpr NodeId kNoNode = ~NodeId{0};

namespace detail {

/// Names are long and differ in a few characters anywhere, so this takes all of them, sixteen at a time.
inline std::uint64_t hash_name(std::string_view name) {
  const auto mix = [](std::uint64_t state, std::uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    return state ^ (state >> 32);
  };
  const auto word_at = [&](std::size_t start) { return load_native<std::uint64_t>(name.data() + start); };
  std::uint64_t even = name.size();
  std::uint64_t odd = 0x2545f4914f6cdd1d;
  if (kFastPaths && name.size() >= 16) {
    for (std::size_t start = 0; start < name.size() - 16; start += 16) {
      even = mix(even, word_at(start));
      odd = mix(odd, word_at(start + 8));
    }
    even = mix(even, word_at(name.size() - 16));
    odd = mix(odd, word_at(name.size() - 8));
  } else {
    for (const char c : name) odd = mix(odd, static_cast<unsigned char>(c));
  }
  return mix(even, odd << 1 | odd >> 63);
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

  /// Adds a name, unless an id from `least` on already has it. Ids must come in rising order.
  template <class NameOf>
  void insert(NodeId id, NodeId least, const NameOf& name_of) {
    if (state_ != State::hashed) return;
    const std::string_view name = name_of(id);
    const std::uint64_t hash = hash_name(name);
    std::uint32_t* slot = probe(name, hash, least, name_of);
    if (slot == nullptr) {
      state_ = State::flooded;
    } else if (*slot == kEmpty) {
      *slot = mark_of(hash) | (id + 1);
    }
  }

  /// The first id from `least` on with this name, or `kNoNode`. A flooded table may miss names until it is sorted.
  template <class NameOf>
  NodeId find(std::string_view name, NodeId least, const NameOf& name_of) const {
    if (state_ == State::sorted) return search(name, least, name_of);
    const std::uint32_t* slot = slots_.empty() ? nullptr : probe(name, hash_name(name), least, name_of);
    return slot == nullptr ? kNoNode : (*slot & id_mask_) - 1;
  }

  template <class NameOf>
  [[gnu::noinline]] void sort(NodeId id_count, const NameOf& name_of) {
    slots_ = slots_.subspan(0, id_count);
    for (NodeId id = 0; id < id_count; ++id) slots_[id] = id;
    const auto before = [&](NodeId a, NodeId b) { return comes_before(a, name_of(b), b, name_of); };
    std::make_heap(slots_.begin(), slots_.end(), before);  // Heapsort neither recurses nor has a bad case.
    std::sort_heap(slots_.begin(), slots_.end(), before);
    state_ = State::sorted;
  }

 private:
  enum class State : std::uint8_t { hashed, flooded, sorted };

  static constexpr std::uint32_t kEmpty = 0;
  static constexpr unsigned kLongestProbe = 128;  // By chance, about one name in 10^11 needs more.

  // A slot is an id plus one, under as many bits of the hash as there is room for. Those spare most comparisons.
  std::uint32_t mark_of(std::uint64_t hash) const { return static_cast<std::uint32_t>(hash) & ~id_mask_; }

  // The slot that has the name or where it would go, or null if that is too far from its home.
  template <class NameOf>
  std::uint32_t* probe(std::string_view name, std::uint64_t hash, NodeId least, const NameOf& name_of) const {
    auto index = static_cast<std::size_t>((hash >> 32) * slots_.size() >> 32);
    for (unsigned step = 0; step < kLongestProbe; ++step) {
      std::uint32_t& slot = slots_[index];
      const NodeId id = (slot & id_mask_) - 1;
      if (slot == kEmpty || ((slot & ~id_mask_) == mark_of(hash) && id >= least && name_of(id) == name)) return &slot;
      if (++index == slots_.size()) index = 0;
    }
    return nullptr;
  }

  template <class NameOf>
  static bool comes_before(NodeId id, std::string_view other_name, NodeId other, const NameOf& name_of) {
    const int order = name_of(id).compare(other_name);
    return order < 0 || (order == 0 && id < other);
  }

  template <class NameOf>
  [[gnu::noinline]] NodeId search(std::string_view name, NodeId least, const NameOf& name_of) const {
    const std::uint32_t* found = std::partition_point(
        slots_.begin(), slots_.end(), [&](NodeId id) { return comes_before(id, name, least, name_of); });
    return found != slots_.end() && name_of(*found) == name ? *found : kNoNode;
  }

  Span<std::uint32_t> slots_;
  std::uint32_t id_mask_ = 0;
  State state_ = State::hashed;
};

}  // namespace detail
}  // namespace tfgraph_lite
