#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite {

/// A tensor that a trace takes.
struct TraceInput {
  std::string key;  ///< The name of its argument, as Python knew it.
  TensorType type;
};

/// A `tf.function` as it was traced for one set of arguments.
struct Trace {
  std::string function;   ///< In the library.
  std::string arguments;  ///< For people, such as `float32[?, 3], training=False`. It may quote the model.
  std::vector<TraceInput> inputs;
  /// A key for each result: its place in what Python returns, such as `logits` or `boxes/0`, or else `output_0`.
  std::vector<std::string> outputs;
};

/// A function that `tf.saved_model.load` offers.
struct SavedFunction {
  std::string name;  ///< The attributes that lead to it, such as `__call__` or `encoder.embed`.
  std::vector<Trace> traces;
};

/// The traced functions of a TensorFlow 2 SavedModel, nearest to its root first. Signatures are not among them.
std::vector<SavedFunction> saved_functions(const Model& model);

namespace detail {

/// The ids of the saved variables that have this name, or this key in the checkpoint. Keras 3 saves each variable a
/// second time, and computes with the copy; a key gives that too.
std::vector<std::uint64_t> saved_variables_called(const Model& model, std::string_view name);

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/objects.ipp"
#endif
