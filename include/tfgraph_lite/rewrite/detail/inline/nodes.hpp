#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// Small things that the inliner and the freezer say of nodes, and do to them.
namespace tfgraph_lite::detail {

template <class... Parts>
Error node_error(Errc code, const NodeRef& node, const Parts&... parts) {
  return with_node(make_error(code, parts...), node.name());
}

/// The body that a node is in.
inline MutableGraph graph_of(const NodeRef& node) { return Handles::graph(*Handles::body(node)); }

inline const Limits& limits_of(const MutableGraph& graph) { return Handles::body(graph).space->model().limits(); }

/// A tensor of the model that a graph was opened from.
inline TensorRef stored_tensor(const MutableGraph& graph, const Edge& tensor) {
  return graph.node(tensor.node.id()).output(tensor.port);
}

inline std::vector<NodeId> ids_of(const std::vector<NodeRef>& nodes) {
  std::vector<NodeId> ids;
  ids.reserve(nodes.size());
  for (const NodeRef& node : nodes) ids.push_back(node.id());
  return ids;
}

/// For a walk against the edges.
inline void lead_to_producers(const NodeRef& node, const Reach::Next& next) {
  if (const Overlay* body = Handles::body(node)) body->lead_to_producers(node.id(), next, 0);
}

/// Whether any stored node of a model, in any body, has such an op.
inline bool has_stored_op(const Model& model, FunctionRef<bool(std::string_view)> is_such) {
  for (const Node& node : model.graph().nodes()) {
    if (is_such(node.op())) return true;
  }
  for (const FunctionView& function : model.functions()) {
    for (const NodeView& node : function.nodes()) {
      if (is_such(node.op())) return true;
    }
  }
  return false;
}

/// Whether anything has a control dependency on a node, its function's control outputs included.
inline bool is_awaited(const NodeRef& node) {
  return Handles::body(node)->edges.first_use({node.id(), kControlPort}) != kNoEdge;
}

/// False only if no node of a body has an op whose traits pass a test. It looks at each op and not at each node.
template <class Test>
bool may_have_op(const MutableGraph& body, const Test& is_such) {
  return Handles::body(body).space->has_met_op(is_such);
}

/// Whether a node with such an op can name a function.
inline bool may_call(const OpTraits& op) { return op.effect == OpEffect::calls || op.effect == OpEffect::unknown; }

/// A string attr, or nothing where there is none.
inline std::string_view text_attr(const NodeRef& node, std::string_view key) {
  return node.attr(key).as_string().value_or("");
}

/// A list of dtypes, which is empty where there is none.
inline std::vector<DType> dtypes_attr(const NodeRef& node, std::string_view key) {
  const Result<Repeated<DType>> list = node.attr(key).as_dtypes();
  return list ? std::vector<DType>(list->begin(), list->end()) : std::vector<DType>();
}

/// The same for shapes.
inline std::vector<Shape> shapes_attr(const NodeRef& node, std::string_view key) {
  std::vector<Shape> shapes;
  if (const Result<Repeated<ShapeView>> list = node.stated_attr(key).as_shapes()) {
    for (const ShapeView& shape : *list) shapes.emplace_back(shape);
  }
  return shapes;
}

/// One of a node's attrs, for a node of another graph. A large tensor is not copied.
inline AttrValue attr_of(const NodeRef& node, const AttrView& attr) {
  const Draft* origin = Handles::body(node)->nodes[node.id()].origin;
  return origin != nullptr ? AttrValue(*origin, attr) : AttrValue(attr);
}

/// Gives a node another op that takes the same inputs and attrs.
inline void change_op(const NodeRef& node, std::string_view op) {
  const std::vector<AttrView> attrs = node.attrs();
  node.become(op, node.inputs());
  for (const AttrView& attr : attrs) node.set_attr(attr.key(), attr);
}

inline void become_flag(const NodeRef& node, bool value) {
  node.become("Const").set_attr("dtype", DType::boolean).set_attr("value", Tensor::of<bool>(Shape::scalar(), {value}));
}

/// Makes a node pass on these tensors, which have these dtypes.
inline void become_relay(const NodeRef& node, const std::vector<TensorRef>& tensors, const std::vector<DType>& dtypes) {
  if (dtypes.empty()) node.become("NoOp");
  if (dtypes.size() == 1) node.become("Identity", tensors).set_attr("T", dtypes.front());
  if (dtypes.size() > 1) node.become("IdentityN", tensors).set_attr("T", AttrValue::list(dtypes));
}

/// The input that an Identity or IdentityN gives on at this output. False for any other op.
inline TensorRef relayed(const TensorRef& tensor) {
  const NodeRef node = tensor.node();
  const std::string_view op = node.op();
  if (op == "IdentityN" && tensor.port() >= 0) return node.input(static_cast<std::size_t>(tensor.port()));
  return op == "Identity" && tensor.port() == 0 ? node.input(0) : TensorRef();
}

/// A func attr for another function, with the same attrs.
inline AttrValue renamed(const FuncRefView& ref, std::string_view name) {
  std::map<std::string, AttrValue> attrs;
  for (const AttrView& attr : ref.attrs()) attrs.insert_or_assign(std::string(attr.key()), attr);
  return AttrValue::func(name, attrs);
}

/// Has a node's bound calls, which are `calls`, name these functions instead.
inline void redirect_calls(const NodeRef& node, const std::vector<Call>& calls,
                           const std::vector<std::string_view>& names) {
  std::vector<AttrValue> funcs;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const Call& call = calls[place];
    funcs.push_back(renamed(call.ref, names[place]));
    if (place + 1 < calls.size() && calls[place + 1].key == call.key) continue;
    node.set_attr(call.key, node.attr(call.key).kind() == AttrKind::func ? funcs.front() : AttrValue::list(funcs));
    funcs.clear();
  }
}

/// The calls whose arguments are a node's inputs.
inline std::vector<Call> bound_calls(const NodeRef& node) {
  std::vector<Call> calls = node.calls();
  calls.erase(std::remove_if(calls.begin(), calls.end(), [](const Call& call) { return !call.is_bound(); }),
              calls.end());
  return calls;
}

/// The loops and branches of some nodes of one body. `order` has each after its producers.
inline Frames frames_of(const std::vector<NodeRef>& order) {
  Frames frames;
  std::vector<NodeId> producers;
  for (const NodeRef& node : order) {
    if (!node.is_in_flow()) continue;
    producers.clear();
    for (const TensorRef& input : node.inputs()) producers.push_back(input.node().id());
    for (const NodeRef& control : node.controls()) producers.push_back(control.id());
    const FlowRole role = node.traits().flow;
    frames.add(node.id(), role, role == FlowRole::enter ? text_attr(node, "frame_name") : "", producers);
  }
  return frames;
}

}  // namespace tfgraph_lite::detail
