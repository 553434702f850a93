#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/detail/cost/arithmetic.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"

// What a schedule is made of.
namespace tfgraph_lite::detail::costing {

inline constexpr std::size_t kNone = ~std::size_t{0};

struct Step {
  BodyId body = kTopLevel;
  Node node;
  CostTotals totals;      ///< Its own, in one run of its body.
  CostTotals inner = {};  ///< Those of what it calls.
  unsigned faults = 0;    ///< A bit for each `UncountedReason`.

  void miss(UncountedReason reason) { faults |= 1U << static_cast<unsigned>(reason); }
};

/// A time at which memory is measured: as a step runs, or as its callee is at the peak of one `Stretch`.
struct Moment {
  std::size_t step = kNone;
  std::size_t run = kNone, moment = 0;  ///< The callee, and that peak.
  std::uint64_t bytes = 0;              ///< What the callee then holds.
};

/// An activation or a weight, which any number of tensors may stand for; or whatever a caller gives as an argument.
struct Buffer {
  enum class Kind : std::uint8_t { activation, weight, argument };

  /// The first step that computes with a buffer. If that is a call, also the callee and its argument.
  struct Reader {
    std::size_t step = kNone, run = kNone, argument = 0;
  };

  Kind kind = Kind::activation;
  std::size_t step = 0;  ///< Which makes it, or whose callee does.
  BodyId body = kTopLevel;
  Edge tensor = {};  ///< In that body, the one that it is named after.
  TensorType type = {};
  std::uint64_t bytes = 0, bytes_in_callee = 0;
  std::size_t first = 0, last = 0;  ///< The moments through which it lives.
  Reader reader = {};
  std::uint64_t items = 0, most_items = kMostCounted;  ///< Of a list.
};

/// The moments of a run between one argument's last use and the next one's.
struct Stretch {
  std::size_t last = 0, peak = 0;
  std::uint64_t bytes = 0;  ///< At the peak, without the arguments.
};

/// One run of a body, which stands for all calls that give it the same arguments.
struct Run {
  struct Call {
    std::size_t run = 0;
    std::uint64_t times = 0;  ///< How often its arithmetic counts.
  };

  Array<Step> steps;
  Array<Moment> moments;
  Array<Buffer> buffers;  ///< The arguments come first.
  std::vector<Call> calls;
  std::vector<std::size_t> results;  ///< A buffer for each.
  Array<Stretch> stretches;
  CostTotals totals;  ///< With all that it calls.
};

/// The totals of so many copies of something, whose arithmetic is done so many times in all. Weights are shared.
inline CostTotals repeated_totals(CostTotals totals, std::uint64_t copies, std::uint64_t times) {
  totals.nodes = product(totals.nodes, copies);
  totals.activation_bytes = product(totals.activation_bytes, copies);
  totals.macs = product(totals.macs, times);
  totals.flops = product(totals.flops, times);
  return totals;
}

/// Finds the most memory that a run holds in each stretch.
inline Array<Stretch> find_stretches(const Run& run) {
  std::vector<std::uint64_t> made(run.moments.size()), freed(made.size());
  std::vector<bool> ends_stretch(made.size());
  for (const Buffer& buffer : run.buffers) {
    if (buffer.kind == Buffer::Kind::argument) ends_stretch[buffer.last] = true;
    if (buffer.kind != Buffer::Kind::activation) continue;
    made[buffer.first] = sum(made[buffer.first], buffer.bytes);
    freed[buffer.last] = sum(freed[buffer.last], buffer.bytes);
  }
  Array<Stretch> stretches;
  std::uint64_t live = 0;
  for (std::size_t moment = 0; moment < made.size(); live -= std::min(live, freed[moment++])) {
    if (moment == 0 || ends_stretch[moment - 1]) stretches.push_back({moment, moment});
    live = sum(live, made[moment]);
    const std::uint64_t bytes = sum(live, run.moments[moment].bytes);
    if (bytes > stretches.back().bytes) stretches.back() = {moment, moment, bytes};
    stretches.back().last = moment;
  }
  return stretches;
}

/// A run while it is laid out, and the buffer that each of its tensors stands for.
struct Visit : Run {
  Visit(BodyId id, Inference known, const std::vector<Edge>& outputs, std::uint32_t calls_deep)
      : body(id), inference(std::move(known)), depth(calls_deep), first_tensor(1) {
    for (NodeId node = 0; node < inference.graph().id_count(); ++node) {
      first_tensor.push_back(first_tensor.back() + inference.outputs(node).size());
    }
    held.assign(first_tensor.back(), kNone);
    is_result.resize(held.size());
    for (const Edge& result : outputs) {
      if (const std::size_t* buffer = buffer_of(result))
        is_result[static_cast<std::size_t>(buffer - held.data())] = true;
    }
  }

  std::size_t outputs_of(const Node& node) const { return first_tensor[node.id() + 1] - first_tensor[node.id()]; }
  std::size_t* buffer_of(const Edge& edge) {
    const bool exists = edge.node && static_cast<std::size_t>(edge.port) < outputs_of(edge.node);
    return exists ? &held[first_tensor[edge.node.id()] + static_cast<std::size_t>(edge.port)] : nullptr;
  }
  std::size_t read(const Edge& edge) {
    const std::size_t* buffer = buffer_of(edge);
    return buffer != nullptr ? *buffer : kNone;
  }
  void give(const Node& node, std::size_t port, std::size_t buffer) {
    std::size_t* slot = buffer_of({node, static_cast<std::int32_t>(port), 0, {}});
    if (slot != nullptr && *slot == kNone) *slot = buffer;
  }

  void add_step(const Node& node) {
    moments.push_back({steps.size()});
    steps.push_back({body, node, {1}});
  }
  /// The latest step makes it, at the latest moment.
  std::size_t add_buffer(Buffer buffer) {
    buffer.step = steps.size() - 1;
    buffer.first = buffer.last = moments.size() - 1;
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  }
  /// Keeps a tensor until the latest moment is over.
  void hold(const Edge& tensor) {
    if (const std::size_t buffer = read(tensor); buffer != kNone) buffers[buffer].last = moments.size() - 1;
  }
  /// A list is as large as all that is stored in it.
  void store(std::size_t list, std::uint64_t items, Count item_bytes) {
    if (list == kNone || !item_bytes.is_known || buffers[list].kind == Buffer::Kind::weight)
      return steps.back().miss(UncountedReason::unknown_size);
    Buffer& buffer = buffers[list];
    items = std::min(items, buffer.most_items - buffer.items);
    buffer.items += items;
    buffer.bytes = sum(buffer.bytes, product(item_bytes.value, items));
  }

  BodyId body;
  Inference inference;
  std::uint32_t depth;
  std::vector<std::size_t> first_tensor;  // By node, and one more.
  std::vector<std::size_t> held;          // By tensor, its buffer.
  std::vector<bool> is_result;
};

}  // namespace tfgraph_lite::detail::costing
