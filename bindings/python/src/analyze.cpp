#include "model.hpp"
#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/analyze/draw.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/rewrite/support.hpp"

namespace binding {
namespace {

nb::object named_tensor(const tfg::NamedTensor& tensor) {
  return record("NamedTensor", {{"name", text_or_none(tensor.name)},
                                {"key", text_or_none(tensor.key)},
                                {"dtype", to_python(tensor.type.dtype)},
                                {"shape", to_python(tensor.type.shape)},
                                {"components", list_of(tensor.components, named_tensor)}});
}

nb::object tensor_totals(const tfg::TensorTotals& totals) {
  return record(
      "TensorTotals",
      {{"tensors", number(totals.tensors)}, {"elements", number(totals.elements)}, {"bytes", number(totals.bytes)}});
}

nb::object summarize(const Model& model, const nb::dict& input_shapes, bool layerwise) {
  const tfg::SummaryOptions options{{tfg::IoRule::polygraphy, layerwise}, with_input_shapes(input_shapes)};
  const tfg::Summary summary = must(without_gil([&] { return tfg::summarize(model.skeleton(), options); }));
  nb::dict signatures, op_counts, mismatches;
  for (const tfg::SignatureSummary& each : summary.signatures) {
    if (each.is_internal) continue;
    signatures[text(each.key)] = record("Signature", {{"method_name", text(each.method_name)},
                                                      {"inputs", list_of(each.inputs, named_tensor)},
                                                      {"outputs", list_of(each.outputs, named_tensor)}});
  }
  for (const tfg::OpCount& each : summary.op_counts) op_counts[text(each.op)] = each.count;
  for (const tfg::ShapeMismatch& each : summary.mismatches) {
    mismatches[text(model.skeleton().graph().node(each.node).name())] = text(each.message);
  }
  return record("Summary", {{"signatures", signatures},
                            {"inputs", list_of(summary.inputs, named_tensor)},
                            {"outputs", list_of(summary.outputs, named_tensor)},
                            {"op_counts", op_counts},
                            {"constants", tensor_totals(summary.constants)},
                            {"variables", tensor_totals(summary.variables)},
                            {"mismatches", mismatches}});
}

nb::dict infer(const Model& model, const nb::dict& input_shapes) {
  const tfg::InferOptions options = with_input_shapes(input_shapes);
  const tfg::Inference inferred = must(without_gil([&] { return tfg::infer(model.skeleton(), options); }));
  nb::dict types;
  for (const tfg::Node& node : inferred.graph().nodes()) {
    std::size_t port = 0;
    for (const tfg::TensorType& type : inferred.outputs(node.id())) {
      const nb::object name = text(std::string(node.name()) + ':' + std::to_string(port++));
      if (!types.contains(name)) types[name] = to_python(type);
    }
  }
  return types;
}

nb::object check(const Model& model, const nb::dict& input_shapes, const std::vector<std::string>& outputs) {
  const tfg::CheckOptions options{with_input_shapes(input_shapes), outputs, {}};
  return list_of(must(without_gil([&] { return tfg::check(model.skeleton(), options); })),
                 [](const tfg::Problem& each) {
                   return record("Problem", {{"kind", text(problem_kind_name(each.kind))},
                                             {"function", text_or_none(each.function)},
                                             {"node", text_or_none(each.node)},
                                             {"message", text(each.message)}});
                 });
}

nb::object finding(const tfg::Finding& each) {
  return record("Finding", {{"capability", text(capability_name(each.capability))},
                            {"op", text(each.op)},
                            {"node", text(each.node)},
                            {"function", text_or_none(each.function)},
                            {"tags", texts(each.tags)},
                            {"argument", text_or_none(each.argument)}});
}

nb::object doubt(const tfg::Doubt& each) {
  return record("Doubt", {{"reason", text(each.reason)}, {"place", text(each.place)}});
}

nb::object audit(const Model& model) {
  const tfg::Audit found = must(without_gil([&] { return tfg::audit(model.skeleton()); }));
  return record("Audit", {{"verdict", text(verdict_name(found.verdict))},
                          {"findings", list_of(found.findings, finding)},
                          {"dormant", list_of(found.dormant, finding)},
                          {"unknown_ops", texts(found.unknown_ops)},
                          {"doubts", list_of(found.doubts, doubt)}});
}

nb::object draw(const Model& model, std::optional<std::size_t> depth, const std::string& function,
                const nb::dict& input_shapes) {
  const tfg::DrawOptions options{depth, function, with_input_shapes(input_shapes)};
  return text(must(without_gil([&] { return tfg::draw(model.skeleton(), options); })));
}

nb::object cost_totals(const tfg::CostTotals& totals) {
  return record("CostTotals", {{"nodes", number(totals.nodes)},
                               {"macs", number(totals.macs)},
                               {"flops", number(totals.flops)},
                               {"parameters", number(totals.parameters)},
                               {"weight_bytes", number(totals.weight_bytes)},
                               {"activation_bytes", number(totals.activation_bytes)}});
}

nb::object cost_groups(const std::vector<tfg::CostGroup>& groups) {
  nb::dict all;
  for (const tfg::CostGroup& group : groups) all[text(group.name)] = cost_totals(group.totals);
  return all;
}

nb::object uncounted(const tfg::Uncounted& each) {
  return record("Uncounted", {{"reason", text(uncounted_reason_name(each.reason))},
                              {"op", text(each.op)},
                              {"node", text(each.node)},
                              {"function", text_or_none(each.function)}});
}

nb::tuple cost(const Model& model, const std::string& signature, const std::vector<std::string>& outputs,
               const std::string& function, std::optional<std::size_t> trace, const nb::dict& input_shapes,
               bool force_shapes, std::optional<std::size_t> depth) {
  const tfg::CostOptions options{{signature, outputs, with_input_shapes(input_shapes), function, trace, force_shapes},
                                 depth};
  const tfg::Cost found = must(without_gil([&] { return tfg::cost(model.skeleton(), options); }));
  const nb::object made = record("Cost", {{"totals", cost_totals(found.totals)},
                                          {"by_op", cost_groups(found.by_op)},
                                          {"by_scope", cost_groups(found.by_scope)},
                                          {"peak_bytes", number(found.peak_bytes)},
                                          {"peak_node", text_or_none(found.peak_node)},
                                          {"outputs", texts(found.outputs)},
                                          {"batch_of_one", texts(found.batch_of_one)},
                                          {"uncounted", list_of(found.uncounted, uncounted)}});
  return nb::make_tuple(made, texts(found.warnings));
}

nb::object unsupported_op(const tfg::UnsupportedOp& each) {
  const std::optional<std::size_t>& left = each.count_after_optimize;
  return record("UnsupportedOp", {{"op", text(each.op)},
                                  {"dtypes", list_of(each.dtypes, [](tfg::DType dtype) { return to_python(dtype); })},
                                  {"count", number(each.count)},
                                  {"example", text(each.example)},
                                  {"function", text_or_none(each.function)},
                                  {"count_after_optimize", left ? nb::object(number(*left)) : nb::none()}});
}

nb::tuple find_unsupported(const Model& model, const std::string& list, const std::string& signature,
                           const std::vector<std::string>& outputs, const std::string& function,
                           std::optional<std::size_t> trace, const nb::dict& input_shapes, bool force_shapes) {
  const tfg::Selection selection{signature, outputs, with_input_shapes(input_shapes), function, trace, force_shapes};
  const std::vector<tfg::SupportedOp> supported = must(tfg::parse_supported_ops(list));
  const tfg::Draft draft = model.draft();
  const tfg::Support found = must(without_gil([&] { return tfg::find_unsupported(draft, supported, selection, {}); }));
  const tfg::SupportedPart& part = found.optimize_removes_some ? found.optimized_part : found.largest_part;
  const nb::object made = record("Support", {{"unsupported", list_of(found.unsupported, unsupported_op)},
                                             {"added_by_optimize", texts(found.added_by_optimize)},
                                             {"largest_part", part_record(part, found.optimize_removes_some)},
                                             {"optimize_refusal", text_or_none(found.optimize_refusal)}});
  return nb::make_tuple(made, texts(found.warnings));
}

nb::object difference(const tfg::Difference& each) {
  nb::object values = nb::none();
  if (each.values) {
    values = record("ValueChange", {{"changed", number(each.values->changed)},
                                    {"max_absolute", nb::float_(each.values->max_absolute)},
                                    {"max_relative", nb::float_(each.values->max_relative)}});
  }
  return record("Difference", {{"kind", text(difference_kind_name(each.kind))},
                               {"name", text(each.name)},
                               {"new_name", text_or_none(each.new_name)},
                               {"function", text_or_none(each.function)},
                               {"message", text(each.message)},
                               {"values", values}});
}

nb::object diff(const Model& first, const Model& second, bool graph_only) {
  const tfg::Model one = first.whole(), other = second.whole();
  std::vector<tfg::Difference> all = must(without_gil([&] { return tfg::diff(one, other, {graph_only}); }));
  if (!graph_only) {
    const tfg::Checkpoint old = must(tfg::open_checkpoint(first.skeleton()));
    const tfg::Checkpoint fresh = must(tfg::open_checkpoint(second.skeleton()));
    for (const tfg::Difference& each : must(without_gil([&] { return tfg::diff(old, fresh); }))) all.push_back(each);
  }
  return list_of(all, difference);
}

}  // namespace

nb::object part_record(const tfg::SupportedPart& part, bool is_after_optimize) {
  if (part.node_count == 0) return nb::none();
  return record("SupportedPart", {{"inputs", texts(part.inputs)},
                                  {"outputs", texts(part.outputs)},
                                  {"node_count", number(part.node_count)},
                                  {"after_optimize", nb::bool_(is_after_optimize)}});
}

void bind_analyses(nb::module_& module) {
  module.def("summarize", summarize).def("infer", infer).def("check", check).def("audit", audit).def("draw", draw);
  module.def("cost", cost).def("find_unsupported", find_unsupported).def("diff", diff);
}

}  // namespace binding
