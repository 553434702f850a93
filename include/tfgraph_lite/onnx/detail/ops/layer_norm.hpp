#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/terms.hpp"

namespace tfgraph_lite::detail::lowering {

/// Recognizes a layer normalization at the last of its ops.
class LayerNorms : Terms {
 public:
  using Terms::Terms;

  // (x - mean) * r + offset, or x * r - mean * r + offset, where r is scale / sqrt(variance + epsilon)
  Value find() const {
    if (to_.opset() < 17 || type_.dtype == DType::float64) return {};  // ONNX's statistics are float32.
    const Sum sum = sum_of(to_.node().output());
    std::vector<Product> terms;
    Value offset;
    for (const Product& term : sum.terms) {
      const bool is_offset = !offset && term.has(1) && term.scale == 1 && is_constant(value(term.factors[0]));
      if (is_offset) offset = value(term.factors[0]);
      if (!is_offset) terms.push_back(term);
    }
    if (terms.size() == 2 && terms[0].scale < 0) std::swap(terms[0], terms[1]);
    if (terms.empty() || terms.size() > 2 || terms[0].scale != 1 || sum.shift != 0) return {};
    if (Norm rows; terms.size() == 1 && read_batch_norm(terms[0], rows)) return layer_norm_node(rows, offset);
    Norm norm, other;
    const TensorRef first = normalized_in(terms[0], norm);
    if (!first) return {};
    if (terms.size() == 1)
      return is_op(first, "Sub") && is_centered(first, norm) ? layer_norm_node(norm, offset) : Value();
    const TensorRef second = normalized_in(terms[1], other);
    const bool is_same =
        other.x == norm.x && other.scale == norm.scale && other.axes == norm.axes && other.epsilon == norm.epsilon;
    return is_same && terms[1].scale == -1 && first == norm.x && reduced_axes(second, "Mean", norm.x) == norm.axes
               ? layer_norm_node(norm, offset)
               : Value();
  }

 private:
  struct Norm {
    TensorRef x{}, scale{};
    Ints axes{};
    double epsilon = 0;
  };

  bool is_centered(const TensorRef& tensor, const Norm& norm) const {
    return is_op(tensor, "Sub SquaredDifference") && input(tensor) == norm.x &&
           reduced_axes(input(tensor, 1), "Mean", norm.x) == norm.axes;
  }

  // Fills in all but the scale, from Mean((x - Mean(x))^2) + epsilon.
  bool read_variance(const TensorRef& tensor, Norm& norm) const {
    const Sum sum = sum_of(tensor);
    const TensorRef variance = sum.shifted(), squares = input(variance);
    const bool is_square = is_op(squares, "Square") || (is_op(squares, "Mul") && input(squares) == input(squares, 1)) ||
                           (is_op(squares, "Pow") && number(input(squares, 1)) == 2.0);
    const TensorRef centered = is_square ? input(squares) : squares;
    norm = {input(centered), norm.scale, reduced_axes(variance, "Mean", squares), sum.shift};
    return !norm.axes.empty() && is_op(centered, is_square ? "Sub" : "SquaredDifference") &&
           is_centered(centered, norm);
  }

  // Takes the inverse deviation and any scale out of a term, which leaves what is normalized. False if it has none.
  TensorRef normalized_in(Product term, Norm& norm) const {
    const auto has_rsqrt = [](const TensorRef& x) {
      return is_op(x, "Mul") && (is_op(input(x), "Rsqrt") || is_op(input(x, 1), "Rsqrt"));
    };
    if (const auto shared = std::find_if(term.factors.begin(), term.factors.end(), has_rsqrt);
        shared != term.factors.end()) {
      const TensorRef both_factors = std::exchange(*shared, input(*shared));
      term.factors.push_back(input(both_factors, 1));
    }
    TensorRef rest, root;
    if (term.divisors.size() == 1 && is_op(term.divisors[0], "Sqrt")) root = term.divisors[0];
    if (term.divisors.size() > (root ? 1U : 0U)) return {};
    for (const TensorRef& factor : term.factors) {
      TensorRef& role = is_op(factor, "Rsqrt") ? root : is_constant(value(factor)) ? norm.scale : rest;
      if (role) return {};
      role = factor;
    }
    return root && read_variance(input(root), norm) ? rest : TensorRef();
  }

  bool is_filled(const TensorRef& tensor, int wanted) const {
    return is_op(tensor, "Fill") ? number_of<double>(value(input(tensor, 1))) == static_cast<double>(wanted)
                                 : is_all(to_->scope.graph, tensor, wanted);
  }

  // Keras 2 makes each row a channel: Reshape([1, rows, size, 1]) -> FusedBatchNorm in training -> Reshape
  bool read_batch_norm(const Product& term, Norm& norm) const {
    if (!term.has(1) && !term.has(2)) return false;
    const bool is_scale_first = term.has(2) && is_constant(value(term.factors[0]));
    const TensorRef back = term.factors[is_scale_first ? 1 : 0], normed = input(back), rows = input(normed);
    if (!is_op(back, "Reshape") || !is_op(normed, "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3") ||
        !is_op(rows, "Reshape"))
      return false;
    const NodeRef node = normed.node();
    if (normed.port() != 0 || !node.attr("is_training").as_bool().value_or(false) ||
        node.attr("data_format").as_string().value_or("") != "NCHW")
      return false;
    const Ints given = value(input(rows)).shape().sizes(), held = value(rows).shape().sizes();
    Index first = length(given) - 1;
    while (first >= 0 && product_of_sizes(part(given, first)) != product_of_sizes(part(held, 2))) --first;
    norm = {input(rows), term.has(2) ? term.factors[is_scale_first ? 0 : 1] : TensorRef(),
            part(counting(length(given)), first), node.attr("epsilon").as_float().value_or(0)};
    return first >= 0 && at(held, 0) == 1 && is_filled(input(normed, 1), 1) && is_filled(input(normed, 2), 0) &&
           restores_shape(back, norm.x, given.back());
  }

  // ONNX normalizes the last axes, and wants parameters of just their shape.
  Value layer_norm_node(const Norm& norm, Value offset) const {
    const Value x = value(norm.x);
    const Index first = norm.axes[0];
    const Ints normalized = part(x.shape().sizes(), first);
    if (rank_of(x) < 1 || norm.axes != part(counting(rank_of(x)), first) || product_of_sizes(normalized) < 1) return {};
    Values inputs = {x};
    for (const Value given :
         {norm.scale ? value(norm.scale) : expand(Operand(1).like(x), ints(x, normalized)), offset}) {
      if (!given) continue;
      const Ints sizes = given.shape().sizes();
      if (length(sizes) > rank_of(x) || part(sizes, length(sizes) - length(normalized)) != normalized ||
          product_of_sizes(sizes) != product_of_sizes(normalized))
        return {};
      inputs.push_back(reshape(given, normalized));
    }
    return make("LayerNormalization", inputs, {{"axis", -length(normalized)}, {"epsilon", norm.epsilon}});
  }
};

}  // namespace tfgraph_lite::detail::lowering
