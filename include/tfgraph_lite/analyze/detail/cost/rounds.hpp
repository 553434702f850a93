#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tfgraph_lite/analyze/detail/callees.hpp"
#include "tfgraph_lite/analyze/detail/cost/arithmetic.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"

// How often a loop goes round, where its condition holds counters against limits that are known.
namespace tfgraph_lite::detail::costing {

using MaybeNumber = std::optional<std::int64_t>;

inline MaybeNumber scalar_on(const Inference& inference, const Edge& edge) {
  const std::vector<MaybeNumber> values = inference.elements_of(edge);
  return values.size() == 1 ? values[0] : std::nullopt;
}

/// The tensor that this one is a copy of, through a few Identity and Switch nodes.
inline Edge original_of(Edge edge) {
  for (int hops = 0; hops < 16 && is_among(edge.node.op(), "Identity Switch"); ++hops) edge = edge.node.input(0);
  return edge;
}

/// What each round adds, if `next` is `counter` plus or minus a known number.
inline MaybeNumber step_of(const Inference& inference, const Node& counter, const Edge& next) {
  const Node node = original_of(next).node;
  if (!is_among(node.op(), "Add AddV2 Sub")) return std::nullopt;
  const bool is_first = original_of(node.input(0)).node == counter;
  if (!is_first && (node.op() == "Sub" || original_of(node.input(1)).node != counter)) return std::nullopt;
  const MaybeNumber step = scalar_on(inference, node.input(is_first ? 1 : 0));
  return step && node.op() == "Sub" ? -*step : step;
}

struct Counter {
  MaybeNumber start, step;
};

/// Inference follows only numbers that a double holds exactly, so nothing here overflows.
inline Count rounds_until(std::int64_t gap, std::int64_t step) {
  if (gap <= 0) return {};
  return Count::of(step > 0 ? (gap + step - 1) / step : -1);
}

/// `counter_of(node)` says how a loop's variable changes. `depth` bounds the conditions that are joined by `and`.
template <class CounterOf>
Count rounds_while(const Inference& inference, const Edge& condition, const CounterOf& counter_of, int depth = 3) {
  const Node test = original_of(condition).node;
  if (test.op() == "LogicalAnd" && depth > 0) {
    const Count a = rounds_while(inference, test.input(0), counter_of, depth - 1);
    const Count b = rounds_while(inference, test.input(1), counter_of, depth - 1);
    return {std::min(a.value, b.value), a.is_known && b.is_known};
  }
  const bool is_less = is_among(test.op(), "Less LessEqual");
  if (!is_less && !is_among(test.op(), "Greater GreaterEqual")) return {0, false};
  const std::int64_t inclusive = is_among(test.op(), "LessEqual GreaterEqual") ? 1 : 0;
  for (const std::size_t slot : {0U, 1U}) {
    const Counter counter = counter_of(original_of(test.input(slot)).node);
    const MaybeNumber limit = scalar_on(inference, test.input(1 - slot));
    if (!counter.start || !counter.step || !limit) continue;
    const std::int64_t sign = is_less == (slot == 0) ? 1 : -1;
    return rounds_until(sign * (*limit - *counter.start) + inclusive, sign * *counter.step);
  }
  return {0, false};
}

/// Of a TensorFlow 1 loop, given its LoopCond.
inline Count rounds_of_frame(const Inference& inference, const Node& loop_cond) {
  return rounds_while(inference, loop_cond.input(0), [&](const Node& merge) {
    if (merge.op() != "Merge" || merge.input(1).node.op() != "NextIteration") return Counter();
    return Counter{scalar_on(inference, merge.input(0)), step_of(inference, merge, merge.input(1).node.input(0))};
  });
}

/// The TensorFlow 1 loops of one body.
class Loops {
 public:
  struct Loop {
    Count rounds;
    std::uint64_t all_rounds = 1;  ///< Times those of the loops around it, with one for an unknown number.
    std::size_t last_moment = 0;
  };

  explicit Loops(const Inference& inference) : frames_(inference.graph()) {
    for (NodeId index = 0; index < frames_.loop_count(); ++index) {
      const Frames::Loop& frame = frames_.loop(index);
      const Count count = rounds_of_frame(inference, inference.graph().node(frame.condition));
      const std::uint64_t outer = frame.outer != Frames::kNoLoop ? loops_[frame.outer].all_rounds : 1;
      loops_.push_back({count, product(outer, count.is_known ? count.value : 1)});
    }
  }

  /// The innermost around a node, or null.
  Loop* around(NodeId id) { return frames_.is_in_loop(id) ? &loops_[frames_.loop_of(id)] : nullptr; }

 private:
  Frames frames_;
  std::vector<Loop> loops_;
};

inline Count rounds_of_while(const Inference& caller, const Node& loop, const Callee& condition, const Callee& body) {
  if (condition.results->size() != 1) return {0, false};
  return rounds_while(condition.inference, condition.results->front(), [&](const Node& argument) {
    const std::size_t index = argument.id() - condition.inference.graph().node_count();
    if (!argument.is_argument() || index >= body.results->size()) return Counter();
    const Graph& graph = body.inference.graph();
    const Node counter = graph.node(static_cast<NodeId>(graph.node_count() + index));
    return Counter{scalar_on(caller, loop.input(index)), step_of(body.inference, counter, (*body.results)[index])};
  });
}

inline Count rounds_of_for(const Inference& caller, const Node& loop) {
  const MaybeNumber start = scalar_on(caller, loop.input(0)), limit = scalar_on(caller, loop.input(1));
  const MaybeNumber step = scalar_on(caller, loop.input(2));
  if (!start || !limit || !step) return {0, false};
  return *step > 0 ? rounds_until(*limit - *start, *step) : rounds_until(*start - *limit, -*step);
}

}  // namespace tfgraph_lite::detail::costing
