#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/ops/detail/window.hpp"
#include "tfgraph_lite/rewrite/detail/passes/rounding.hpp"

// The two sides of a fold: ops that weigh their input with a kernel, and ops that scale and shift each channel.
namespace tfgraph_lite::detail {

inline DataFormat data_format_of(const NodeRef& node) {
  return parse_data_format(node.attr("data_format").as_string().value_or("?"));
}

/// A convolution or matrix product whose input 1 is a constant kernel.
struct Layer {
  NodeRef node;
  Tensor kernel;
  /// The shape in which a factor for each output channel broadcasts against the kernel.
  Shape factor_shape;
  std::ptrdiff_t rank = 0;        ///< Of the output, at least.
  std::ptrdiff_t axes_after = 0;  ///< How many of the output's axes follow that of its channels.

  std::int64_t channels() const { return factor_shape.element_count(); }
};

/// An Einsum is a layer if its output's last axis comes from the kernel alone, as in `abc,cde->abde`.
inline std::optional<Layer> einsum_as_layer(const MutableGraph& graph, const NodeRef& node) {
  const std::optional<Tensor> kernel = graph.constant(node.input(1));
  const std::string_view equation = node.attr("equation").as_string().value_or("");
  const std::size_t comma = equation.find(','), arrow = equation.find("->");
  if (!kernel || kernel->element_count() <= 0 || arrow == std::string_view::npos || comma > arrow) return {};
  const std::string_view labels = tail(head(equation, arrow), comma + 1);
  const std::size_t axis = labels.find(equation.back());
  if (axis == std::string_view::npos || axis != labels.rfind(equation.back()) || equation.find(equation.back()) < comma)
    return {};
  const std::vector<std::int64_t>& sizes = kernel->shape().sizes();
  if (labels.size() != sizes.size() || labels.find_first_of(". ") != std::string_view::npos) return {};
  std::vector<std::int64_t> factors(sizes.size() - axis, 1);
  factors.front() = sizes[axis];
  const std::ptrdiff_t rank = graph.type_of(node.output()).shape.rank();
  if (rank < 2) return {};
  return Layer{node, *kernel, Shape(factors), rank, 0};
}

inline std::optional<Layer> as_layer(const MutableGraph& graph, const NodeRef& node) {
  if (node.computes({"Einsum"})) return einsum_as_layer(graph, node);
  const bool is_product = node.computes({"MatMul", "BatchMatMul", "BatchMatMulV2"});
  const bool is_transposed = node.computes({"Conv2DBackpropInput", "Conv3DBackpropInputV2"});
  if (!is_product && !is_transposed && !node.computes({"Conv2D", "Conv3D", "DepthwiseConv2dNative"})) return {};
  const std::optional<Tensor> kernel = graph.constant(node.input(1));
  const std::ptrdiff_t rank = is_product ? 2 : node.computes({"Conv3D", "Conv3DBackpropInputV2"}) ? 5 : 4;
  if (!kernel || kernel->shape().rank() != rank || kernel->element_count() <= 0) return {};
  const std::int64_t rows = kernel->shape()[static_cast<std::size_t>(rank - 2)],
                     columns = kernel->shape().sizes().back();
  if (is_product) {
    const Result<bool> is_by_row = node.attr(node.op() == "MatMul" ? "transpose_b" : "adj_y").as_bool();
    if (!is_by_row) return {};
    return Layer{node, *kernel, *is_by_row ? Shape{rows, 1} : Shape{columns}, rank, 0};
  }
  const DataFormat format = data_format_of(node);
  if (format == DataFormat::other) return {};
  Layer layer{node, *kernel, Shape{columns}, rank, format == DataFormat::channels_first ? rank - 2 : 0};
  if (node.op() == "DepthwiseConv2dNative") layer.factor_shape = {rows, columns};
  if (!is_transposed) return layer;
  layer.factor_shape = {rows, 1};
  const Shape output = graph.type_of(node.output()).shape;  // With groups, it has more channels than the kernel.
  if (output.rank() != rank || output[static_cast<std::size_t>(rank - 1 - layer.axes_after)] != rows) return {};
  return layer;
}

/// The least and the greatest magnitude that a dtype holds with all of its digits.
inline std::pair<double, double> normal_range(DType dtype) {
  if (dtype == DType::float16) return {0x1p-14, 65504};
  return dtype == DType::float32 ? std::pair(0x1p-126, 0x1p127) : std::pair(0x1p-1022, 0x1p1023);
}

/// With bfloat16's 8 bits, rounding the kernel again would show in the results.
inline bool can_take_scale(DType dtype) { return is_real(dtype) && dtype != DType::bfloat16; }

/// Whether each value is 0 or has a magnitude in this range.
inline bool is_within(const std::vector<double>& values, double least, double most) {
  const auto fits = [&](double value) { return value == 0 || (std::abs(value) >= least && std::abs(value) <= most); };
  return std::all_of(values.begin(), values.end(), fits);
}

/// Whether a kernel's dtype holds its products with these factors. A float16 one must hold each. Wider ones have so
/// much range that a large kernel is read only for unusual factors, and its negligible weights may underflow.
inline bool holds_products(const Tensor& kernel, const Tensor& factors, bool are_usual) {
  constexpr std::int64_t kSmallKernel = 4096;
  const bool is_half = kernel.dtype() == DType::float16;
  if (!is_half && are_usual && kernel.element_count() > kSmallKernel) return true;
  const Result<std::vector<double>> weights = kernel.values<double>();
  const Result<std::vector<double>> products = multiply(cast(kernel, DType::float64), factors).values<double>();
  if (!weights || !products || weights->size() != products->size()) return false;
  double negligible = 0;
  for (const double weight : *weights) negligible = std::max(negligible, is_half ? 0 : std::abs(weight) * 0x1p-24);
  const auto [least, most] = normal_range(kernel.dtype());
  for (std::size_t place = 0; place < products->size(); ++place) {
    const double size = std::abs((*products)[place]), weight = std::abs((*weights)[place]);
    if (!(size <= most) || (size < least && size != 0 && size != weight && weight > negligible)) return false;
  }
  return true;
}

/// A layer's kernel times factors of this shape, computed when it is written. Its `status` is an error if there is no
/// room for it, or its dtype may not hold the products.
inline Tensor scaled_kernel(const MutableGraph& graph, const Layer& layer, const Shape& shape,
                            const std::vector<double>& scale, Room& room) {
  const Tensor& kernel = layer.kernel;
  const Tensor factors = Tensor::of(shape, scale);
  if (!can_take_scale(kernel.dtype()) || !is_within(scale, 1e-20, 1e20)) return {};
  if (!holds_products(kernel, factors, is_within(scale, 0x1p-20, 0x1p20))) return {};
  if (!room.take(full_bytes(kernel), bytes_freed(graph, layer.node.input(1), kernel))) return {};
  if (kernel.dtype() != DType::float16) return multiply(kernel, cast(factors, kernel.dtype()));
  return cast(multiply(cast(kernel, DType::float32), cast(factors, DType::float32)), DType::float16);
}

/// A node that gives `input * scale + shift`. Each has a number for each channel, one for all, or none.
struct Affine {
  TensorRef input;
  std::vector<double> scale{}, shift{};
  std::ptrdiff_t axes_after = -1;  ///< How many axes follow that of the channels; -1 if all channels are alike.
  std::ptrdiff_t rank = 0;         ///< The input must have this many axes, or it is broadcast.
  double cancelled = 0;            ///< The most that it takes away before it scales, against the size of what is left.

