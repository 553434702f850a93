#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"

// What XLA runs, and TensorFlow's own CPU kernels refuse or compute in another way.
namespace tfgraph_lite::detail::xla {

/// The lists are the differences between the two kernel registries. A rare dtype may only be moved about.
inline bool lacks_kernel(std::string_view op, DType dtype) {
  switch (dtype) {
    case DType::float32:
    case DType::string:
    case DType::variant:
      return false;
    case DType::float64:
      return is_among(op, "AvgPool3D AvgPool3DGrad");
    case DType::float16:
      return is_among(op,
                      "AdjustContrastv2 AdjustHue AdjustSaturation ApproximateEqual AvgPool3D AvgPool3DGrad "
                      "BatchMatMulV3 Cholesky Erfinv Igamma Igammac LinSpace MatrixSolve MatrixTriangularSolve "
                      "MaxPool3D MaxPool3DGrad Mod Ndtri QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 "
                      "QuantizeAndDequantizeV4 Rint SelfAdjointEigV2 Svd TruncateMod");
    case DType::bfloat16:
      return is_among(op,
                      "ApproximateEqual BesselI0e BesselI1e Diag DiagPart Digamma Erfinv Igamma Igammac LRN LRNGrad "
                      "Lgamma LinSpace MatrixTriangularSolve Mod Ndtri QuantizeAndDequantizeV2 "
                      "QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 Rint TruncateMod");
    case DType::int32:
    case DType::int64:
      return is_among(op, "ApproximateEqual Inv RealDiv Reciprocal");
    case DType::uint8:
      return is_among(op, "ApproximateEqual BatchMatMulV2 BatchMatMulV3 RealDiv");
    case DType::boolean:
      return is_among(op,
                      "BatchToSpace BatchToSpaceND LowerBound MirrorPadGrad SpaceToBatch SpaceToBatchND "
                      "TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub UpperBound");
    case DType::complex64:
    case DType::complex128:
      return is_among(op,
                      "ApproximateEqual BatchToSpace BatchToSpaceND FloorDiv LowerBound Round SpaceToBatch "
                      "SpaceToBatchND TensorScatterMax TensorScatterMin TruncateDiv Unique UniqueV2 UpperBound");
    default:
      return !is_among(op, "Bitcast Cast Const ExpandDims Identity IdentityN Reshape Shape Squeeze");
  }
}

inline std::vector<std::int64_t> numbers(const NodeRef& node, std::string_view key) {
  const Result<Repeated<std::int64_t>> list = node.attr(key).as_ints();
  return list ? std::vector<std::int64_t>(list->begin(), list->end()) : std::vector<std::int64_t>();
}

inline bool may_have_groups(const MutableGraph& body, const TensorRef& image, const TensorRef& kernel) {
  const Shape outer = body.type_of(image).shape, inner = body.type_of(kernel).shape;
  if (outer.rank() < 2 || inner.rank() < 2) return true;
  const std::int64_t channels = outer[outer.sizes().size() - 1];
  return channels < 0 || channels != inner[inner.sizes().size() - 2];
}

/// Of the convolutions and pools, only Conv2D takes dilations and groups on a CPU, and none takes channels first.
inline bool has_odd_window(const MutableGraph& body, const NodeRef& node) {
  const std::string_view op = node.op(), layout = text_attr(node, "data_format");
  if (starts_with(layout, "NC") || layout == "CHANNELS_FIRST") return op != "BiasAdd";
  const std::vector<std::int64_t> strides = numbers(node, "strides"), dilations = numbers(node, "dilations");
  for (const std::vector<std::int64_t>& sizes : {strides, dilations, numbers(node, "ksize")}) {
    if (!sizes.empty() && (sizes.front() != 1 || sizes.back() != 1)) return true;
  }
  if (op == "Conv2D") return false;
  if (std::any_of(dilations.begin(), dilations.end(), [](std::int64_t step) { return step != 1; })) return true;
  if (op == "DepthwiseConv2dNative") return strides.size() != 4 || strides[1] != strides[2];
  if (is_among(op, "Conv Conv3D")) return may_have_groups(body, node.input(0), node.input(1));
  if (is_among(op, "Conv2DBackpropInput Conv3DBackpropInputV2"))
    return may_have_groups(body, node.output(), node.input(1));
  return is_among(op,
                  "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter "
                  "DepthwiseConv2dNativeBackpropInput MaxPoolV2");
}

/// Most kernels are built for up to five axes, and those that move values for more.
inline bool has_too_many_axes(const MutableGraph& body, const NodeRef& node) {
  if (node.input_count() < 2) return false;
  const Shape shape = body.type_of(node.output()).shape;
  if (shape.rank() <= 5 || node.op() == "Reshape") return false;
  if (is_among(node.op(), "ConcatV2 ExpandDims GatherV2 Pack Split StridedSlice Transpose")) return shape.rank() > 8;
  const std::vector<TensorRef> inputs = node.inputs();
  return std::any_of(inputs.begin(), inputs.end(), [&](const TensorRef& input) {
    const Shape other = body.type_of(input).shape;
    return !other.is_scalar() && other != shape;
  });
}

/// XLA clamps a float that an integer cannot hold, shifts all bits out, takes negative powers of integers and always
/// sorts the top values. A CPU's kernels do none of that.
inline bool gives_other_values(const NodeRef& node) {
  const std::string_view op = node.op();
  if (op == "TopKV2") return !node.attr("sorted").as_bool().value_or(true);
  if (!is_among(op, "Cast LeftShift Pow RightShift")) return false;
  const auto is_whole = [](DType dtype) { return contains(dtype_name(dtype), "int"); };
  const DType from = node.input(0).dtype();
  return is_whole(node.output().dtype()) && (op != "Cast" || (!is_whole(from) && from != DType::boolean));
}

/// For a node that runs no function. XLA draws other random numbers, from the same seed too.
inline bool is_needed_for(const MutableGraph& body, const NodeRef& node) {
  const std::string_view op = node.op();
  const OpTraits traits = node.traits();
  if (traits.effect == OpEffect::check) return false;
  if (!traits.is_pure() || op.find("Xla") != std::string_view::npos) return true;
  if (starts_with(op, "Stateless") ||
      is_among(op, "SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 StochasticCastToInt"))
    return true;
  for (const TensorRef& tensor : {node.input(0), node.input(1), node.output()}) {
    if (tensor.dtype() != DType::invalid && lacks_kernel(op, tensor.dtype())) return true;
  }
  return gives_other_values(node) || has_odd_window(body, node) || has_too_many_axes(body, node);
}

}  // namespace tfgraph_lite::detail::xla
