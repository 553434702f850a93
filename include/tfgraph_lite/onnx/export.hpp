#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/onnx/lowering.hpp"
#include "tfgraph_lite/onnx/model.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace tfgraph_lite {

inline constexpr int kLowestOpset = 13, kHighestOpset = 21;

/// `strips_checks` is always on, since ONNX has no op that fails a run.
struct ExportOptions : OptimizeOptions {
  int opset = 18;
  /// Keys of inputs and outputs that the ONNX model takes or gives as NCHW, where TensorFlow's has NHWC.
  std::vector<std::string> channels_first{};
  /// Makes an output of every tensor outside loops and branches, under the name that `freeze` gives it. The passes that
  /// would change what a name stands for are skipped.
  bool is_layerwise = false;
  /// By TensorFlow op. One takes the place of the library's.
  std::map<std::string, onnx::Converter, std::less<>> converters{};
  /// A model that is larger keeps its weights in a second file. The default is protobuf's limit, and the most honoured.
  std::uint64_t max_file_bytes = 0x7fffffff;
};

/// An ONNX model, and how to run it. All of its text comes from the model, so print it through `printable`.
struct Exported {
  OnnxModel model;
  /// From the keys that `freeze` gives to names in the ONNX graph, which are the keys unless two are alike.
  std::map<std::string, std::string> inputs{}, outputs{};
  /// With names in the ONNX graph. An input that is not fed has the saved value.
  std::vector<CarriedState> state{};
  /// By name, the type of each input and output as in `float32[batch, 224, 224, 3]`.
  std::map<std::string, std::string> types{};
  int opset = 0;
  /// By ONNX op, those of loops and branches included.
  std::map<std::string, std::size_t> op_counts{};
  Warnings warnings{};
};

/// Nodes of one op that have no exact form in ONNX, for one reason.
struct Obstacle {
  std::string op, reason;
  std::size_t count = 0;
  std::string example;  ///< One such node of the optimized graph.
  int opset = 0;        ///< The lowest that would do, or 0 if none would.
};

/// All that stands in the way of an export.
struct Refusal {
  std::vector<Obstacle> obstacles;  ///< The most frequent first.
  /// Where to cut what `optimize` writes, to export the most of it.
  SupportedPart largest_part;
  std::size_t node_count = 0;  ///< Of that graph, those that depend on an input.
};

/// Optimizes a model and lowers it to ONNX, with the original's results but for rounding. If some ops have no exact
/// form it is `Errc::unsupported`, and the message lists them all, as does `refusal` if that is given.
Result<Exported> export_onnx(const Draft& draft, const ExportOptions& options = {}, Refusal* refusal = nullptr);

/// A TensorFlow op that the library has a converter for.
struct ExportedOp {
  std::string_view op, family;
  std::string_view limits;  ///< What it needs besides a dtype that ONNX has, if anything.
};

/// By family.
std::vector<ExportedOp> exported_ops();

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/onnx/detail/export.ipp"
#endif
