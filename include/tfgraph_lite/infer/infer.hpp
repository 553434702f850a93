#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/infer/inference.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

namespace tfgraph_lite {

/// Gives every tensor of the model's graph its dtype and shape, following calls and loops. What cannot be worked out
/// is unknown. It fails only where `options` names no tensor, or past `Limits::max_tensors`.
Result<Inference> infer(const Model& model, const InferOptions& options = {});

/// The same inside a library function. Its arguments have what is true of them in every call that the graph makes or,
/// if it makes none, what the function declares. `Inference::graph` is the body.
Result<Inference> infer_function(const Model& model, std::string_view name, const InferOptions& options = {});

/// The graph and then each of `model.functions()`, in one run. A function's arguments have what is true of them in
/// every call from any body. They have only what it declares if it may be run in a way that inference does not follow:
/// by a dataset, for a gradient, from Python or by recursion.
Result<std::vector<Inference>> infer_all(const Model& model, const InferOptions& options = {});

/// Whether the library has a shape rule for this op of TensorFlow's.
bool has_shape_rule(std::string_view op);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/infer/infer.ipp"
#endif
