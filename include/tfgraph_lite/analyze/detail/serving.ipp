#pragma once

#include <optional>

#include "tfgraph_lite/analyze/detail/serving/outputs.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"

namespace tfgraph_lite {
namespace detail::serving {

inline NamedTensor describe(const Inference& inference, const Edge& tensor) {
  return {concat(tensor.node.name(), ':', tensor.port), {}, inference.type_of(tensor), {}};
}

/// The batches that are used, apart from those of an earlier stage, which only fill another queue.
inline std::vector<Edge> find_batches(const Subject& subject) {
  const Inference& inference = subject.inference;
  Walk queued(subject.program, along_data(false));
  for (const Node& node : inference.graph().nodes()) {
    if (subject.roles[node].gives_batch) queued.add(node.id());
  }
  std::vector<Edge> last, earlier;
  for (const Node& node : inference.graph().nodes()) {
    if (!subject.roles[node].takes_batch || subject.frames.is_in_loop(node.id())) continue;
    const std::vector<bool> is_used = read_ports(inference, node);
    for (std::size_t port = 0; port < is_used.size(); ++port) {
      if (is_used[port])
        (queued.has(node.id()) ? earlier : last).push_back({node, static_cast<std::int32_t>(port), 0, {}});
    }
  }
  return last.empty() ? earlier : last;
}

inline std::string inference_value(ModeInputKind kind, DType dtype) {
  if (kind == ModeInputKind::training_flag) return dtype == DType::boolean ? "false" : "0";
  return kind == ModeInputKind::keep_probability ? "1.0" : "0.0";
}

/// Most graphs have nothing to suggest, and should not pay for the search.
inline bool may_have_hints(const Graph& graph, const Roles& roles) {
  for (const OpRoles& op : roles.values()) {
    if (op.takes_batch || op.is_cross_entropy || op.fills || op.chooses || op.is_noise) return true;
  }
  return any_of(graph.nodes(), [](const Node& node) { return is_in_gradient_scope(node.name()); });
}

}  // namespace detail::serving

TFGRAPH_LITE_DEFINE ServingHints suggest_serving(const Model& model, const Inference& inference) {
  namespace serving = detail::serving;
  ServingHints hints;
  const serving::Roles roles(detail::kinds_of(inference), [](std::string_view op) { return serving::OpRoles(op); });
  if (!serving::may_have_hints(inference.graph(), roles)) return hints;
  const serving::Subject subject(model, inference, roles);
  const std::vector<Edge> outputs = serving::OutputFinder(subject).find();
  const std::vector<Edge> batches = serving::find_batches(subject);
  Walk needed(subject.program, detail::within_body());
  for (const Edge& batch : batches) needed.cut(batch.node.id(), batch.port);
  for (const Edge& output : outputs) {
    needed.add(output);
    hints.outputs.push_back(serving::describe(inference, output));
  }
  std::vector<bool> is_read;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    const Node& node = batches[i].node;
    if (i == 0 || node != batches[i - 1].node) is_read = serving::read_ports(inference, node, &needed);
    hints.fed_inputs.push_back(serving::describe(inference, batches[i]));
    if (is_read[static_cast<std::size_t>(batches[i].port)]) hints.cuts.push_back(hints.fed_inputs.back().name);
  }
  for (const Node& node : inference.graph().nodes()) {
    const std::optional<ModeInputKind> kind = subject.modes.kind_of(node.id());
    if (!kind || (!outputs.empty() && !needed.has(node.id()))) continue;
    const DType dtype = inference.type_of({node, 0, 0, {}}).dtype;
    hints.mode_inputs.push_back({std::string(node.name()), *kind, serving::inference_value(*kind, dtype)});
  }
  return hints;
}

}  // namespace tfgraph_lite
