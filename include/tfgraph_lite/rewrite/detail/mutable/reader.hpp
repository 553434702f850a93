#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/model/detail/kind_key.hpp"
#include "tfgraph_lite/ops/op_set.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/overlay.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

// Reads stored bodies into overlays.
namespace tfgraph_lite::detail {

template <class... Parts>
Error function_error(Errc code, std::string_view function, const Parts&... parts) {
  return make_error(code, "the function ", in_quotes(function), parts...);
}

/// An error about a node, which says what function that is in.
inline Error in_function(const Error& error, std::string_view function) {
  constexpr std::string_view kLead = "in the function ";
  if (function.empty() || starts_with(error.cause(), kLead) || starts_with(error.cause(), "the function "))
    return error;
  return with_cause(error, concat(kLead, in_quotes(function), ": ", error.cause()));
}

/// Whether a function has attrs or lists, so that its edges are known only once a call gives those.
inline bool is_template(const FunctionView& function) {
  if (op_def_of(function).last(sized_tag(pb::OpDef::attr)).tag != 0) return true;
  for (const NodeView& node : function.nodes()) {
    for (const std::string_view input : node.inputs()) {
      const bool is_whole_list = contains(input, ":") && input.find(':') == input.rfind(':');
      if (is_whole_list && !starts_with(input, "^")) return true;
    }
  }
  return false;
}

class OverlayReader {
 public:
  OverlayReader(Workspace& space, const Draft& origin, const OwnedGraph& index) : body_(share_new<Overlay>()) {
    body_->space = &space;
    body_->origin = &origin;
    body_->index = index;
    body_->nodes.reserve(index.id_count() + index.id_count() / 8 + 1);
    body_->edges.reserve(body_->nodes.capacity(), index.edge_count() + index.edge_count() / 8);
    for (NodeId id = 0; id < index.id_count(); ++id) add_node(index.node(id));
    NodeState sink;
    sink.op = space.op("NoOp");
    body_->sink = body_->add(sink);
  }

  std::shared_ptr<Overlay> top_level() { return finish(); }

  Result<std::shared_ptr<Overlay>> function(const FunctionView& stored) {
    Overlay& body = *body_;
    body.is_function = true;
    body.function = stored;
    body.name = stored.name();
    for (const ArgumentView& argument : stored.inputs()) {
      const auto place = static_cast<std::uint32_t>(body.arguments.size());
      body.arguments.push_back({argument.name(), place, static_cast<NodeId>(body.index.node_count() + place)});
      body.nodes[body.arguments.back().node].edits = {{"T", body.space->keep(argument.dtype())}};
    }
    Table<std::string_view> sources;
    for (const ReturnView& entry : stored.returns()) sources[entry.key()] = entry.source();
    const PortCache ports(body.space->model().ops());
    for (const ArgumentView& output : stored.outputs()) {
      const std::string_view source = sources[output.name()];
      const Edge edge = body.index.find_tensor(source, &ports);
      if (!edge.node || edge.is_control()) {
        return function_error(Errc::bad_graph, body.name, " returns no tensor for its output ",
                              in_quotes(output.name()));
      }
      body.results.push_back({output.name(), static_cast<std::uint32_t>(body.results.size())});
      body.edges.connect(port_of(edge, source), body.sink);
    }
    for (const ReturnView& entry : unique_entries(stored.control_returns())) {
      const Node node = body.index.find(entry.source());
      if (!node)
        return function_error(Errc::bad_graph, body.name, " has no node ", in_quotes(entry.source()), " to run");
      body.edges.connect({node.id(), kControlPort}, body.sink);
    }
    return finish();
  }

 private:
  void add_node(const Node& node) {
    note_progress(node.id());
    NodeState state;
    state.name = node.name();
    state.op = body_->space->op(node.op());
    state.is_argument = node.is_argument();
    state.origin = body_->origin;
    const NodeView view = node.view();
    state.stored = view.bytes();
    const auto note_key = [&](std::string_view key, Bytes /*field*/) { state.stored_keys.add(key); };
    if (!read_usual_node(state.stored, state.device, note_key)) {
      state.device = view.device();
      state.stored_keys = KeyFilter::of_all();
    }
    body_->add(std::move(state));
  }

