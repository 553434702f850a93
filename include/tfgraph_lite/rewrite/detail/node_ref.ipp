#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/implied_attrs.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/node_writer.hpp"
#include "tfgraph_lite/rewrite/node_ref.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite {
namespace detail {

// As `NodeRef::operator bool`, which a compiled library may not inline.
inline bool is_there(const NodeRef& node) { return Handles::body(node) != nullptr; }

[[gnu::noinline]] inline const NodeState& state_of_no_node() {
  static constexpr OpInfo kNoOp{"", nullptr, {}};
  static const NodeState none{"", "", &kNoOp, {}, nullptr, {}, {}, {}};
  return none;
}

inline const NodeState& state_of(const NodeRef& node) {
  const Overlay* body = Handles::body(node);
  return body != nullptr ? body->nodes[node.id()] : state_of_no_node();
}

}  // namespace detail

// Out of line, also so that no compiler follows a count through its callers.
[[gnu::noinline]] TFGRAPH_LITE_DEFINE void detail::Hold::let_go() {
  if (--*holders_ == 0) delete body_->space;
}

TFGRAPH_LITE_DEFINE NodeRef::operator bool() const { return detail::is_there(*this); }
TFGRAPH_LITE_DEFINE std::string_view NodeRef::name() const { return detail::state_of(*this).name; }
TFGRAPH_LITE_DEFINE std::string_view NodeRef::op() const { return detail::state_of(*this).op->name; }
TFGRAPH_LITE_DEFINE std::string_view NodeRef::device() const { return detail::state_of(*this).device; }
TFGRAPH_LITE_DEFINE OpTraits NodeRef::traits() const { return detail::state_of(*this).op->traits; }
TFGRAPH_LITE_DEFINE bool NodeRef::computes(std::initializer_list<std::string_view> ops) const {
  return std::find(ops.begin(), ops.end(), op()) != ops.end() && !is_fed();
}
TFGRAPH_LITE_DEFINE bool NodeRef::is_argument() const { return detail::state_of(*this).is_argument; }
TFGRAPH_LITE_DEFINE bool NodeRef::is_root() const { return detail::state_of(*this).root_count != 0; }
TFGRAPH_LITE_DEFINE bool NodeRef::is_fed() const {
  const detail::NodeState& node = detail::state_of(*this);
  return node.is_fed || node.op->traits.is_placeholder;
}
TFGRAPH_LITE_DEFINE bool NodeRef::is_in_flow() const { return detail::state_of(*this).is_in_flow; }

TFGRAPH_LITE_DEFINE bool NodeRef::has_side_effect() const {
  if (!*this || is_argument()) return false;
  const detail::OpInfo& info = *body_.get()->nodes[id_].op;
  return detail::has_side_effect(info.traits, info.def != nullptr);
}

TFGRAPH_LITE_DEFINE AttrView NodeRef::attr(std::string_view key) const {
  return detail::is_there(*this) ? body_.get()->attr(id_, key) : AttrView();
}
TFGRAPH_LITE_DEFINE AttrView NodeRef::stated_attr(std::string_view key) const {
  return detail::is_there(*this) ? body_.get()->stated_attr(id_, key) : AttrView();
}

TFGRAPH_LITE_DEFINE std::vector<AttrView> NodeRef::attrs() const {
  std::vector<AttrView> all;
  if (!detail::is_there(*this)) return all;
  const detail::Overlay& body = *body_.get();
  for (const AttrView& stored : unique_entries(body.stored(id_).attrs())) {
    if (body.edit_of(id_, stored.key()) == nullptr) all.push_back(stored);
  }
  for (const detail::AttrEdit& edit : body.nodes[id_].edits) {
    if (edit.value != nullptr) all.push_back(detail::Overlay::view_of(edit));
  }
  return all;
}

TFGRAPH_LITE_DEFINE NodeView NodeRef::view() const {
  if (!detail::is_there(*this)) return {};
  detail::Overlay& body = *body_.get();
  const NodeView stored = body.stored(id_);
  if (body.nodes[id_].edits.empty() && stored.name() == name() && stored.op() == op()) return stored;
  detail::Patchwork fields;
  fields.sized(detail::pb::NodeDef::name, name()).sized(detail::pb::NodeDef::op, op());
  detail::NodeWriter::add_attrs(body, id_, fields, [](std::string_view /*key*/) { return false; });
  return detail::make_view<NodeView>(detail::Cursor(body.space->keep(fields.skeleton())));
}

TFGRAPH_LITE_DEFINE std::vector<Call> NodeRef::calls() const {
  if (!detail::is_there(*this)) return {};
  const detail::Overlay& body = *body_.get();
  const detail::OpInfo& info = *body.nodes[id_].op;
  if (info.traits.effect != OpEffect::calls && info.traits.effect != OpEffect::unknown) return {};
  return body.space->program.calls(info.name, attrs());
}

TFGRAPH_LITE_DEFINE std::size_t NodeRef::input_count() const {
  return detail::is_there(*this) ? body_.get()->edges.inputs(id_).size() : 0;
}

TFGRAPH_LITE_DEFINE TensorRef NodeRef::input(std::size_t slot) const {
  return detail::is_there(*this) ? detail::Handles::tensor(*body_.get(), body_.get()->input(id_, slot)) : TensorRef();
}

