#pragma once

#include "command.hpp"
#include "tfgraph_lite/infer/options.hpp"

namespace tfgraph {

inline constexpr Flag kInputShapeFlag = {"input", "NAME=1x224x224x3",
                                         "Give an input this shape (-1: unknown, NAME=: a scalar); may be repeated"};

/// The shapes that `--input` pins.
tfg::Result<tfg::InferOptions> parse_input_shapes(const Arguments& arguments);

/// Warns of the first of them, so that nobody wonders why the shapes after it are unknown.
void warn_of_mismatches(const tfg::Graph& graph, tfg::Span<const tfg::ShapeMismatch> mismatches);

}  // namespace tfgraph