  // An input that names no node comes from one that is already erased.
  Port port_of(Edge edge, std::string_view text) {
    if (edge.is_control() && !edge.node) edge.node = body_->index.find_tensor(tail(text, 1)).node;  // An argument.
    if (edge.node && edge.port == kUnknownPort)
      return {edge.node.id(), body_->space->unknown_port(tail(text, text.find(':')))};
    if (edge.node) return {edge.node.id(), edge.port};
    return {body_->add_missing(tail(text, edge.is_control() ? 1 : 0)), edge.is_control() ? kControlPort : 0};
  }

  // The index says all that there is to say of most inputs, so that their text need not be found.
  void connect_inputs(const Node& node) {
    bool needs_text = false;
    for (const Edge& edge : node.inputs()) needs_text = needs_text || !edge.node || edge.port == kUnknownPort;
    if (!needs_text) {
      for (const Edge& edge : node.inputs()) body_->edges.connect({edge.node.id(), edge.port}, node.id());
      return;
    }
    std::size_t slot = 0;
    for (const std::string_view text : node.view().inputs())
      body_->edges.connect(port_of(node.input(slot++), text), node.id());
  }

  std::shared_ptr<Overlay> finish() {
    for (const Node& node : body_->index.nodes()) {
      connect_inputs(node);
      if (body_->nodes[node.id()].stored_keys.may_have("_class")) body_->read_colocation(node.id());
    }
    body_->find_flow();
    return body_;
  }

  std::shared_ptr<Overlay> body_;
};

/// One of the workspace's bodies, which is read on first use.
inline Result<Overlay*> open_body(Workspace& space, BodyId id) {
  if (space.bodies[id] != nullptr) return space.bodies[id].get();
  const FunctionView function = space.program.function(id);
  if (is_template(function)) {
    return function_error(Errc::unsupported, function.name(),
                          " has attrs or lists, so it can be edited only once it is inlined");
  }
  const Result<OwnedGraph> index = space.program.graph(id);
  if (!index) return index.error();
  OverlayReader reader(space, space.draft, *index);
  const Result<std::shared_ptr<Overlay>> body = id == kTopLevel ? reader.top_level() : reader.function(function);
  if (!body) return body.error();
  (*body)->inferred_body = (*body)->body_id = id;
  space.grown.push_back(id);
  return (space.bodies[id] = *body).get();
}

/// Adds a body to the library, with a number after `name` if that is taken.
inline Overlay* add_body(Workspace& space, std::shared_ptr<Overlay> body, std::string_view name) {
  std::string free(name);
  for (std::size_t number = space.added_functions.size();
       space.added_functions.contains(free) || space.model().ops().find(free) != nullptr;) {
    free = concat(name, '_', ++number);
  }
  body->name = space.keep(std::move(free));
  body->is_changed = true;
  body->body_id = static_cast<BodyId>(space.bodies.size());
  space.grown.push_back(body->body_id);
  space.added_functions.add(body->name);
  return space.bodies.emplace_back(std::move(body)).get();
}

/// Adds an encoded `FunctionDef` that is no template.
inline Result<Overlay*> add_function(Workspace& space, const Patchwork& definition, std::string_view name) {
  Patchwork graph;
  graph.sized(pb::GraphDef::library, Patchwork().sized(pb::FunctionDefLibrary::function, definition));
  LoadOptions options;
  options.limits = space.model().limits();
  const Result<Draft> alone = DraftData::of(space.draft).successor(std::move(graph), Format::graph_def, options);
  if (!alone) return alone.error();
  const Draft* origin = space.keep(*alone);
  const FunctionView& function = origin->skeleton().functions()[0];
  const PortCache ports(space.model().ops());
  const Result<OwnedGraph> indexed = index(function, &ports, options.limits);
  if (!indexed) return indexed.error();
  const Result<std::shared_ptr<Overlay>> body = OverlayReader(space, *origin, *indexed).function(function);
  if (!body) return body.error();
  return add_body(space, *body, name);
}

}  // namespace tfgraph_lite::detail
