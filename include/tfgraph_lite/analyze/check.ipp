#pragma once

#include <vector>

#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/analyze/check/import_settings.hpp"
#include "tfgraph_lite/analyze/check/structure.hpp"
#include "tfgraph_lite/base/hosted/definition.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<std::vector<Problem>> check(const Model& model, const CheckOptions& options) {
  std::vector<Problem> problems;
  const detail::ProblemList list{problems, {}};
  const Result<Inference> inference = infer(model, detail::check_settings(model, options, list));
  if (!inference) return inference.error();
  const Error too_large = with_path(Error(Errc::too_large), model.path());
  if (!detail::StructureCheck(model, model.graph(), list).check_graph()) return too_large;
  for (const ShapeMismatch& mismatch : inference->mismatches()) {
    list.add(ProblemKind::shape_mismatch, model.graph().node(mismatch.node).name(), mismatch.message);
  }
  for (const FunctionView& function : model.functions()) {
    const Result<OwnedGraph> body = model.body(function);
    if (!body) return body.error();
    if (!detail::StructureCheck(model, *body, {problems, function.name()}).check_function(function)) return too_large;
  }
  return problems;
}

}  // namespace tfgraph_lite
