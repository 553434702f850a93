#pragma once

#include <cstddef>
#include <optional>

#include "command.hpp"
#include "tfgraph_lite/analyze/selection.hpp"

namespace tfgraph {

inline constexpr Flag kInputShapeFlag = {"input", "NAME=1x224x224x3",
                                         "Give an input this shape (-1: unknown, NAME=: a scalar); may be repeated"};
inline constexpr Flag kForceShapesFlag = {
    "force-shapes", nullptr, "Take an --input size that the graph may not be built for, at the risk of wrong results"};
inline constexpr Flag kTraceFlag = {"trace", "N", "Which of that function's traces, as tfgraph inspect numbers them"};

/// What `--signature`, `--output`, `--function`, `--trace`, `--input` and `--force-shapes` say to an analysis.
tfg::Result<tfg::Selection> parse_selection(const Arguments& arguments);
tfg::Result<std::optional<std::size_t>> parse_trace(const Arguments& arguments);

/// The shapes that `--input` pins.
tfg::Result<tfg::InferOptions> parse_input_shapes(const Arguments& arguments);

/// Warns of the first of them, so that nobody wonders why the shapes after it are unknown.
void warn_of_mismatches(const tfg::Graph& graph, tfg::Span<const tfg::ShapeMismatch> mismatches);

}  // namespace tfgraph
