#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/function_builder.hpp"
#include "tfgraph_lite/rewrite/inline/work_graph.hpp"

namespace tfgraph_lite::detail::rewiring {

/// A library function, read into a `WorkGraph`.
struct FunctionBody {
  FunctionView stored;
  OpDef signature;
  WorkGraph graph;
  std::vector<NodeId> arguments;
  std::vector<Wire> results;            ///< One for each output.
  std::vector<NodeId> control_results;  ///< The nodes in `control_ret`.
};

template <class... Parts>
Error function_error(Errc code, const FunctionView& function, const Parts&... parts) {
  return make_error(code, "the function ", in_quotes(function.name()), parts...);
}

inline Error missing_function(const WorkNode& caller, std::string_view name) {
  return node_error(Errc::bad_graph, caller, "it calls ", in_quotes(name), ", which is not in the library");
}

inline Result<FunctionBody> read_body(const Model& model, const FunctionView& function) {
  const Result<OwnedGraph> index = model.body(function);
  if (!index) return index.error();
  FunctionBody body{function, decode_op_def(function.signature()), {*index, model.ops()}, {}, {}, {}};
  for (const Node& argument : index->arguments()) body.arguments.push_back(argument.id());
  std::map<std::string_view, std::string_view> sources;
  for (const ReturnView& entry : function.returns()) sources[entry.key()] = entry.source();
  for (const ArgumentDef& output : body.signature.outputs) {
    const std::string_view source = sources[output.name];
    const Edge edge = index->find_tensor(source, &model.ops());
    if (!edge.node || edge.is_control()) {
      return function_error(Errc::bad_graph, function, " returns no tensor for its output ", in_quotes(output.name));
    }
    body.results.push_back({edge.node.id(), edge.port, source});
  }
  for (const ReturnView& entry : unique_entries(function.control_returns())) {
    const Node node = index->find(entry.source());
    if (!node) return function_error(Errc::bad_graph, function, " has no node ", in_quotes(entry.source()), " to run");
    body.control_results.push_back(node.id());
  }
  return body;
}

/// The `FunctionDef` with the body's nodes and results. `change_field(Editor&)` is called at each of its other fields.
template <class ChangeField>
Result<FunctionBuilder> build_function(const Draft& draft, const FunctionBody& body, const ChangeField& change_field) {
  using Fields = pb::FunctionDef;
  Editor function(draft, body.stored.bytes());
  while (function.next()) {
    function.is(Fields::node_def) || function.is(Fields::ret) ? function.drop() : change_field(function);
  }
  Patchwork fields = function.finish();
  for (std::size_t output = 0; output < body.results.size(); ++output) {
    fields.entry(Fields::ret, body.signature.outputs[output].name,
                 spell(body.graph, body.results[output], Place::function));
  }
  FunctionBuilder built(std::move(fields));
  for (NodeId id = 0; id < body.graph.size(); ++id) {
    if (body.graph[id].is_argument) continue;
    const Result<NodeBuilder> node = build_node(draft, body.graph, id, Place::function);
    if (!node) return node.error();
    built.add(*node);
  }
  return built;
}

/// What a func attr, or a list of them, holds. Nothing for any other attr.
inline std::vector<FuncRefView> funcs_in(const AttrView& attr) {
  if (attr.element_kind() != AttrKind::func) return {};
  if (const Result<FuncRefView> func = attr.as_func()) return {*func};
  const Repeated<FuncRefView> list = attr.as_funcs().value_or({});
  return {list.begin(), list.end()};
}

/// The library functions that a node's attrs name, at any depth; `verify` has bounded that.
template <class Attrs>
void add_named_functions(const Model& model, const Attrs& attrs, std::vector<const FunctionView*>& found) {
  for (const AttrView& attr : attrs) {
    for (const FuncRefView& func : funcs_in(attr)) {
      if (const FunctionView* function = model.find_function(func.name())) found.push_back(function);
      add_named_functions(model, func.attrs(), found);
    }
  }
}

inline std::vector<const FunctionView*> named_functions(const Model& model, const WorkNode& node) {
  std::vector<const FunctionView*> found;
  add_named_functions(model, node.attrs(), found);
  return found;
}

}  // namespace tfgraph_lite::detail::rewiring
