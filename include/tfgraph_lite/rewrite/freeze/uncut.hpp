#pragma once

#include <map>
#include <string>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/loader_ops.hpp"

namespace tfgraph_lite::detail {

/// Gives the loader the graph as it is when only assets are fed. Where it shares a node with the outputs that depends
/// on a new value, it gets a copy that depends on the old one.
class Uncut {
 public:
  /// `served` is all that the outputs need.
  Uncut(const MutableGraph& graph, FunctionEffects& effects, LoaderOps& loader, const std::vector<NodeRef>& served)
      : graph_(graph), effects_(effects), loader_(loader), served_(served) {}

  /// `replaced` has the tensor that each new Placeholder or Const stands in for, by its id.
  Status hide_cuts(const std::map<NodeId, TensorRef>& replaced) {
    std::vector<NodeId> sources;
    for (const auto& [fresh, old] : replaced) {
      if (loader_.leaves_unfed(old.node())) {  // It has no old value.
        graph_.replace_uses(old, graph_.node(fresh).output());
        continue;
      }
      replaced_[fresh] = old;
      sources.push_back(fresh);
      if (loader_.takes_default(old.node())) sources.push_back(old.node().id());
    }
    return sources.empty() ? Status() : hide(sources, iterator_initializers());
  }

  /// The same for the inputs that keep their defaults.
  Status hide_defaults() {
    std::vector<NodeId> sources;
    for (const NodeRef& node : served_) {
      if (loader_.takes_default(node)) sources.push_back(node.id());
    }
    return sources.empty() ? Status() : hide(sources, {});
  }

 private:
  bool is_served(const NodeRef& node) const { return node.id() < is_served_.size() && is_served_[node.id()]; }
  static bool enters_loop(const NodeRef& node) { return node.traits().flow == FlowRole::enter; }
  static std::string frame_of(const NodeRef& enter) {
    return std::string(enter.attr("frame_name").as_string().value_or(""));
  }

  // A frozen graph may list one among its initializers, though the loader does not run it.
  std::vector<NodeRef> iterator_initializers() const {
    std::vector<NodeRef> found;
    for (const NodeRef& node : served_) {
      if (node.traits().resource != ResourceKind::iterator) continue;
      for (const Use& use : node.output().uses()) {
        if (use.node.traits().effect == OpEffect::fills) found.push_back(use.node);
      }
    }
    return found;
  }

  Status hide(const std::vector<NodeId>& sources, std::vector<NodeRef> others) {
    find_behind(sources);
    copies_.clear();
    std::vector<NodeId> ids;
    const auto add = [&](std::vector<NodeRef>& roots, bool are_guessed) {
      for (NodeRef& root : roots) {
        if (are_guessed && is_served(root)) continue;  // Then only the outputs run it.
        ids.push_back(root.id());
        root = own(root);
      }
    };
    add(loader_.restores, loader_.are_restores_guessed);
    add(loader_.inits, loader_.are_inits_guessed);
    add(others, true);
    Reach().add(ids, [&](NodeId id, const Reach::Next& next) { rewire(graph_.node(id), next); });
    return status_;
  }

  // A copy of a part of a loop is no loop, so one Enter takes the others with it.
  void find_behind(const std::vector<NodeId>& sources) {
    std::map<std::string, std::vector<NodeId>> enters;
    is_served_.resize(graph_.id_count());
    for (const NodeRef& node : served_) {
      is_served_[node.id()] = true;
      if (enters_loop(node)) enters[frame_of(node)].push_back(node.id());
    }
    behind_ = {};
    copied_frames_.clear();
    behind_.add(sources, [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = graph_.node(id);
      const auto follow = [&](const NodeRef& reader) {
        if (is_served(reader) && !loader_.feeds(reader)) next.anywhere(reader.id());
      };
      for (const TensorRef& output : node.outputs_in_use()) {
        for (const Use& use : output.uses()) follow(use.node);
      }
      for (const NodeRef& waiter : node.waiters()) follow(waiter);
      if (!enters_loop(node) || !copied_frames_.emplace(frame_of(node), concat(frame_of(node), "/at_load")).second)
        return;
      for (const NodeId other : enters[frame_of(node)]) next.anywhere(other);
    });
  }

  void rewire(const NodeRef& node, const Reach::Next& next) {
    if (loader_.feeds(node)) return;
    const auto uncut = [&](const TensorRef& tensor) {
      const auto found = replaced_.find(tensor.node().id());
      const TensorRef old = found == replaced_.end() ? tensor : found->second;
      next.anywhere(old.node().id());
      return own(old.node()).output(old.port());
    };
    std::vector<TensorRef> inputs = node.inputs();
    std::vector<NodeRef> controls = node.controls();
    for (TensorRef& input : inputs) input = uncut(input);
    for (NodeRef& control : controls) control = uncut(control.output()).node();
    const NodeRef reader = own(node);
    if (reader != node && loader_.takes_default(node)) become_relay(reader, inputs, {node.output().dtype()});
    if (inputs != reader.inputs()) reader.set_inputs(inputs);
    if (controls != reader.controls()) reader.set_controls(controls);
    const auto frame = enters_loop(node) ? copied_frames_.find(frame_of(node)) : copied_frames_.end();
    if (frame != copied_frames_.end()) reader.set_attr("frame_name", frame->second);
  }

  NodeRef own(const NodeRef& node) {
    if (!behind_.has(node.id())) return node;
    NodeRef& copy = copies_[node.id()];
    if (copy) return copy;
    const OpTraits traits = node.traits();
    const bool is_made_each_run = traits.is_anonymous && traits.resource != ResourceKind::table;
    if (status_ && ((may_create(node) && !is_made_each_run) || !effects_.resources_in(node).empty())) {
      status_ = node_error(Errc::unsupported, node,
                           "it makes a resource when the model is loaded, from a tensor that is fed or fixed only "
                           "later; give --input or --set another tensor");
    }
    return copy = graph_.add_copy(concat(node.name(), "/at_load"), node);
  }

  MutableGraph graph_;
  FunctionEffects& effects_;
  LoaderOps& loader_;
  const std::vector<NodeRef>& served_;
  std::vector<bool> is_served_;  // By id.
  std::map<NodeId, TensorRef> replaced_;
  Reach behind_;  // The served nodes that depend on a new value.
  std::map<NodeId, NodeRef> copies_;
  std::map<std::string, std::string> copied_frames_;  // The new name for each.
  Status status_;
};

}  // namespace tfgraph_lite::detail
