#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/op_lists.hpp"
#include "tfgraph_lite/analyze/detail/results.hpp"
#include "tfgraph_lite/analyze/selection.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"
#include "tfgraph_lite/model/walk.hpp"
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

inline bool saves_or_restores(std::string_view op) {
  return is_among(op, "Save SaveSlices SaveV2 MergeV2Checkpoints") || op_traits(op).effect == OpEffect::restores;
}

/// Results that nothing uses, apart from those that only set a model up or save it.
inline std::vector<Edge> unused_results(const Program& program, const Graph& graph) {
  Follow follow;
  follow.backwards = true;
  Walk saving(program, follow);
  for (const Node& node : graph.nodes()) {
    if (saves_or_restores(node.op())) saving.add(node.id());
  }
  for (BodyId function = 1; function < program.body_count(); ++function) {
    for (const NodeView& node : program.function(function).nodes()) {
      if (saves_or_restores(node.op())) saving.add_function(function);
    }
  }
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

/// The top level's nodes that run, and the functions that they name.
inline Walk walk_needed(const Program& program, const SelectedEnds& boundary, const Follow& follow = {}) {
  Walk walk(program, follow);
  for (const Edge& input : boundary.inputs) walk.cut(input.node.id(), input.port);
  for (const Edge& output : boundary.outputs) walk.add(output);
  return walk;
}

/// A warning for each shape that was given to a tensor that is no output, and that none of these nodes reads.
inline Warnings idle_shapes(const SelectedEnds& ends, const Walk& needed) {
  Warnings warnings;
  for (const SelectedTensor& input : ends.shaped) {
    const Edge& tensor = input.tensor;
    bool is_used = false;
    for (const Edge& use : tensor.node.consumers(tensor.port)) is_used = is_used || needed.has(use.node.id());
    for (const Edge& output : ends.outputs)
      is_used = is_used || (output.node == tensor.node && output.port == tensor.port);
    if (!is_used)
      warnings.push_back(concat("the input ", in_quotes(input.called()), " changes nothing: no output depends on it"));
  }
  return warnings;
}

/// By node, whether a call runs it: for a result, or because the function says that it must.
inline std::vector<bool> needed_in_function(const Program& program, BodyId body, const Graph& graph) {
  Follow follow;
  follow.calls = false;
  Walk walk(program, follow, body);
  for (const Edge& result : results_of(program, body, graph)) walk.add(result.node.id());
  for (const ReturnView& control : unique_entries(program.function(body).control_returns())) {
    walk.add(graph.find(control.source()).id());
  }
  std::vector<bool> is_needed(graph.id_count());
  for (const NodeId id : walk.nodes()) is_needed[id] = true;
  return is_needed;
}

}  // namespace tfgraph_lite::detail
