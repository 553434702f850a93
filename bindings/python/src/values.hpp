#pragma once

#include <functional>

#include "convert.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/view/attr.hpp"

// Tensors and attrs, between the library and Python.
namespace binding {

/// Python's `Tensor`. One whose values cannot be read still has a type, and raises only when they are asked for.
struct Tensor {
  tfg::TensorType type;
  tfg::Result<tfg::Tensor> values;
};

nb::object to_python(const tfg::TensorView& view, tfg::Result<tfg::Tensor> values);
/// A tensor that owns a copy of its content.
tfg::Result<tfg::Tensor> tensor_from_content(const tfg::TensorType& type, tfg::Bytes content);
/// From a `Tensor`, or a copy of an array.
tfg::Tensor values_of(nb::handle value);

/// Only the holder of an attr knows what keeps its tensors alive.
using TensorReader = std::function<nb::object(const tfg::TensorView&)>;
nb::object to_python(const tfg::AttrView& attr, const TensorReader& read_tensor);
nb::object to_python(const std::vector<tfg::AttrView>& attrs, const TensorReader& read_tensor);

/// `declared` is the attr's type in its op's definition, such as `list(int)`, or is empty.
tfg::AttrValue attr_of(nb::handle value, std::string_view key, std::string_view declared);

void bind_tensors(nb::module_& module);

}  // namespace binding
