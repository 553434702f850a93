#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/onnx/detail/structure/outline.hpp"

namespace tfgraph_lite::detail::lowering {

/// Makes a While of a TensorFlow 1 loop that has no loop left inside it. One of any other form stays, and is refused.
///
///     Enter -> Merge -> Switch -> f -> NextIteration, Exit    =>    While(f) -> Identity
class LoopStructure {
 public:
  LoopStructure(const MutableGraph& graph, const Frames::Loop& loop)
      : graph_(graph), loop_(loop), condition_(graph.node(loop.condition)) {}

  void apply() {
    if (!condition_ || !find_variables()) return;
    const auto is_inside = [&](const NodeRef& node) { return !places_.contains(node.id()) && node.op() != "Enter"; };
    const Outline test({condition_.output()}, is_inside), body(nexts_, is_inside);
    if (!take_inputs(test, false) || !take_inputs(body, true)) return;
    KeyTable tested;
    for (const NodeRef& node : test.nodes) tested.add(node.id());
    if (any_of(body.nodes, [&](const NodeRef& node) { return tested.contains(node.id()) && must_run_once(node); }))
      return;

    const auto place_of = [&](const TensorRef& tensor) { return *places_.find(tensor.node().id()); };
    const MutableGraph functions[] = {test.copy(graph_, "condition", starts_, place_of),
                                      body.copy(graph_, "body", starts_, place_of)};
    const std::vector<NodeRef> arguments = functions[1].arguments();
    for (std::size_t place = nexts_.size(); place < starts_.size(); ++place)
      functions[1].add_result("fixed", arguments[place].output());
    for (const MutableGraph& function : functions) {
      for (const NodeRef& node : function.nodes()) {
        if (node.computes({"LoopCond"})) become_scalar(node, node.input(0));
        if (node.computes({"NextIteration"})) become_identity(node, node.input(0));
      }
    }
    const std::string_view scope = head(condition_.name(), condition_.name().rfind('/'));
    const NodeRef made = graph_.add(scope, "While").set_inputs(starts_).set_attr("T", Outline::dtypes_of(starts_));
    made.set_attr("cond", AttrValue::func(functions[0].name())).set_attr("body", AttrValue::func(functions[1].name()));
    for (const NodeId id : loop_.enters) {
      const NodeRef enter = graph_.node(id);
      for (const NodeRef& control : enter.controls()) made.add_control(control);
      if (!places_.contains(id) && enter.input(0).node().follows_effect()) made.add_control(enter.input(0).node());
    }
    for (const NodeId id : loop_.exits)
      become_identity(graph_.node(id), made.output(static_cast<std::int32_t>(place_of(graph_.node(id).input(0)))));
    for (const std::vector<NodeRef>* nodes : {&test.nodes, &body.nodes, &std::as_const(relays_)}) {
      for (const NodeRef& node : *nodes) {
        if (node.op() != "Const")
          graph_.release(node.become("NoOp").set_controls({}));  // Else they keep each other in use.
      }
    }
  }

 private:
  static void become_identity(const NodeRef& node, const TensorRef& source) {
    node.become("Identity", {source}).set_attr("T", Outline::dtype_of(source));
  }

  bool is_gate(const NodeRef& node) const { return node.op() == "Switch" && node.input(1).node() == condition_; }

  bool add_relay(const NodeRef& node, std::size_t place) {
    places_[node.id()] = place;
    relays_.push_back(node);
    return !node.has_controls() && !node.is_root();
  }

  bool find_variables() {
    for (const NodeId id : loop_.next_iterations) {
      const TensorRef next = graph_.node(id).output();
      for (const Use& use : next.uses()) {
        const NodeRef merge = use.node, enter = merge.input(use.slot == 0 ? 1 : 0).node();
        if (merge.op() != "Merge" || merge.input_count() != 2 || enter.op() != "Enter" ||
            !merge.output(1).uses().empty())
          return false;
        if (!add_relay(merge, starts_.size())) return false;
        for (const Use& reader : merge.output().uses()) {
          if (is_gate(reader.node) && !add_relay(reader.node, starts_.size())) return false;
        }
        starts_.push_back(enter.input(0));
        nexts_.push_back(next);
      }
    }
    const auto leaves_by_gate = [&](NodeId id) {
      const NodeRef last = graph_.node(id);
      return is_gate(last.input(0).node()) && places_.contains(last.input(0).node().id()) &&
             last.input(0).port() == 0 && !last.has_controls();
    };
    return !loop_.exits.empty() && all_of(loop_.exits, leaves_by_gate);
  }

  // Gives each constant Enter that a part reads a variable. False if it reads or holds anything that it should not.
  bool take_inputs(const Outline& part, bool is_body) {
    for (const TensorRef& tensor : part.read) {
      const NodeRef node = tensor.node();
      if (node.op() == "Switch" && (!is_body || tensor.port() != 1)) return false;
      if (places_.contains(node.id())) continue;
      if (!node.attr("is_constant").as_bool().value_or(false)) return false;
      places_[node.id()] = starts_.size();
      starts_.push_back(node.input(0));
    }
    const auto is_stray = [&](const NodeRef& node) {
      const FlowRole role = node.traits().flow;
      return node.is_root() || node.is_argument() || is_gate(node) || role == FlowRole::enter ||
             role == FlowRole::exit || (role == FlowRole::loop_condition && node != condition_);
    };
    return !any_of(part.nodes, is_stray);
  }

  const MutableGraph& graph_;
  const Frames::Loop& loop_;
  NodeRef condition_;
  Table<std::size_t> places_;  // The variable that a Merge, its Switch or a constant Enter stands for.
  std::vector<NodeRef> relays_;
  std::vector<TensorRef> starts_, nexts_;
};

/// Inner loops first.
inline void structure_loops(const MutableGraph& graph) {
  Frames frames;
  std::vector<NodeId> producers;
  for (const NodeRef& node : graph.sorted_nodes()) {
    producers.clear();
    for (const NodeRef& producer : producers_of(node)) producers.push_back(producer.id());
    frames.add(node.id(), node.traits().flow, node.attr("frame_name").as_string().value_or(""), producers);
  }
  for (std::size_t index = frames.loop_count(); index-- > 0;)
    LoopStructure(graph, frames.loop(static_cast<NodeId>(index))).apply();
  graph.remove_unused();
}

}  // namespace tfgraph_lite::detail::lowering
