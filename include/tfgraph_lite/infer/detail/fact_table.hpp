#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/detail/fact.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"

namespace tfgraph_lite::detail::inference {

/// A fact's number in a `FactTable`.
using FactId = std::uint32_t;

/// A fact for each tensor of a body. Most tensors are like many others, and share one.
class FactTable {
 public:
  /// The fact that says nothing, which each tensor has at first.
  static constexpr FactId kNothing = 0;

  void resize(std::size_t tensors) { ids_.resize(tensors, kNothing); }
  std::size_t size() const { return ids_.size(); }

  const Fact& operator[](std::size_t tensor) const { return facts_[ids_[tensor]]; }
  FactId id_of(std::size_t tensor) const { return ids_[tensor]; }
  const Fact& with_id(FactId id) const { return facts_[id]; }

  /// Gives a tensor the fact of another, which must not have been replaced.
  void share(std::size_t tensor, std::size_t other) { ids_[tensor] = ids_[other]; }

  /// Gives a tensor its first fact: an equal one that `known` finds, or else this. No fact may have been replaced yet.
  void set(std::size_t tensor, Fact& fact, RecentValues<FactId>& known) {
    const std::uint64_t hash = hash_of(fact);
    const FactId* equal = known.find(hash, [&](FactId id) { return are_equal(facts_[id], fact); });
    ids_[tensor] = equal != nullptr ? *equal : known.add(hash, add(fact));
    shared_count_ = facts_.size();
  }

  /// Gives a tensor a fact of its own, so that doing it many times takes no more memory.
  void replace(std::size_t tensor, Fact fact) {
    if (ids_[tensor] < shared_count_) {
      ids_[tensor] = add(fact);
    } else {
      facts_[ids_[tensor]] = std::move(fact);
    }
  }

 private:
  static std::uint64_t mix_in(std::uint64_t hash, const TensorType& type) {
    hash = mixed(mixed(hash, static_cast<std::uint64_t>(type.dtype)), static_cast<std::uint64_t>(type.shape.rank()));
    for (const std::int64_t size : type.shape) hash = mixed(hash, static_cast<std::uint64_t>(size));
    return hash;
  }

  static std::uint64_t hash_of(const Fact& fact) {
    std::uint64_t hash = mix_in(static_cast<std::uint64_t>(fact.doubt), fact.type);
    for (const Value& value : fact.values) hash = mixed(hash, static_cast<std::uint64_t>(value.value_or(-1)));
    for (const TensorType& type : fact.contents.types) hash = mix_in(hash, type);
    return mixed(hash, static_cast<std::uint64_t>(*fact.contents.length.otherwise(-1)));
  }

  static bool are_equal(const Fact& a, const Fact& b) {
    const Contents &x = a.contents, &y = b.contents;
    const bool are_as_long = x.length.known() ? x.length == y.length : !y.length.known();
    return a.type == b.type && a.doubt == b.doubt && a.values == b.values && x.types == y.types && are_as_long &&
           x.stored == y.stored;
  }

  FactId add(Fact& fact) {
    facts_.push_back(std::move(fact));
    return static_cast<FactId>(facts_.size() - 1);
  }

  std::vector<FactId> ids_;  // By tensor.
  std::deque<Fact> facts_ = std::deque<Fact>(1);
  std::size_t shared_count_ = 1;  // The facts after these have one tensor each.
};

}  // namespace tfgraph_lite::detail::inference
