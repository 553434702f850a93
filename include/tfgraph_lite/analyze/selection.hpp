#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/infer/options.hpp"

namespace tfgraph_lite {

/// The part of a model that an analysis is about, chosen as `freeze` chooses. By default it is what `serving_default`
/// or the only signature needs. For a model with neither signatures nor saved functions, it is a training graph's
/// inference outputs, or else every unused result.
struct Selection {
  std::string signature = {};
  std::vector<std::string> outputs = {};  ///< Instead of a signature. Names as `Model::tensor_named` takes them.
  /// A tensor in `input_shapes` is an input, so that what computes it is left out.
  InferOptions inference = {};
  /// One of `saved_functions` instead of a signature, and which of its traces, if it has several.
  std::string function = {};
  std::optional<std::size_t> trace = {};
  /// Has `cost` take an input size or rank that the model rules out even where the graph may have been built for the
  /// old one.
  bool forces_shapes = false;
};

}  // namespace tfgraph_lite
