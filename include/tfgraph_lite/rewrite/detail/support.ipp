#pragma once

#include <algorithm>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/rewrite/support.hpp"

namespace tfgraph_lite {
namespace detail::supporting {

inline void add_what_optimize_leaves(Support& support, const Support& after) {
  for (UnsupportedOp& one : support.unsupported) one.count_after_optimize = 0;
  for (const UnsupportedOp& left : after.unsupported) {
    const auto same = std::find_if(support.unsupported.begin(), support.unsupported.end(),
                                   [&](const UnsupportedOp& one) { return one.op == left.op; });
    if (same == support.unsupported.end()) {
      support.added_by_optimize.push_back(left.op);
    } else {
      same->count_after_optimize = left.count;
    }
  }
  const auto goes = [](const UnsupportedOp& one) { return one.count_after_optimize == 0U; };
  support.optimize_removes_some = std::any_of(support.unsupported.begin(), support.unsupported.end(), goes);
  support.optimize_removes_all = after.unsupported.empty();
  support.optimized_part = after.largest_part;
  support.optimized_node_count = after.node_count;
}

}  // namespace detail::supporting

TFGRAPH_LITE_DEFINE Result<Support> find_unsupported(const Draft& draft, const std::vector<SupportedOp>& supported,
                                                     const Selection& selection, OptimizeOptions options) {
  const Model& model = draft.skeleton();
  Result<Support> support = find_unsupported(model, supported, selection);
  if (!support || support->unsupported.empty()) return support;
  options.signature = selection.signature;
  options.function = selection.function;
  options.trace = selection.trace;
  options.forces_shapes = selection.forces_shapes;
  const bool is_guessed = selection.outputs.empty() && selection.function.empty() && model.signatures().empty();
  options.outputs = is_guessed ? support->outputs : selection.outputs;
  for (const auto& [name, shape] : selection.inference.input_shapes) options.inputs.push_back({name, shape});
  const Result<Optimized> optimized = optimize(draft, options);
  if (!optimized) {
    support->optimize_refusal = to_string(optimized.error());
    return support;
  }
  Selection outputs;
  for (const auto& [key, tensor] : optimized->outputs) outputs.outputs.push_back(tensor);
  const Result<Support> after = find_unsupported(optimized->draft.skeleton(), supported, outputs);
  if (after) {
    detail::supporting::add_what_optimize_leaves(*support, *after);
  } else {
    support->optimize_refusal = to_string(after.error());
  }
  return support;
}

}  // namespace tfgraph_lite
