#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/prune/closure.hpp"

namespace tfgraph_lite::detail {

/// Keeps of a model's set-up what the kept nodes need. The set-up is a tree of NoOps that group initializers. One of
/// those stays if a table or variable that it is given does, or if it is given none and so might touch any.
class Initializers {
 public:
  /// Tells the closure, before it is completed, what implies each initializer.
  Initializers(const Model& model, Closure& closure)
      : model_(model), closure_(closure), is_seen_(model_.graph().node_count()) {
    for (const std::string_view name : init_op_names(model)) visit(model.graph().find_tensor(name).node);
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      is_group_[node.id()] = node.op() == "NoOp" && !node.view().attr("_class").exists();
      if (is_group_[node.id()]) {
        for (const Edge& member : node.inputs()) visit(member.node);
      } else {
        add_initializer(node);
      }
    }
    link_shared_names();
  }

  /// Keeps the initializers of the resources that a function finds by their shared names.
  void keep_for(const FunctionView& function) {
    if (resources_.empty()) return;
    for (const NodeView& node : function.nodes()) {
      const auto resource = resources_.find(shared_name_of(node));
      if (resource != resources_.end()) closure_.keep(resource->second);
    }
  }

  /// Once the closure is complete, keeps the groups that still have a member. Their other inputs must be dropped.
  void keep_groups() {
    for (const Node& node : model_.graph().nodes()) {
      if (is_seen_[node.id()] && closure_.has(node.id())) pending_.push_back(node);
    }
    while (!pending_.empty()) {
      const Node member = pending_.back();
      pending_.pop_back();
      for (const Edge& use : member.consumers()) {
        if (!is_group_[use.node.id()] || closure_.has(use.node.id())) continue;
        closure_.keep_alone(use.node.id());
        pending_.push_back(use.node);
      }
    }
  }

 private:
  static constexpr int kMostIdentities = 16;

  void visit(const Node& node) {
    if (!node || is_seen_[node.id()]) return;
    is_seen_[node.id()] = true;
    pending_.push_back(node);
  }

  void add_initializer(const Node& node) {
    const std::vector<DType> dtypes = model_.ops().input_dtypes(node.view()).value_or({});
    bool is_given_state = false;
    for (std::size_t slot = 0; slot < dtypes.size(); ++slot) {
      if (dtypes[slot] != DType::resource && !is_ref(dtypes[slot])) continue;
      Node state = node.input(slot).node;
      for (int step = 0; step < kMostIdentities && state.op() == "Identity"; ++step) state = state.input(0).node;
      if (!state) continue;
      closure_.imply(state.id(), node.id());
      is_given_state = true;
      is_state_[state.id()] = true;
    }
    if (!is_given_state) closure_.need({node, kControlPort, 0, {}});
  }

  // Nodes with one `shared_name` are one resource, which may be filled through one of them and read through another.
  void link_shared_names() {
    for (const Node& node : model_.graph().nodes()) {
      const std::string_view name = is_state_[node.id()] ? shared_name_of(node.view()) : "";
      if (is_shared(name)) closure_.imply(resources_.emplace(name, closure_.new_id()).first->second, node.id());
    }
    if (resources_.empty()) return;
    for (const Node& node : model_.graph().nodes()) {
      const auto resource = resources_.find(shared_name_of(node.view()));
      if (resource != resources_.end()) closure_.imply(node.id(), resource->second);
    }
  }

  const Model& model_;
  Closure& closure_;
  std::vector<bool> is_seen_, is_group_ = is_seen_, is_state_ = is_seen_;
  std::vector<Node> pending_;
  std::map<std::string_view, std::size_t> resources_;  // The closure's id for each shared name.
};

}  // namespace tfgraph_lite::detail
