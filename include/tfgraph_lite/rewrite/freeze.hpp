#pragma once

#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/freeze/options.hpp"
#include "tfgraph_lite/rewrite/freeze/tidy.hpp"
#include "tfgraph_lite/rewrite/freeze/writer.hpp"

namespace tfgraph_lite {
namespace detail::rewiring {

inline Result<Frozen> freeze_model(const Draft& draft, const FreezeOptions& options) {
  const Model& model = draft.outline();
  WorkGraph graph(model.graph(), model.ops());
  Boundary boundary(model, graph);
  if (Status status = boundary.draw(options); !status) return status.error();
  std::vector<NodeId> roots = boundary.nodes();

  Inliner inliner(draft);
  if (Status status = inliner.inline_among(graph, graph.closure(roots).ids); !status) return status.error();
  Startup startup(draft, graph);
  if (Status status = startup.read(inliner); !status) return status.error();
  StateFolder state(draft, graph, startup, options.checkpoint);
  if (Status status = state.fold(graph.closure(roots).ids); !status) return status.error();
  roots.insert(roots.end(), state.initializers().begin(), state.initializers().end());

  const WorkGraph::Closure needed = graph.closure(roots);
  if (needed.in_cycle != kNoNode) return node_error(Errc::bad_graph, graph[needed.in_cycle], "it depends on itself");
  ValueFlow values(model, inliner, state);
  if (Status status = values.run(graph, needed.ids); !status) return status.error();
  tidy(graph, needed.ids);

  const std::vector<NodeId> kept = graph.closure(roots).ids;
  Result<Draft> written = FrozenWriter(draft).run(graph, kept, values.functions());
  if (!written) return written.error();
  Frozen frozen{*std::move(written)};
  for (const NodeId id : state.initializers()) frozen.initializers.push_back(graph[id].name);
  frozen.variable_count = state.variables().size();
  frozen.warnings = state.warnings();
  if (Status status = boundary.report(kept, frozen); !status) return status.error();
  return frozen;
}

}  // namespace detail::rewiring

/// Makes one shape-annotated GraphDef that computes a signature, or named outputs, with no calls and no variables.
/// Where the outputs need a write to a variable it is `Errc::unsupported`, and names the node.
inline Result<Frozen> freeze(const Draft& draft, const FreezeOptions& options = {}) {
  Result<Frozen> frozen = detail::rewiring::freeze_model(draft, options);
  return frozen ? std::move(frozen) : with_path(frozen.error(), draft.outline().path());
}

}  // namespace tfgraph_lite
