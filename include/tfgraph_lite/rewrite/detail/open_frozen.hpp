#pragma once

#include <string>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail {

/// A frozen graph with its ends as roots. They go by name, so that the order of the nodes does not depend on how the
/// outputs were asked for.
inline MutableGraph open_frozen(const Frozen& frozen) {
  std::vector<std::string> fed, fetched = frozen.initializers;
  for (const auto& [key, tensor] : frozen.inputs) fed.push_back(tensor);
  for (const auto& [key, tensor] : frozen.outputs) fetched.push_back(tensor);
  for (const CarriedState& state : frozen.state) {
    fed.push_back(state.input);
    fetched.push_back(state.output);
  }
  sort_ascending(fed);
  sort_ascending(fetched);
  fetched.insert(fetched.begin(), fed.begin(), fed.end());
  for (const auto& [tensor, path] : frozen.assets) fetched.push_back(fed.emplace_back(tensor));
  MutableGraph graph(frozen.draft, fetched);
  for (const std::string& name : fed) graph.mark_fed(graph.find_tensor(name).node());
  return graph;
}

}  // namespace tfgraph_lite::detail
