#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/onnx/detail/exporter.hpp"
#include "tfgraph_lite/onnx/detail/structure/structure.hpp"
#include "tfgraph_lite/onnx/export.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_dilations.hpp"

namespace tfgraph_lite {
namespace detail::lowering {

inline OptimizeOptions options_for_optimize(const ExportOptions& given) {
  // These leave every tensor that stays with its name and its value.
  constexpr std::string_view kLayerwisePasses =
      "strip_checks remove_control_edges resolve_switch resolve_branch open_compiled_calls unroll_loops unroll_frames "
      "dissolve_lists dissolve_arrays fold_constants fold_shapes fix_list_shapes pass_constants_in "
      "remove_unused_arguments";
  OptimizeOptions options = static_cast<const OptimizeOptions&>(given);
  options.strips_checks = true;
  for (const std::string& pass : optimize_pass_names()) {
    if (pass == "spell_out_constants" || (given.is_layerwise && !is_among(pass, kLayerwisePasses)))
      options.skip.push_back(pass);
  }
  return options;
}

/// What `optimize` says of importers of GraphDefs does not hold for ONNX.
inline void reword_warnings(Optimized& optimized) {
  Warnings& warnings = optimized.warnings;
  warnings.erase(std::remove(warnings.begin(), warnings.end(), FoldDilations::kWarning), warnings.end());
  const auto has_stripped = [](const PassReport& pass) { return pass.name == "strip_checks" && pass.changes != 0; };
  if (any_of(optimized.passes, has_stripped))
    warnings.emplace_back("checks and printing, such as Assert, are left out, since ONNX has neither");
}

}  // namespace detail::lowering

TFGRAPH_LITE_DEFINE Result<Exported> export_onnx(const Draft& draft, const ExportOptions& options, Refusal* refusal) {
  namespace lowering = detail::lowering;
  if (options.opset < kLowestOpset || options.opset > kHighestOpset) {
    return detail::make_error(Errc::bad_argument, option_names().opset, " must be from ", kLowestOpset, " to ",
                              kHighestOpset, ", not ", options.opset);
  }
  Result<Optimized> optimized = optimize(draft, lowering::options_for_optimize(options));
  if (!optimized) return optimized.error();
  lowering::reword_warnings(*optimized);
  const Result<Draft> structured = lowering::give_structure(*optimized);
  if (!structured) return with_path(structured.error(), draft.skeleton().path());
  Frozen frozen = static_cast<const Frozen&>(*optimized);
  frozen.draft = *structured;
  const Result<Frozen> layers = options.is_layerwise ? freeze(draft, options) : frozen;
  if (!layers) return layers.error();
  Result<Exported> exported = lowering::Exporter(draft.skeleton(), *optimized, frozen, options)
                                  .run(options.is_layerwise ? &*layers : nullptr, refusal);
  return exported ? std::move(exported) : with_path(exported.error(), draft.skeleton().path());
}

TFGRAPH_LITE_DEFINE std::vector<ExportedOp> exported_ops() {
  std::vector<ExportedOp> all;
  for (const detail::lowering::Family& family : detail::lowering::kFamilies) {
    for (const detail::lowering::Row& row : family.rows) {
      for (std::string_view ops = row.ops; !ops.empty();)
        all.push_back({detail::next_part(ops, ' '), family.name, row.limits});
    }
  }
  return all;
}

}  // namespace tfgraph_lite
