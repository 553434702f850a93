#pragma once

#include <string>
#include <vector>

#include "tfgraph_lite/infer/options.hpp"

namespace tfgraph_lite {

/// The part of a model that an analysis is about. By default it is what the signature `serving_default`, or else the
/// first one, needs. With no signatures it is a training graph's inference outputs, or else every unused result.
struct Selection {
  std::string signature = {};
  std::vector<std::string> outputs = {};  ///< Instead of a signature. Names as `Model::tensor_named` takes them.
  /// A tensor in `input_shapes` is an input, so that what computes it is left out.
  InferOptions inference = {};
};

}  // namespace tfgraph_lite
