#include "model.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"
#include "values.hpp"

namespace binding {
namespace {

/// The top level of a model, or the body of one of its functions.
struct Body {
  Model model;
  tfg::Graph index;  // The model keeps it.
  std::string function;
};

struct Graph {
  std::shared_ptr<const Body> body;
};

struct Node {
  std::shared_ptr<const Body> body;
  tfg::Node node;
};

struct NodeIterator {
  std::shared_ptr<const Body> body;
  tfg::NodeId next = 0;
};

Graph top_level(const Model& model) { return {std::make_shared<Body>(Body{model, model.skeleton().graph(), {}})}; }

Graph function_body(const Model& model, const std::string& name) {
  const tfg::OwnedGraph index = must(model.skeleton().body(must(model.skeleton().function_named(name))));
  return {std::make_shared<Body>(Body{model, static_cast<const tfg::Graph&>(index), name})};
}

Node node_named(const Graph& self, std::string_view name) {
  const Body& body = *self.body;
  if (const tfg::Node node = body.index.find(name)) return {self.body, node};
  if (body.function.empty()) raise_error(body.model.skeleton().node_named(name).error());
  tfg::Suggestions nearest(name);
  for (const tfg::Node& node : body.index.nodes()) nearest.offer(node.name());
  raise_error(tfg::Errc::not_found, "'" + body.function + "' has no node '" + std::string(name) + "'" + nearest.hint());
}

template <class Nodes>
nb::object nodes_of(const Graph& self, const Nodes& nodes) {
  return list_of(nodes, [&](const tfg::Node& node) { return Node{self.body, node}; });
}

Node next_node(NodeIterator& self) {
  if (self.next == self.body->index.node_count()) throw nb::stop_iteration();
  return {self.body, self.body->index.node(self.next++)};
}

template <class Edges>
nb::object edges_of(const Node& self, const Edges& edges) {
  return list_of(edges, [&](const tfg::Edge& edge) {
    return record("Edge", {{"node", edge.node ? nb::cast(Node{self.body, edge.node}) : nb::none()},
                           {"port", edge.port < 0 ? nb::none() : nb::cast(edge.port)},
                           {"slot", number(edge.slot)},
                           {"is_control", nb::bool_(edge.is_control())}});
  });
}

TensorReader tensors_of(const Node& self) {
  return [&self](const tfg::TensorView& view) { return to_python(view, self.body->model.tensor(view)); };
}

nb::object node_attr(const Node& self, std::string_view key, const nb::object& fallback) {
  const tfg::AttrView attr = self.body->model.skeleton().ops().attr(self.node.view(), key);
  return attr.kind() == tfg::AttrKind::missing ? fallback : to_python(attr, tensors_of(self));
}

nb::object output_types(const Node& self) {
  return list_of(self.body->model.inference(self.body->function).outputs(self.node.id()),
                 [](const tfg::TensorType& type) { return to_python(type); });
}

void bind_node(nb::module_& module) {
  nb::class_<Node>(module, "Node", "A node of a `Graph`. It keeps its model alive.")
      .def_prop_ro(
          "name", [](const Node& self) { return text(self.node.name()); }, "Such as 'conv1/Relu'.")
      .def_prop_ro(
          "op", [](const Node& self) { return text(self.node.op()); }, "Such as 'Relu'.")
      .def_prop_ro(
          "device", [](const Node& self) { return text(self.node.view().device()); }, "Empty if it asks for none.")
      .def_prop_ro(
          "inputs", [](const Node& self) { return list_of(self.node.view().inputs(), text); },
          "Its inputs as the file spells them: 'x', 'x:1' or '^x'.")
      .def_prop_ro(
          "producers", [](const Node& self) { return edges_of(self, self.node.inputs()); },
          "An edge for each input, whose `node` is the producer.")
      .def_prop_ro(
          "consumers", [](const Node& self) { return edges_of(self, self.node.consumers()); },
          "An edge for each use of any output, whose `node` is the consumer.")
      .def_prop_ro(
          "attrs",
          [](const Node& self) { return to_python(tfg::unique_entries(self.node.view().attrs()), tensors_of(self)); },
          "A new dict of the attrs that it states.")
      .def("attr", node_attr, nb::arg("key"), nb::arg("default") = nb::none(),
           "An attr, or else its op's default, or else `default`.")
      .def_prop_ro("output_types", output_types, "The inferred dtype and shape of each output.")
      .def(
          "__eq__", [](const Node& self, const Node& other) { return self.node == other.node; }, nb::is_operator())
      .def("__hash__", [](const Node& self) { return self.node.id(); })
      .def("__repr__", [](const Node& self) {
        return nb::str("<Node {!r}: {!r}>").format(text(self.node.name()), text(self.node.op()));
      });
}

}  // namespace

void bind_graph(nb::class_<Model>& model, nb::module_& module) {
  bind_node(module);
  nb::class_<NodeIterator>(module, "_NodeIterator")
      .def("__iter__", [](nb::handle self) { return self; })
      .def("__next__", next_node);

  nb::class_<Graph>(module, "Graph", "Nodes in stored order, which can be looked up by name.")
      .def("__len__", [](const Graph& self) { return self.body->index.node_count(); })
      .def("__iter__",
           [](const Graph& self) {
             return NodeIterator{self.body, 0};
           })
      .def("__getitem__", node_named, nb::arg("name"))
      .def("__contains__", [](const Graph& self, std::string_view name) { return bool(self.body->index.find(name)); })
      .def(
          "nodes_with_op",
          [](const Graph& self, std::string_view op) { return nodes_of(self, self.body->index.nodes_with_op(op)); },
          nb::arg("op"), "The nodes that have exactly this op.")
      .def_prop_ro(
          "arguments", [](const Graph& self) { return nodes_of(self, self.body->index.arguments()); },
          "A function's arguments, as nodes with the op '_Arg'.");

  model.def_prop_ro("graph", top_level, "The top-level graph.")
      .def("function", function_body, nb::arg("name"), "The body of a function of the library.");
}

}  // namespace binding
