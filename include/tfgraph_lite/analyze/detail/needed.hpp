#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/selection.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/model/detail/results.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/ops/traits.hpp"

// Which nodes a selection comes to, and which nodes of a function a call runs.
namespace tfgraph_lite::detail {

struct SelectedEnds {
  std::vector<Edge> outputs;
  std::vector<Edge> inputs;            ///< Those that are named. A Placeholder is an input too.
  std::vector<SelectedTensor> shaped;  ///< Those that were given a shape.
  InferOptions inference;              ///< With those shapes, each under its tensor's own name.
};

inline std::string name_of_tensor(const Edge& tensor) { return concat(tensor.node.name(), ':', tensor.port); }

inline bool saves_or_restores(const NodeView& node) {
  return is_among(node.op(), "Save SaveSlices SaveV2 MergeV2Checkpoints") ||
         op_traits(node.op()).effect == OpEffect::restores;
}

/// The nodes and functions that hold such an op or, if it `follows_edges`, depend on one.
inline Walk all_after(const Program& program, const Graph& graph, bool (*is_such)(const NodeView&),
                      bool follows_edges = true) {
  Follow follow;
  follow.backwards = true;
  follow.data = follow.control = follows_edges;
  Walk walk(program, follow);
  for (const Node& node : graph.nodes()) {
    if (is_such(node.view())) walk.add(node.id());
  }
  for (BodyId function = 1; function < program.body_count(); ++function) {
    if (any_of(program.function(function).nodes(), is_such)) walk.add_function(function);
  }
  return walk;
}

/// Results that nothing uses, apart from those that only set a model up or save it.
inline std::vector<Edge> unused_results(const Program& program, const Graph& graph) {
  const Walk saving = all_after(program, graph, saves_or_restores);
  std::vector<Edge> results;
  for (const Node& node : graph.nodes()) {
    if (node.inputs().size() == 0 || saving.has(node.id()) || program.ops().output_count(node) == 0) continue;
    const OpTraits traits = op_traits(node.op());
    const bool is_housekeeping =
        traits.effect == OpEffect::assigns || traits.flow == FlowRole::branch ||
        is_among(node.op(), "IsVariableInitialized VarIsInitializedOp IteratorToStringHandle QueueSize QueueSizeV2");
    if (node.consumers().size() == 0 && !is_housekeeping) results.push_back({node, 0, 0, {}});
  }
  return results;
}

inline SelectionWords words_of(const Selection& selection) {
  SelectionWords words{{}, selection.outputs, selection.function, selection.trace};
  if (!selection.signature.empty()) words.signatures = {selection.signature};
  for (const auto& [name, shape] : selection.inference.input_shapes) words.inputs.push_back({name, shape});
  return words;
}

/// No node need call a saved function. If one is selected, this gives a model whose graph does, and selects that call.
inline Result<Model> model_for(const Model& model, Selection& selection) {
  if (selection.function.empty()) return model;
  const Result<Selected> selected = select_tensors(model, words_of(selection));
  if (!selected) return selected.error();
  const std::string call = std::exchange(selection.function, {}) + "()";
  selection.trace.reset();
  for (std::size_t port = 0; port < selected->outputs.size(); ++port)
    selection.outputs.push_back(concat(call, ':', port));
  return model_calling(model, *selected, call);
}

/// The model and the selection are those of `model_for`.
inline Result<SelectedEnds> find_boundary(const Model& model, const Program& program, const Selection& selection) {
  const Result<Selected> selected = select_tensors(model, words_of(selection));
  if (!selected) return selected.error();
  SelectedEnds ends{{}, {}, {}, selection.inference};
  ends.inference.input_shapes.clear();
  for (const SelectedTensor& input : selected->inputs) {
    if (input.tensor.node) ends.inputs.push_back(input.tensor);
    if (input.shape && ends.inference.input_shapes.emplace(name_of_tensor(input.tensor), *input.shape).second)
      ends.shaped.push_back(input);
  }
  for (const SelectedTensor& output : selected->outputs)
    ends.outputs.push_back({output.tensor.node, std::max(output.tensor.port, 0), 0, {}});
  if (!ends.outputs.empty()) return ends;
  const Result<Inference> inference = infer(model, ends.inference);
  if (!inference) return inference.error();
  for (const NamedTensor& output : suggest_serving(model, *inference).outputs)
    ends.outputs.push_back(model.graph().find_tensor(output.name));
  if (ends.outputs.empty()) ends.outputs = unused_results(program, model.graph());
  return ends;
}

/// The top level's nodes that run.
inline Walk walk_needed(const Program& program, const SelectedEnds& boundary) {
  Walk walk(program, within_body());
  for (const Edge& input : boundary.inputs) walk.cut(input.node.id(), input.port);
  for (const Edge& output : boundary.outputs) walk.add(output);
  return walk;
}

/// A warning for each shape that was given to a tensor that is no output, and that none of these nodes reads.
inline Warnings idle_shapes(const SelectedEnds& ends, const Walk& needed) {
  Warnings warnings;
  for (const SelectedTensor& input : ends.shaped) {
    const Edge& tensor = input.tensor;
    const auto is_needed = [&](const Edge& use) { return needed.has(use.node.id()); };
    const auto is_same = [&](const Edge& output) { return output.node == tensor.node && output.port == tensor.port; };
    if (!any_of(tensor.node.consumers(tensor.port), is_needed) && !any_of(ends.outputs, is_same))
      warnings.push_back(concat("the input ", in_quotes(input.called()), " changes nothing: no output depends on it"));
  }
  return warnings;
}

/// The nodes that a call runs: for a result, or because the function says that it must.
inline Walk needed_in_function(const Program& program, BodyId body, const Graph& graph) {
  Walk walk(program, within_body(), body);
  for (const Edge& result : results_of(program.function(body), program.ops(), graph)) walk.add(result.node.id());
  for (const ReturnView& control : unique_entries(program.function(body).control_returns())) {
    walk.add(graph.find(control.source()).id());
  }
  return walk;
}

/// Those of a body's nodes that are needed, each after its inputs and otherwise as stored.
inline std::vector<NodeId> running_order(const Graph& graph, const Walk& needed) {
  std::vector<NodeId> order;
  for (const NodeId node : topological_order(graph)) {
    if (needed.has(node) && node < graph.node_count()) order.push_back(node);
  }
  return order;
}

}  // namespace tfgraph_lite::detail