  double scale_at(std::size_t channel) const { return scale.empty() ? 1 : scale[channel % scale.size()]; }
  double shift_at(std::size_t channel) const { return shift.empty() ? 0 : shift[channel % shift.size()]; }

  bool fits(const Layer& layer) const {
    const auto count = static_cast<std::int64_t>(scale.empty() ? shift.size() : scale.size());
    return axes_after < 0 || (axes_after == layer.axes_after && count == layer.channels());
  }
};

inline std::optional<Affine> norm_as_affine(const MutableGraph& graph, const NodeRef& node) {
  const Result<float> epsilon = node.attr("epsilon").as_float();
  const DataFormat format = data_format_of(node);
  if (!epsilon || format == DataFormat::other || node.attr("is_training").as_bool().value_or(true)) return {};
  if (node.outputs_in_use() != std::vector<TensorRef>{node.output()}) return {};
  std::vector<double> parts[4];  // Scale, offset, mean and variance.
  for (std::size_t part = 0; part < 4; ++part) {
    std::optional<std::vector<double>> values = small_values<double>(graph, node.input(part + 1));
    if (!values || values->empty() || (part != 0 && values->size() != parts[0].size())) return {};
    parts[part] = *std::move(values);
  }
  const auto rank = static_cast<std::ptrdiff_t>((*node.attr("data_format").as_string()).size());
  Affine step{node.input(0), parts[0], parts[1], format == DataFormat::channels_first ? rank - 2 : 0, rank};
  for (std::size_t channel = 0; channel < step.scale.size(); ++channel) {
    const double deviation = std::sqrt(parts[3][channel] + static_cast<double>(*epsilon));
    step.cancelled = std::max(step.cancelled, std::abs(parts[2][channel]) / deviation);
    step.scale[channel] /= deviation;
    step.shift[channel] -= parts[2][channel] * step.scale[channel];
  }
  return step;
}

inline std::optional<Affine> bias_as_affine(const MutableGraph& graph, const NodeRef& node) {
  const std::optional<std::vector<double>> bias = small_values<double>(graph, node.input(1));
  const DataFormat format = data_format_of(node);
  if (!bias || bias->empty() || format == DataFormat::other) return {};
  const std::ptrdiff_t axes_after =
      format == DataFormat::channels_first ? graph.type_of(node.input(0)).shape.rank() - 2 : 0;
  if (axes_after < 0) return {};
  return Affine{node.input(0), {}, *bias, axes_after, 0};
}

inline std::optional<Affine> arithmetic_as_affine(const MutableGraph& graph, const NodeRef& node, std::size_t slot) {
  std::optional<std::vector<double>> values = small_values<double>(graph, node.input(1 - slot));
  if (!values || values->empty()) return {};
  const Shape shape = graph.type_of(node.input(1 - slot)).shape;
  Affine step{node.input(slot), {}, {}, -1, shape.rank()};
  for (std::size_t axis = 0; axis < shape.sizes().size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (step.axes_after >= 0) return {};
    step.axes_after = shape.rank() - 1 - static_cast<std::ptrdiff_t>(axis);
  }
  const bool divides = node.computes({"RealDiv", "Div"}), subtracts = node.op() == "Sub";
  if (divides && slot == 1) return {};
  for (double& value : *values) {
    if (divides) value = value == 0 ? HUGE_VAL : 1 / value;
    if (subtracts && slot == 0) value = -value;
  }
  if (subtracts && slot == 1) step.scale.assign(values->size(), -1);
  (divides || node.op() == "Mul" ? step.scale : step.shift) = *std::move(values);
  return step;
}

inline TensorRef step_input(const NodeRef& node) {
  if (node.computes({"BiasAdd", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"})) return node.input(0);
  if (!node.computes({"Mul", "RealDiv", "Div", "Add", "AddV2", "Sub"})) return {};
  if (node.input(1).node().op() == "Const") return node.input(0);
  return node.input(0).node().op() == "Const" ? node.input(1) : TensorRef();
}

inline std::optional<Affine> step_as_affine(const MutableGraph& graph, const NodeRef& node) {
  const TensorRef input = step_input(node);
  if (!input) return {};
  if (node.op() == "BiasAdd") return bias_as_affine(graph, node);
  if (node.input_count() != 2) return norm_as_affine(graph, node);
  return arithmetic_as_affine(graph, node, input == node.input(0) ? 0 : 1);
}

/// One after the other. Nothing if their channels differ.
inline std::optional<Affine> composed(const Affine& first, const Affine& second) {
  const auto channels = [](const Affine& step) { return std::max(step.scale.size(), step.shift.size()); };
  const bool are_both_by_channel = first.axes_after >= 0 && second.axes_after >= 0;
  if (are_both_by_channel && (first.axes_after != second.axes_after || channels(first) != channels(second))) return {};
  Affine both{first.input, {}, {}, std::max(first.axes_after, second.axes_after), std::max(first.rank, second.rank)};
  both.cancelled = std::max(first.cancelled, second.cancelled);
  for (std::size_t channel = 0; channel < std::max(channels(first), channels(second)); ++channel) {
    if (!first.scale.empty() || !second.scale.empty())
      both.scale.push_back(first.scale_at(channel) * second.scale_at(channel));
    if (!first.shift.empty() || !second.shift.empty())
      both.shift.push_back(first.shift_at(channel) * second.scale_at(channel) + second.shift_at(channel));
  }
  return both;
}

/// The input that a node may scale or shift by constants, without reading them. False for a node of another kind.
/// Mixed precision's Cast to float16 stands for all the steps since the Cast from float16.
inline TensorRef affine_input(const NodeRef& node) {
  constexpr int kMostSteps = 4;
  if (!node.computes({"Cast"})) return step_input(node);
  if (node.output().dtype() != DType::float16 || node.input(0).dtype() != DType::float32) return {};
  TensorRef wide = step_input(node.input(0).node());
  for (int step = 1; step < kMostSteps && step_input(wide.node()); ++step) wide = step_input(wide.node());
  const TensorRef narrow = wide.node().input(0);
  return wide.node().computes({"Cast"}) && narrow.dtype() == DType::float16 ? narrow : TensorRef();
}

inline std::optional<Affine> as_affine(const MutableGraph& graph, const NodeRef& node) {
  if (node.op() != "Cast") return step_as_affine(graph, node);
  const TensorRef narrow = affine_input(node);
  if (!narrow) return {};
  std::optional<Affine> all = Affine{node.input(0)};
  while (all && graph.has_one_use(all->input) && all->input.node().op() != "Cast") {
    const std::optional<Affine> step = step_as_affine(graph, all->input.node());
    all = step ? composed(*step, *all) : std::nullopt;
  }
  if (!all || !graph.has_one_use(all->input)) return {};
  all->input = narrow;
  for (const double shift : all->shift) all->cancelled = std::max(all->cancelled, std::abs(shift));
  return all;
}

}  // namespace tfgraph_lite::detail
