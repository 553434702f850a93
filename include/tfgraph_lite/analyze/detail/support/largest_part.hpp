#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/needed.hpp"
#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"

// A node's stage is the most unsupported nodes on any path to it from an input. No path between two supported nodes of
// one stage leaves the stage, so they can be cut out together.
namespace tfgraph_lite::detail::supporting {

class Stages {
 public:
  /// `needed` is in dependency order, and `is_lacking` by node.
  Stages(const Program& program, const Graph& graph, const SelectedEnds& boundary, std::vector<NodeId> needed,
         std::vector<bool> is_lacking)
      : program_(program),
        graph_(graph),
        boundary_(boundary),
        needed_(std::move(needed)),
        is_blocked_(std::move(is_lacking)),
        is_fed_(graph.id_count()),
        is_computed_(graph.id_count()),
        stages_(graph.id_count()) {
    Walk fed(program, within_body(true));
    for (const Edge& input : boundary.inputs) fed.add(input.node.id());
    for (const NodeId id : needed_) {
      const std::string_view op = graph.node(id).op();
      if (op_traits(op).is_placeholder || takes_batch(op)) fed.add(id);
    }
    for (const NodeId id : fed.nodes()) is_fed_[id] = true;
    for (const NodeId id : needed_) is_computed_[id] = is_fed_[id] && !op_traits(graph.node(id).op()).is_placeholder;
    number();
    if (block_loops()) number();
  }

  std::size_t node_count() const {
    return static_cast<std::size_t>(std::count(is_computed_.begin(), is_computed_.end(), true));
  }

  SupportedPart largest() const {
    std::vector<std::size_t> counts(needed_.size() + 1);
    for (const NodeId id : needed_) counts[stages_[id]] += is_computed_[id] && !is_blocked_[id] ? 1U : 0U;
    const Frames frames(graph_);
    for (const NodeId id : needed_) {
      for (const Edge& input : graph_.node(id).inputs()) {
        const NodeId source = input.node.id();
        if (!frames.is_in_loop(source) || !is_fed_[source] || stages_[source] == stages_[id]) continue;
        if (is_blocked_[source] && is_blocked_[id]) continue;
        counts[stages_[source]] = counts[stages_[id]] = 0;  // A tensor in a loop can be neither fed nor fetched.
      }
    }
    const auto best = std::max_element(counts.begin(), counts.end());
    return *best == 0 ? SupportedPart() : part(static_cast<std::size_t>(best - counts.begin()), *best);
  }

 private:
  // No cut removes a control edge, so a node that waits for what is left out is left out too.
  void number() {
    for (const NodeId id : needed_) {
      const Node node = graph_.node(id);
      if (op_traits(node.op()).is_placeholder) is_blocked_[id] = false;
      for (const Edge& input : node.inputs()) {
        if (!input.node || !is_computed_[input.node.id()] || is_back_edge(input.node, node)) continue;
        stages_[id] = std::max(stages_[id], stages_[input.node.id()] + (is_blocked_[input.node.id()] ? 1U : 0U));
      }
      stages_[id] = std::min(stages_[id], needed_.size());
      for (const Edge& input : node.inputs()) {
        if (!input.node || !input.is_control()) continue;
        const NodeId source = input.node.id();
        if (is_blocked_[source] || (is_computed_[source] && stages_[source] != stages_[id])) is_blocked_[id] = true;
      }
    }
  }

  // One unsupported node takes all of its loop with it. True if there was any.
  bool block_loops() {
    const Frames frames(graph_);
    Follow none;
    none.data = none.control = none.calls = false;
    Walk loops(program_, none);
    std::vector<NodeId> roots;
    for (const NodeId id : needed_) {
      for (const Edge& input : graph_.node(id).inputs()) {
        if (!frames.is_in_loop(input.node.id())) continue;
        loops.imply(id, input.node.id());
        loops.imply(input.node.id(), id);
      }
      if (is_blocked_[id] && frames.is_in_loop(id)) roots.push_back(id);
    }
    for (const NodeId id : roots) loops.add(id);
    for (const NodeId id : loops.nodes()) is_blocked_[id] = true;
    return !roots.empty();
  }

  SupportedPart part(std::size_t stage, std::size_t count) const {
    const auto is_inside = [&](const Node& node) {
      return node && is_computed_[node.id()] && !is_blocked_[node.id()] && stages_[node.id()] == stage;
    };
    SupportedPart found;
    found.node_count = count;
    Walk walk(program_, within_body());
    std::vector<Edge> outputs;
    for (const Edge& output : boundary_.outputs) {
      if (is_inside(output.node)) outputs.push_back(output);
    }
    for (const NodeId id : needed_) {
      const Node node = graph_.node(id);
      for (const Edge& input : node.inputs()) {
        if (!input.node || input.is_control()) continue;
        if (is_inside(input.node) && !is_inside(node)) outputs.push_back(input);
        if (!is_inside(input.node) && (is_fed_[input.node.id()] || is_blocked_[input.node.id()]))
          walk.cut(input.node.id(), input.port);
      }
    }
    for (const Edge& output : unique(outputs)) {
      found.outputs.push_back(name_of_tensor(output));
      walk.add(output);
    }
    std::vector<Edge> inputs;
    for (const NodeId id : walk.nodes()) {
      for (const Edge& input : graph_.node(id).inputs()) {
        if (input.node && !input.is_control() && !walk.has(input.node.id())) inputs.push_back(input);
      }
    }
    for (const Edge& input : unique(inputs)) found.inputs.push_back(name_of_tensor(input));
    return found;
  }

  static std::vector<Edge> unique(std::vector<Edge> edges) {
    const auto key = [](const Edge& edge) { return std::pair(edge.node.id(), edge.port); };
    sort_by(edges, [&](const Edge& a, const Edge& b) { return key(a) < key(b); });
    edges.erase(std::unique(edges.begin(), edges.end(), [&](const Edge& a, const Edge& b) { return key(a) == key(b); }),
                edges.end());
    return edges;
  }

  const Program& program_;
  Graph graph_;
  const SelectedEnds& boundary_;
  std::vector<NodeId> needed_;
  std::vector<bool> is_blocked_, is_fed_, is_computed_;  // By node, as is the next.
  std::vector<std::size_t> stages_;
};

}  // namespace tfgraph_lite::detail::supporting
