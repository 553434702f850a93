#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/array.hpp"

namespace tfgraph_lite::detail {

/// Adds a number to a hash.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t number) {
  return ((hash ^ hash >> 32) + number + 1) * 0x9e3779b97f4a7c15;
}

/// Finds values again by their hash, so that work need not be repeated. It forgets the oldest of those that collide, so
/// each call takes constant time and its memory is bounded, whatever it is given.
template <class Value>
class RecentValues {
 public:
  /// `expected` is about the most that will be added.
  explicit RecentValues(std::size_t expected) {
    std::size_t sets = 1;
    while (sets < kMostSets && sets * kWays < expected) sets *= 2;
    sets_.resize(sets);
  }

  /// A value with this hash for which `is_wanted(value)` holds, or null. It is valid until the next `add`.
  template <class Test>
  const Value* find(std::uint64_t hash, const Test& is_wanted) const {
    const Set& set = sets_[place_of(hash)];
    for (std::size_t way = 0; way < kWays; ++way) {
      if (set.marks[way] == mark_of(hash) && is_wanted(set.values[way])) return &set.values[way];
    }
    return nullptr;
  }

  const Value& add(std::uint64_t hash, Value value) {
    Set& set = sets_[place_of(hash)];
    const std::size_t way = set.added++ % kWays;
    set.marks[way] = mark_of(hash);
    return set.values[way] = std::move(value);
  }

 private:
  static constexpr std::size_t kWays = 4, kMostSets = 1024;

  struct Set {
    std::uint32_t marks[kWays] = {};  // 0 where there is no value yet.
    std::uint32_t added = 0;
    Value values[kWays] = {};
  };

  static std::uint32_t mark_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 16) | 1U; }
  std::size_t place_of(std::uint64_t hash) const { return static_cast<std::size_t>(hash >> 48) & (sets_.size() - 1); }

  Array<Set> sets_;
};

}  // namespace tfgraph_lite::detail
