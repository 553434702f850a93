#pragma once

#include <cstdint>
#include <string_view>

namespace tfgraph_lite {

/// What running an op does besides giving its outputs.
enum class OpEffect : std::uint8_t {
  none,      ///< Its outputs follow from its inputs and attrs.
  random,    ///< It draws numbers from a generator of its own.
  check,     ///< It stops the run if its inputs are wrong.
  creates,   ///< It gives the handle of a resource.
  reads,     ///< It reads the resources that it is given, and leaves them as they are.
  assigns,   ///< It replaces the whole value of the variable at input 0 by input 1.
  fills,     ///< It replaces all that the table or iterator at input 0 holds.
  writes,    ///< It may change any resource that it is given.
  calls,     ///< Whatever its functions do.
  restores,  ///< It reads a checkpoint.
  outside,   ///< It takes from or gives to the world outside the graph: a feed, a file, a device, a clock.
  unknown,   ///< It is none of TensorFlow's ops, and may do anything.
};

/// What an op whose effect is `creates` creates.
enum class ResourceKind : std::uint8_t { none, variable, table, queue, iterator, other };

/// An op's part in TensorFlow 1's branches and loops. Each `Ref` op has the part of its plain namesake.
enum class FlowRole : std::uint8_t { none, branch, merge, enter, exit, next_iteration, loop_condition, trigger };

/// What may be assumed of an op, whatever its inputs and attrs.
struct OpTraits {
  OpEffect effect = OpEffect::unknown;
  ResourceKind resource = ResourceKind::none;
  FlowRole flow = FlowRole::none;
  /// As TensorFlow's registry says. It runs such a node in a function even if no result needs it.
  bool is_stateful = false;
  /// Each run of it makes a new resource, which no name leads to.
  bool is_anonymous = false;
  /// Its outputs are its first input, unchanged; for IdentityN each input, and for Merge any one.
  bool passes_on = false;
  /// It stands for a tensor that is fed.
  bool is_placeholder = false;
  /// It tells a compiler how values are quantized, so it stays even where its result is known.
  bool is_never_folded = false;

  /// Whether it may be computed early, once for two, or not at all.
  bool is_pure() const { return effect == OpEffect::none && flow == FlowRole::none; }
  /// Whether it is known to change a resource that it is given.
  bool changes_resource() const {
    return effect == OpEffect::assigns || effect == OpEffect::fills || effect == OpEffect::writes;
  }
};

/// The traits of one of TensorFlow's ops. Those of any other op, a function's name included, assume nothing.
OpTraits op_traits(std::string_view op);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/ops/detail/traits.ipp"
#endif
