#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/pool.hpp"
#include "tfgraph_lite/infer/detail/fact.hpp"

namespace tfgraph_lite::detail::inference {

/// A fact's number in a `FactTable`.
using FactId = std::uint32_t;

/// A fact for each tensor of a body. Most tensors are like many others, and share one.
class FactTable {
 public:
  /// The fact that says nothing, which each tensor has at first.
  static constexpr FactId kNothing = 0;

  FactTable() { facts_.emplace_back(); }
  void resize(std::size_t tensors) { ids_.resize(tensors, kNothing); }
  std::size_t size() const { return ids_.size(); }

  const Fact& operator[](std::size_t tensor) const { return facts_[ids_[tensor]]; }
  FactId id_of(std::size_t tensor) const { return ids_[tensor]; }
  const Fact& with_id(FactId id) const { return facts_[id]; }

  /// Takes a fact for `share` to give to any number of tensors. No fact may have been replaced yet.
  FactId add_shared(Fact& fact) {
    shared_count_ = facts_.size() + 1;
    return add(fact);
  }
  void share(std::size_t tensor, FactId id) { ids_[tensor] = id; }

  /// Gives a tensor a fact of its own, so that doing it many times takes no more memory.
  void replace(std::size_t tensor, Fact fact) {
    if (ids_[tensor] < shared_count_) {
      ids_[tensor] = add(fact);
    } else {
      facts_[ids_[tensor]] = std::move(fact);
    }
  }

 private:
  FactId add(Fact& fact) {
    facts_.emplace_back(std::move(fact));
    return static_cast<FactId>(facts_.size() - 1);
  }

  std::vector<FactId> ids_;  // By tensor.
  Pool<Fact> facts_;
  std::size_t shared_count_ = 1;  // The facts after these have one tensor each.
};

}  // namespace tfgraph_lite::detail::inference
