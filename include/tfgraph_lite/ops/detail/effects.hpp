#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite::detail {

/// What running some nodes may do besides giving their outputs. Every rewrite and analysis asks this one rule.
class Effects {
 public:
  enum Kind : std::uint8_t {
    kChecks = 1,
    kReadsState = 2,
    kWritesState = 4,
    kDrawsSeeded = 8,     ///< It uses up random numbers that are the same in each session.
    kOutside = 16,        ///< It touches the world outside the graph, or runs what cannot be followed.
    kVaries = 32,         ///< Another run may give other results, though the variables are the same.
    kNamesResource = 64,  ///< It finds a resource by a name.
    kInFlow = 128,        ///< It may be in a branch or loop of TensorFlow 1, and so run many times or never.
  };
  /// The kinds whose running can be noticed, so that whatever depends on them must go on doing so.
  static constexpr unsigned kActs = kChecks | kWritesState | kDrawsSeeded | kOutside;

  constexpr Effects() = default;
  constexpr explicit Effects(unsigned kinds) : kinds_(static_cast<std::uint8_t>(kinds)) {}

  /// Those of an op, apart from the functions that it runs and the seed that it is given.
  static constexpr Effects of(const OpTraits& op) {
    if (op.flow != FlowRole::none) return Effects(kInFlow);
    if (op.is_placeholder || op.effect == OpEffect::none || op.effect == OpEffect::calls) return {};
    if (op.changes_resource()) return Effects(kReadsState | kWritesState);
    if (op.effect == OpEffect::random) return Effects(kVaries);
    if (op.effect == OpEffect::check) return Effects(kChecks);
    if (op.effect == OpEffect::reads) return Effects(kReadsState);
    if (op.effect == OpEffect::unknown) return Effects(kChecks | kReadsState | kWritesState | kOutside | kVaries);
    if (op.effect != OpEffect::creates)
      return Effects(op.effect == OpEffect::outside && op.is_stateful ? kOutside | kVaries : unsigned{kOutside});
    if (op.is_anonymous) return {};
    return Effects(op.resource == ResourceKind::variable ? unsigned{kNamesResource} : kNamesResource | kVaries);
  }

  /// The same with its seed. `Node` is whatever has `attr`.
  template <class Node>
  static Effects of(const OpTraits& op, const Node& node) {
    const auto has = [&](const char* seed) { return node.attr(seed).as_int().value_or(0) != 0; };
    return op.effect == OpEffect::random && (has("seed") || has("seed2")) ? Effects(kVaries | kDrawsSeeded) : of(op);
  }

  constexpr bool has(unsigned any_of_kinds) const { return (kinds_ & any_of_kinds) != 0; }
  constexpr Effects& operator|=(Effects other) { return *this = Effects(unsigned{kinds_} | other.kinds_); }

 private:
  std::uint8_t kinds_ = 0;
};

/// Whether a function runs a node even if no result needs it, and that can be noticed.
constexpr bool has_side_effect(const OpTraits& op, bool is_defined) {
  return (op.is_stateful || !is_defined) && (op.effect == OpEffect::calls || Effects::of(op).has(Effects::kActs));
}

/// Whether TensorFlow turns an If, Case or While into Switch and Merge nodes before it runs. Each output then depends
/// only on the inputs that lead to it, and not on the functions' control outputs; any other node needs all its inputs.
template <class Node>
bool is_lowered(const OpTraits& op, const Node& node) {
  return op.effect == OpEffect::calls && node.attr("_lower_using_switch_merge").as_bool().value_or(false);
}

/// Whether an op takes the next batch out of a queue, an iterator or a staging area.
inline bool takes_batch(std::string_view op) {
  return is_among(op,
                  "QueueDequeue QueueDequeueV2 QueueDequeueMany QueueDequeueManyV2 QueueDequeueUpTo QueueDequeueUpToV2 "
                  "IteratorGetNext IteratorGetNextSync MultiDeviceIteratorGetNextFromShard Unstage InfeedDequeue "
                  "InfeedDequeueTuple");
}

/// Whether an op's result depends only on its input's shape.
inline bool reads_only_shape(std::string_view op) {
  return is_among(op, "Shape ShapeN Size Rank ZerosLike OnesLike VariableShape");
}

}  // namespace tfgraph_lite::detail
