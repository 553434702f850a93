#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/dilations.hpp"
#include "tfgraph_lite/onnx/detail/ops/layer_norm.hpp"
#include "tfgraph_lite/onnx/detail/ops/normalization.hpp"

namespace tfgraph_lite::detail::lowering {

/// Recognizes an activation or a dense layer at the last of its ops.
class Fusions : Terms {
 public:
  using Terms::Terms;

  Value find() const {
    if (is(to_, "Reshape")) return dense_layer();
    if (!is(to_, "Mul RealDiv")) return {};
    const Product product = product_of(to_.node().output());
    if (const Value fused = softmax_by_hand(product)) return fused;
    if (type_.dtype == DType::float64) return {};  // The others have float32 constants.
    for (const auto match : {&Fusions::hard_sigmoid, &Fusions::hard_swish, &Fusions::gelu}) {
      if (const Value fused = (this->*match)(product)) return fused;
    }
    return {};
  }

 private:
  // Relu6(x + shift) / 6
  Value hard_sigmoid(const Product& product) const {
    if (!product.has(1) || !is_near(product.scale, 1.0 / 6) || !is_op(product.factors[0], "Relu6")) return {};
    const Sum sum = sum_of(input(product.factors[0]), 1);
    const auto beta = static_cast<float>(sum.shift / 6);
    if (!sum.shifted() || beta == 0) return {};  // OpenVINO 2026 takes a beta of 0 for the default, 0.5.
    return make("HardSigmoid", {value(sum.shifted())}, {{"alpha", 1.0 / 6}, {"beta", double{beta}}});
  }

  // x * Relu6(x + 3) / 6
  Value hard_swish(const Product& product) const {
    for (std::size_t first = 0; first < 2 && product.has(2) && is_near(product.scale, 1.0 / 6); ++first) {
      const TensorRef &x = product.factors[first], &gate = product.factors[1 - first];
      if (!is_op(gate, "Relu6") || !is_affine(input(gate), x, 1, 3)) continue;
      return to_.opset() >= 14 ? make("HardSwish", {value(x)})
                               : value(x) * make("HardSigmoid", {value(x)}, {{"alpha", 1.0 / 6}, {"beta", 0.5}});
    }
    return {};
  }

  // sqrt(2 / pi) * (x + 0.044715 * x^3)
  bool is_gelu_cubic(const TensorRef& tensor, const TensorRef& x) const {
    const Product outer = product_of(tensor);
    if (!outer.has(1) || !is_near(outer.scale, std::sqrt(2 / kPi))) return false;
    const Sum sum = sum_of(outer.factors[0]);
    const auto is_linear = [&](const Product& term) { return term.has(1) && term.scale == 1 && term.factors[0] == x; };
    const auto is_cubic = [&](const Product& term) {
      const bool is_power = term.has(1) && is_op(term.factors[0], "Pow") && input(term.factors[0]) == x &&
                            number(input(term.factors[0], 1)) == 3.0;
      return is_near(term.scale, 0.044715) &&
             (is_power || (term.has(3) && term.factors == std::vector<TensorRef>(3, x)));
    };
    return sum.terms.size() == 2 && sum.shift == 0 && any_of(sum.terms, is_linear) && any_of(sum.terms, is_cubic);
  }

  // x / 2 times Erfc(-x / sqrt(2)), 1 + Erf(x / sqrt(2)) or 1 + Tanh(cubic)
  Value gelu(const Product& product) const {
    for (std::size_t first = 0; first < 2 && product.has(2) && product.scale == 0.5; ++first) {
      const TensorRef &x = product.factors[first], &gate = product.factors[1 - first];
      const Sum sum = sum_of(gate);
      const TensorRef curve = sum.shift == 1 ? sum.shifted() : TensorRef();
      const bool is_exact = (is_op(gate, "Erfc") && is_affine(input(gate), x, -std::sqrt(0.5), 0)) ||
                            (is_op(curve, "Erf") && is_affine(input(curve), x, std::sqrt(0.5), 0));
      if (!is_exact && !(is_op(curve, "Tanh") && is_gelu_cubic(input(curve), x))) continue;
      if (to_.opset() >= 20) return make("Gelu", {value(x)}, {{"approximate", is_exact ? "none" : "tanh"}});
      if (is_exact)
        return value(x) * (make("Erf", {value(x) / std::sqrt(2.0)}) + 1) * 0.5;  // The form that runtimes fuse.
    }
    return {};
  }

  // e = Exp(x - Max(x)), e / Sum(e)
  Value softmax_by_hand(const Product& product) const {
    if (product.scale != 1 || product.factors.size() != 1 || product.divisors.size() != 1) return {};
    const TensorRef grown = product.factors[0], lowered = input(grown), x = input(lowered);
    const Ints axes = reduced_axes(product.divisors[0], "Sum", grown);
    if (!is_op(grown, "Exp") || !is_op(lowered, "Sub") || axes.size() != 1 ||
        reduced_axes(input(lowered, 1), "Max", x) != axes)
      return {};
    return softmax("Softmax", value(x), axes[0]);
  }

  // Reshape([-1, k]) -> MatMul -> Reshape, as tensordot spells a product over the last axis
  Value dense_layer() const {
    const OnnxNode* product = made_by(to_.input(0), "MatMul");
    const TensorRef rows = input(to_.node().input(0));
    if (product == nullptr || to_.input(0)->readers != 1 || !is_op(to_.node().input(0), "MatMul") ||
        !is_op(rows, "Reshape") || product->inputs[0] != value(rows))
      return {};
    const Value x = value(input(rows)), kernel = product->inputs[1];
    if (known_size(x, -1) < 1 || known_size(x, -1) != known_size(kernel, 0)) return {};
    return restores_shape(to_.node().output(), input(rows), known_size(kernel, 1))
               ? shaped(make("MatMul", {x, kernel}), type_.shape)
               : Value();
  }
};

/// One node for a layer that TensorFlow spells as several ops, if this is the last of them, or else a false value. The
/// others have been lowered already, and go unless something else reads them.
inline Value fuse(Lowering& to) {
  if (is(to, "BatchToSpaceND")) return dilated_convolution(to);
  if (!is(to, "Add AddV2 BiasAdd Mul RealDiv Reshape Sub")) return {};
  const TensorType type = to.output_type();
  if (!is_one_of(type.dtype, eval::kFloats)) return {};
  Value fused = Fusions(to).find();
  if (!fused) fused = LayerNorms(to).find();
  return rank_of(fused) == type.shape.rank() ? fused : Value();  // A constant of one element may add axes.
}

}  // namespace tfgraph_lite::detail::lowering
