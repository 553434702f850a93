#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/rewrite/detail/function_edits.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/library.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// The functions of a `MutableGraph`: its library, and their arguments and results.
namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<MutableGraph> MutableGraph::function(std::string_view name) const {
  detail::Workspace& space = *body_.get()->space;
  const BodyId id = space.find_function(name);
  if (id == kNoBody) return detail::function_error(Errc::not_found, name, " is not in the library");
  const Result<detail::Overlay*> body = detail::open_body(space, id);
  if (!body) return body.error();
  return detail::Handles::graph(**body);
}

TFGRAPH_LITE_DEFINE Result<MutableGraph> MutableGraph::add_function(std::string_view name) const {
  if (name.empty()) return detail::make_error(Errc::bad_argument, "a function needs a name");
  detail::Patchwork empty;
  empty.sized(detail::pb::FunctionDef::signature, detail::Patchwork().sized(detail::pb::OpDef::name, name));
  const Result<detail::Overlay*> body = detail::add_function(*body_.get()->space, empty, name);
  if (!body) return body.error();
  return detail::Handles::graph(**body);
}

TFGRAPH_LITE_DEFINE Result<MutableGraph> MutableGraph::copy_function(std::string_view original,
                                                                     std::string_view name) const {
  const Result<MutableGraph> source = function(original);
  if (!source) return source.error();
  detail::Workspace& space = *body_.get()->space;
  for (const detail::NodeState& node : source->body_.get()->nodes) {
    for (const detail::AttrEdit& edit : node.edits) space.share(edit.value);
  }
  return detail::Handles::graph(
      *detail::add_body(space, detail::share_new<detail::Overlay>(*source->body_.get()), name));
}

TFGRAPH_LITE_DEFINE std::vector<MutableGraph> MutableGraph::bodies() const {
  detail::Workspace& space = *body_.get()->space;
  if (space.bodies.size() == 1) return {*this};
  detail::Reach run;
  std::vector<BodyId> differentiated;
  run.add({kTopLevel}, [&](BodyId id, const detail::Reach::Next& next) {
    detail::for_each_callee(space, id, [&](BodyId callee, CallKind kind) {
      if (kind != CallKind::gradient) next.before(callee);
    });
    const Result<detail::Overlay*> body = detail::open_body(space, id);
    if (!body) return;
    for (const NodeRef& node : detail::Handles::graph(**body).nodes_with_op("SymbolicGradient")) {
      for (const Call& call : node.calls()) differentiated.push_back(space.find_function(call.function));
    }
  });
  const detail::Reach sealed = detail::reach_functions(space, differentiated);
  std::vector<MutableGraph> all;
  for (auto id = run.order().rbegin(); id != run.order().rend(); ++id) {
    if (space.bodies[*id] != nullptr && !sealed.has(*id)) all.push_back(detail::Handles::graph(*space.bodies[*id]));
  }
  return all;
}

TFGRAPH_LITE_DEFINE void MutableGraph::remove_unused_functions() const {
  detail::Workspace& space = *body_.get()->space;
  if (space.bodies.size() == 1) return;
  std::vector<BodyId> roots = space.program.object_functions();
  roots.push_back(kTopLevel);
  const detail::Reach used = detail::reach_functions(space, roots);
  space.is_removed.resize(space.bodies.size());
  for (BodyId id = 0; id < space.bodies.size(); ++id) space.is_removed[id] = !used.has(id);
}

TFGRAPH_LITE_DEFINE std::string_view MutableGraph::name() const { return body_.get()->name; }

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::arguments() const {
  std::vector<NodeRef> all;
  for (const detail::Parameter& argument : body_.get()->arguments) all.push_back(node(argument.node));
  return all;
}

