#pragma once

#include "convert.hpp"
#include "tfgraph_lite/onnx/lowering.hpp"

// Converters that are written in Python.
namespace binding {

/// What `pass_through` gives. It runs no Python code, so it needs no GIL.
struct PassThrough {
  tfg::onnx::Converter convert;
};

/// What `function` raises passes through the library. Call, copy and destroy the result only with the GIL held.
tfg::onnx::Converter python_converter(const nb::object& function);

void bind_lowering(nb::module_& module);

}  // namespace binding