TFGRAPH_LITE_DEFINE std::vector<TensorRef> NodeRef::inputs() const {
  std::vector<TensorRef> all(input_count());
  for (std::size_t slot = 0; slot < all.size(); ++slot) all[slot] = input(slot);
  return all;
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> NodeRef::controls() const {
  std::vector<NodeRef> all;
  if (!detail::is_there(*this)) return all;
  detail::Overlay& body = *body_.get();
  for (const detail::EdgeId edge : body.edges.controls(id_)) {
    if (edge != detail::kNoEdge) all.push_back(detail::Handles::node(body, body.edges[edge].from.node));
  }
  return all;
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> NodeRef::waiters() const {
  std::vector<NodeRef> all;
  if (!detail::is_there(*this)) return all;
  detail::Overlay& body = *body_.get();
  for (const detail::EdgeId edge : body.edges.uses({id_, kControlPort})) {
    if (body.edges[edge].to != body.sink) all.push_back(detail::Handles::node(body, body.edges[edge].to));
  }
  return all;
}

TFGRAPH_LITE_DEFINE std::size_t NodeRef::control_count() const {
  return detail::is_there(*this) ? body_.get()->edges.control_count(id_) : 0;
}
TFGRAPH_LITE_DEFINE std::int32_t NodeRef::output_count() const {
  return detail::is_there(*this) ? body_.get()->output_count(id_) : 0;
}
TFGRAPH_LITE_DEFINE TensorRef NodeRef::output(std::int32_t port) const { return {*this, port}; }

TFGRAPH_LITE_DEFINE std::vector<TensorRef> NodeRef::outputs_in_use() const {
  std::vector<TensorRef> all;
  if (!detail::is_there(*this)) return all;
  for (const std::int32_t port : body_.get()->edges.ports_in_use(id_)) all.push_back(output(port));
  return all;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::set_input(std::size_t slot, const TensorRef& tensor) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr || !detail::Handles::is_in(*body, tensor)) return *this;
  if (slot >= input_count()) {
    body->space->fail(
        detail::with_node(detail::make_error(Errc::bad_argument, "it has no input ", slot, " to set"), name()));
    return *this;
  }
  const NodeRef old = input(slot).node(), fresh = tensor.node();
  if (detail::is_new_constant(fresh) && old.op() == "Const") fresh.set_controls(old.controls());
  body->move(body->edges.inputs(id_)[slot], detail::Handles::port(tensor));
  body->outdate(id_);
  return *this;
}

// An input that names no node may be given back, and then fails the commit as it would have.
TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::set_inputs(const std::vector<TensorRef>& tensors) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr) return *this;
  body->clear_inputs(id_);
  for (const TensorRef& tensor : tensors) {
    const bool is_dangling =
        tensor.node().body_.get() == body && tensor.node().id_ != kNoNode && !tensor && tensor.port() != kControlPort;
    if (is_dangling || detail::Handles::is_in(*body, tensor)) body->connect(detail::Handles::port(tensor), id_);
  }
  detail::imply_attrs(*body, id_);
  body->outdate(id_);
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::add_control(const NodeRef& source) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body != nullptr &&
      ((source.body_.get() == body && source.id_ != kNoNode) || detail::Handles::is_in(*body, source))) {
    body->connect({source.id_, kControlPort}, id_);
  }
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::set_controls(const std::vector<NodeRef>& sources) const {
  if (detail::Overlay* body = detail::Handles::to_edit(*this)) body->clear_controls(id_);
  for (const NodeRef& node : sources) add_control(node);
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::set_attr(std::string_view key, const AttrValue& value) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr) return *this;
  const detail::Patchwork* encoded = body->space->keep(detail::encode(value));
  if (!encoded->status()) body->space->fail(detail::with_node(encoded->status().error(), name()));
  body->set_attr(id_, key, encoded->status() ? encoded : nullptr);
  if (!detail::starts_with(key, "_")) body->outdate(id_);
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::remove_attr(std::string_view key) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr || !stated_attr(key).exists()) return *this;
  body->set_attr(id_, key, nullptr);
  if (!detail::starts_with(key, "_")) body->outdate(id_);
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::set_device(std::string_view device) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr || body->nodes[id_].device == device) return *this;
  body->nodes[id_].device = body->space->key(device);
  body->touch(id_);
  return *this;
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::become(std::string_view op) const { return become(op, {}); }

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::become(std::string_view op, const std::vector<TensorRef>& tensors) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr) return *this;
  if (is_argument()) {
    body->space->fail(
        detail::with_node(detail::make_error(Errc::bad_argument, "an argument cannot take an op"), name()));
    return *this;
  }
  body->set_op(id_, body->space->op(op));
  if (body->starts_flow(id_)) body->mark_in_flow(id_);
  return set_inputs(tensors);
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::rename(std::string_view name) const {
  detail::Overlay* body = detail::Handles::to_edit(*this);
  if (body == nullptr || this->name() == name) return *this;
  if (is_root() || is_argument()) {
    body->space->fail(detail::with_node(
        detail::make_error(Errc::bad_argument, "a root or an argument must keep its name"), this->name()));
    return *this;
  }
  const NodeRef holder = detail::Handles::node(*body, body->find(name));
  if (holder && !holder.is_root() && !holder.is_argument()) body->set_name(holder.id_, body->free_name(name));
  body->set_name(id_, body->free_name(name));
  return *this;
}

TFGRAPH_LITE_DEFINE DType TensorRef::dtype() const {
  const detail::Overlay* body = detail::Handles::body(node_);
  return body != nullptr ? body->dtype({node_.id(), port_}) : DType::invalid;
}

TFGRAPH_LITE_DEFINE std::vector<Use> TensorRef::uses() const {
  std::vector<Use> all;
  detail::Overlay* body = detail::Handles::body(node_);
  if (body == nullptr) return all;
  for (const detail::EdgeId edge : body->edges.uses({node_.id(), port_})) {
    all.push_back({detail::Handles::node(*body, body->edges[edge].to), body->edges[edge].slot});
  }
  return all;
}

}  // namespace tfgraph_lite
