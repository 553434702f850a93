#pragma once

#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/arithmetic.hpp"
#include "tfgraph_lite/onnx/detail/ops/colors.hpp"
#include "tfgraph_lite/onnx/detail/ops/convolution.hpp"
#include "tfgraph_lite/onnx/detail/ops/detection.hpp"
#include "tfgraph_lite/onnx/detail/ops/fusions.hpp"
#include "tfgraph_lite/onnx/detail/ops/lists.hpp"
#include "tfgraph_lite/onnx/detail/ops/loops.hpp"
#include "tfgraph_lite/onnx/detail/ops/matrices.hpp"
#include "tfgraph_lite/onnx/detail/ops/normalization.hpp"
#include "tfgraph_lite/onnx/detail/ops/quantization.hpp"
#include "tfgraph_lite/onnx/detail/ops/random.hpp"
#include "tfgraph_lite/onnx/detail/ops/recurrent.hpp"
#include "tfgraph_lite/onnx/detail/ops/reductions.hpp"
#include "tfgraph_lite/onnx/detail/ops/resizing.hpp"
#include "tfgraph_lite/onnx/detail/ops/scattering.hpp"
#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"
#include "tfgraph_lite/onnx/detail/ops/signals.hpp"
#include "tfgraph_lite/onnx/detail/ops/slicing.hpp"
#include "tfgraph_lite/onnx/detail/ops/sparse.hpp"
#include "tfgraph_lite/onnx/detail/ops/stateless_random.hpp"
#include "tfgraph_lite/onnx/detail/ops/tables.hpp"

namespace tfgraph_lite::detail::lowering {

struct Family {
  std::string_view name;
  Span<const Row> rows;
};

inline constexpr Family kFamilies[] = {
    {"Arithmetic", kArithmeticRows},
    {"Activations", kActivationRows},
    {"Comparison and logic", kLogicRows},
    {"Reductions, scans and searches", kReductionRows},
    {"Shapes", kShapeRows},
    {"Slices and gathers", kSlicingRows},
    {"Scatters and segments", kScatteringRows},
    {"Sparse and ragged tensors", kSparseRows},
    {"Matrices", kMatrixRows},
    {"Convolutions and pools", kConvolutionRows},
    {"Biases, norms and softmax", kNormalizationRows},
    {"Recurrent layers", kRecurrentRows},
    {"Resizing", kResizingRows},
    {"Colours", kColorRows},
    {"Detection", kDetectionRows},
    {"Spectra and decoding", kSignalRows},
    {"Quantization", kQuantizationRows},
    {"Random numbers", kRandomRows},
    {"Stateless random numbers", kStatelessRandomRows},
    {"Tables and strings", kTableRows},
    {"Lists and arrays", kListRows},
    {"Control flow", kControlFlowRows},
};

/// Null if the op has no converter.
inline const Row* find_row(std::string_view op) {
  static const Table<const Row*> by_op = [] {
    Table<const Row*> table;
    for (const Family& family : kFamilies) {
      for (const Row& row : family.rows) {
        for (std::string_view ops = row.ops; !ops.empty();) table[next_part(ops, ' ')] = &row;
      }
    }
    return table;
  }();
  const Row* const* found = by_op.find(op);
  return found != nullptr ? *found : nullptr;
}

}  // namespace tfgraph_lite::detail::lowering
