#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/function_edits.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/new_problems.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/replacement.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/roots.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/writer.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// The nodes of a `MutableGraph`, and the plain edits. Its functions are in function_edits.ipp, and the edits that keep
// effects in effect_finder.ipp.
namespace tfgraph_lite {
namespace detail {

TFGRAPH_LITE_DEFINE MutableGraph Handles::graph(Overlay& body) { return MutableGraph(hold(body)); }
TFGRAPH_LITE_DEFINE Overlay& Handles::body(const MutableGraph& graph) { return *graph.body_.get(); }

TFGRAPH_LITE_DEFINE Result<Draft> commit_trusted(const MutableGraph& graph) {
  return Committer(*Handles::body(graph).space).run();
}

inline Hold open_workspace(const Draft& draft) {
  auto space = std::make_unique<Workspace>(draft);
  Hold top = Handles::hold(**open_body(*space, kTopLevel));  // The model has indexed it, so this cannot fail.
  static_cast<void>(space.release());                        // The holders own it now.
  return top;
}

inline Draft draft_of_versions(const Versions& versions, const Limits& limits, const std::vector<OpDef>& custom_ops) {
  LoadOptions options;
  options.limits = limits;
  options.custom_ops = custom_ops;
  return *DraftData::of(empty_draft(limits))
              .successor(Patchwork(encode_versions(versions)), Format::graph_def, options);
}

[[gnu::flatten]] inline std::vector<NodeRef> node_refs(Overlay& body, const std::vector<NodeId>& ids) {
  std::vector<NodeRef> all;
  all.reserve(ids.size());
  for (const NodeId id : ids) {
    if (body.has(id) && !(body.is_function && body.nodes[id].is_argument)) all.push_back(Handles::node(body, id));
  }
  return all;
}

/// In a function, TensorFlow may run a node that no result needs.
inline bool runs_unasked(Overlay& body, NodeId id) {
  return body.nodes[id].is_argument || (body.is_function && Handles::node(body, id).has_side_effect());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE MutableGraph::MutableGraph(const Versions& versions, const Limits& limits,
                                               const std::vector<OpDef>& custom_ops)
    : body_(detail::open_workspace(detail::draft_of_versions(versions, limits, custom_ops))) {}

TFGRAPH_LITE_DEFINE MutableGraph::MutableGraph(const Draft& draft) : body_(detail::open_workspace(draft)) {
  detail::keep_likely_roots(*this);
  detail::keep_what_the_meta_graph_names(*this, draft);
  take_changed();
}

TFGRAPH_LITE_DEFINE MutableGraph::MutableGraph(const Draft& draft, const std::vector<std::string>& roots)
    : body_(detail::open_workspace(draft)) {
  for (const std::string& name : roots) {
    if (!detail::keep_named(*this, name))
      body_.get()->space->fail(draft.skeleton().node_named(parse_input(name).node).error());
  }
  detail::keep_what_the_meta_graph_names(*this, draft);
  take_changed();
}

TFGRAPH_LITE_DEFINE const Draft& MutableGraph::base() const& { return body_.get()->space->draft; }

TFGRAPH_LITE_DEFINE Result<Draft> MutableGraph::commit() const {
  Result<Draft> draft = detail::commit_trusted(*this);
  const Status status = draft ? detail::refuse_new_problems(*body_.get()->space, draft->skeleton()) : Status();
  if (!status) return status.error();
  return draft;
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::nodes() const {
  std::vector<NodeId> ids(id_count());
  for (NodeId id = 0; id < ids.size(); ++id) ids[id] = id;
  return detail::node_refs(*body_.get(), ids);
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::nodes_with_op(std::string_view op) const {
  detail::Overlay& body = *body_.get();
  std::vector<NodeId> ids;
  for (NodeId id = 0; id < body.nodes.size(); ++id) {
    if (body.nodes[id].op->name == op) ids.push_back(id);
  }
  return detail::node_refs(body, ids);
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::sorted_nodes() const {
  return detail::node_refs(*body_.get(), body_.get()->whole_order().order());
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::fan_in(const std::vector<NodeRef>& nodes) const {
  std::vector<NodeId> roots;
  for (const NodeRef& root : nodes) {
    if (detail::Handles::body(root) == body_.get()) roots.push_back(root.id());
  }
  return detail::node_refs(*body_.get(), body_.get()->fan_in(roots).order());
}

TFGRAPH_LITE_DEFINE std::size_t MutableGraph::id_count() const { return body_.get()->nodes.size(); }
TFGRAPH_LITE_DEFINE NodeRef MutableGraph::node(NodeId id) const { return detail::Handles::node(*body_.get(), id); }
TFGRAPH_LITE_DEFINE NodeRef MutableGraph::find(std::string_view name) const {
  const NodeId id = body_.get()->find(name);
  return id != kNoNode ? node(id) : detail::Handles::not_found(*body_.get());
}

TFGRAPH_LITE_DEFINE TensorRef MutableGraph::find_tensor(std::string_view name) const {
  const InputName parts = parse_input(name);
  return parts.port == kControlPort ? TensorRef() : find(parts.node).output(parts.port);
}

TFGRAPH_LITE_DEFINE std::optional<Tensor> MutableGraph::constant(const TensorRef& tensor) const {
  const NodeRef producer = tensor.node();
  if (producer.op() != "Const" || tensor.port() != 0 || producer.is_fed()) return std::nullopt;
  const Result<TensorView> view = producer.attr("value").as_tensor();
  if (!view || view->dtype() != tensor.dtype()) return std::nullopt;
  const detail::Overlay& body = *detail::Handles::body(producer);
  const detail::AttrEdit* edit = body.edit_of(producer.id(), "value");
  Result<Tensor> value = Error(Errc::not_found);
  if (edit == nullptr) {
    value = body.nodes[producer.id()].origin->tensor(*view);
  } else {
    const auto own = detail::share_new<const detail::Patchwork>(*edit->value);  // So that it can outlive the graph.
    const TensorView copy =
        *detail::make_view<AttrView>(std::string_view(), detail::Cursor(own->skeleton())).as_tensor();
    value = detail::tensor_in(own->skeleton(), own->splices(), copy, own, body.space->model().limits());
  }
  return value ? std::optional<Tensor>(*value) : std::nullopt;
}

TFGRAPH_LITE_DEFINE TensorType MutableGraph::type_of(const TensorRef& tensor) const {
  const detail::Overlay* body = detail::Handles::body(tensor.node());
  if (body == nullptr) return {};
  TensorType type{tensor.dtype(), {}};
  if (tensor.node().op() == "Const" && !tensor.node().is_fed()) {
    if (const Result<TensorView> value = tensor.node().attr("value").as_tensor()) type.shape = Shape(value->shape());
    return type;
  }
  const detail::Port stored = detail::inferred_as(*body, detail::Handles::port(tensor));
  const Inference* inference = stored.node != kNoNode ? detail::inference_of(*body) : nullptr;
  if (inference == nullptr) return type;
  const TensorType& inferred = inference->type_of({inference->graph().node(stored.node), stored.port, 0, {}});
  if (type.dtype == DType::invalid) type.dtype = inferred.dtype;
  if (base_dtype(type.dtype) == base_dtype(inferred.dtype)) type.shape = inferred.shape;
  return type;
}

TFGRAPH_LITE_DEFINE std::optional<Tensor> MutableGraph::inferred_value(const TensorRef& tensor) const {
  const detail::Overlay* body = detail::Handles::body(tensor.node());
  if (body == nullptr || tensor.node().is_fed()) return std::nullopt;
  const detail::Port stored = detail::inferred_as(*body, detail::Handles::port(tensor));
  const Inference* inference = stored.node != kNoNode ? detail::inference_of(*body) : nullptr;
  return inference != nullptr ? inference->value_of(stored.node, static_cast<std::size_t>(stored.port)) : std::nullopt;
}

TFGRAPH_LITE_DEFINE bool MutableGraph::has_one_use(const TensorRef& tensor) const {
  const detail::Overlay* body = detail::Handles::body(tensor.node());
  const detail::EdgeId use = body != nullptr ? body->edges.first_use(detail::Handles::port(tensor)) : detail::kNoEdge;
  return use != detail::kNoEdge && body->edges[use].next == detail::kNoEdge && body->edges[use].to != body->sink;
}

TFGRAPH_LITE_DEFINE std::size_t MutableGraph::use_count(const NodeRef& node) const {
  const detail::Overlay* body = detail::Handles::body(node);
  return body != nullptr ? body->edges.use_count(node.id()) : 0;
}

TFGRAPH_LITE_DEFINE bool MutableGraph::is_unused(const NodeRef& node) const {
  detail::Overlay* body = detail::Handles::body(node);
  return body != nullptr && body->edges.use_count(node.id()) == 0 && !detail::runs_unasked(*body, node.id());
}

TFGRAPH_LITE_DEFINE NodeRef MutableGraph::add(std::string_view name, std::string_view op,
                                              const std::vector<TensorRef>& inputs) const {
  detail::Overlay& body = *body_.get();
  detail::NodeState state;
  state.op = body.space->op(op);
  const NodeRef added = node(body.add_named(name.empty() ? op : name, std::move(state)));
  if (body.starts_flow(added.id())) body.mark_in_flow(added.id());
  return added.set_inputs(inputs);
}

TFGRAPH_LITE_DEFINE NodeRef MutableGraph::add_copy(std::string_view name, const NodeRef& original) const {
  detail::Overlay& body = *body_.get();
  const detail::Overlay* source = detail::Handles::body(original);
  if (source == nullptr || source->space != body.space || original.is_argument()) {
    body.space->fail(detail::make_error(Errc::bad_argument, "only a node of the same model's bodies can be copied"));
    return {};
  }
  detail::note_progress(body.nodes.size());
  const detail::NodeState& from = source->nodes[original.id()];
  detail::NodeState state;
  state.device = from.device;
  state.op = from.op;
  state.stored = from.stored;
  state.stored_keys = from.stored_keys;
  state.origin = from.origin;
  state.edits = from.edits;
  for (const detail::AttrEdit& edit : state.edits) body.space->share(edit.value);
  const NodeRef copy = node(body.add_named(name, std::move(state)));
  if (body.starts_flow(copy.id())) body.mark_in_flow(copy.id());
  return source->colocations.count(original.id()) != 0 ? copy.remove_attr("_class") : copy;
}

TFGRAPH_LITE_DEFINE TensorRef MutableGraph::add_constant(const Tensor& value, std::string_view name) const {
  return add(name, "Const").set_attr("dtype", value.dtype()).set_attr("value", value).output();
}

TFGRAPH_LITE_DEFINE NodeRef MutableGraph::control_for(const TensorRef& tensor) const {
  const OpTraits traits = tensor.node().traits();
  if (traits.flow != FlowRole::branch && !detail::is_lowered(traits, tensor.node())) return tensor.node();
  return add(detail::concat(tensor.node().name(), "/taken"), "Identity", {tensor});
}

TFGRAPH_LITE_DEFINE void MutableGraph::replace_uses(const TensorRef& from, const TensorRef& to) const {
  detail::replace_uses(*this, from, to);
}

TFGRAPH_LITE_DEFINE void MutableGraph::erase(const NodeRef& node) const {
  detail::Overlay& body = *body_.get();
  if (!detail::Handles::is_in(body, node)) return;
  if (node.is_argument())
    return body.space->fail(
        detail::with_node(detail::make_error(Errc::bad_argument, "an argument cannot be erased"), node.name()));
  const std::vector<detail::EdgeId> control_edges = body.edges.uses({node.id(), kControlPort});
  if (!control_edges.empty() && !node.is_root()) {
    std::vector<NodeRef> sources = detail::controls_with_constants(node);
    for (const TensorRef& input : node.inputs()) {
      if (input.node().op() != "Const") sources.push_back(control_for(input));
    }
    if (sources.size() * control_edges.size() > sources.size() + control_edges.size())
      sources = {add(node.name(), "NoOp").set_controls(sources)};
    for (const detail::EdgeId edge : control_edges) {
      const NodeId dependent = body.edges[edge].to;
      body.remove_control(edge);
      for (const NodeRef& each : sources) body.connect({each.id(), kControlPort}, dependent);
    }
  }
  body.remove(node.id());
}

TFGRAPH_LITE_DEFINE std::size_t MutableGraph::remove_unused() const {
  detail::Overlay& body = *body_.get();
  if (body.is_swept()) return 0;
  std::vector<NodeId> roots;
  for (NodeId id = 0; body.is_function && id < body.nodes.size(); ++id) {
    if (body.has(id) && detail::runs_unasked(body, id)) roots.push_back(id);
  }
  return body.sweep(std::move(roots));
}

TFGRAPH_LITE_DEFINE void MutableGraph::keep(const TensorRef& tensor) const {
  detail::Overlay& body = *body_.get();
  if (body.is_function) return keep(tensor.node());
  if (detail::Handles::is_in(body, tensor)) body.connect(detail::Handles::port(tensor), body.sink);
}

TFGRAPH_LITE_DEFINE void MutableGraph::keep(const NodeRef& node) const {
  detail::Overlay& body = *body_.get();
  if (detail::Handles::is_in(body, node)) body.connect({node.id(), kControlPort}, body.sink);
}

TFGRAPH_LITE_DEFINE void MutableGraph::release(const NodeRef& node) const {
  detail::Overlay& body = *body_.get();
  if (!detail::Handles::is_in(body, node) || !body.is_function) return;
  for (const detail::EdgeId edge : body.edges.uses({node.id(), kControlPort})) {
    if (body.edges[edge].to == body.sink) body.remove_control(edge);
  }
}

TFGRAPH_LITE_DEFINE void MutableGraph::mark_fed(const NodeRef& node) const {
  if (detail::Handles::is_in(*body_.get(), node)) body_.get()->nodes[node.id()].is_fed = true;
}

TFGRAPH_LITE_DEFINE void MutableGraph::promise_same_shapes(bool is_promised) const {
  body_.get()->space->promises_same_shapes = is_promised;
}
TFGRAPH_LITE_DEFINE void MutableGraph::sort() const { body_.get()->is_sorted = body_.get()->is_changed = true; }

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::take_changed() const {
  detail::Overlay& body = *body_.get();
  for (const NodeId id : body.changed) body.nodes[id].is_queued = false;
  return detail::node_refs(body, std::exchange(body.changed, {}));
}

}  // namespace tfgraph_lite
