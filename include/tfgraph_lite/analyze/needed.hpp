#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/op_lists.hpp"
#include "tfgraph_lite/analyze/results.hpp"
#include "tfgraph_lite/analyze/selection.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/traits.hpp"

// Which nodes a selection comes to, and which nodes of a function a call runs.
namespace tfgraph_lite::detail {

struct SelectedEnds {
  std::vector<Edge> outputs;
  std::vector<Edge> inputs;  ///< Those that are named. A Placeholder is an input too.
};

inline void add_tensors(const Graph& graph, const std::vector<NamedTensor>& tensors, std::vector<Edge>& edges) {
  for (const NamedTensor& tensor : tensors) {
    if (const Edge edge = graph.find_tensor(tensor.name); edge.node) edges.push_back(edge);
    add_tensors(graph, tensor.components, edges);
  }
}

/// Results that nothing uses, apart from those that only set a model up or save it.
inline std::vector<Edge> unused_results(const Program& program, const Graph& graph) {
  Follow follow;
  follow.calls = false;
  follow.backwards = true;
  Walk saving(program, follow);
  for (const Node& node : graph.nodes()) {
    const bool saves = is_among(node.op(), "Save SaveSlices SaveV2 MergeV2Checkpoints");
    if (saves || op_traits(node.op()).effect == OpEffect::restores) saving.add(node.id());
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

inline Result<std::vector<Edge>> selected_outputs(const Model& model, const Program& program,
                                                  const Selection& selection, std::vector<Edge>& inputs) {
  std::vector<Edge> outputs;
  if (!selection.signature.empty() && !selection.outputs.empty()) {
    return make_error(Errc::bad_argument, "give a signature or outputs, not both");
  }
  for (const std::string& name : selection.outputs) {
    const Result<Edge> output = model.tensor_named(name);
    if (!output) return output.error();
    if (output->port != 0 && output->port >= model.ops().output_count(output->node)) {
      return with_path(make_error(Errc::not_found, "there is no tensor ", in_quotes(name)), model.path());
    }
    outputs.push_back(*output);
  }
  if (!outputs.empty()) return outputs;
  std::string_view key = selection.signature;
  bool has_signature = !key.empty();
  for (const SignatureView& signature : model.signatures()) {
    if (!selection.signature.empty() || signature.is_internal()) continue;
    if (!has_signature || signature.key() == "serving_default") key = signature.key();
    has_signature = true;
  }
  if (has_signature) {
    const Result<SignatureView> signature = model.signature_named(key);
    if (!signature) return signature.error();
    add_tensors(model.graph(), describe_tensors(signature->inputs()), inputs);
    add_tensors(model.graph(), describe_tensors(signature->outputs()), outputs);
    return outputs;
  }
  const Result<Inference> inference = infer(model, selection.inference);
  if (!inference) return inference.error();
  add_tensors(model.graph(), suggest_serving(model, *inference).outputs, outputs);
  return outputs.empty() ? unused_results(program, model.graph()) : outputs;
}

inline Result<SelectedEnds> find_boundary(const Model& model, const Program& program, const Selection& selection) {
  SelectedEnds boundary;
  for (const auto& [name, shape] : selection.inference.input_shapes) {
    const Result<Edge> input = model.tensor_named(name);
    if (!input) return input.error();
    boundary.inputs.push_back(*input);
  }
  const Result<std::vector<Edge>> outputs = selected_outputs(model, program, selection, boundary.inputs);
  if (!outputs) return outputs.error();
  boundary.outputs = *outputs;
  return boundary;
}

/// The top level's nodes that run, and the functions that they name.
inline Walk walk_needed(const Program& program, const SelectedEnds& boundary, const Follow& follow = {}) {
  Walk walk(program, follow);
  for (const Edge& input : boundary.inputs) walk.cut(input.node.id(), input.port);
  for (const Edge& output : boundary.outputs) walk.add(output);
  return walk;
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
