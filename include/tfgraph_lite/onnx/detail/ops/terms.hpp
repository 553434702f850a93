#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/rewrite/detail/passes/integer_source.hpp"

namespace tfgraph_lite::detail::lowering {

/// Reads the float arithmetic that ends in a node as sums and products, so that a pattern holds in any order of its
/// terms and factors.
class Terms {
 public:
  explicit Terms(Lowering& to) : to_(to), type_(to.output_type()) {}

 protected:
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

    /// What it adds the constant to, if that is all that it does.
    TensorRef shifted() const {
      return terms.size() == 1 && terms[0].has(1) && terms[0].scale == 1 ? terms[0].factors[0] : TensorRef();
    }
  };

  static bool is_op(const TensorRef& tensor, std::string_view ops) {
    return !tensor.node().is_fed() && is_among(tensor.node().op(), ops);
  }
  static TensorRef input(const TensorRef& tensor, std::size_t slot = 0) { return tensor.node().input(slot); }
  Value value(const TensorRef& tensor) const { return to_->scope[tensor]; }

  // Of a constant. One that is no scalar may add axes, which shows only where the rank is known.
  std::optional<double> number(const TensorRef& tensor) const {
    return rank_of(value(tensor)) == 0 || type_.shape.has_rank() ? number_of<double>(value(tensor)) : std::nullopt;
  }

  // But for the rounding of a constant.
  bool is_near(double a, double b) const {
    return std::fabs(a - b) <= (type_.dtype == DType::float16 ? 1e-3 : 1e-6) * std::fabs(b);
  }

  Product product_of(const TensorRef& tensor, int depth = 0) const {
    Product product;
    multiply(product, tensor, depth);
    return product;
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

  // The axes of a reduction of `x` that keeps them. None if it is no such thing.
  Ints reduced_axes(const TensorRef& tensor, std::string_view op, const TensorRef& x) const {
    if (!is_op(tensor, op) || input(tensor) != x || !tensor.node().attr("keep_dims").as_bool().value_or(false))
      return {};
    Ints axes = numbers_of(value(input(tensor, 1))).value_or(Ints());
    for (Index& axis : axes) axis += axis < 0 && rank_of(value(x)) > 0 ? rank_of(value(x)) : 0;
    return as_set(axes);
  }

  // Whether a Reshape gives the shape of `x`, but for a last size of `last`.
  bool restores_shape(const TensorRef& reshaped, const TensorRef& x, Index last) const {
    Ints wanted = value(x).shape().sizes();
    put(wanted, length(wanted) - 1, last);
    if (wanted.empty() || last < 1 || to_->scope.graph.type_of(reshaped).shape != Shape(wanted)) return false;
    const auto is_in_doubt = [&](Index axis) {
      if (at(wanted, axis) >= 0) return false;
      const IntegerSource size = integer_source(to_->scope.graph, input(reshaped, 1), to_size(axis));
      return !is_op(size.tensor, "Shape") || input(size.tensor) != x || size.place != axis || size.offset != 0;
    };
    const Ints axes = counting(length(wanted));
    return std::count_if(axes.begin(), axes.end(), is_in_doubt) < 2;
  }

  Lowering& to_;
  TensorType type_;

 private:
  static constexpr int kMostDepth = 4;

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
};

}  // namespace tfgraph_lite::detail::lowering
