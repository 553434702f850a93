#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/importable.hpp"
#include "tfgraph_lite/rewrite/detail/prune/writer.hpp"
#include "tfgraph_lite/rewrite/prune.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Draft> prune(const Draft& draft, const PruneOptions& options) {
  detail::PrunePlan plan(draft, options);
  if (Status status = plan.make(); !status) return with_path(status.error(), draft.skeleton().path());
  Result<Draft> pruned = detail::PruneWriter(draft, plan).run();
  if (!pruned || options.inputs.empty()) return pruned;
  for (const Node& node : pruned->skeleton().graph().nodes()) {  // What was recorded must agree with the new inputs.
    if (node.view().attr("_output_shapes").exists()) return detail::annotate_importable(*pruned, draft.skeleton());
  }
  return detail::keep_importable(*pruned, draft.skeleton());
}

TFGRAPH_LITE_DEFINE std::vector<std::string> existing_tensors(const Model& model,
                                                              const std::vector<std::string>& names) {
  std::vector<std::string> existing;
  for (const std::string& name : names) {
    const Edge tensor = model.graph().find_tensor(name);
    if (tensor.node && !tensor.is_control() && detail::has_port(model, tensor)) existing.push_back(name);
  }
  return existing;
}

}  // namespace tfgraph_lite
