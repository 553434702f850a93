#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/inference.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/ops/detail/window.hpp"
#include "tfgraph_lite/ops/traits.hpp"

// How much arithmetic one node does. Where TensorFlow's profiler has a formula, this gives its number.
namespace tfgraph_lite::detail::costing {

inline constexpr std::uint64_t kMostCounted = std::numeric_limits<std::uint64_t>::max();

inline std::uint64_t sum(std::uint64_t a, std::uint64_t b) { return a + std::min(b, kMostCounted - a); }
inline std::uint64_t product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > kMostCounted / b ? kMostCounted : a * b;
}

/// A number that may be unknown, and then stays so.
struct Count {
  std::uint64_t value = 0;
  bool is_known = true;

  static Count of(std::int64_t size) { return {size < 0 ? 0 : static_cast<std::uint64_t>(size), size >= 0}; }
  Count operator*(Count other) const { return {product(value, other.value), is_known && other.is_known}; }
  Count operator+(Count other) const { return {sum(value, other.value), is_known && other.is_known}; }
};

inline Count elements(const Shape& shape) {
  Count count{1, shape.has_rank()};
  for (const std::int64_t size : shape) count = count * Count::of(size);
  return count;
}

/// Of an axis, which counts from the end if it is negative.
inline Count size_at(const Shape& shape, std::ptrdiff_t axis) {
  if (axis < 0) axis += shape.rank();
  return Count::of(axis >= 0 && axis < shape.rank() ? shape[static_cast<std::size_t>(axis)] : kUnknownSize);
}

/// The product of all sizes but the last `count`.
inline Count leading(const Shape& shape, std::ptrdiff_t count) {
  Count found{1, shape.rank() >= count};
  for (std::ptrdiff_t axis = 0; axis < shape.rank() - count; ++axis) found = found * size_at(shape, axis);
  return found;
}

enum class Formula : std::uint8_t {
  free,           ///< It only makes, moves or picks values.
  each_output,    ///< `factor` for each element of output 0.
  each_input,     ///< `factor` for each element of the input `operand`.
  sum_of_inputs,  ///< AddN.
  reduction,      ///< One for each element that goes, and `factor` for each that is left.
  pool,           ///< One for each element of each window.
  local_norm,     ///< LRN.
  dilation,       ///< An addition and a comparison for each element of each window.
  convolution,    ///< `operand` is the filter. From here on they are multiply-accumulates.
  depthwise,
  input_gradient,  ///< Of a convolution; `factor` is 1, or 2 for a depthwise one. So is the next.
  filter_gradient,
  matrix_product,
  einsum,
  recurrent_cell,  ///< The rows of the input `operand` times each of the matrices that follow the state.
};

struct FormulaRow {
  std::string_view ops;
  Formula formula;
  std::uint8_t factor = 1, operand = 0;
};

