#pragma once

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/overlay.hpp"
#include "tfgraph_lite/rewrite/node_ref.hpp"

namespace tfgraph_lite::detail {

/// Goes between the public handles and what they point at.
struct Handles {
  static Hold hold(Overlay& body) { return {&body, &body.space->holders}; }
  static MutableGraph graph(Overlay& body);
  static NodeRef node(Overlay& body, NodeId id) {
    return id >= body.nodes.size() || id == body.sink ? NodeRef() : NodeRef(hold(body), id);
  }
  /// No node, which knows the graph whose commit a change to it must fail.
  static NodeRef not_found(Overlay& body) { return {hold(body), kNoNode}; }
  static TensorRef tensor(Overlay& body, Port port) { return {node(body, port.node), port.port}; }

  static Overlay& body(const MutableGraph& graph);
  /// Null unless the node is there.
  static Overlay* body(const NodeRef& node) {
    Overlay* body = node.body_.get();
    return body != nullptr && body->has(node.id_) ? body : nullptr;
  }

  /// The same for a node that is about to change; if it is not there, the commit fails.
  static Overlay* to_edit(const NodeRef& node) {
    Overlay* owner = node.body_.get();
    if (owner != nullptr && node.id_ == kNoNode) {
      owner->space->fail(make_error(Errc::bad_argument, "a node that was not found was changed"));
    } else if (owner != nullptr && !owner->has(node.id_)) {
      owner->space->fail(
          with_node(make_error(Errc::bad_argument, "it was changed after it was erased"), owner->nodes[node.id_].name));
    }
    return body(node);
  }

  /// Whether a node is one of this body's. If not, the commit fails.
  static bool is_in(Overlay& owner, const NodeRef& node) {
    if (body(node) == &owner) return true;
    owner.space->fail(
        make_error(Errc::bad_argument, "an edit was given a node that is missing, erased or in another body"));
    return false;
  }

  static bool is_in(Overlay& owner, const TensorRef& tensor) {
    if (tensor.port() == kControlPort)
      owner.space->fail(make_error(Errc::bad_argument, "an edit was given a control edge as a tensor"));
    return is_in(owner, tensor.node()) && tensor.port() != kControlPort;
  }

  static Port port(const TensorRef& tensor) { return {tensor.node().id(), tensor.port()}; }
};

/// Whether a node is a Const that has no edges yet.
inline bool is_new_constant(const NodeRef& node) {
  return node.op() == "Const" && !node.has_controls() && Handles::body(node)->edges.use_count(node.id()) == 0;
}

}  // namespace tfgraph_lite::detail
