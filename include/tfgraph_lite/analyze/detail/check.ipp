#pragma once

#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/analyze/detail/check/import_settings.hpp"
#include "tfgraph_lite/analyze/detail/check/library.hpp"
#include "tfgraph_lite/analyze/detail/check/structure.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"

namespace tfgraph_lite {
namespace detail {

inline Status check_records(const Model& model, const Inference& inference, const ProblemList& list) {
  const auto has_record = [](const Node& node) { return node.view().attr("_output_shapes").exists(); };
  if (!any_of(model.graph().nodes(), has_record)) return {};
  const Result<RecordFaults> faults = find_record_faults(model);
  if (!faults) return faults.error();
  std::vector<bool> is_reported(model.graph().id_count());
  for (const ShapeMismatch& mismatch : inference.mismatches()) is_reported[mismatch.node] = true;
  for (const ShapeMismatch& mismatch : faults->mismatches) {
    if (is_reported[mismatch.node]) continue;
    list.add(ProblemKind::shape_mismatch, model.graph().node(mismatch.node).name(), mismatch.message);
  }
  for (const ShapeMismatch& record : faults->stale) {
    list.add(ProblemKind::stale_shape, model.graph().node(record.node).name(), record.message, "; ",
             option_names().annotate, " records the shapes anew");
  }
  return {};
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::vector<Problem>> check(const Model& model, const CheckOptions& options) {
  std::vector<Problem> problems;
  const detail::ProblemList list{problems, {}};
  const Result<Inference> inference = infer(model, detail::check_settings(model, options, list));
  if (!inference) return inference.error();
  const Error too_large = with_path(Error(Errc::too_large), model.path());
  const Program program(model);
  detail::check_versions(model, list);
  detail::check_function_names(program, problems);
  detail::check_gradients(program, problems);
  detail::CallCheck calls(program);
  if (!detail::StructureCheck(model, model.graph(), calls, list).check_graph()) return too_large;
  for (const ShapeMismatch& mismatch : inference->mismatches()) {
    list.add(ProblemKind::shape_mismatch, model.graph().node(mismatch.node).name(), mismatch.message);
  }
  if (const Status status = detail::check_records(model, *inference, list); !status) return status.error();
  for (const FunctionView& function : model.functions()) {
    const Result<OwnedGraph> body = model.body(function);
    if (!body) return body.error();
    if (!detail::StructureCheck(model, *body, calls, {problems, function.name()}).check_function(function))
      return too_large;
  }
  return problems;
}

}  // namespace tfgraph_lite