// clang-format off
inline constexpr FormulaRow kFormulas[] = {
    {"Conv Conv2D Conv3D _FusedConv2D _FusedConv3D QuantizedConv2D QuantizedConv2DPerChannel QuantizedConv2DWithBias "
     "QuantizedConv2DWithBiasAndRelu", Formula::convolution, 1, 1},
    {"FusedPadConv2D", Formula::convolution, 1, 2},
    {"FusedResizeAndPadConv2D", Formula::convolution, 1, 3},
    {"DepthwiseConv2dNative _FusedDepthwiseConv2dNative QuantizedDepthwiseConv2D", Formula::depthwise},
    {"Conv2DBackpropInput Conv2DBackpropInputV2 Conv3DBackpropInput Conv3DBackpropInputV2", Formula::input_gradient},
    {"DepthwiseConv2dNativeBackpropInput", Formula::input_gradient, 2},
    {"Conv2DBackpropFilter Conv2DBackpropFilterV2 Conv3DBackpropFilter Conv3DBackpropFilterV2", Formula::filter_gradient},
    {"DepthwiseConv2dNativeBackpropFilter", Formula::filter_gradient, 2},
    {"MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 SparseMatMul QuantizedMatMul _FusedMatMul", Formula::matrix_product},
    {"Einsum", Formula::einsum},
    {"GRUBlockCell LSTMBlockCell", Formula::recurrent_cell},
    {"BlockLSTM BlockLSTMV2", Formula::recurrent_cell, 1, 1},
    {"Abs Acos Acosh Add AddV2 Asin Asinh Atan Atan2 Atanh BiasAdd BiasAddV1 BitwiseAnd BitwiseOr BitwiseXor Ceil "
     "ComplexAbs Cos Cosh Cumprod Cumsum Div DivNoNan Elu EluGrad Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod "
     "Greater GreaterEqual Inv Invert IsFinite IsInf IsNan LeakyRelu LeakyReluGrad LeftShift Less LessEqual Log Log1p "
     "LogicalAnd LogicalNot LogicalOr Maximum Minimum Mod Mul MulNoNan Neg NotEqual Pow QuantizedAdd QuantizedBiasAdd "
     "QuantizedMul QuantizedRelu QuantizedRelu6 RealDiv Reciprocal Relu Relu6 Relu6Grad ReluGrad RightShift Rint Round "
     "Selu SeluGrad Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Square Sub Tan Tanh TruncateDiv TruncateMod Xdivy Xlogy",
     Formula::each_output},
    {"BatchNormWithGlobalNormalization ClipByValue Dequantize FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 QuantizeV2 "
     "Requantize QuantizeDownAndShrinkRange Rsqrt SqrtGrad SquaredDifference", Formula::each_output, 2},
    {"SigmoidGrad TanhGrad", Formula::each_output, 3},
    {"FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel LogSoftmax QuantizeAndDequantizeV2 "
     "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 Softmax", Formula::each_output, 5},
    {"CropAndResize ResizeBilinear", Formula::each_output, 9},
    {"SegmentMax SegmentMean SegmentMin SegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentSum",
     Formula::each_input},
    {"RequantizationRange", Formula::each_input, 2},
    {"L2Loss", Formula::each_input, 3},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", Formula::each_input, 7},
    {"AccumulateNV2 AddN", Formula::sum_of_inputs},
    {"All Any ArgMax ArgMin BiasAddGrad Max Min Prod Sum", Formula::reduction, 0},
    {"Mean", Formula::reduction, 1},
    {"AvgPool AvgPool3D MaxPool MaxPool3D MaxPoolV2 MaxPoolWithArgmax QuantizedAvgPool QuantizedMaxPool", Formula::pool},
    {"Dilation2D", Formula::dilation},
    {"LRN", Formula::local_norm},
    {"BatchToSpace BatchToSpaceND Bitcast BroadcastArgs BroadcastGradientArgs BroadcastTo Cast Concat ConcatOffset ConcatV2 "
     "Const DepthToSpace Diag DiagPart DynamicPartition DynamicStitch Empty EmptyTensorList ExpandDims ExtractImagePatches "
     "Fill Gather GatherNd GatherV2 HostConst InvertPermutation MatrixBandPart MatrixDiagV3 MatrixDiagPartV3 MirrorPad NoOp "
     "OneHot OnesLike Pack Pad PadV2 QuantizedConcat QuantizedReshape Range Rank Reshape ResizeNearestNeighbor Reverse "
     "ReverseSequence ReverseV2 Roll ScatterNd Select SelectV2 Shape ShapeN Size Slice SpaceToBatch SpaceToBatchND "
     "SpaceToDepth Split SplitV Squeeze StridedSlice TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 "
     "TensorArraySizeV3 TensorArrayWriteV3 TensorListFromTensor TensorListGetItem TensorListLength TensorListPushBack "
     "TensorListReserve TensorListSetItem TensorListStack TensorScatterUpdate Tile Transpose Unpack ZerosLike",
     Formula::free},
};
// clang-format on

/// Null where there is none.
inline const FormulaRow* formula_for(std::string_view op) {
  for (const FormulaRow& row : kFormulas) {
    if (is_among(op, row.ops)) return &row;
  }
  static constexpr FormulaRow kFree = {{}, Formula::free};
  const OpTraits traits = op_traits(op);
  const bool computes_nothing = traits.passes_on || traits.is_placeholder || traits.flow != FlowRole::none ||
                                takes_batch(op) || traits.effect == OpEffect::check ||
                                traits.effect == OpEffect::creates || traits.effect == OpEffect::reads ||
                                traits.effect == OpEffect::assigns;
  return computes_nothing && op != "BoostedTreesPredict" ? &kFree : nullptr;
}

/// Applies a formula to one node.
class Arithmetic {
 public:
  Arithmetic(const OpSet& ops, const Inference& inference, const Node& node)
      : ops_(ops), inference_(inference), node_(node) {}

