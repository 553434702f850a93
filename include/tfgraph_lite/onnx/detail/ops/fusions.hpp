#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/normalization.hpp"

namespace tfgraph_lite::detail::lowering {

/// Recognizes a layer that TensorFlow spells as several ops, at the last of them. The others have been lowered already,
/// and go unless something else reads them. Products are flattened, so the order of the factors does not matter.
class Fusions {
 public:
  explicit Fusions(Lowering& to) : to_(to), type_(to.output_type()) {}

  /// A false value if the node ends no such layer.
  Value find() {
    if (!is_one_of(type_.dtype, eval::kFloats)) return {};
    const TensorRef output = to_.node().output();
    if (is(to_, "Reshape")) return dense_layer();
    if (is(to_, "Add AddV2 Sub BiasAdd")) return layer_norm(output);
    const Product product = product_of(output);
    for (const auto match : {&Fusions::hard_sigmoid, &Fusions::hard_swish, &Fusions::gelu, &Fusions::softmax_by_hand}) {
      if (const Value fused = (this->*match)(product)) return fused;
    }
    return layer_norm(output);
  }

 private:
  /// scale * factors / divisors
  struct Product {
    double scale = 1;
    std::vector<TensorRef> factors{}, divisors{};

    bool has(std::size_t count) const { return factors.size() == count && divisors.empty(); }
  };

  /// The terms of a sum, and its constant.
  struct Sum {
    std::vector<Product> terms{};
    double shift = 0;
  };

  static constexpr int kMostDepth = 4;

  static bool is_near(double a, double b) { return std::fabs(a - b) <= 1e-6 * std::fabs(b); }
  static bool is_op(const TensorRef& tensor, std::string_view ops) {
    return !tensor.node().is_fed() && is_among(tensor.node().op(), ops);
  }
  static TensorRef input(const TensorRef& tensor, std::size_t slot = 0) { return tensor.node().input(slot); }
  Value value(const TensorRef& tensor) const { return to_->scope[tensor]; }

  // Of a constant. One that is no scalar may add axes, which `fits` can tell only where the rank is known.
  std::optional<double> number(const TensorRef& tensor) const {
    return rank_of(value(tensor)) == 0 || type_.shape.has_rank() ? number_of<double>(value(tensor)) : std::nullopt;
  }

  // A tensor with several readers is a factor or a term of its own.
  bool opens(const TensorRef& tensor, int depth) const {
    return depth == 0 || (depth < kMostDepth && to_->scope.graph.has_one_use(tensor));
  }

  void multiply(Product& product, const TensorRef& tensor, int depth) const {
    if (const std::optional<double> constant = number(tensor)) {
      product.scale *= *constant;
    } else if (!opens(tensor, depth) || !is_op(tensor, "Mul Neg RealDiv")) {
      product.factors.push_back(tensor);
    } else {
      multiply(product, input(tensor), depth + 1);
      if (is_op(tensor, "Mul")) multiply(product, input(tensor, 1), depth + 1);
      if (is_op(tensor, "Neg")) product.scale = -product.scale;
      const std::optional<double> divisor = is_op(tensor, "RealDiv") ? number(input(tensor, 1)) : 1;
      if (!divisor || *divisor == 0) product.divisors.push_back(input(tensor, 1));
      if (divisor && *divisor != 0) product.scale /= *divisor;
    }
  }

  Product product_of(const TensorRef& tensor, int depth = 0) const {
    Product product;
    multiply(product, tensor, depth);
    return product;
  }

  void add(Sum& sum, const TensorRef& tensor, double sign, int depth) const {
    if (const std::optional<double> constant = number(tensor)) {
      sum.shift += sign * *constant;
    } else if (opens(tensor, depth) &&
               (is_op(tensor, "Add AddV2 Sub") ||
                (is_op(tensor, "BiasAdd") && tensor.node().attr("data_format").as_string().value_or("") == "NHWC"))) {
      add(sum, input(tensor), sign, depth + 1);
      add(sum, input(tensor, 1), is_op(tensor, "Sub") ? -sign : sign, depth + 1);
    } else {
      sum.terms.emplace_back(product_of(tensor, depth == 0 ? 0 : 1)).scale *= sign;
    }
  }

  Sum sum_of(const TensorRef& tensor, int depth = 0) const {
    Sum sum;
    add(sum, tensor, 1, depth);
    return sum;
  }

  // Whether a tensor is scale * x + shift.
  bool is_affine(const TensorRef& tensor, const TensorRef& x, double scale, double shift) const {
    if (tensor == x) return scale == 1 && shift == 0;
    const Sum sum = sum_of(tensor);
    return sum.terms.size() == 1 && sum.terms[0].has(1) && sum.terms[0].factors[0] == x &&
           is_near(sum.terms[0].scale, scale) && is_near(sum.shift, shift);
  }

  bool fits(Value x) const { return x && rank_of(x) == type_.shape.rank() && type_.dtype != DType::float64; }

  // Relu6(x + shift) / 6
  Value hard_sigmoid(const Product& product) const {
    if (!product.has(1) || !is_near(product.scale, 1.0 / 6) || !is_op(product.factors[0], "Relu6")) return {};
    TensorRef x = input(product.factors[0]);
    const Sum sum = sum_of(x, 1);
    const bool is_shifted = sum.terms.size() == 1 && sum.terms[0].has(1) && sum.terms[0].scale == 1;
    if (is_shifted) x = sum.terms[0].factors[0];
    return fits(value(x))
               ? make("HardSigmoid", {value(x)}, {{"alpha", 1.0 / 6}, {"beta", is_shifted ? sum.shift / 6 : 0.0}})
               : Value();
  }

