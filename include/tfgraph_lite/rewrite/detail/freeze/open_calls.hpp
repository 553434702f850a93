#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"

namespace tfgraph_lite::detail {

/// The model with each call inlined in which the options name a node, as `call/node`. Usually that is the model itself.
inline Result<Draft> open_named_calls(const Draft& draft, const FreezeOptions& options) {
  const Model& model = draft.skeleton();
  std::vector<std::string> names = options.outputs;
  for (const FreezeInput& input : options.inputs) names.push_back(input.name);
  for (const auto& [name, json] : options.values) names.push_back(name);
  std::vector<NodeId> calls;
  for (const std::string& name : names) {
    if (model.graph().find_tensor(name).node) continue;
    for (std::size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      const Node scope = model.graph().find(head(name, end));
      if (scope && may_call(op_traits(scope.op()))) calls.push_back(scope.id());
    }
  }
  if (calls.empty()) return draft;

  const MutableGraph graph(draft, {});
  graph.promise_same_shapes();
  Inliner inliner(graph, UnclearPorts::make_do);
  for (const NodeId id : calls) {
    const NodeRef call = graph.node(id);
    // Only a call tells which saved object a variable is, so one that nothing runs stays for `Captures`.
    if (model.format() == Format::saved_model && Inliner::call_of(call))
      graph.add_copy("captures", call).set_inputs(call.inputs());
    if (Status status = inliner.inline_among(graph, {call}); !status) return status.error();
  }
  return commit_trusted(graph);
}

}  // namespace tfgraph_lite::detail
