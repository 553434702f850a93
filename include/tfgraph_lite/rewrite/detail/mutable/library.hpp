#pragma once

#include <vector>

#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"

// Which functions of a workspace are in use, edits included.
namespace tfgraph_lite::detail {

/// Gives `take(callee, kind)` each function that a body names. Its companions come as gradients, which most are.
template <class Take>
void for_each_callee(Workspace& space, BodyId id, const Take& take) {
  const auto take_all = [&](const std::vector<Call>& calls, const NodeView& stored) {
    for (const Call& call : calls) take(space.find_function(call.function), call.kind);
    for (const BodyId companion : space.program.companions(stored)) take(companion, CallKind::gradient);
  };
  Overlay* body = space.bodies[id].get();
  if (body == nullptr) {
    for (const NodeView& node : space.program.function(id).nodes()) take_all(space.program.calls(node), node);
  }
  for (NodeId node = 0; body != nullptr && node < body->nodes.size(); ++node) {
    if (!body->has(node)) continue;
    const bool is_plain = body->nodes[node].edits.empty() && !body->nodes[node].stored.empty();
    take_all(is_plain ? space.program.calls(body->stored(node)) : Handles::node(*body, node).calls(),
             body->stored(node));
  }
  for (const BodyId companion : space.program.companions(id)) {
    const bool is_replaced =
        body != nullptr && body->is_changed && space.program.function(companion).name() == body->name;
    if (!is_replaced) take(companion, CallKind::gradient);
  }
}

/// All that these bodies lead to, callees first.
inline Reach reach_functions(Workspace& space, const std::vector<BodyId>& roots) {
  Reach reach;
  reach.add(roots, [&](BodyId id, const Reach::Next& next) {
    for_each_callee(space, id, [&](BodyId callee, CallKind /*kind*/) { next.before(callee); });
  });
  return reach;
}

}  // namespace tfgraph_lite::detail
