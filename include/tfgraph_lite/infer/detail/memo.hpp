#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tfgraph_lite/infer/detail/fact_table.hpp"
#include "tfgraph_lite/infer/detail/plan.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"

namespace tfgraph_lite::detail::inference {

/// What evaluating a node counts for against the limits.
struct Charge {
  std::int64_t room_needed = 0;  ///< While its rule runs.
  std::int64_t room_kept = 0;
  std::int64_t work = 0;
  bool reads_node = false;  ///< The node's size is work too.
};

/// The caches of a pass's first sweep, which change no result. Equal facts are stored once, and so have one id; a node
/// that has the kind and the input ids of an earlier one then has its outputs too.
class Memo {
 public:
  Memo(const Plan& plan, FactTable& facts)
      : plan_(plan), facts_(facts), known_facts_(plan.order.size()), results_(plan.order.size() - plan.steps.size()) {}

  /// Gives a node the outputs of an earlier one, and tells what those cost. Null if none that fits in `room` is known.
  const Charge* recall(NodeId id, Span<const FactId> inputs, std::int64_t room) {
    if (!plan_.step_of(id).repeats) return nullptr;
    const std::uint32_t kind = plan_.kinds->kind_of(id);
    const Entry* found = results_.find(hash_of(kind, inputs), [&](const Entry& entry) {
      return entry.kind == kind && entry.input_count == inputs.size() &&
             std::equal(inputs.begin(), inputs.end(), inputs_.data() + entry.first_input);
    });
    if (found == nullptr || found->charge.room_needed > room) return nullptr;
    for (std::size_t port = 0; port < to_size(plan_.outputs_of(id)); ++port)
      facts_.share(plan_.first_tensor[id] + port, facts_.id_of(found->first_tensor + port));
    return &found->charge;
  }

  /// Moves a node's outputs into the table. `is_general` says that they follow from its kind and inputs alone.
  void store(NodeId id, Span<const FactId> inputs, Span<Fact> outputs, const Charge& charge, bool is_general) {
    const std::uint32_t first = plan_.first_tensor[id], kind = plan_.kinds->kind_of(id);
    for (std::size_t port = 0; port < outputs.size(); ++port) facts_.share(first + port, intern(outputs[port]));
    if (!is_general || !plan_.step_of(id).repeats) return;
    const auto start = static_cast<std::uint32_t>(inputs_.size()), size = static_cast<std::uint32_t>(inputs.size());
    results_.add(hash_of(kind, inputs), {kind, start, size, first, charge});
    inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  }

 private:
  struct Entry {
    std::uint32_t kind = 0, first_input = 0, input_count = 0, first_tensor = 0;
    Charge charge;
  };

  static std::uint64_t hash_of(std::uint32_t kind, Span<const FactId> inputs) {
    std::uint64_t hash = mixed(0, kind);
    for (const FactId input : inputs) hash = mixed(hash, input);
    return hash;
  }

  static std::uint64_t mix_in(std::uint64_t hash, const TensorType& type) {
    hash = mixed(mixed(hash, static_cast<std::uint64_t>(type.dtype)), static_cast<std::uint64_t>(type.shape.rank()));
    for (const std::int64_t size : type.shape) hash = mixed(hash, static_cast<std::uint64_t>(size));
    return hash;
  }

  FactId intern(Fact& fact) {
    std::uint64_t hash = mix_in(static_cast<std::uint64_t>(fact.doubt), fact.type);
    for (const Value& value : fact.values) hash = mixed(hash, static_cast<std::uint64_t>(value.value_or(-1)));
    for (const TensorType& type : fact.contents.types) hash = mix_in(hash, type);
    hash = mixed(hash, static_cast<std::uint64_t>(*fact.contents.length.otherwise(-1)));
    const FactId* equal = known_facts_.find(hash, [&](FactId id) {
      const Fact& known = facts_.with_id(id);
      const Contents &x = known.contents, &y = fact.contents;
      return known.type == fact.type && known.doubt == fact.doubt && known.values == fact.values &&
             x.types == y.types && (x.length.known() ? x.length == y.length : !y.length.known()) &&
             x.stored == y.stored;
    });
    return equal != nullptr ? *equal : known_facts_.add(hash, facts_.add_shared(fact));
  }

  const Plan& plan_;
  FactTable& facts_;
  RecentValues<FactId> known_facts_;
  RecentValues<Entry> results_;
  std::vector<FactId> inputs_;  // Those of each entry, side by side.
};

}  // namespace tfgraph_lite::detail::inference
