#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"

// Where a difference that is only rounding in one tensor would become a large one further on.
namespace tfgraph_lite::detail {

/// Each of `ops` has a space on either side.
inline bool is_among(const NodeRef& node, std::string_view ops) {
  return ops.find(' ' + std::string(node.op()) + ' ') != std::string_view::npos;
}

/// What becomes of a small difference in a tensor where a node reads it.
enum class Difference : std::uint8_t { hidden, propagated, shown };

/// Whether some reading after a node shows a difference. Nothing if a short search within the body does not tell.
template <class Classify>
std::optional<bool> is_shown_after(const MutableGraph& graph, const NodeRef& node, const Classify& classify) {
  constexpr std::size_t kMostNodes = 128;
  std::vector<NodeRef> reached = {node};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const NodeRef each = reached[next];
    if (reached.size() + graph.use_count(each) > kMostNodes) return std::nullopt;
    for (const TensorRef& output : each.outputs_in_use()) {
      for (const Use& use : output.uses()) {
        if (!use.node && graph.name().empty()) continue;
        if (!use.node || !use.node.calls().empty()) return std::nullopt;
        const Difference difference = classify(use);
        if (difference == Difference::shown) return true;
        if (difference == Difference::propagated &&
            std::find(reached.begin(), reached.end(), use.node) == reached.end())
          reached.push_back(use.node);
      }
    }
  }
  return false;
}

/// Whether -0 in place of 0 could lead to a result that compares differently, as it does in 1 / x.
inline bool may_show_sign_of_zero(const MutableGraph& graph, const NodeRef& node) {
  const auto adds_no_zero = [&](const Use& use) {
    if (!use.node.computes({"Add", "AddV2", "BiasAdd", "Sub"})) return false;
    const std::optional<std::vector<double>> terms = small_values<double>(graph, use.node.input(1 - use.slot));
    return terms && std::find(terms->begin(), terms->end(), 0) == terms->end();
  };
  const auto classify = [&](const Use& use) {
    if (is_among(use.node,
                 " Abs Square SquaredDifference Exp Log Sigmoid Softmax LogSoftmax Softplus Cos Erfc Equal NotEqual "
                 "Less LessEqual Greater GreaterEqual ArgMax ArgMin Shape Size MatMul BatchMatMul BatchMatMulV2 Conv2D "
                 "Conv3D DepthwiseConv2dNative Conv2DBackpropInput ") ||
        adds_no_zero(use))
      return Difference::hidden;
    const bool propagates =
        use.node.traits().passes_on || (use.node.computes({"RealDiv", "Div"}) && use.slot == 0) ||
        is_among(use.node,
                 " Add AddV2 AddN BiasAdd Sub Mul Neg Floor Maximum Minimum Relu Relu6 ReluGrad LeakyRelu Elu Selu "
                 "Tanh Erf Sin Cast Sum Mean Max Min MaxPool AvgPool MaxPool3D AvgPool3D FusedBatchNorm "
                 "FusedBatchNormV2 FusedBatchNormV3 Reshape Squeeze ExpandDims Transpose ConcatV2 Pack Unpack Split "
                 "Slice StridedSlice Pad Tile GatherV2 Select SelectV2 BiasAddGrad SigmoidGrad TanhGrad ");
    return propagates ? Difference::propagated : Difference::shown;
  };
  return is_shown_after(graph, node, classify).value_or(true);
}

/// Whether a node makes whole numbers or truth values of floats. With `or_orders`, comparing, sorting and quantizing
/// count too.
inline bool decides_on_floats(const NodeRef& node, bool or_orders) {
  const auto reads_floats = [&] { return is_real(node.input(0).dtype()); };
  if (node.op() == "Cast") return reads_floats() && !is_real(node.output().dtype());
  return (is_among(node,
                   " Floor Ceil Round Rint FloorDiv FloorMod Mod TruncateDiv TruncateMod Equal NotEqual Bitcast "
                   "Bucketize HistogramFixedWidth LowerBound UpperBound Range AsString Unique UniqueV2 "
                   "UniqueWithCounts UniqueWithCountsV2 ") ||
          (or_orders && (starts_with(node.op(), "FakeQuant") || starts_with(node.op(), "QuantizeAndDequantize") ||
                         is_among(node,
                                  " Less LessEqual Greater GreaterEqual ApproximateEqual Sign ArgMax ArgMin TopKV2 "
                                  "InTopK InTopKV2 Where QuantizeV2 UniformQuantize ")))) &&
         reads_floats();
}

inline bool is_sum_of_products(const NodeRef& node) {
  return is_among(node,
                  " MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum Conv2D Conv3D DepthwiseConv2dNative "
                  "Conv2DBackpropInput Conv3DBackpropInputV2 ");
}

/// Tells whether the last places of a node's floats may decide an integer, as in `int(log(n) / log(2))`.
class LastPlaces {
 public:
  /// With `or_orders`, deciding a comparison counts too.
  explicit LastPlaces(bool or_orders) : or_orders_(or_orders) {}

  bool may_decide(const MutableGraph& graph, const NodeRef& node) {
    if (!has_decision(graph)) return false;
    const auto classify = [&](const Use& use) {
      if (decides_on_floats(use.node, or_orders_)) return Difference::shown;
      if (use.node.computes({"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"})) return Difference::hidden;
      return has_own_rounding(use) ? Difference::hidden : Difference::propagated;
    };
    return is_shown_after(graph, node, classify).value_or(true);
  }

 private:
  static constexpr int kMostSteps = 8;

  bool has_decision(const MutableGraph& graph) {
    if (has_decision_) return *has_decision_;
    has_decision_ = false;
    for (const MutableGraph& body : graph.bodies()) {
      for (const NodeRef& node : body.nodes()) has_decision_ = *has_decision_ || decides_on_floats(node, or_orders_);
    }
    return *has_decision_;
  }

  // Whether a reading mixes the tensor with a layer's sums, whose last places TensorFlow itself leaves open.
  static bool has_own_rounding(const Use& use) {
    if (is_sum_of_products(use.node)) return !use.node.input(0).node().computes({"Const"});
    if (!use.node.computes({"Mul", "RealDiv", "Add", "AddV2", "Sub", "BiasAdd"})) return false;
    NodeRef other = use.node.input(1 - use.slot).node();
    for (int step = 0; step < kMostSteps && other && !is_sum_of_products(other); ++step) other = other.input(0).node();
    return is_sum_of_products(other);
  }

  bool or_orders_;
  std::optional<bool> has_decision_;
};

}  // namespace tfgraph_lite::detail