TFGRAPH_LITE_DEFINE std::vector<TensorRef> MutableGraph::results() const {
  detail::Overlay& body = *body_.get();
  std::vector<TensorRef> all(body.results.size());
  for (std::size_t slot = 0; slot < all.size(); ++slot)
    all[slot] = detail::Handles::tensor(body, body.input(body.sink, slot));
  return all;
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::control_results() const {
  detail::Overlay& body = *body_.get();
  std::vector<NodeRef> all;
  body.for_each_producer(body.sink, [&](detail::Port from) {
    if (body.is_function && from.port == kControlPort) all.push_back(node(from.node));
  });
  return all;
}

TFGRAPH_LITE_DEFINE void MutableGraph::set_function_attr(std::string_view key, const AttrValue& value) const {
  detail::Overlay& body = *body_.get();
  if (!detail::require_function(body, "attrs")) return;
  body.function_attrs.push_back({body.space->key(key), body.space->keep(detail::encode(value))});
  body.is_changed = true;
}

TFGRAPH_LITE_DEFINE TensorRef MutableGraph::add_argument(std::string_view name, DType dtype) const {
  detail::Overlay& body = *body_.get();
  if (!detail::require_function(body, "arguments")) return {};
  const NodeRef argument = add(name.empty() ? "input" : name, "_Arg").set_attr("T", dtype);
  body.nodes[argument.id()].is_argument = true;
  body.arguments.push_back({argument.name(), 0, argument.id(), TensorType{dtype, {}}});
  return argument.output();
}

TFGRAPH_LITE_DEFINE void MutableGraph::add_result(std::string_view name, const TensorRef& tensor) const {
  detail::Overlay& body = *body_.get();
  if (!detail::require_function(body, "results") || !detail::Handles::is_in(body, tensor)) return;
  const std::string_view wanted = name.empty() ? "output" : name;
  std::string free(wanted);
  const auto has_it = [&](const detail::Parameter& result) { return result.name == free; };
  for (std::size_t number = body.results.size(); std::any_of(body.results.begin(), body.results.end(), has_it);)
    free = detail::concat(wanted, '_', number++);
  body.results.push_back({body.space->keep(std::move(free)), 0, kNoNode, TensorType{base_dtype(tensor.dtype()), {}}});
  body.connect(detail::Handles::port(tensor), body.sink);
}

TFGRAPH_LITE_DEFINE void MutableGraph::set_argument_type(std::size_t index, const TensorType& type) const {
  detail::Overlay& body = *body_.get();
  if (index >= body.arguments.size())
    return body.space->fail(detail::function_error(Errc::bad_argument, body.name, " has no argument ", index));
  body.arguments[index].type = type;
  node(body.arguments[index].node).set_attr("T", type.dtype);
}

TFGRAPH_LITE_DEFINE void MutableGraph::set_result_dtype(std::size_t index, DType dtype) const {
  detail::Overlay& body = *body_.get();
  if (index >= body.results.size())
    return body.space->fail(detail::function_error(Errc::bad_argument, body.name, " has no result ", index));
  body.results[index].type = TensorType{dtype, {}};
  body.is_changed = true;
}

TFGRAPH_LITE_DEFINE void MutableGraph::remove_arguments(const std::vector<bool>& is_gone) const {
  detail::Overlay& body = *body_.get();
  const std::vector<detail::Parameter> old = std::exchange(body.arguments, {});
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (index >= is_gone.size() || !is_gone[index]) {
      body.arguments.push_back(old[index]);
      continue;
    }
    for (const detail::EdgeId edge : body.edges.uses({old[index].node, kControlPort})) body.remove_control(edge);
    body.remove(old[index].node);
  }
}

TFGRAPH_LITE_DEFINE void MutableGraph::remove_results(const std::vector<bool>& is_gone) const {
  detail::Overlay& body = *body_.get();
  const std::vector<TensorRef> tensors = results();
  const std::vector<detail::Parameter> old = std::exchange(body.results, {});
  if (body.is_function) body.clear_inputs(body.sink);
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (index < is_gone.size() && is_gone[index]) continue;
    body.results.push_back(old[index]);
    body.connect(detail::Handles::port(tensors[index]), body.sink);
  }
}

}  // namespace tfgraph_lite
