#include <memory>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/eval/detail/state.hpp"
#include "values.hpp"

namespace binding {
namespace {

class CopiedSource final : public tfg::Source {
 public:
  explicit CopiedSource(tfg::Bytes bytes) : bytes_(bytes.text()) {}

  std::uint64_t size() const override { return bytes_.size(); }
  tfg::Status write(tfg::Sink& sink) const override { return sink.write(bytes_); }

 private:
  std::string bytes_;
};

/// Lends bytes to NumPy, read-only, and keeps their owner alive meanwhile.
struct Buffer {
  tfg::SharedBytes bytes;
};

int lend_buffer(PyObject* self, Py_buffer* view, int flags) {
  const tfg::Bytes bytes = nb::inst_ready(self) ? tfg::Bytes(nb::inst_ptr<Buffer>(self)->bytes) : tfg::Bytes();
  const char* start = bytes.empty() ? "" : bytes.text().data();
  return PyBuffer_FillInfo(view, self, const_cast<char*>(start), static_cast<Py_ssize_t>(bytes.size()), 1, flags);
}

Buffer content(const Tensor& self) {
  const tfg::Tensor tensor = must(self.values);
  return {must(without_gil([&] { return tensor.content(); }))};
}

/// Whether `content` lends the bytes where they lie.
bool is_in_memory(const Tensor& self) { return tfg::detail::TensorState::of(must(self.values)).source == nullptr; }

template <class T>
Buffer widened(const Tensor& self) {
  const tfg::Tensor tensor = must(self.values);
  const auto numbers = std::make_shared<const std::vector<T>>(must(without_gil([&] { return tensor.values<T>(); })));
  return {tfg::SharedBytes({numbers->data(), numbers->size() * sizeof(T)}, numbers)};
}

nb::object strings(const Tensor& self) {
  const tfg::Tensor tensor = must(self.values);
  return list_of(must(without_gil([&] { return tensor.values<std::string>(); })),
                 [](const std::string& each) { return nb::bytes(each.data(), each.size()); });
}

Tensor from_content(std::string_view dtype, nb::handle shape, const nb::bytes& bytes) {
  const tfg::TensorType type{dtype_named(dtype), shape_of(shape)};
  return {type, must(tensor_from_content(type, bytes_of(bytes)))};
}

Tensor from_strings(nb::handle shape, const nb::list& items) {
  std::vector<std::string> all;
  for (const nb::handle each : items) all.push_back(string_of(nb::cast<nb::bytes>(each)));
  const tfg::Tensor tensor = tfg::Tensor::of(shape_of(shape), all);
  must(tensor.status());
  return {tensor.type(), tensor};
}

}  // namespace

nb::object to_python(const tfg::TensorView& view, tfg::Result<tfg::Tensor> values) {
  const tfg::TensorType type = values ? values->type() : tfg::TensorType{view.dtype(), tfg::Shape(view.shape())};
  return nb::cast(Tensor{type, std::move(values)});
}

tfg::Result<tfg::Tensor> tensor_from_content(const tfg::TensorType& type, tfg::Bytes content) {
  return tfg::Tensor::from_source(type, std::make_shared<CopiedSource>(content));
}

tfg::Tensor values_of(nb::handle value) {
  const nb::object tensor = call(from_package("tfgraph_lite._arrays", "to_tensor"), value);
  return must(nb::cast<const Tensor&>(tensor).values);
}

void bind_tensors(nb::module_& module) {
  static const PyType_Slot kSlots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(lend_buffer)}, {0, nullptr}};
  const nb::class_<Buffer> buffer(module, "_Buffer", nb::type_slots(kSlots));

  nb::class_<Tensor>(module, "Tensor", "A constant or a variable, whose values are read only when they are asked for.")
      .def_prop_ro(
          "dtype", [](const Tensor& self) { return to_python(self.type.dtype); }, "TensorFlow's name for its dtype.")
      .def_prop_ro(
          "shape", [](const Tensor& self) { return to_python(self.type.shape); }, "Its sizes.")
      .def(
          "numpy", [](const Tensor& self) { return call(from_package("tfgraph_lite._arrays", "to_array"), &self); },
          "The values as a read-only array, which shares the model's memory where they are stored in that layout.")
      .def(
          "__array__",
          [](const Tensor& self, nb::handle dtype, nb::handle copy) {
            return call(from_package("tfgraph_lite._arrays", "convert"), &self, dtype, copy);
          },
          nb::arg("dtype") = nb::none(), nb::arg("copy") = nb::none())
      .def("__repr__", [](const Tensor& self) { return "<Tensor " + to_string(self.type) + ">"; });

  module.def("content", content).def("floats", widened<float>).def("small_ints", widened<std::int8_t>);
  module.def("is_in_memory", is_in_memory);
  module.def("strings", strings).def("from_content", from_content).def("from_strings", from_strings);
}

}  // namespace binding