  /// Whether `count` gives multiply-accumulates, and not single operations.
  bool multiplies(const FormulaRow& row) const {
    return row.formula == Formula::einsum ? has_two_operands() : row.formula >= Formula::convolution;
  }

  Count count(const FormulaRow& row) const {
    const Count factor{row.factor};
    switch (row.formula) {
      case Formula::free:
        return {};
      case Formula::each_output:
        return elements(output()) * factor;
      case Formula::each_input:
        return elements(input(row.operand)) * factor;
      case Formula::sum_of_inputs:
        return elements(output()) * Count::of(std::max<std::int64_t>(attr("N").as_int().value_or(0), 0) - 1);
      case Formula::reduction:
        return reduction(factor);
      case Formula::pool:
        return elements(output()) * window();
      case Formula::local_norm:  // A square and an add for each neighbour; then a scale, a bias, a power, a division.
        return elements(output()) * (Count::of(attr("depth_radius").as_int().value_or(-1)) * Count{4} + Count{6});
      case Formula::dilation:
        return elements(output()) * leading(input(1), 1) * Count{2};
      case Formula::convolution:
        return elements(output()) * leading(input(row.operand), 1);
      case Formula::depthwise:
        return elements(output()) * leading(input(1), 2);
      case Formula::input_gradient:
        return elements(input(2)) * leading(input(1), row.factor);
      case Formula::filter_gradient:
        return elements(input(2)) * leading(output(), row.factor);
      case Formula::matrix_product:
        return elements(output()) * size_at(input(0), is_set("transpose_a") || is_set("adj_x") ? -2 : -1);
      case Formula::einsum:
        return einsum();
      case Formula::recurrent_cell:
        return leading(input(row.operand), 1) * (node_.op() == "GRUBlockCell" ? elements(input(2)) + elements(input(3))
                                                                              : elements(input(row.operand + 3U)));
    }
    return {0, false};
  }

 private:
  const Shape& input(std::size_t slot) const { return inference_.type_of(node_.input(slot)).shape; }
  const Shape& output() const { return inference_.type_of({node_, 0, 0, {}}).shape; }
  AttrView attr(std::string_view key) const { return ops_.attr(node_.view(), key); }
  bool is_set(std::string_view key) const { return attr(key).as_bool().value_or(false); }

  Count reduction(Count factor) const {
    const Count before = elements(input(0)), after = elements(output());
    return Count{before.value - std::min(before.value, after.value), before.is_known} + after * factor;
  }

  Count window() const {
    Count count{1};
    const SlidingWindow stated = SlidingWindow::parse([&](std::string_view key) { return attr(key); });
    for (const std::int64_t size : stated.sizes) count = count * Count::of(size);
    if (!stated.sizes.empty()) return count;
    const std::vector<std::optional<std::int64_t>> sizes = inference_.elements_of(node_.input(1));
    for (const std::optional<std::int64_t>& size : sizes) count = count * Count::of(size.value_or(-1));
    return {count.value, count.is_known && !sizes.empty()};
  }

  bool has_two_operands() const { return contains(attr("equation").as_string().value_or(","), ","); }

  // One for each element of the output and each value of the letters that are summed over. A lone operand is only moved
  // and added up.
  Count einsum() const {
    const Result<std::string_view> equation = attr("equation").as_string();
    const std::size_t arrow = equation ? equation->find("->") : std::string_view::npos;
    if (arrow == std::string_view::npos) return {0, false};
    std::string_view operands = head(*equation, arrow);
    bool is_seen[256] = {};
    for (const char letter : tail(*equation, arrow)) is_seen[static_cast<unsigned char>(letter)] = true;
    Count terms{1};
    for (std::size_t slot = 0; !operands.empty(); ++slot) {
      const std::string_view letters = head(operands, operands.find(','));
      const std::size_t dots = letters.find('.');
      for (std::size_t i = 0; i < letters.size(); ++i) {
        if (letters[i] == '.' || std::exchange(is_seen[static_cast<unsigned char>(letters[i])], true)) continue;
        terms = terms * size_at(input(slot), static_cast<std::ptrdiff_t>(i < dots ? i : i - letters.size()));
      }
      operands = tail(operands, letters.size() + 1);
    }
    if (has_two_operands()) return elements(output()) * terms;
    if (terms.is_known && terms.value <= 1) return {};
    return elements(output()) * Count{terms.value - 1, terms.is_known};
  }

  const OpSet& ops_;
  const Inference& inference_;
  Node node_;
};

}  // namespace tfgraph_lite::detail::costing
