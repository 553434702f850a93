#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

// What TensorFlow's loader runs before a model is used: the restore op, then the init op.
namespace tfgraph_lite::detail {

struct LoaderOps {
  std::vector<NodeId> restores, inits;
};

inline Walk walk_top_level(const Program& program, bool to_readers = false) {
  Follow follow;
  follow.backwards = to_readers;
  follow.calls = false;
  return Walk(program, follow);
}

/// The nodes that look the part, for a model that names no such ops. A GraphDef usually still has its saver's nodes.
inline LoaderOps guess_loader_ops(const Program& program, const Graph& graph) {
  const auto restores = [](std::string_view op) { return op_traits(op).effect == OpEffect::restores; };
  const auto fills_table = [](std::string_view op) {
    return op_traits(op).effect == OpEffect::fills && op != "MakeIterator" && op != "MultiDeviceIteratorInit";
  };
  std::vector<NodeId> readers, writers, callers;
  for (const Node& node : graph.nodes()) {
    const OpTraits op = op_traits(node.op());
    if (op.effect == OpEffect::restores) readers.push_back(node.id());
    if (op.effect == OpEffect::assigns || op.effect == OpEffect::fills) writers.push_back(node.id());
    if (may_call(op) && program.body_count() > 1) callers.push_back(node.id());
  }
  LoaderOps ops;
  Walk restored = walk_top_level(program, true);
  for (const NodeId id : readers) restored.add(id);
  for (const NodeId id : writers) {
    if (restored.has(id)) ops.restores.push_back(id);
    if (fills_table(graph.node(id).op())) ops.inits.push_back(id);
  }
  std::vector<bool> has_restore(program.body_count()), has_fill(program.body_count());
  for (BodyId function = 1; function < program.body_count() && !callers.empty(); ++function) {
    for (const NodeView& node : program.function(function).nodes()) {
      if (restores(node.op())) has_restore[function] = true;
      if (fills_table(node.op())) has_fill[function] = true;
    }
  }
  for (const NodeId id : callers) {
    for (const Call& call : program.calls(graph.node(id).view())) {
      const BodyId function = call.kind == CallKind::call ? program.find(call.function) : kNoBody;
      if (function != kNoBody && has_restore[function]) ops.restores.push_back(id);
      if (function != kNoBody && has_fill[function]) ops.inits.push_back(id);
    }
  }
  return ops;
}

/// A guess is dropped if the node runs anyway: `add_served` adds what the user will run to a walk.
inline LoaderOps find_loader_ops(const Model& model, const Program& program, FunctionRef<void(Walk&)> add_served) {
  LoaderOps ops;
  const auto add_named = [&](std::string_view name, std::vector<NodeId>& roots) {
    if (const Node node = model.graph().find(parse_input(name).node)) roots.push_back(node.id());
  };
  add_named(model.meta_graph().saver().restore_op, ops.restores);
  for (const std::string_view name : init_op_names(model)) add_named(name, ops.inits);
  const bool is_saved_model = model.format() == Format::saved_model;
  if (ops.inits.empty() && !is_saved_model) add_named("init_all_tables", ops.inits);
  const bool knows_inits = !ops.inits.empty() || is_saved_model;
  if (knows_inits && !ops.restores.empty()) return ops;

  const LoaderOps guessed = guess_loader_ops(program, model.graph());
  if ((guessed.restores.empty() || !ops.restores.empty()) && (guessed.inits.empty() || knows_inits)) return ops;
  Walk runs_anyway = walk_top_level(program);
  add_served(runs_anyway);
  const auto take = [&](const std::vector<NodeId>& guesses, std::vector<NodeId>& roots) {
    for (const NodeId id : guesses) {
      if (!runs_anyway.has(id)) roots.push_back(id);
    }
  };
  if (ops.restores.empty()) take(guessed.restores, ops.restores);
  if (knows_inits || guessed.inits.empty()) return ops;
  for (const NodeId id : ops.restores) runs_anyway.add(id);
  take(guessed.inits, ops.inits);
  return ops;
}

}  // namespace tfgraph_lite::detail
