#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/detail/fed_by_loader.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/resources.hpp"

namespace tfgraph_lite::detail {

/// What TensorFlow's loader runs before a model is used: the restore op, then the init op.
struct LoaderOps {
  std::vector<NodeRef> restores, inits;
  /// Whether the model names no such op, so that these are the nodes that look the part.
  bool are_restores_guessed = false, are_inits_guessed = false;

  /// Stored nodes have the same ids in `model` and `graph`.
  LoaderOps(const Model& model, const Program& program, const MutableGraph& graph) : is_fed_(fed_by_loader(model)) {
    const auto add_named = [&](std::string_view name, std::vector<NodeRef>& roots) {
      if (const NodeRef node = graph.node(model.graph().find(parse_input(name).node).id())) roots.push_back(node);
    };
    add_named(model.meta_graph().saver().restore_op, restores);
    are_restores_guessed = restores.empty();
    if (are_restores_guessed) {
      if (may_have(graph, OpEffect::restores)) add_restored(model, program, graph);
      add_calls_of(
          program, graph, [](std::string_view op) { return op_traits(op).effect == OpEffect::restores; }, restores);
    }

    for (const std::string_view name : init_op_names(model)) add_named(name, inits);
    if (!inits.empty() || model.format() == Format::saved_model) return;
    add_named("init_all_tables", inits);
    are_inits_guessed = inits.empty();
    if (!are_inits_guessed) return;
    const auto fills_table = [](std::string_view op) {
      return op_traits(op).effect == OpEffect::fills && op != "MakeIterator" && op != "MultiDeviceIteratorInit";
    };
    for (const NodeRef& node : may_have(graph, OpEffect::fills) ? graph.nodes() : std::vector<NodeRef>()) {
      if (node.traits().effect == OpEffect::fills && fills_table(node.op())) inits.push_back(node);
    }
    add_calls_of(program, graph, fills_table, inits);
  }

  /// Whether the loader feeds a node, as it does each asset's and the checkpoint's name.
  bool feeds(const NodeRef& node) const { return node.id() < is_fed_.size() && is_fed_[node.id()]; }
  /// Whether a node could be fed, and the loader leaves it its default.
  bool takes_default(const NodeRef& node) const { return node.op() == "PlaceholderWithDefault" && !feeds(node); }
  /// Whether a node has no value unless it is fed, and the loader does not feed it.
  bool leaves_unfed(const NodeRef& node) const {
    return node.traits().is_placeholder && node.op() != "PlaceholderWithDefault" && !feeds(node);
  }
  /// The stored nodes that depend on such a one, so that the loader cannot run them.
  Walk out_of_reach(const Model& model, const Program& program, const MutableGraph& graph) const {
    Walk found = walk_to_readers(program);
    for (NodeId id = 0; id < model.graph().node_count(); ++id) {
      if (leaves_unfed(graph.node(id))) found.add(id);
    }
    return found;
  }

  /// The only initializer of each of these iterators, if the loader leaves it to the user, who may feed it.
  std::vector<NodeRef> left_to_user(const MutableGraph& graph, const std::vector<NodeRef>& nodes) const {
    std::map<NodeId, NodeRef> found;
    for (const NodeRef& node : nodes) {
      if (node.traits().resource != ResourceKind::iterator) continue;
      const std::vector<NodeRef> fillers = fillers_of(node);
      if (fillers.size() == 1) found[fillers.front().id()] = fillers.front();
    }
    for (const NodeRef& node : found.empty() ? std::vector<NodeRef>() : graph.fan_in(inits)) found.erase(node.id());
    std::vector<NodeRef> left;
    left.reserve(found.size());
    for (const auto& [id, node] : found) left.push_back(node);
    return left;
  }

 private:
  static Walk walk_to_readers(const Program& program) {
    Follow readers;
    readers.backwards = true;
    readers.calls = false;
    return Walk(program, readers);
  }

  static bool may_have(const MutableGraph& graph, OpEffect effect) {
    return may_have_op(graph, [&](const OpTraits& op) { return op.effect == effect; });
  }

  // A GraphDef names no restore op, but usually still has the saver's nodes.
  void add_restored(const Model& model, const Program& program, const MutableGraph& graph) {
    Walk restored = walk_to_readers(program);
    for (NodeId id = 0; id < model.graph().node_count(); ++id) {
      if (graph.node(id).traits().effect == OpEffect::restores) restored.add(id);
    }
    for (NodeId id = 0; id < model.graph().node_count(); ++id) {
      const OpEffect effect = restored.has(id) ? graph.node(id).traits().effect : OpEffect::none;
      if (effect == OpEffect::assigns || effect == OpEffect::fills) restores.push_back(graph.node(id));
    }
  }

  // Adds the calls of functions that hold such an op themselves.
  static void add_calls_of(const Program& program, const MutableGraph& graph, bool (*is_such)(std::string_view op),
                           std::vector<NodeRef>& roots) {
    std::vector<bool> holds(program.body_count());
    for (BodyId function = 1; function < holds.size(); ++function) {
      for (const NodeView& node : program.function(function).nodes())
        holds[function] = holds[function] || is_such(node.op());
    }
    for (const NodeRef& node : holds.size() > 1 ? graph.nodes() : std::vector<NodeRef>()) {
      for (const Call& call : node.calls()) {
        const BodyId function = program.find(call.function);
        if (call.kind == CallKind::call && function != kNoBody && holds[function]) roots.push_back(node);
      }
    }
  }

  std::vector<bool> is_fed_;  // By stored id.
};

}  // namespace tfgraph_lite::detail
