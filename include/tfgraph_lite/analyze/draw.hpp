#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tfgraph_lite/base/hosted/printable.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

struct DrawOptions {
  /// Nodes whose names share this many parts make one box; 0 folds nothing. By default, the deepest that is readable.
  std::optional<std::size_t> depth;
  /// A function to draw instead of the graph.
  std::string function;
  InferOptions inference;
  /// Shades each box by its share of the FLOPs that `cost` counts by default, and says that share.
  bool shows_cost = false;
  /// The signature whose cost is shown, where the model leaves a choice.
  std::string signature{};
};

/// A Graphviz picture: name scopes folded into boxes, shapes on the edges, control edges dashed, inputs and outputs
/// marked. It fails where inference does, or `cost` if that is shown.
Result<std::string> draw(const Model& model, const DrawOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/draw.ipp"
#endif
