#include "lowering.hpp"

#include <memory>

#include "mutable_graph.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"
#include "values.hpp"

namespace binding {
namespace {

namespace onnx = tfg::onnx;

/// Python's `Lowering`. Any Python code may let its converter return on another thread, so a method converts its
/// arguments first, and then runs no such code between `get` and its last use of the library.
class Lowering {
 public:
  explicit Lowering(onnx::Lowering& to) : to_(std::make_shared<onnx::Lowering*>(&to)) {}

  bool operator==(const Lowering& other) const { return to_ == other.to_; }
  void end() const { *to_ = nullptr; }
  onnx::Lowering& get() const {
    if (*to_ == nullptr)
      raise_error(tfg::Errc::bad_argument, "a Lowering and its values can be used only until its converter returns");
    return **to_;
  }

 private:
  std::shared_ptr<onnx::Lowering*> to_;
};

/// Python's `Value`.
class Value {
 public:
  Value(Lowering owner, onnx::Value value) : owner_(std::move(owner)), value_(value) {}

  onnx::Value get() const { return in(owner_); }
  onnx::Value in(const Lowering& to) const {
    owner_.get();
    if (!(to == owner_)) raise_error(tfg::Errc::bad_argument, "the value belongs to another call of a converter");
    return value_;
  }

