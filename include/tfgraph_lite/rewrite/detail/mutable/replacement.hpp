#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/inferred.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// Puts one tensor in the place of another, with the duties that go with that.
namespace tfgraph_lite::detail {

/// A node's control dependencies, and those of its constants.
inline std::vector<NodeRef> controls_with_constants(const NodeRef& node) {
  std::vector<NodeRef> controls = node.controls();
  for (const TensorRef& input : node.inputs()) {
    if (input.node().op() != "Const") continue;
    for (const NodeRef& control : input.node().controls()) controls.push_back(control);
  }
  return controls;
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

/// `to`'s node and those before it, up to `from`'s. So that a replacement does not cost the whole graph, only added
/// nodes are followed, and only if one reads `from`; but inputs are few, so for those any node is.
inline KeyTable nodes_leading_to(const Overlay& body, const TensorRef& from, const TensorRef& to,
                                 const std::vector<EdgeId>& uses) {
  const NodeId least = from.node().is_fed() || from.node().is_argument() ? 0 : body.sink;
  const auto is_followed = [&](NodeId id) { return id >= least && id != from.node().id() && body.has(id); };
  KeyTable found;
  found.add(to.node().id());
  const auto may_lead = [&](EdgeId use) {
    return is_followed(body.edges[use].to) && !found.contains(body.edges[use].to);
  };
  if (!is_followed(to.node().id()) || std::none_of(uses.begin(), uses.end(), may_lead)) return found;
  for (std::vector<NodeId> pending = {to.node().id()}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    body.for_each_producer(id, [&](Port producer) {
      const bool closes_loop = body.nodes[producer.node].op->traits.flow == FlowRole::next_iteration;
      if (is_followed(producer.node) && !closes_loop && found.insert(producer.node)) pending.push_back(producer.node);
    });
  }
  return found;
}

/// Whether signatures feed some outputs of a tensor's node, but not this one.
inline bool is_beside_input(const Overlay& body, Port tensor) {
  const std::vector<Port>& fed = body.signature_inputs;
  return std::find(fed.begin(), fed.end(), tensor) == fed.end() &&
         std::any_of(fed.begin(), fed.end(), [&](Port input) { return input.node == tensor.node; });
}

inline void replace_uses(const MutableGraph& graph, const TensorRef& from, const TensorRef& to) {
  Overlay& body = Handles::body(graph);
  if (!Handles::is_in(body, from) || !Handles::is_in(body, to) || from == to) return;
  const std::vector<EdgeId> uses = body.edges.uses(Handles::port(from));
  const KeyTable leading = nodes_leading_to(body, from, to, uses);
  const auto leads = [&](EdgeId use) { return leading.contains(body.edges[use].to); };
  const bool is_inserted = std::any_of(uses.begin(), uses.end(), leads);
  const bool may_differ = (is_inserted || from.node().is_fed()) && !body.space->promises_same_shapes;

  const DType dtype = base_dtype(from.dtype() != DType::invalid ? from.dtype() : to.dtype());
  const Port known = inferred_as(body, Handles::port(from));
  const auto stand_for = [&](const TensorRef& tensor) {
    NodeState& state = body.nodes[tensor.node().id()];
    state.are_readers_stale = false;
    if (!may_differ && tensor.port() == 0 && inferred_as(body, Handles::port(tensor)).node == kNoNode)
      state.inferred_as = known;
    return tensor;
  };

  std::vector<NodeRef> controls = controls_with_constants(from.node());
  controls.erase(std::remove(controls.begin(), controls.end(), to.node()), controls.end());
  const bool needs_no_identity = is_inserted || controls.empty() || controls == to.node().controls();
  TensorRef target = stand_for(to);
  if (!needs_no_identity) {
    target =
        stand_for(graph.add(from.node().name(), "Identity", {to}).set_attr("T", dtype).set_controls(controls).output());
  }
  const auto redirect = [&](EdgeId edge) {
    body.move(edge, Handles::port(target));
    if (may_differ) body.outdate(body.edges[edge].to);
  };
  bool is_root = false;
  for (const EdgeId edge : uses) {
    if (body.edges[edge].to == body.sink && !body.is_function) {
      is_root = true;
    } else if (!leads(edge)) {
      redirect(edge);
    }
  }
  if (!is_root) return;
  if (from.node().is_fed()) {
    if (!is_beside_input(body, Handles::port(from))) return;
    return body.space->fail(with_node(make_error(Errc::unsupported, "its output ", from.port(),
                                                 " cannot be replaced under its name, since another is fed"),
                                      from.node().name()));
  }
  const NodeRef relay = from.node().op() == "IdentityN" && to.node() != from.node() && !is_inserted
                            ? from.node()
                            : stand_in_for_root(graph, from.node(), dtype, from.port());
  redirect(body.edges.inputs(relay.id())[static_cast<std::size_t>(from.port())]);
  stand_for(relay.output(from.port()));
}

}  // namespace tfgraph_lite::detail
