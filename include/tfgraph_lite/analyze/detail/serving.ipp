#pragma once

#include <algorithm>
#include <optional>

#include "tfgraph_lite/analyze/detail/serving/features.hpp"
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

/// Whether one of a node's functions, other than the one in the attr `skipped`, leads to such an op.
inline bool calls_op(const Program& program, const Node& node, FunctionRef<bool(std::string_view)> is_such,
                     std::string_view skipped = "-") {
  const std::vector<Call> calls = program.body_count() > 1 ? program.calls(node.view()) : std::vector<Call>();
  if (calls.empty()) return false;
  Walk called(program);
  for (const Call& call : calls) {
    if (call.key != skipped) called.add_function(program.find(call.function));
  }
  for (const BodyId function : called.functions()) {
    for (const NodeView& inner : program.function(function).nodes()) {
      if (is_such(inner.op())) return true;
    }
  }
  return false;
}

inline bool stays_random(const Subject& subject, const Node& node) {
  if (subject.modes.is_turned_off(node.id())) return false;
  const auto is_noise = [](std::string_view op) { return contains(op, "Uniform") && OpRoles(op).is_noise; };
  return subject.roles[node].is_noise ||
         calls_op(subject.program, node, is_noise, subject.modes.is_false(node, 0) ? "then_branch" : "-");
}

/// Adds the features that a node parses, itself or in the calls that freezing inlines.
inline void add_features(const Program& program, const Node& node, const std::string& scope, std::uint32_t calls_left,
                         KeyTable& seen, std::vector<NamedTensor>& found) {
  const std::vector<NamedTensor> ports = features_by_port(node.view(), [&](std::size_t slot) -> std::optional<Tensor> {
    const Node source = node.input(slot).node;
    const Result<TensorView> stored = source.view().attr("value").as_tensor();
    const Result<Tensor> value = stored ? Tensor::from_view(*stored, nullptr, Limits()) : stored.error();
    return value && source.op() == "Const" ? std::optional(*value) : std::nullopt;
  });
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (node.consumers(static_cast<std::int32_t>(port)).empty()) continue;
    found.push_back({concat(scope, node.name(), ':', port), ports[port].key, ports[port].type, {}});
  }
  for (const Call& call : program.calls(node.view())) {
    const BodyId function = call.kind == CallKind::call ? program.find(call.function) : kNoBody;
    if (function == kNoBody || calls_left == 0 || !seen.insert(function)) continue;
    const Result<OwnedGraph> body = program.graph(function);
    if (!body) continue;
    const std::string inside = concat(scope, node.name(), '/');
    for (const Node& inner : body->nodes()) add_features(program, inner, inside, calls_left - 1, seen, found);
  }
}

}  // namespace detail::serving

TFGRAPH_LITE_DEFINE std::vector<NamedTensor> parsed_features(const Model& model, const SignatureView& signature) {
  std::vector<NamedTensor> found;
  const Program program(model);
  Follow follow;
  follow.calls = false;
  Walk needed(program, follow);
  for (const SignatureTensorView& input : signature.inputs()) {
    if (const Edge tensor = model.graph().find_tensor(input.name()); tensor.node)
      needed.cut(tensor.node.id(), tensor.port);
  }
  for (const SignatureTensorView& output : signature.outputs()) {
    if (const Edge tensor = model.graph().find_tensor(output.name()); tensor.node) needed.add(tensor);
  }
  detail::KeyTable seen;
  for (const Node& node : model.graph().nodes()) {
    if (needed.has(node.id()))
      detail::serving::add_features(program, node, {}, model.limits().max_call_depth, seen, found);
  }
  return found;
}

TFGRAPH_LITE_DEFINE std::vector<std::string> find_initializers(const Model& model) {
  if (model.format() != Format::graph_def) return {};
  const auto fills = [](std::string_view op) { return op_traits(op).effect == OpEffect::fills; };
  const auto restores = [](std::string_view op) { return op_traits(op).effect == OpEffect::restores; };
  const Program program(model);
  std::vector<NodeId> fillers;
  for (const Node& node : model.graph().nodes()) {
    const bool is_call = node.consumers().empty() && detail::serving::calls_op(program, node, fills) &&
                         !detail::serving::calls_op(program, node, restores);
    if (is_call || fills(node.op()) || detail::is_among(node.op(), "LookupTableInsertV2 LookupTableRemoveV2"))
      fillers.push_back(node.id());
  }
  if (fillers.empty()) return {};
  Follow follow;
  follow.calls = false;
  Walk served(program, follow);
  follow.backwards = true;
  Walk restored(program, follow), fed(program, follow);
  for (const Node& node : model.graph().nodes()) {
    if (restores(node.op())) restored.add(node.id());
    if (node.op() == "Placeholder") fed.add(node.id());
    const bool is_output = node.consumers().empty() && model.ops().output_count(node) != 0;
    if (is_output && !std::binary_search(fillers.begin(), fillers.end(), node.id())) served.add(node.id());
  }
  std::vector<std::string> names;
  for (const NodeId id : fillers) {
    const Node node = model.graph().node(id);
    const bool is_update = op_traits(node.op()).effect == OpEffect::writes && fed.has(id);
    if (!served.has(id) && !restored.has(id) && !is_update) names.emplace_back(node.name());
  }
  return names;
}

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
    if (needed.has(node.id()) && serving::stays_random(subject, node)) hints.random_nodes.emplace_back(node.name());
    const std::optional<ModeInputKind> kind = subject.modes.kind_of(node.id());
    if (!kind || (!outputs.empty() && !needed.has(node.id()))) continue;
    const DType dtype = inference.type_of({node, 0, 0, {}}).dtype;
    hints.mode_inputs.push_back({std::string(node.name()), *kind, serving::inference_value(*kind, dtype)});
  }
  return hints;
}

}  // namespace tfgraph_lite
