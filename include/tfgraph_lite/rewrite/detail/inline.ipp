#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/importable.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/inline.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Draft> inline_calls(const Draft& draft) {
  const MutableGraph graph(draft, {});
  graph.promise_same_shapes();
  detail::Inliner inliner(graph, detail::UnclearPorts::refuse);
  Status status = inliner.inline_among(graph, graph.nodes());
  for (const MutableGraph& body : status ? graph.bodies() : std::vector<MutableGraph>()) {
    if (status && !body.name().empty()) status = inliner.inline_among(body, body.nodes());
  }
  if (!status) return with_path(status.error(), draft.skeleton().path());
  if (inliner.call_count() == 0) return draft;
  graph.remove_unused_functions();
  const Result<Draft> inlined = detail::commit_trusted(graph);
  return inlined ? detail::keep_importable(*inlined, draft.skeleton()) : inlined;
}

}  // namespace tfgraph_lite
