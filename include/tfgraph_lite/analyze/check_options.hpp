#pragma once

#include <string>
#include <vector>

#include "tfgraph_lite/analyze/problem.hpp"
#include "tfgraph_lite/infer/options.hpp"

namespace tfgraph_lite {

/// What an importer would be told about a model. If all are empty, only the graph is checked.
struct CheckOptions {
  InferOptions inference;            ///< Its `input_shapes` are the shapes given to the inputs.
  std::vector<std::string> outputs;  ///< Names as `tensor_named` takes them.
  std::string layout;                ///< Such as `NCHW`.
};

}  // namespace tfgraph_lite
