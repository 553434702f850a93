#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tfgraph_lite/infer/detail/fact_table.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"

namespace tfgraph_lite::detail::inference {

/// What evaluating a node counts for against the limits.
struct Charge {
  std::int64_t room_needed = 0;  ///< While its rule runs.
  std::int64_t room_kept = 0;
  std::int64_t work = 0;
  bool reads_node = false;  ///< The node's size is work too.
};

/// A node whose outputs followed from its kind and its inputs alone.
struct Precedent {
  std::uint32_t first_tensor = 0;
  Charge charge;
};

/// Finds an earlier node of the same kind that was given the same facts, and so has the same outputs.
class Precedents {
 public:
  explicit Precedents(std::size_t node_count) : known_(node_count) {}

  /// Null if none is remembered.
  const Precedent* find(std::uint32_t kind, Span<const FactId> inputs) const {
    const Entry* found = known_.find(hash_of(kind, inputs), [&](const Entry& entry) {
      return entry.kind == kind && entry.input_count == inputs.size() &&
             std::equal(inputs.begin(), inputs.end(), inputs_.data() + entry.first_input);
    });
    return found != nullptr ? &found->precedent : nullptr;
  }

  void add(std::uint32_t kind, Span<const FactId> inputs, const Precedent& precedent) {
    const auto first_input = static_cast<std::uint32_t>(inputs_.size());
    known_.add(hash_of(kind, inputs), {kind, first_input, static_cast<std::uint32_t>(inputs.size()), precedent});
    inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  }

 private:
  struct Entry {
    std::uint32_t kind = 0, first_input = 0, input_count = 0;
    Precedent precedent;
  };

  static std::uint64_t hash_of(std::uint32_t kind, Span<const FactId> inputs) {
    std::uint64_t hash = mixed(0, kind);
    for (const FactId input : inputs) hash = mixed(hash, input);
    return hash;
  }

  RecentValues<Entry> known_;
  std::vector<FactId> inputs_;
};

}  // namespace tfgraph_lite::detail::inference
