#include "tfgraph_lite/view/hosted/unique.hpp"
#include "values.hpp"

namespace binding {
namespace {

/// A stream does not bound the nesting of function attrs, so Python's own limit does.
class Nesting {
 public:
  Nesting() {
    if (Py_EnterRecursiveCall(" in a function attr") != 0) nb::raise_python_error();
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { Py_LeaveRecursiveCall(); }
};

nb::object function_ref(const tfg::FuncRefView& function, const TensorReader& read_tensor) {
  const Nesting nesting;
  const nb::object attrs = to_python(tfg::unique_entries(function.attrs()), read_tensor);
  return call(from_package("tfgraph_lite._values", "FunctionRef"), text(function.name()), attrs);
}

nb::object list_attr(const tfg::AttrView& attr, const TensorReader& read_tensor) {
  const auto plain = [](auto value) { return value; };
  switch (attr.element_kind()) {
    case tfg::AttrKind::integer:
      return list_of(must(attr.as_ints()), plain);
    case tfg::AttrKind::floating:
      return list_of(must(attr.as_floats()), plain);
    case tfg::AttrKind::boolean:
      return list_of(must(attr.as_bools()), plain);
    case tfg::AttrKind::dtype:
      return list_of(must(attr.as_dtypes()), [](tfg::DType each) { return to_python(each); });
    case tfg::AttrKind::shape:
      return list_of(must(attr.as_shapes()), [](const tfg::ShapeView& each) { return to_python(tfg::Shape(each)); });
    case tfg::AttrKind::tensor:
      return list_of(must(attr.as_tensors()), read_tensor);
    case tfg::AttrKind::func:
      return list_of(must(attr.as_funcs()),
                     [&](const tfg::FuncRefView& each) { return function_ref(each, read_tensor); });
    default:
      return list_of(must(attr.as_strings()), text);
  }
}

bool is_a(nb::handle value, const char* type) {
  return nb::isinstance(value, from_package("tfgraph_lite._values", type));
}

/// `value` is in one of the forms that `normal_attr` gives.
tfg::AttrValue encode_attr(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::bytes>(value)) return string_of(nb::borrow<nb::bytes>(value));
  if (nb::isinstance<Tensor>(value)) return must(nb::cast<const Tensor&>(value).values);
  if (value.is_none() || is_a(value, "Shape")) return shape_of(value);
  if (is_a(value, "DType")) return dtype_named(nb::cast<std::string>(value));
  if (is_a(value, "AttrRef")) return tfg::AttrValue::placeholder(nb::cast<std::string>(value));
  if (is_a(value, "FunctionRef")) {
    const Nesting nesting;
    std::map<std::string, tfg::AttrValue> attrs;
    for (const auto& [key, each] : items_of(nb::cast<nb::dict>(value.attr("attrs"))))
      attrs.emplace(key, encode_attr(each));
    return tfg::AttrValue::func(nb::cast<std::string>(value.attr("name")), attrs);
  }
  std::vector<tfg::AttrValue> items;
  for (const nb::handle each : value) items.push_back(encode_attr(each));
  return tfg::AttrValue::list(items);
}

}  // namespace

nb::object to_python(const tfg::AttrView& attr, const TensorReader& read_tensor) {
  must(attr.status());
  switch (attr.kind()) {
    case tfg::AttrKind::string:
      return text(must(attr.as_string()));
    case tfg::AttrKind::integer:
      return nb::cast(must(attr.as_int()));
    case tfg::AttrKind::floating:
      return nb::cast(must(attr.as_float()));
    case tfg::AttrKind::boolean:
      return nb::cast(must(attr.as_bool()));
    case tfg::AttrKind::dtype:
      return to_python(must(attr.as_dtype()));
    case tfg::AttrKind::shape:
      return to_python(tfg::Shape(must(attr.as_shape())));
    case tfg::AttrKind::tensor:
      return read_tensor(must(attr.as_tensor()));
    case tfg::AttrKind::func:
      return function_ref(must(attr.as_func()), read_tensor);
    case tfg::AttrKind::placeholder:
      return call(from_package("tfgraph_lite._values", "AttrRef"), text(must(attr.as_placeholder())));
    default:
      return list_attr(attr, read_tensor);
  }
}

nb::object to_python(const std::vector<tfg::AttrView>& attrs, const TensorReader& read_tensor) {
  nb::dict all;
  for (const tfg::AttrView& attr : attrs) all[text(attr.key())] = to_python(attr, read_tensor);
  return all;
}

tfg::AttrValue attr_of(nb::handle value, std::string_view key, std::string_view declared) {
  return encode_attr(call(from_package("tfgraph_lite._values", "normal_attr"), value, key, declared));
}

}  // namespace binding
