#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/count_rounds.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Copies the nodes of a TensorFlow 1 loop once for each round, if its condition follows from constants.
///
///     Enter -> Merge -> Switch -> f -> NextIteration, Exit   =>   f -> f        with an Identity for each of the
///     others
class UnrollFrames final : public Pass {
 public:
  UnrollFrames(std::size_t most_rounds, Room& room)
      : most_rounds_(std::max<std::size_t>(most_rounds, 1)), room_(room) {}

  std::string_view name() const override { return "unroll_frames"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"LoopCond"})) return false;
    Frame frame;
    const Unrolling plan = plan_for(graph, node, frame);
    if (!plan.obstacle.empty() || !room_.take(plan.rounds * plan.bytes, plan.bytes)) return false;
    unroll(graph, node, frame, plan.rounds);
    return true;
  }

  /// Why the loop of a LoopCond has stayed.
  std::string obstacle(const MutableGraph& graph, const NodeRef& condition) const {
    Frame frame;
    const Unrolling plan = plan_for(graph, condition, frame);
    return plan.obstacle.empty() ? "its body is too large" : plan.obstacle;
  }

 private:
  struct Frame {
    std::vector<NodeRef> nodes, enters, exits;  // The first has neither of the others.
  };

  static bool is_variable(const NodeRef& node) {
    return node.op() == "Merge" && node.input(1).node().op() == "NextIteration";
  }

  // All that some nodes depend on within their loop, its Enter nodes included.
  static std::vector<NodeRef> inside(std::vector<NodeRef> nodes) {
    KeyTable seen;
    for (const NodeRef& node : nodes) seen.add(node.id());
    for (std::size_t next = 0; next < nodes.size();) {
      const NodeRef node = nodes[next++];
      for (const NodeRef& producer : node.op() == "Enter" ? std::vector<NodeRef>() : producers_of(node)) {
        if (seen.insert(producer.id())) nodes.push_back(producer);
      }
    }
    return nodes;
  }

  Unrolling plan_for(const MutableGraph& graph, const NodeRef& condition, Frame& frame) const {
    constexpr const char* kOdd = "it is not built as tf.while_loop builds one";
    if (!graph.name().empty()) return {"it is TensorFlow 1's kind of loop in a function"};
    std::vector<NodeRef> switches;
    for (const Use& use : condition.output().uses()) {
      if (use.node.op() != "Switch" || use.slot != 1) return {kOdd};
      switches.push_back(use.node);
      for (const Use& last : use.node.output(0).uses()) {
        if (!last.node.computes({"Exit"}) || last.node.has_controls()) return {kOdd};
        frame.exits.push_back(last.node);
      }
    }
    if (frame.exits.empty()) return {kOdd};
    LoopParts parts;
    bool draws = false;
    for (const NodeRef& node : inside(switches)) {
      if (node.op() == "Exit" || (node.op() == "LoopCond" && node != condition)) return {"a loop inside it stays"};
      if (!node.is_in_flow() || node.is_fed() || node.is_root() || is_ref(node.output().dtype())) return {kOdd};
      (node.op() == "Enter" ? frame.enters : frame.nodes).push_back(node);
      draws = draws || shared_effects(graph).of(node).has(Effects::kDrawsSeeded);
      if (!is_variable(node)) continue;
      if (node.input_count() != 2 || node.input(0).node().op() != "Enter" || !node.output(1).uses().empty())
        return {kOdd};
      parts.starts.push_back(node.input(0));
      parts.next.push_back(node.input(1).node().input(0));
      parts.in_body.push_back(node);
    }
    parts.in_condition = parts.in_body;
    parts.goes_on = condition.input(0);
    const Unrolling plan = count_rounds(graph, parts, frame.nodes, most_rounds_);
    // The condition runs once more than the body, and each copy of a random op would start the same sequence.
    return plan.obstacle.empty() && draws ? Unrolling{"it draws seeded random numbers"} : plan;
  }

  // Gives the copies, by the place of their originals. `last` has those of the round before, if there was one.
  static std::vector<NodeRef> copy_round(const MutableGraph& graph, const NodeRef& condition, const Frame& frame,
                                         const KeyTable& places, const std::vector<NodeRef>& last, std::size_t round) {
    const auto is_gate = [&](const NodeRef& node) {
      return node.op() == "Switch" && node.input(1).node() == condition;
    };
    std::vector<NodeRef> copies;
    for (const NodeRef& node : frame.nodes) {
      const std::string name = concat(node.name(), "/round_", round);
      const bool is_relay = node == condition || is_variable(node) || is_gate(node) || node.op() == "NextIteration";
      copies.push_back(is_relay ? graph.add(name, "Identity").set_attr("T", node.output().dtype())
                                : graph.add_copy(name, node));
    }
    const auto copy_of = [&](const NodeRef& node) {
      return node.op() == "Enter" ? node : copies[places.find(node.id())];
    };
    for (std::size_t place = 0; place < copies.size(); ++place) {
      const NodeRef& node = frame.nodes[place];
      std::vector<TensorRef> inputs = node.inputs();
      for (TensorRef& input : inputs) input = copy_of(input.node()).output(is_gate(input.node()) ? 0 : input.port());
      if (is_variable(node) && !last.empty()) inputs[0] = last[places.find(node.input(1).node().id())].output();
      if (is_variable(node) || is_gate(node)) inputs.resize(1);
      copies[place].set_inputs(inputs);
      if (is_gate(node)) copies[place].add_control(copy_of(condition));
      for (const NodeRef& control : node.controls()) copies[place].add_control(copy_of(control));
    }
    return copies;
  }

  // Of the copy after the last round only the condition is used. An Exit keeps the effects of all that it depended on.
  static void unroll(const MutableGraph& graph, const NodeRef& condition, const Frame& frame, std::size_t rounds) {
    KeyTable places;
    for (const NodeRef& node : frame.nodes) places.add(node.id());
    std::vector<NodeRef> copies, done(frame.nodes.size());
    for (std::size_t round = 0; round <= rounds; ++round) {
      for (std::size_t place = 0; place < copies.size(); ++place) {
        if (frame.nodes[place].op() != "NextIteration") continue;
        if (!done[place]) done[place] = graph.add(concat(frame.nodes[place].name(), "/done"), "NoOp");
        done[place].add_control(copies[place]);
      }
      copies = copy_round(graph, condition, frame, places, copies, round);
    }
    for (const NodeRef& last : frame.exits) {
      const NodeRef gate = last.input(0).node();
      for (const NodeRef& node : inside({gate})) {
        const NodeRef awaited = node.op() == "Enter" ? node : done[places.find(node.id())];
        if (awaited) last.add_control(awaited);
      }
      become_relay(last, {copies[places.find(gate.id())].output()}, {last.output().dtype()});
    }
    for (const NodeRef& enter : frame.enters) become_relay(enter, enter.inputs(), {enter.output().dtype()});
    for (const NodeRef& node : frame.nodes) node.become("NoOp").set_controls({});  // Else they keep each other in use.
  }

  std::size_t most_rounds_;
  Room& room_;
};

}  // namespace tfgraph_lite::detail
