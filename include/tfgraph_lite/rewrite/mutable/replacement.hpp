#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/rewrite/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/mutable/inferred.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// Puts one tensor in the place of another, with the duties that go with that.
namespace tfgraph_lite::detail {

/// What a node waits for, itself or through its constants.
inline std::vector<NodeRef> awaited_by(const NodeRef& node) {
  std::vector<NodeRef> awaited = node.controls();
  for (const TensorRef& input : node.inputs()) {
    if (input.node().op() != "Const") continue;
    for (const NodeRef& control : input.node().controls()) awaited.push_back(control);
  }
  return awaited;
}

/// Hands a root's name and part to a new node that passes its outputs on, so that each of them can be replaced.
inline NodeRef stand_in_for_root(const MutableGraph& graph, const NodeRef& root, DType dtype, std::int32_t port) {
  Overlay& body = Handles::body(graph);
  std::vector<EdgeId> root_edges;
  std::int32_t count = 0;
  for (const std::int32_t used : body.edges.ports_in_use(root.id())) {
    for (const EdgeId edge : body.edges.uses({root.id(), used})) {
      if (body.edges[edge].to != body.sink) continue;
      root_edges.push_back(edge);
      count = std::max(count, used + 1);
    }
  }
  std::vector<TensorRef> outputs;
  std::vector<DType> dtypes;
  for (std::int32_t each = 0; each < count; ++each) {
    outputs.push_back(root.output(each));
    dtypes.push_back(each == port ? dtype : base_dtype(outputs.back().dtype()));
  }
  NodeRef relay = graph.add({}, count == 1 ? "Identity" : "IdentityN", outputs);
  relay.set_attr("T", count == 1 ? AttrValue(dtype) : AttrValue::list(dtypes)).set_device(root.device());
  for (const EdgeId edge : root_edges) body.move(edge, {relay.id(), body.edges[edge].from.port});
  for (const EdgeId edge : body.edges.uses({root.id(), kControlPort})) {
    if (body.edges[edge].to == body.sink) body.move(edge, {relay.id(), kControlPort});
  }
  const std::string name(root.name());
  body.set_name(root.id(), body.free_name(name));
  body.set_name(relay.id(), name);
  return relay;
}

inline void replace_uses(const MutableGraph& graph, const TensorRef& from, const TensorRef& to) {
  Overlay& body = Handles::body(graph);
  if (!Handles::is_in(body, from) || !Handles::is_in(body, to) || from == to) return;
  const DType dtype = base_dtype(from.dtype() != DType::invalid ? from.dtype() : to.dtype());
  const Port known = inferred_as(body, Handles::port(from));
  const auto stand_for = [&](const TensorRef& tensor) {
    NodeState& state = body.nodes[tensor.node().id()];
    state.are_readers_stale = false;
    if (tensor.port() == 0 && inferred_as(body, Handles::port(tensor)).node == kNoNode) state.inferred_as = known;
    return tensor;
  };

  std::vector<NodeRef> awaited = awaited_by(from.node());
  awaited.erase(std::remove(awaited.begin(), awaited.end(), to.node()), awaited.end());
  const bool is_awaited_already = awaited.empty() || awaited == to.node().controls();
  TensorRef target = stand_for(to);
  if (!is_awaited_already) {
    target =
        stand_for(graph.add(from.node().name(), "Identity", {to}).set_attr("T", dtype).set_controls(awaited).output());
  }
  bool is_root = false;
  for (const EdgeId edge : body.edges.uses(Handles::port(from))) {
    const NodeId reader = body.edges[edge].to;
    if (reader == body.sink && !body.is_function) {
      is_root = true;
    } else if (reader != to.node().id()) {
      body.move(edge, Handles::port(target));
    }
  }
  if (!is_root) return;
  const NodeRef relay = from.node().op() == "IdentityN" && to.node() != from.node()
                            ? from.node()
                            : stand_in_for_root(graph, from.node(), dtype, from.port());
  body.move(body.edges.inputs(relay.id())[static_cast<std::size_t>(from.port())], Handles::port(target));
  stand_for(relay.output(from.port()));
}

}  // namespace tfgraph_lite::detail
