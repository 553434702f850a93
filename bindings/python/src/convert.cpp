#include "convert.hpp"

#include <system_error>

#include "tfgraph_lite/base/hosted/error_line.hpp"

namespace binding {
namespace {

const char* exception_name(tfg::Errc code) {
  if (code == tfg::Errc::not_found) return "NotFoundError";
  if (code == tfg::Errc::io) return "FileError";
  return code == tfg::Errc::unsupported ? "UnsupportedError" : "Error";
}

}  // namespace

nb::object owned(PyObject* fresh) {
  if (fresh == nullptr) nb::raise_python_error();
  return nb::steal(fresh);
}

nb::object from_package(const char* module, const char* name) {
  // A look in sys.modules costs a tenth of an import statement.
  const nb::str key(module);
  const nb::object loaded = nb::steal(or_wait_for_exit([&] { return PyImport_GetModule(key.ptr()); }));
  const nb::object found = loaded.is_valid() ? nb::getattr(loaded, name, nb::none()) : nb::none();
  return found.is_none() ? nb::getattr(owned(or_wait_for_exit([&] { return PyImport_Import(key.ptr()); })), name)
                         : found;
}

void raise_error(const tfg::Error& error) {
  const nb::object type = from_package("tfgraph_lite._errors", exception_name(error.code()));
  const nb::object raised = call(type, text(to_string(error)));
  if (error.code() == tfg::Errc::io && !error.path().empty()) raised.attr("filename") = file_path(error.path());
  if (error.code() == tfg::Errc::io && error.os_code() != 0) {
    raised.attr("errno") = error.os_code();
    raised.attr("strerror") = text(std::generic_category().message(error.os_code()));
  }
  PyErr_SetObject(type.ptr(), raised.ptr());
  nb::raise_python_error();
}

void raise_error(tfg::Errc code, const std::string& cause) { raise_error(tfg::with_cause(tfg::Error(code), cause)); }

nb::object text(std::string_view bytes) {
  return owned(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

nb::object text_or_none(std::string_view bytes) { return bytes.empty() ? nb::none() : text(bytes); }

nb::object file_path(std::string_view bytes) {
  return owned(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

nb::object texts(const std::vector<std::string>& all) { return list_of(all, text); }
nb::object number(std::uint64_t value) { return nb::int_(value); }

nb::object to_python(tfg::DType dtype) {
  if (tfg::dtype_name(dtype).empty()) return nb::none();
  return call(from_package("tfgraph_lite._values", "DType"), tfg::dtype_name(dtype));
}

nb::object to_python(const tfg::Shape& shape) {
  if (!shape.has_rank()) return nb::none();
  nb::list sizes;
  for (const std::int64_t size : shape) sizes.append(size < 0 ? nb::none() : nb::cast(size));
  return call(from_package("tfgraph_lite._values", "Shape"), sizes);
}

nb::object to_python(const tfg::TensorType& type) {
  return record("TensorType", {{"dtype", to_python(type.dtype)}, {"shape", to_python(type.shape)}});
}

nb::object record(const char* type, std::initializer_list<std::pair<const char*, nb::object>> fields) {
  nb::object made = call(from_package("tfgraph_lite._records", type));
  for (const auto& [name, value] : fields) nb::setattr(made, name, value);
  return made;
}

std::vector<std::pair<std::string, nb::object>> items_of(const nb::dict& dict) {
  std::vector<std::pair<std::string, nb::object>> items;
  for (const auto& [key, value] : dict) {
    std::string name;
    if (!nb::try_cast(key, name)) throw nb::type_error("a key must be a str");
    items.emplace_back(name, nb::borrow(value));
  }
  return items;
}

tfg::Shape shape_of(nb::handle sizes) {
  if (sizes.is_none()) return {};
  std::vector<std::int64_t> all;
  for (const nb::handle each : sizes) {
    std::int64_t size = tfg::kUnknownSize;
    if (!each.is_none() && (PyIndex_Check(each.ptr()) == 0 || !nb::try_cast(each, size) || size < tfg::kUnknownSize)) {
      raise_error(tfg::Errc::bad_argument, std::string("a size is a count or None, not ") + nb::repr(each).c_str());
    }
    all.push_back(size);
  }
  return tfg::Shape(std::move(all));
}

tfg::DType dtype_named(std::string_view name) {
  const tfg::DType dtype = tfg::dtype_from_name(name);
  if (dtype == tfg::DType::invalid)
    raise_error(tfg::Errc::bad_argument, "there is no dtype '" + std::string(name) + "'");
  return dtype;
}

tfg::InferOptions with_input_shapes(const nb::dict& shapes) {
  tfg::InferOptions options;
  for (const auto& [name, shape] : items_of(shapes)) options.input_shapes[name] = shape_of(shape);
  return options;
}

}  // namespace binding