  // x * Relu6(x + 3) / 6
  Value hard_swish(const Product& product) const {
    for (std::size_t first = 0; first < 2 && product.has(2) && is_near(product.scale, 1.0 / 6); ++first) {
      const TensorRef &x = product.factors[first], &gate = product.factors[1 - first];
      if (!is_op(gate, "Relu6") || !is_affine(input(gate), x, 1, 3) || !fits(value(x))) continue;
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
      const TensorRef curve = sum.shift == 1 && sum.terms.size() == 1 && sum.terms[0].has(1) && sum.terms[0].scale == 1
                                  ? sum.terms[0].factors[0]
                                  : TensorRef();
      const bool is_exact = (is_op(gate, "Erfc") && is_affine(input(gate), x, -std::sqrt(0.5), 0)) ||
                            (is_op(curve, "Erf") && is_affine(input(curve), x, std::sqrt(0.5), 0));
      if (!fits(value(x)) || !(is_exact || (is_op(curve, "Tanh") && is_gelu_cubic(input(curve), x)))) continue;
      if (to_.opset() >= 20) return make("Gelu", {value(x)}, {{"approximate", is_exact ? "none" : "tanh"}});
      if (is_exact)
        return value(x) * (make("Erf", {value(x) / std::sqrt(2.0)}) + 1) * 0.5;  // The form that runtimes fuse.
    }
    return {};
  }

  // The axes of a reduction of `x` that keeps them. None if it is no such thing.
  Ints reduced_axes(const TensorRef& tensor, std::string_view op, const TensorRef& x) const {
    if (!is_op(tensor, op) || input(tensor) != x || !tensor.node().attr("keep_dims").as_bool().value_or(false))
      return {};
    Ints axes = numbers_of(value(input(tensor, 1))).value_or(Ints());
    for (Index& axis : axes) axis += axis < 0 && rank_of(value(x)) > 0 ? rank_of(value(x)) : 0;
    return as_set(axes);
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

  struct Norm {
    TensorRef x{}, mean{}, scale{};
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
    if (sum.terms.size() != 1 || !sum.terms[0].has(1) || sum.terms[0].scale != 1) return false;
    const TensorRef variance = sum.terms[0].factors[0], squares = input(variance);
    const bool is_square = is_op(squares, "Square") || (is_op(squares, "Mul") && input(squares) == input(squares, 1)) ||
                           (is_op(squares, "Pow") && number(input(squares, 1)) == 2.0);
    const TensorRef centered = is_square ? input(squares) : squares;
    norm = {input(centered), input(centered, 1), norm.scale, reduced_axes(variance, "Mean", squares), sum.shift};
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
    TensorRef rest,
        root = term.divisors.size() == 1 && is_op(term.divisors[0], "Sqrt") ? term.divisors[0] : TensorRef();
    if (term.divisors.size() > (root ? 1U : 0U)) return {};
    for (const TensorRef& factor : term.factors) {
      TensorRef& role = is_op(factor, "Rsqrt") ? root : is_constant(value(factor)) ? norm.scale : rest;
      if (role) return {};
      role = factor;
    }
    return root && read_variance(input(root), norm) ? rest : TensorRef();
  }

  // (x - mean) * r + offset, or x * r - mean * r + offset, where r is scale / sqrt(variance + epsilon)
  Value layer_norm(const TensorRef& output) const {
    if (to_.opset() < 17) return {};
    const Sum sum = sum_of(output);
    std::vector<Product> terms;
    Value offset;
    for (const Product& term : sum.terms) {
      const bool is_offset = !offset && term.has(1) && term.scale == 1 && is_constant(value(term.factors[0]));
      if (is_offset) offset = value(term.factors[0]);
      if (!is_offset) terms.push_back(term);
    }
    if (terms.size() == 2 && terms[0].scale < 0) std::swap(terms[0], terms[1]);
    if (terms.empty() || terms.size() > 2 || terms[0].scale != 1 || sum.shift != 0) return {};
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

  // ONNX normalizes the last axes, and wants parameters of just their shape.
  Value layer_norm_node(const Norm& norm, Value offset) const {
    const Value x = value(norm.x);
    const Index first = norm.axes[0];
    const Ints normalized = part(x.shape().sizes(), first);
    if (!fits(x) || rank_of(x) < 1 || norm.axes != part(counting(rank_of(x)), first) ||
        product_of_sizes(normalized) < 1)
      return {};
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

  // Reshape([-1, k]) -> MatMul -> Reshape, as tensordot spells a product over the last axis
  Value dense_layer() const {
    const OnnxNode* product = made_by(to_.input(0), "MatMul");
    const TensorRef rows = input(to_.node().input(0));
    if (product == nullptr || to_.input(0)->readers != 1 || !is_op(to_.node().input(0), "MatMul") ||
        !is_op(rows, "Reshape") || product->inputs[0] != value(rows))
      return {};
    const Value x = value(input(rows)), kernel = product->inputs[1];
    const Ints lead = part(x.shape().sizes(), 0, rank_of(x) - 1);
    if (rank_of(x) < 2 || known_size(x, -1) < 1 || known_size(x, -1) != known_size(kernel, 0) ||
        known_size(kernel, 1) < 1)
      return {};
    if (type_.shape.sizes() != lead + Ints{known_size(kernel, 1)} || std::count(lead.begin(), lead.end(), -1) > 1)
      return {};
    return make("MatMul", {x, kernel});
  }

  Lowering& to_;
  TensorType type_;
};

inline Value fuse(Lowering& to) {
  return is(to, "Add AddV2 BiasAdd Mul RealDiv Reshape Sub") ? Fusions(to).find() : Value();
}

}  // namespace tfgraph_lite::detail::lowering
