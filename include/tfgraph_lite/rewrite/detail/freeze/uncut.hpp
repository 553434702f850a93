#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/loader_ops.hpp"

namespace tfgraph_lite::detail {

/// Gives the loader the graph as it is before the user feeds it. Where it shares a node with the outputs that depends
/// on a new value, it gets a copy that depends on the old one, even among its own roots. What depends on a variable
/// is copied later, by `Startup`.
class Uncut {
 public:
  /// `served` is all that the user runs.
  Uncut(const MutableGraph& graph, FunctionEffects& effects, LoaderOps& loader, const std::vector<NodeRef>& served)
      : graph_(graph), effects_(effects), loader_(loader), served_(served) {}

  /// A tensor that is `out_of_reach` has no old value, so the loader gets the new one.
  Status hide_cuts(const std::map<TensorKey, Boundary::Cut>& cuts, const Walk& out_of_reach) {
    std::vector<NodeId> sources;
    for (const auto& [key, cut] : cuts) {
      const auto& [old, fresh] = cut;
      if (out_of_reach.has(old.node().id())) {
        at_load_[key] = fresh;
        continue;
      }
      at_load_[key_of(fresh)] = old;
      sources.push_back(fresh.node().id());
      if (loader_.takes_default(old.node())) sources.push_back(old.node().id());
    }
    return hide(sources);
  }

  /// The same for the inputs that keep their defaults.
  Status hide_defaults() {
    std::vector<NodeId> sources;
    for (const NodeRef& node : served_) {
      if (loader_.takes_default(node)) sources.push_back(node.id());
    }
    return sources.empty() ? Status() : hide(sources);
  }

 private:
  bool is_served(const NodeRef& node) const { return node.id() < is_served_.size() && is_served_[node.id()]; }
  static bool enters_loop(const NodeRef& node) { return node.traits().flow == FlowRole::enter; }
  static std::string frame_of(const NodeRef& enter) { return std::string(text_attr(enter, "frame_name")); }

  Status hide(const std::vector<NodeId>& sources) {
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
      const auto found = at_load_.find(key_of(tensor));
      const TensorRef seen = found == at_load_.end() ? tensor : found->second;
      next.anywhere(seen.node().id());
      return own(seen.node()).output(seen.port());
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

  // Whether a copy would be another resource, or draw the same random numbers again.
  bool holds_state(const NodeRef& node) {
    const OpTraits traits = node.traits();
    if (effects_.draws_seeded(node)) return true;
    if (traits.is_anonymous) return traits.resource == ResourceKind::table;  // Any other is made in each run.
    if (may_create(node)) return !is_shared(shared_name_of(node.view())) || node.input_count() != 0;
    const auto is_unique = [](const NodeView& maker) {
      const auto inputs = maker.inputs();
      return !is_shared(shared_name_of(maker)) || (!inputs.empty() && parse_input(inputs.front()).port != kControlPort);
    };
    const std::vector<NodeView> named = effects_.resources_in(node);
    return std::any_of(named.begin(), named.end(), is_unique);
  }

  NodeRef own(const NodeRef& node) {
    if (!behind_.has(node.id())) return node;
    NodeRef& copy = copies_[node.id()];
    if (copy) return copy;
    if (status_ && holds_state(node)) {
      status_ = node_error(Errc::unsupported, node,
                           "it holds state, and runs both when the model is loaded and later, with a tensor that is "
                           "fed or fixed only then; cut the graph after it with --input");
    }
    return copy = graph_.add_copy(concat(node.name(), "/at_load"), node);
  }

  MutableGraph graph_;
  FunctionEffects& effects_;
  LoaderOps& loader_;
  const std::vector<NodeRef>& served_;
  std::vector<bool> is_served_;             // By id.
  std::map<TensorKey, TensorRef> at_load_;  // What the loader reads in place of a tensor.
  Reach behind_;                            // The served nodes that depend on a new value.
  std::map<NodeId, NodeRef> copies_;
  std::map<std::string, std::string> copied_frames_;  // The new name for each.
  Status status_;
};

}  // namespace tfgraph_lite::detail