 private:
  Lowering owner_;
  onnx::Value value_;
};

std::vector<Value> values_in(const Lowering& to, const std::vector<onnx::Value>& values) {
  std::vector<Value> all;
  all.reserve(values.size());
  for (const onnx::Value value : values) all.emplace_back(to, value);
  return all;
}

Value constant_value(const Lowering& self, nb::handle array) {
  const tfg::Tensor tensor = values_of(array);
  return {self, self.get().constant(tensor)};
}

tfg::DType dtype_of(nb::handle dtype) {
  return dtype_named(nb::cast<std::string>(call(from_package("tfgraph_lite._values", "as_kind"), dtype, "type")));
}

Value cast_value(const Lowering& self, const Value& value, nb::handle dtype) {
  const tfg::DType wanted = dtype_of(dtype);
  return {self, self.get().cast(value.in(self), wanted)};
}

Value typed_constant(const Lowering& self, nb::handle array, nb::handle dtype) {
  const Value value = constant_value(self, array);
  return dtype.is_none() ? value : cast_value(self, value, dtype);
}

onnx::Attribute attribute_of(const std::string& key, nb::handle given) {
  const nb::object value = call(from_package("tfgraph_lite._export", "normal_attribute"), given, key);
  if (nb::isinstance<nb::int_>(value)) return {key, nb::cast<std::int64_t>(value)};
  if (nb::isinstance<nb::float_>(value)) return {key, nb::cast<double>(value)};
  if (nb::isinstance<nb::bytes>(value)) return {key, string_of(nb::borrow<nb::bytes>(value))};
  if (nb::len(value) == 0 || nb::isinstance<nb::int_>(value[0]))
    return {key, nb::cast<std::vector<std::int64_t>>(value)};
  std::vector<float> numbers;
  std::vector<std::string> strings;
  for (const nb::handle each : value) {
    if (nb::isinstance<nb::float_>(each)) numbers.push_back(static_cast<float>(nb::cast<double>(each)));
    if (nb::isinstance<nb::bytes>(each)) strings.push_back(string_of(nb::borrow<nb::bytes>(each)));
  }
  return strings.empty() ? onnx::Attribute(key, numbers) : onnx::Attribute(key, strings);
}

std::vector<Value> add_many(const Lowering& self, const std::string& op, std::size_t count,
                            const nb::sequence& operands, const nb::kwargs& keywords) {
  if (count > tfg::Limits().max_ports) throw nb::value_error("a node cannot have so many outputs");
  std::vector<onnx::Attribute> attributes;
  for (const auto& [key, value] : items_of(keywords)) attributes.push_back(attribute_of(key, value));
  std::vector<onnx::Value> inputs;
  for (const nb::handle each : nb::tuple(operands)) {
    if (each.is_none()) {
      inputs.emplace_back();
    } else {
      inputs.push_back((nb::isinstance<Value>(each) ? nb::cast<Value>(each) : constant_value(self, each)).in(self));
    }
  }
  return values_in(self, self.get().add_many(op, count, inputs, attributes));
}

Value add_one(const Lowering& self, const std::string& op, const nb::sequence& operands, const nb::kwargs& keywords) {
  return add_many(self, op, 1, operands, keywords)[0];
}

Value with_type(const Lowering& self, const Value& value, nb::handle type) {
  const nb::object dtype = type.attr("dtype");
  const tfg::TensorType wanted{dtype.is_none() ? value.get().dtype() : dtype_of(dtype), shape_of(type.attr("shape"))};
  return {self, self.get().with_type(value.in(self), wanted)};
}

Value input_value(const Lowering& self, std::size_t slot) {
  const onnx::Lowering& to = self.get();
  if (slot >= to.inputs().size())
    raise_error(tfg::Errc::not_found, "'" + std::string(to.node().name()) + "' has no input " + std::to_string(slot));
  return {self, to.input(slot)};
}

nb::object source_node(const Lowering& self) {
  NodeRef node{self.get()->scope.graph, self.get().node()};
  return call(from_package("tfgraph_lite._export", "SourceNode"), std::move(node));
}

void bind_value(nb::module_& module) {
  nb::class_<Value>(module, "Value",
                    "A tensor of the ONNX graph, in TensorFlow's layout. It is false if its node is refused, and "
                    "raises once its converter has returned.")
      .def_prop_ro(
          "dtype", [](const Value& self) { return to_python(self.get().dtype()); }, "None if it is unknown.")
      .def_prop_ro(
          "shape", [](const Value& self) { return to_python(tfg::Shape(self.get().shape())); },
          "None if its rank is unknown.")
      .def_prop_ro(
          "constant",
          [](const Value& self) {
            const std::optional<tfg::Tensor> value = self.get().constant();
            return value ? nb::cast(Tensor{value->type(), *value}) : nb::none();
          },
          "Its elements if it is a constant, and otherwise None.")
      .def("__bool__", [](const Value& self) { return bool(self.get()); });
}

}  // namespace

onnx::Converter python_converter(const nb::object& function) {
  return [function](onnx::Lowering& to) {
    const Lowering lent(to);
    const std::unique_ptr<const Lowering, void (*)(const Lowering*)> ender(&lent,
                                                                           [](const Lowering* it) { it->end(); });
    if (!call(function, Lowering(lent)).is_none())
      throw nb::type_error("a converter returns nothing; it gives its results to `set_output`");
  };
}

void bind_lowering(nb::module_& module) {
  bind_value(module);
  nb::class_<Lowering>(module, "Lowering",
                       "What a converter is given: one TensorFlow node, the values of its inputs, and the ONNX graph "
                       "to add to. It raises once the converter has returned.")
      .def_prop_ro("node", source_node, "The TensorFlow node, for its name, op and attrs.")
      .def_prop_ro(
          "opset", [](const Lowering& self) { return self.get().opset(); }, "The opset that is being written.")
      .def_prop_ro(
          "inputs", [](const Lowering& self) { return values_in(self, self.get().inputs()); },
          "A new list of the values of the node's inputs.")
      .def("input", input_value, nb::arg("slot"), "One of those.")
      .def(
          "output_type",
          [](const Lowering& self, std::uint16_t port) { return to_python(self.get().output_type(port)); },
          nb::arg("port") = 0, "What inference knows of one of the node's outputs.")
      .def("add", add_one,
           "add(op, operands, **attributes) adds a node such as 'Sigmoid' or 'com.example::Warp', and gives its "
           "output. An operand is a `Value`, an array, or None to leave it out. Unless the library knows the op, the "
           "output has the first operand's dtype and no shape; `with_type` says otherwise.")
      .def("add_many", add_many, "add_many(op, count, operands, **attributes) is the same for `count` outputs.")
      .def("with_type", with_type, nb::arg("value"), nb::arg("type"),
           "States the `TensorType` of what `add` has just given, and returns that.")
      .def("constant", typed_constant, nb::arg("value"), nb::arg("dtype") = nb::none(),
           "A constant from a `Tensor` or an array, in NumPy's dtype for it unless another is given.")
      .def("cast", cast_value, nb::arg("value"), nb::arg("dtype"), "The value in another dtype, such as 'int64'.")
      .def(
          "transpose",
          [](const Lowering& self, const Value& value, const std::vector<std::int64_t>& order) {
            return Value(self, self.get().transpose(value.in(self), order));
          },
          nb::arg("value"), nb::arg("order"), "Permutes axes, at no cost where that undoes an earlier Transpose.")
      .def(
          "set_output",
          [](const Lowering& self, std::size_t port, const Value& value) {
            self.get().set_output(port, value.in(self));
          },
          nb::arg("port"), nb::arg("value"), "Gives one of the node's outputs. A value of another dtype is cast.")
      .def(
          "refuse", [](const Lowering& self, std::string_view reason) { self.get().refuse(reason); }, nb::arg("reason"),
          "Says why the node has no exact form, as in 'its axis is not a constant'.");

  nb::class_<PassThrough>(module, "PassThrough")
      .def("__init__",
           [](PassThrough* self, const std::string& domain) { new (self) PassThrough{onnx::pass_through(domain)}; })
      .def("__call__", [](const PassThrough& self, const Lowering& to) { self.convert(to.get()); });
}

}  // namespace binding
