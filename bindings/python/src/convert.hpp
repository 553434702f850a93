#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/infer/options.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"
#include "threads.hpp"

// Errors and plain values, between the library and Python.
namespace binding {

namespace nb = nanobind;
namespace tfg = tfgraph_lite;

/// Takes what a function of Python's returned, or raises its error.
nb::object owned(PyObject* fresh);

/// Something that one of the package's Python files defines.
nb::object from_package(const char* module, const char* name);

/// Raises the member of the package's exception family that fits.
[[noreturn]] void raise_error(const tfg::Error& error);
[[noreturn]] void raise_error(tfg::Errc code, const std::string& cause);

inline void must(const tfg::Status& status) {
  if (!status) raise_error(status.error());
}
template <class T>
T must(tfg::Result<T> result) {
  if (!result) raise_error(result.error());
  return *std::move(result);
}

/// Bytes that are not UTF-8 become lone surrogates, as they do in Python's file names.
nb::object text(std::string_view bytes);
nb::object text_or_none(std::string_view bytes);
nb::object file_path(std::string_view bytes);
nb::object texts(const std::vector<std::string>& all);
nb::object number(std::uint64_t value);
nb::object to_python(tfg::DType dtype);
nb::object to_python(const tfg::Shape& shape);
nb::object to_python(const tfg::TensorType& type);

/// An instance of one of the classes in _records.py.
nb::object record(const char* type, std::initializer_list<std::pair<const char*, nb::object>> fields);

template <class Range, class Convert>
nb::object list_of(const Range& items, const Convert& convert) {
  nb::list all;
  for (const auto& item : items) all.append(convert(item));
  return all;
}

inline tfg::Bytes bytes_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
/// A copy of a dict's items, so that Python code which runs during a loop over them cannot free one.
std::vector<std::pair<std::string, nb::object>> items_of(const nb::dict& dict);
/// From None, or a sequence in which an unknown size is None or -1.
tfg::Shape shape_of(nb::handle sizes);
tfg::DType dtype_named(std::string_view name);
tfg::InferOptions with_input_shapes(const nb::dict& shapes);

}  // namespace binding
