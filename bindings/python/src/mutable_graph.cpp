#include "mutable_graph.hpp"

#include "model.hpp"
#include "values.hpp"

namespace binding {
namespace {

using Editor = tfg::MutableGraph;

struct TensorRef {
  Editor graph;
  tfg::TensorRef tensor;
};

[[noreturn]] void raise_for_erased() { raise_error(tfg::Errc::bad_argument, "the node was erased, or never existed"); }

const tfg::NodeRef& live(const NodeRef& ref) {
  if (!ref.node) raise_for_erased();
  return ref.node;
}

const tfg::TensorRef& live(const TensorRef& ref) {
  if (!ref.tensor) raise_for_erased();
  return ref.tensor;
}

/// The library would report these mistakes only at the commit, far from the line that made them.
const tfg::NodeRef& within(const Editor& graph, const tfg::NodeRef& node) {
  if (graph.node(node.id()) != node) raise_error(tfg::Errc::bad_argument, "the node belongs to another graph");
  return node;
}

tfg::NodeRef node_in(const Editor& graph, const NodeRef& ref) { return within(graph, live(ref)); }

tfg::TensorRef tensor_in(const Editor& graph, const TensorRef& ref) {
  within(graph, live(ref).node());
  return ref.tensor;
}

std::vector<tfg::TensorRef> tensors_in(const Editor& graph, const std::vector<TensorRef>& refs) {
  std::vector<tfg::TensorRef> all;
  all.reserve(refs.size());
  for (const TensorRef& ref : refs) all.push_back(tensor_in(graph, ref));
  return all;
}

nb::object refs(const Editor& graph, const std::vector<tfg::NodeRef>& nodes) {
  return list_of(nodes, [&](const tfg::NodeRef& node) { return NodeRef{graph, node}; });
}

nb::object refs(const Editor& graph, const std::vector<tfg::TensorRef>& tensors) {
  return list_of(tensors, [&](const tfg::TensorRef& tensor) { return TensorRef{graph, tensor}; });
}

/// A view may point into the graph, which a `Tensor` must not keep: it can be freed on any thread.
tfg::Result<tfg::Tensor> copy_of(const tfg::TensorView& view) {
  const tfg::Result<tfg::Tensor> lent = tfg::Tensor::from_view(view, nullptr);
  const tfg::Result<tfg::SharedBytes> content = lent ? lent->content() : lent.error();
  return content ? tensor_from_content(lent->type(), *content) : content.error();
}

nb::object read_attr(const NodeRef& self, const tfg::AttrView& attr) {
  return to_python(attr, [&](const tfg::TensorView& view) {
    const std::optional<tfg::Tensor> value = self.graph.constant(self.node.output());
    if (value && attr.key() == "value") return to_python(view, *value);
    const tfg::Result<tfg::Tensor> stored = self.graph.base().tensor(view);
    return to_python(view, stored ? stored : copy_of(view));
  });
}

nb::object edited_attr(const NodeRef& self, std::string_view key, const nb::object& fallback) {
  const tfg::AttrView attr = live(self).attr(key);
  return attr.kind() == tfg::AttrKind::missing ? fallback : read_attr(self, attr);
}

nb::dict edited_attrs(const NodeRef& self) {
  nb::dict all;
  for (const tfg::AttrView& attr : live(self).attrs()) all[text(attr.key())] = read_attr(self, attr);
  return all;
}

tfg::AttrValue attr_for(const Editor& graph, std::string_view op, std::string_view key, nb::handle value) {
  const tfg::Draft& base = graph.base();
  const tfg::OpDef* definition = base.skeleton().ops().find(op);
  const tfg::AttrDef* declared = definition != nullptr ? definition->find_attr(key) : nullptr;
  return attr_of(value, key, declared != nullptr ? std::string_view(declared->type) : std::string_view());
}

void set_attr(const NodeRef& self, std::string_view key, nb::handle value) {
  const tfg::AttrValue attr = attr_for(self.graph, live(self).op(), key, value);
  live(self).set_attr(key, attr);
}

NodeRef add_node(const Editor& self, std::string_view name, std::string_view op, const std::vector<TensorRef>& inputs,
                 const std::optional<nb::dict>& attrs) {
  std::map<std::string, tfg::AttrValue> values;
  for (const auto& [key, value] : items_of(attrs.value_or(nb::dict()))) {
    values.emplace(key, attr_for(self, op, key, value));
  }
  const std::vector<tfg::TensorRef> tensors = tensors_in(self, inputs);
  const tfg::NodeRef added = self.add(name, op);
  for (const auto& [key, value] : values) added.set_attr(key, value);
  return {self, added.set_inputs(tensors)};
}

TensorRef add_constant(const Editor& self, nb::handle value, std::string_view name) {
  return {self, self.add_constant(values_of(value), name)};
}

void replace_node(const NodeRef& self, nb::handle value, const std::vector<TensorRef>& inputs) {
  if (nb::isinstance<nb::str>(value)) {
    live(self).replace_with(nb::cast<std::string>(value), tensors_in(self.graph, inputs));
  } else if (!inputs.empty()) {
    raise_error(tfg::Errc::bad_argument, "only an op takes inputs");
  } else if (nb::isinstance<TensorRef>(value)) {
    live(self).replace_with(tensor_in(self.graph, nb::cast<const TensorRef&>(value)));
  } else {
    live(self).replace_with(values_of(value));
  }
}

TensorRef output_of(const NodeRef& self, std::int32_t port) {
  const std::int32_t count = live(self).output_count();
  const std::int64_t end = count < 0 ? std::int64_t{tfg::Limits().max_ports} : count;
  if (port < 0 || port >= end) {
    raise_error(tfg::Errc::not_found, "'" + std::string(self.node.name()) + "' has no output " + std::to_string(port));
  }
  return {self.graph, self.node.output(port)};
}

const tfg::NodeRef& with_input(const NodeRef& self, std::size_t slot) {
  if (slot >= live(self).input_count()) {
    raise_error(tfg::Errc::not_found, "'" + std::string(self.node.name()) + "' has no input " + std::to_string(slot));
  }
  return self.node;
}

void set_input(const NodeRef& self, std::size_t slot, const TensorRef& tensor) {
  with_input(self, slot).set_input(slot, tensor_in(self.graph, tensor));
}

void replace_input(const NodeRef& self, std::size_t slot, nb::handle value) {
  if (nb::isinstance<TensorRef>(value)) {
    with_input(self, slot).replace_input(slot, tensor_in(self.graph, nb::cast<const TensorRef&>(value)));
  } else {
    with_input(self, slot).replace_input(slot, values_of(value));
  }
}

nb::object describe_ref(const NodeRef& self) {
  if (!self.node) return text("<NodeRef: erased>");
  return nb::str("<NodeRef {!r}: {!r}>").format(text(self.node.name()), text(self.node.op()));
}

void bind_node_ref(nb::module_& module) {
  nb::class_<NodeRef>(module, "NodeRef",
                      "A node of a `MutableGraph`. Once it is erased it is false, and raises if used.")
      .def_prop_ro(
          "name", [](const NodeRef& self) { return text(live(self).name()); }, "Such as 'conv1/Relu'.")
      .def_prop_ro(
          "op", [](const NodeRef& self) { return text(live(self).op()); }, "Such as 'Relu'.")
      .def_prop_rw(
          "device", [](const NodeRef& self) { return text(live(self).device()); },
          [](const NodeRef& self, std::string_view device) { live(self).set_device(device); },
          "Empty if it asks for none.")
      .def_prop_ro(
          "inputs", [](const NodeRef& self) { return refs(self.graph, live(self).inputs()); },
          "A new list of its data inputs.")
      .def_prop_ro(
          "controls", [](const NodeRef& self) { return refs(self.graph, live(self).controls()); },
          "A new list of the nodes on which it has a control dependency.")
      .def_prop_ro(
          "is_fed", [](const NodeRef& self) { return live(self).is_fed(); },
          "Whether the caller may feed it, so that a pass can assume nothing of its value.")
      .def_prop_ro(
          "follows_effect", [](const NodeRef& self) { return live(self).follows_effect(); },
          "Whether it, or a node that it depends on, may check, write or draw seeded numbers.")
      .def_prop_ro("attrs", edited_attrs, "A new dict of the attrs that it states.")
      .def("attr", edited_attr, nb::arg("key"), nb::arg("default") = nb::none(),
           "An attr, or else its op's default, or else `default`.")
      .def("output", output_of, nb::arg("port") = 0, "One of its outputs.")
      .def("replace_with", replace_node, nb::arg("value"), nb::arg("inputs") = nb::tuple(),
           "Gives the same result by an op with `inputs`, by a `TensorRef`, or as a constant array. Effects before the "
           "inputs that it drops stay, as control dependencies.")
      .def("replace_input", replace_input, nb::arg("slot"), nb::arg("value"),
           "Reads a `TensorRef` or a constant array. Effects before the old input stay, as control dependencies.")
      .def("set_input", set_input, nb::arg("slot"), nb::arg("tensor"), "Has one of its inputs read another tensor.")
      .def(
          "add_control",
          [](const NodeRef& self, const NodeRef& source) { live(self).add_control(node_in(self.graph, source)); },
          nb::arg("node"), "Adds a control dependency on a node.")
      .def("set_attr", set_attr, nb::arg("key"), nb::arg("value").none(),
           "Sets an attr, converting the value to the type that its op declares.")
      .def(
          "remove_attr", [](const NodeRef& self, std::string_view key) { live(self).remove_attr(key); }, nb::arg("key"),
          "Removes an attr, if it states it.")
      .def(
          "become",
          [](const NodeRef& self, std::string_view op, const std::vector<TensorRef>& inputs) {
            live(self).become(op, tensors_in(self.graph, inputs));
          },
          nb::arg("op"), nb::arg("inputs") = nb::tuple(),
          "Takes another op and these inputs, and only the attrs that those imply. It keeps its name, control edges "
          "and readers.")
      .def(
          "rename", [](const NodeRef& self, std::string_view name) { live(self).rename(name); }, nb::arg("name"),
          "Takes this name from any node but a root. A root cannot be renamed.")
      .def("__bool__", [](const NodeRef& self) { return bool(self.node); })
      .def(
          "__eq__", [](const NodeRef& self, const NodeRef& other) { return self.node == other.node; },
          nb::is_operator())
      .def("__hash__", [](const NodeRef& self) { return self.node.id(); })
      .def("__repr__", describe_ref);
}

nb::object constant_of(const TensorRef& self) {
  const std::optional<tfg::Tensor> value = self.graph.constant(live(self));
  return value ? nb::cast(Tensor{value->type(), *value}) : nb::none();
}

nb::object uses_of(const TensorRef& self) {
  return list_of(live(self).uses(), [&](const tfg::Use& use) {
    return record(
        "Use", {{"node", use.node ? nb::cast(NodeRef{self.graph, use.node}) : nb::none()}, {"slot", number(use.slot)}});
  });
}

void bind_tensor_ref(nb::module_& module) {
  nb::class_<TensorRef>(module, "TensorRef", "One output of a `NodeRef`.")
      .def_prop_ro(
          "node",
          [](const TensorRef& self) {
            return NodeRef{self.graph, live(self).node()};
          },
          "Its producer.")
      .def_prop_ro(
          "port", [](const TensorRef& self) { return live(self).port(); }, "Which of the producer's outputs it is.")
      .def_prop_ro(
          "dtype", [](const TensorRef& self) { return to_python(self.graph.type_of(live(self)).dtype); },
          "None if it is unknown.")
      .def_prop_ro(
          "shape", [](const TensorRef& self) { return to_python(self.graph.type_of(live(self)).shape); },
          "Its inferred shape. None if that is unknown, or an edit may have changed it.")
      .def_prop_ro("constant", constant_of, "Its value if a Const gives it, and otherwise None.")
      .def_prop_ro("uses", uses_of, "Each place where it is read, the outside of the graph included.")
      .def("__bool__", [](const TensorRef& self) { return bool(self.tensor); })
      .def(
          "__eq__", [](const TensorRef& self, const TensorRef& other) { return self.tensor == other.tensor; },
          nb::is_operator())
      .def("__hash__", [](const TensorRef& self) { return self.tensor.node().id(); })
      .def("__repr__", [](const TensorRef& self) {
        return nb::str("<TensorRef: output {} of {}>")
            .format(self.tensor.port(), describe_ref({self.graph, self.tensor.node()}));
      });
}

void open_editor(Editor* self, const Model* model, const std::optional<std::vector<std::string>>& roots,
                 const std::vector<std::string>& custom_ops) {
  if (model != nullptr && !custom_ops.empty())
    raise_error(tfg::Errc::bad_argument, "a model's custom ops are declared when it is loaded");
  if (model == nullptr && roots) raise_error(tfg::Errc::bad_argument, "an empty graph has no roots to name");
  if (model == nullptr) {
    new (self) Editor({27, 0}, {}, parse_ops(custom_ops));
  } else if (roots) {
    new (self) Editor(model->draft(), *roots);
  } else {
    new (self) Editor(model->draft());
  }
}

const Editor& function_body(const Editor& self) {
  if (self.name().empty()) raise_error(tfg::Errc::bad_argument, "only a function has arguments and results");
  return self;
}

NodeRef ref_named(const Editor& self, std::string_view name) {
  const tfg::NodeRef node = self.find(name);
  if (!node) raise_error(tfg::Errc::not_found, "there is no node '" + std::string(name) + "'");
  return {self, node};
}

}  // namespace

void bind_mutable_graph(nb::module_& module) {
  bind_node_ref(module);
  bind_tensor_ref(module);
  nb::class_<Editor>(module, "MutableGraph", "Edits to a model's graph, which `commit` makes into a new model.")
      .def("__init__", open_editor, nb::arg("model") = nb::none(), nb::kw_only(), nb::arg("roots") = nb::none(),
           nb::arg("custom_ops") = nb::tuple(),
           "Starts from a model, or from nothing but `custom_ops`, as `load` takes them. Roots stay and keep their "
           "names: what signatures and collections "
           "name, and `roots`, which by default are the placeholders and the nodes that nothing reads.")
      .def("__iter__", [](const Editor& self) { return nb::iter(refs(self, self.nodes())); })
      .def("__getitem__", ref_named, nb::arg("name"))
      .def("__contains__", [](const Editor& self, std::string_view name) { return bool(self.find(name)); })
      .def(
          "nodes_with_op", [](const Editor& self, std::string_view op) { return refs(self, self.nodes_with_op(op)); },
          nb::arg("op"), "A new list of the nodes that have exactly this op.")
      .def("add", add_node, nb::arg("name"), nb::arg("op"), nb::arg("inputs") = nb::tuple(),
           nb::arg("attrs") = nb::none(),
           "Adds a node, with a number after its name if that is taken. Type and count attrs follow from the inputs.")
      .def("add_constant", add_constant, nb::arg("value"), nb::arg("name") = "Const",
           "Adds a Const that holds a `Tensor`, or a copy of an array with the array's dtype.")
      .def(
          "replace_uses",
          [](const Editor& self, const TensorRef& old, const TensorRef& fresh) {
            self.replace_uses(tensor_in(self, old), tensor_in(self, fresh));
          },
          nb::arg("old"), nb::arg("new"),
          "Has every reader of `old` read `new`, but for the nodes that you added to compute `new`. An input keeps its "
          "name, and an output's passes to an Identity.")
      .def(
          "erase", [](const Editor& self, const NodeRef& node) { self.erase(node_in(self, node)); }, nb::arg("node"),
          "Removes a node. Its readers must get other inputs before the commit.")
      .def(
          "keep", [](const Editor& self, const NodeRef& node) { self.keep(node_in(self, node)); }, nb::arg("node"),
          "Makes a root of a node or, in a function, a control output.")
      .def("remove_unused", &Editor::remove_unused, "Removes all that no root needs, and gives the number of nodes.")
      .def(
          "function", [](const Editor& self, std::string_view name) { return must(self.function(name)); },
          nb::arg("name"), "The body of a function, whose edits the same commit takes.")
      .def(
          "add_function", [](const Editor& self, std::string_view name) { return must(self.add_function(name)); },
          nb::arg("name"), "Adds an empty function, with a number after its name if that is taken, and gives its body.")
      .def_prop_ro(
          "name", [](const Editor& self) { return text(self.name()); }, "A function's name. Empty at the top level.")
      .def(
          "add_argument",
          [](const Editor& self, std::string_view name, std::string_view dtype) {
            return TensorRef{self, function_body(self).add_argument(name, dtype_named(dtype))};
          },
          nb::arg("name"), nb::arg("dtype"), "Adds an argument to a function, with a dtype such as 'float32'.")
      .def(
          "add_result",
          [](const Editor& self, std::string_view name, const TensorRef& tensor) {
            function_body(self).add_result(name, tensor_in(self, tensor));
          },
          nb::arg("name"), nb::arg("tensor"), "Has a function return one more tensor.")
      .def("bodies", &Editor::bodies, "The top level, and the functions that it may run and that may be edited.")
      .def(
          "commit", [](const Editor& self) { return Model(must(self.commit())); },
          "The model with all edits. It refuses a root that is gone, and any problem for `check` that the edits made.");
}

}  // namespace binding
