#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/reach.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite::detail {

/// Keeps of a model's set-up what the kept nodes need. The set-up is a tree of NoOps that group initializers. One of
/// those stays if a table or variable that it, or a step before it, is given does, or if it is given none itself.
class Initializers {
 public:
  /// Tells the walk, before it has any root, what implies each initializer.
  Initializers(const Program& program, const Model& model, Walk& kept)
      : program_(program), model_(model), kept_(kept), is_group_(model.graph().node_count()), is_state_(is_group_) {
    std::vector<NodeId> roots;
    for (const std::string_view name : init_op_names(model)) roots.push_back(model.graph().find_tensor(name).node.id());
    tree_.add(roots, [&](NodeId id, const Reach::Next& next) {
      const Node node = model.graph().node(id);
      is_group_[id] = node.op() == "NoOp" && !node.view().attr("_class").exists();
      if (!is_group_[id]) return add_initializer(node);
      for (const Edge& member : node.inputs()) next.before(member.node.id());
    });
    link_earlier_steps();
    link_shared_names();
  }

  /// Once the roots are in: adds the initializers that are given no state, and those of the resources that a function
  /// finds by their shared names.
  void keep_needed() {
    for (const Node& node : stateless_) kept_.add(Edge{node, kControlPort, 0, {}});
    std::vector<bool> is_searched(program_.body_count());
    for (bool has_more = !resources_.empty(); std::exchange(has_more, false);) {
      for (const BodyId function : kept_.functions()) {
        if (is_searched[function]) continue;
        is_searched[function] = has_more = true;
        for (const NodeView& node : program_.function(function).nodes()) {
          if (const auto resource = resources_.find(shared_name_of(node)); resource != resources_.end())
            kept_.add(resource->second);
        }
      }
    }
  }

  /// By id, the groups that still have a member. Their other inputs must be dropped.
  std::vector<bool> groups() const {
    std::vector<bool> has_member(is_group_.size());
    for (const NodeId id : tree_.order()) {
      for (const Edge& member : is_group_[id] ? model_.graph().node(id).inputs() : Node().inputs()) {
        if (member.node && (kept_.has(member.node.id()) || has_member[member.node.id()])) has_member[id] = true;
      }
    }
    return has_member;
  }

 private:
  static constexpr int kMostRelays = 64;

  // Has each resource that a node is given imply `implied`. False if there is none.
  bool link_state(const Node& node, NodeId implied) {
    const Result<std::vector<DType>> dtypes = model_.ops().input_dtypes(node.view());
    bool is_given_state = false;
    for (std::size_t slot = 0; dtypes && slot < dtypes->size(); ++slot) {
      if ((*dtypes)[slot] != DType::resource && !is_ref((*dtypes)[slot])) continue;
      Edge state = node.input(slot);
      for (int step = 0; step < kMostRelays && op_traits(state.node.op()).passes_on; ++step)
        state = state.node.input(state.node.op() == "IdentityN" ? static_cast<std::size_t>(state.port) : 0);
      if (!state.node) continue;
      kept_.imply(state.node.id(), implied);
      is_given_state = true;
      is_state_[state.node.id()] = true;
    }
    return is_given_state;
  }

  void add_initializer(const Node& node) {
    members_.push_back(node.id());
    if (!link_state(node, node.id())) stateless_.push_back(node);
  }

  // A step that is no member of a group runs only because an initializer waits for it, so that one must stay too.
  void link_earlier_steps() {
    Reach steps;
    steps.add(members_, [&](NodeId id, const Reach::Next& next) {
      for (const Edge& input : model_.graph().node(id).inputs()) next.anywhere(input.node.id());
    });
    std::vector<NodeId> must_run(is_group_.size(), kNoNode);  // A junction for each step.
    for (const NodeId id : steps.order()) must_run[id] = kept_.add_junction();
    for (const NodeId id : members_) kept_.imply(must_run[id], id);
    for (const NodeId id : steps.order()) {
      const Node node = model_.graph().node(id);
      for (const Edge& input : node.inputs()) {
        if (input.node) kept_.imply(must_run[input.node.id()], must_run[id]);
      }
      const OpEffect effect = op_traits(node.op()).effect;
      if (!tree_.has(id) && effect != OpEffect::none && effect != OpEffect::reads) link_state(node, must_run[id]);
    }
  }

  // Nodes with one `shared_name` are one resource, which may be filled through one of them and read through another.
  void link_shared_names() {
    for (const Node& node : model_.graph().nodes()) {
      const std::string_view name = is_state_[node.id()] ? shared_name_of(node.view()) : "";
      if (is_shared(name)) kept_.imply(resources_.emplace(name, kept_.add_junction()).first->second, node.id());
    }
    if (resources_.empty()) return;
    for (const Node& node : model_.graph().nodes()) {
      const auto resource = resources_.find(shared_name_of(node.view()));
      if (resource != resources_.end()) kept_.imply(node.id(), resource->second);
    }
  }

  const Program& program_;
  const Model& model_;
  Walk& kept_;
  Reach tree_;
  std::vector<bool> is_group_, is_state_;
  std::vector<NodeId> members_;
  std::vector<Node> stateless_;
  std::map<std::string_view, NodeId> resources_;  // The junction for each shared name.
};

}  // namespace tfgraph_lite::detail
