#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/prune/options.hpp"
#include "tfgraph_lite/rewrite/prune/writer.hpp"

namespace tfgraph_lite {

/// Keeps what the roots need, in stored order, with the functions and table initializers that it uses. Signatures,
/// collections, assets and the saver lose whatever names a node that is gone.
inline Result<Draft> prune(const Draft& draft, const PruneOptions& options) {
  detail::PrunePlan plan(draft, options);
  if (Status status = plan.make(); !status) return status.error();
  return detail::PruneWriter(draft, plan).run();
}

/// Those of `names`, such as `x` or `split:2`, that are tensors of the model: what can still be fed after a prune.
inline std::vector<std::string> existing_tensors(const Model& model, const std::vector<std::string>& names) {
  std::vector<std::string> existing;
  for (const std::string& name : names) {
    const Edge tensor = model.graph().find_tensor(name);
    if (tensor.node && !tensor.is_control() && detail::has_port(model, tensor)) existing.push_back(name);
  }
  return existing;
}

}  // namespace tfgraph_lite
