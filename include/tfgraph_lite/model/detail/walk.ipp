#pragma once

#include <string_view>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

namespace tfgraph_lite {

// Nodes have their own ids. After them come the bodies, and then the junctions.
class Walk::State {
 public:
  State(const Program& walked, const Follow& edges, BodyId body) : program_(walked), follow_(edges) {
    if (const Result<OwnedGraph> indexed = program_.graph(body)) graph_ = *indexed;
    first_body = static_cast<NodeId>(graph_.id_count());
    first_junction = end = first_body + static_cast<NodeId>(program_.body_count());
    has_cut.resize(first_body);
    reach = detail::Reach(end);
    follow_.calls = follow_.calls && program_.body_count() > 1;
    if (follow_.backwards && follow_.calls) link_callers();
  }

  void add(NodeId root) {
    if (reach.has(root)) return;
    reach.add({root}, [&](NodeId id, const detail::Reach::Next& next) {
      if (const std::vector<NodeId>* all = implied.empty() ? nullptr : implied.find(id)) {
        for (const NodeId then : *all) next.anywhere(then);
      }
      if (id < first_body) follow_edges(graph_.node(id), next);
      if (id >= first_junction || !follow_.calls || follow_.backwards) return;
      for (const BodyId callee : callees(id)) next.before(first_body + callee);
    });
  }

  bool is_cut(NodeId node, std::int32_t port) const {
    if (node < has_cut.size() && !has_cut[node]) return false;
    return cuts.contains(detail::pair_key(node, static_cast<NodeId>(port == kControlPort ? 0 : port)));
  }

  NodeId first_body = 0, first_junction = 0, end = 0;
  detail::Table<std::vector<NodeId>> implied;
  detail::KeyTable cuts;      // By node and port.
  std::vector<bool> has_cut;  // By node, so that few edges need a search.
  detail::Reach reach;

 private:
  void follow_edges(const Node& node, const detail::Reach::Next& next) const {
    const auto is_followed = [&](const Edge& edge) { return edge.is_control() ? follow_.control : follow_.data; };
    if (follow_.backwards) {
      for (const Edge& use : node.consumers()) {
        if (is_followed(use) && !is_cut(node.id(), use.port)) next.before(use.node.id());
      }
      return;
    }
    for (const Edge& input : node.inputs()) {
      if (is_followed(input) && !is_cut(input.node.id(), input.port)) next.before(input.node.id());
    }
    if (!follow_.colocation) return;
    for (const std::string_view group : node.view().attr("_class").as_strings().value_or({})) {
      if (!detail::starts_with(group, detail::kColocationPrefix)) continue;
      const NodeId leader = graph_.find(detail::tail(group, detail::kColocationPrefix.size())).id();
      if (!is_cut(leader, 0)) next.anywhere(leader);
    }
  }

  void add_callees(const NodeView& node, std::vector<BodyId>& bodies) const {
    for (const Call& call : program_.calls(node)) {
      if (const BodyId body = program_.find(call.function); body != kNoBody) bodies.push_back(body);
    }
    if (!follow_.companions) return;
    for (const BodyId body : program_.companions(node)) bodies.push_back(body);
  }

  // Of a node or a body.
  std::vector<BodyId> callees(NodeId id) const {
    std::vector<BodyId> bodies;
    if (id < first_body) {
      add_callees(graph_.node(id).view(), bodies);
      return bodies;
    }
    if (follow_.companions) bodies = program_.companions(id - first_body);
    for (const NodeView& node : program_.function(id - first_body).nodes()) add_callees(node, bodies);
    return bodies;
  }

  void link_callers() {
    for (NodeId id = 0; id < first_junction; ++id) {
      for (const BodyId callee : callees(id)) implied[first_body + callee].push_back(id);
    }
  }

  Program program_;
  Follow follow_;
  OwnedGraph graph_;
};

TFGRAPH_LITE_DEFINE Walk::Walk(const Program& program, const Follow& follow, BodyId body)
    : state_(std::make_unique<State>(program, follow, body)) {}
TFGRAPH_LITE_DEFINE Walk::Walk(Walk&& other) noexcept = default;
TFGRAPH_LITE_DEFINE Walk& Walk::operator=(Walk&& other) noexcept = default;
TFGRAPH_LITE_DEFINE Walk::~Walk() = default;

TFGRAPH_LITE_DEFINE void Walk::cut(NodeId node, std::int32_t port) {
  state_->cuts.add(detail::pair_key(node, static_cast<NodeId>(port)));
  if (node < state_->has_cut.size()) state_->has_cut[node] = true;
}

TFGRAPH_LITE_DEFINE void Walk::imply(NodeId when, NodeId then) {
  if (then < state_->end) state_->implied[when].push_back(then);
}

TFGRAPH_LITE_DEFINE NodeId Walk::add_junction() { return state_->end++; }

TFGRAPH_LITE_DEFINE void Walk::add(NodeId node) {
  if (node < state_->end) state_->add(node);
}

TFGRAPH_LITE_DEFINE void Walk::add(const Edge& tensor) {
  if (!state_->is_cut(tensor.node.id(), tensor.port)) add(tensor.node.id());
}

TFGRAPH_LITE_DEFINE void Walk::add_function(BodyId function) {
  if (function < state_->first_junction - state_->first_body) state_->add(state_->first_body + function);
}

TFGRAPH_LITE_DEFINE bool Walk::has(NodeId node) const { return state_->reach.has(node); }

TFGRAPH_LITE_DEFINE bool Walk::has_function(BodyId function) const {
  return function < state_->first_junction - state_->first_body && has(state_->first_body + function);
}

TFGRAPH_LITE_DEFINE std::vector<NodeId> Walk::nodes() const {
  std::vector<NodeId> ids;
  for (const NodeId id : state_->reach.order()) {
    if (id < state_->first_body) ids.push_back(id);
  }
  return ids;
}

TFGRAPH_LITE_DEFINE std::vector<BodyId> Walk::functions() const {
  std::vector<BodyId> bodies;
  for (const NodeId id : state_->reach.order()) {
    if (id >= state_->first_body && id < state_->first_junction) bodies.push_back(id - state_->first_body);
  }
  return bodies;
}

}  // namespace tfgraph_lite
