#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/mutable/overlay.hpp"

// What inference of a workspace's base still says of an edited body.
namespace tfgraph_lite::detail {

/// The stored tensor whose inferred type and value hold for this one.
inline Port inferred_as(const Overlay& body, Port tensor) {
  const NodeState& node = body.nodes[tensor.node];
  if (body.inferred_body == kNoBody || (body.is_function && body.space->are_callees_stale) || tensor.port < 0)
    return {};
  if (tensor.port == 0 && node.inferred_as.node != kNoNode) return node.inferred_as;
  return tensor.node < body.sink && !node.is_stale ? tensor : Port();
}

inline const Inference* inference_of(const Overlay& body) {
  std::optional<std::vector<Inference>>& all = body.space->inferred;
  if (!all) {
    InferOptions options;
    options.is_sound = true;
    Result<std::vector<Inference>> found = infer_all(body.space->model(), options);
    all = found ? *std::move(found) : std::vector<Inference>();  // Past a limit, nothing is known.
  }
  return body.inferred_body < all->size() ? &(*all)[body.inferred_body] : nullptr;
}

}  // namespace tfgraph_lite::detail
