#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/pool.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/count_rounds.hpp"
#include "tfgraph_lite/rewrite/detail/passes/lowered_inputs.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Inlines the body of a While once for each round, if its condition follows from constants.
///
///     While(0, x, cond: i < 2, body: f)   ->   f(f(0, x)), inlined
///
/// Each output still depends on the effects that it did, in every round.
class UnrollLoops final : public Pass {
 public:
  UnrollLoops(std::size_t most_rounds, Room& room) : most_rounds_(std::max<std::size_t>(most_rounds, 1)), room_(room) {}

  std::string_view name() const override { return "unroll_loops"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!is_loop(node) || has_failed_) return false;
    const Unrolling plan = plan_for(graph, node);
    if (!plan.obstacle.empty() || !room_.take(plan.rounds * plan.bytes, plan.bytes)) return false;
    const std::size_t first_new = graph.id_count();
    if (unroll(graph, node, plan.rounds)) return true;
    has_failed_ = true;
    for (std::size_t id = graph.id_count(); id > first_new; --id) {  // A function would run the stateful ones.
      if (const NodeRef added = graph.node(static_cast<NodeId>(id - 1))) added.become("NoOp").set_controls({});
    }
    return false;
  }

  static bool is_loop(const NodeRef& node) { return node.computes({"While", "StatelessWhile"}); }

  /// Why a loop has stayed.
  std::string obstacle(const MutableGraph& graph, const NodeRef& loop) const {
    const Unrolling plan = plan_for(graph, loop);
    return plan.obstacle.empty() ? "its body is too large or cannot be inlined" : plan.obstacle;
  }

 private:
  Unrolling plan_for(const MutableGraph& graph, const NodeRef& loop) const {
    const std::vector<Call> calls = bound_calls(loop);
    if (calls.size() != 2) return {"it is malformed"};
    const std::size_t place = calls[0].kind == CallKind::loop_body ? 0 : 1, count = loop.input_count();
    const Result<MutableGraph> body = graph.function(calls[place].function);
    const Result<MutableGraph> condition = graph.function(calls[1 - place].function);
    if (!body || !condition || count == 0 || body->arguments().size() != count || body->results().size() != count ||
        condition->arguments().size() != count || condition->results().size() != 1)
      return {"its functions do not fit it"};
    const LoopParts parts{loop.inputs(), body->results(), condition->arguments(), body->arguments(),
                          condition->results()[0]};
    Unrolling plan = count_rounds(graph, parts, body->nodes(), most_rounds_);
    if (!plan.obstacle.empty()) return plan;

    EffectFinder& effects = shared_effects(graph);
    for (const NodeRef& node : condition->nodes()) {
      if (effects.of(node).has(Effects::kActs)) return {"its condition has side effects"};
    }
    // Each copy of a random op would start the same sequence. Callers share the generators of a loop that is not
    // lowered.
    if (plan.rounds != 0 && effects.in_functions(loop).has(Effects::kDrawsSeeded) &&
        (plan.rounds > 1 || (!is_lowered(loop) && effects.callers().of(Handles::body(*body)).size() != 1)))
      return {"it draws seeded random numbers"};
    return plan;
  }

  // False, with the loop as it was, if its body cannot be inlined.
  bool unroll(const MutableGraph& graph, const NodeRef& loop, std::size_t rounds) {
    const std::vector<Call> calls = bound_calls(loop);
    const Call& body = calls[calls[0].kind == CallKind::loop_body ? 0 : 1];
    if (!inliner_) inliner_.emplace(graph, UnclearPorts::make_do);
    std::vector<TensorRef> values = loop.inputs();
    std::vector<NodeRef> gate = loop.controls();
    for (const NodeRef& control : graph.controls_for({values[0]})) gate.push_back(control);
    Pool<std::vector<TensorRef>> history;  // For each slot, its value before each round and after the last.
    for (const TensorRef& value : values) history.emplace_back().push_back(value);
    for (std::size_t round = 0; round < rounds; ++round) {
      const NodeRef call = graph.add(concat(loop.name(), "/round_", round), "StatefulPartitionedCall", values);
      call.set_attr("f", renamed(body.ref, body.function)).set_controls(gate);
      call.set_attr("Tin", loop.attr("T")).set_attr("Tout", loop.attr("T"));
      const Status status =
          inliner_->inline_whole(graph, call, is_lowered(loop) ? CallStyle::lowered : CallStyle::whole);
      if (!status || may_call(call.traits())) return false;
      values = call.inputs();
      for (std::size_t slot = 0; slot < values.size(); ++slot) history[slot].push_back(values[slot]);
      gate = {call.become("NoOp")};
      for (const NodeRef& control : graph.controls_for({values[0]})) call.add_control(control);
      // The next round starts after all of this one, unless the loop is lowered.
      for (const NodeRef& control : is_lowered(loop) ? std::vector<NodeRef>() : graph.controls_for(values))
        call.add_control(control);
    }
    connect_outputs(graph, loop, history, gate);
    return true;
  }

  static void connect_outputs(const MutableGraph& graph, const NodeRef& loop,
                              const Pool<std::vector<TensorRef>>& history, std::vector<NodeRef> gate) {
    std::vector<TensorRef> last;
    std::vector<NodeRef> done(history.size());  // For each slot, the effects before its values, if there are any.
    for (std::size_t slot = 0; slot < history.size(); ++slot) {
      last.push_back(history[slot].back());
      const std::vector<NodeRef> controls = graph.controls_for(history[slot]);
      if (!controls.empty()) done[slot] = graph.add(concat(loop.name(), "/done"), "NoOp").set_controls(controls);
    }
    const bool has_effects = std::any_of(done.begin(), done.end(), [](const NodeRef& node) { return bool{node}; });
    const std::vector<DType> dtypes = dtypes_attr(loop, "T");
    const bool is_split = is_lowered(loop) && !loop.is_root() && dtypes.size() == last.size();
    LoweredInputs lowered;
    for (std::size_t slot = 0; is_split && slot < last.size(); ++slot) {
      const auto port = static_cast<std::int32_t>(slot);
      if (loop.output(port).uses().empty()) continue;
      const NodeRef output = graph.add(concat(loop.name(), "/output_", slot), "Identity", {last[slot]});
      output.set_attr("T", dtypes[slot]).set_controls(gate);
      for (const std::size_t needed : has_effects ? lowered.of(graph, loop, port) : std::vector<std::size_t>()) {
        if (done[needed]) output.add_control(done[needed]);
      }
      graph.replace_uses(loop.output(port), output.output());
    }
    for (const NodeRef& node : done) {
      if (node) gate.push_back(node);
    }
    become_relay(loop, last, is_split ? std::vector<DType>() : dtypes);
    loop.set_controls(gate);
  }

  std::size_t most_rounds_;
  Room& room_;
  std::optional<Inliner> inliner_;
  bool has_failed_ = false;
};

}  // namespace tfgraph_lite::detail
