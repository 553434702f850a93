#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/onnx/detail/build/nodes.hpp"

// Lets a converter write `where(less(x, 0), exp(x) - 1, x)`.
namespace tfgraph_lite::detail::lowering {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kPi = 3.14159265358979323846;

/// A value, or a number that takes the dtype of the value beside it.
class Operand {
 public:
  Operand(Value given) : value_(given) {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Operand(T number) : is_number_(true), is_real_(std::is_floating_point_v<T>) {
    if constexpr (std::is_floating_point_v<T>) {
      real_ = number;
    } else {
      integer_ = static_cast<Index>(number);
    }
  }

  bool is_number() const { return is_number_; }
  /// False for a number.
  Value value() const { return value_; }
  /// A number becomes a scalar. Zero is also the empty string.
  Value as(Builder& builder, DType dtype) const {
    if (!is_number_) return value_;
    if (dtype == DType::string) return builder.constant(Tensor::of<std::string>(Shape::scalar(), {""}));
    const Tensor number =
        is_real_ ? Tensor::of<double>(Shape::scalar(), {real_}) : Tensor::of<Index>(Shape::scalar(), {integer_});
    return builder.constant(cast(number, plain_dtype(dtype)));
  }
  Value like(Value other) const { return other ? as(*other->builder, other.dtype()) : value_; }

 private:
  Value value_;
  double real_ = 0;
  Index integer_ = 0;
  bool is_number_ = false, is_real_ = false;
};

inline Value scalar(Value beside, DType dtype, const Operand& number) {
  return beside ? number.as(*beside->builder, dtype) : Value();
}

inline Value binary(std::string_view op, const Operand& a, const Operand& b, const Attributes& attributes = {}) {
  return make(op, {a.like(b.value()), b.like(a.value())}, attributes);
}

/// Whether it is the integer scalar `wanted`, which sizes are often added to or multiplied by.
inline bool is_just(const Operand& a, Value other, Index wanted) {
  if (!is_one_of(other.dtype(), kIntegers)) return false;
  const Value x = a.like(other);
  return rank_of(x) >= 0 && rank_of(x) <= std::max<Index>(rank_of(other), 0) && number_of(x) == wanted;
}

inline Value operator+(const Operand& a, const Operand& b) {
  return is_just(b, a.value(), 0) ? a.value() : is_just(a, b.value(), 0) ? b.value() : binary("Add", a, b);
}
inline Value operator-(const Operand& a, const Operand& b) {
  return is_just(b, a.value(), 0) ? a.value() : binary("Sub", a, b);
}
inline Value operator*(const Operand& a, const Operand& b) {
  return is_just(b, a.value(), 1) ? a.value() : is_just(a, b.value(), 1) ? b.value() : binary("Mul", a, b);
}
/// Integers are rounded towards zero.
inline Value operator/(const Operand& a, const Operand& b) {
  return is_just(b, a.value(), 1) ? a.value() : binary("Div", a, b);
}
/// Of integers, with the sign of `b`.
inline Value operator%(const Operand& a, const Operand& b) { return binary("Mod", a, b); }
inline Value operator-(Value x) { return make("Neg", {x}); }

inline Value maximum(const Operand& a, const Operand& b) { return binary("Max", a, b); }
inline Value minimum(const Operand& a, const Operand& b) { return binary("Min", a, b); }
inline Value equal(const Operand& a, const Operand& b) { return binary("Equal", a, b); }
inline Value less(const Operand& a, const Operand& b) { return binary("Less", a, b); }
inline Value greater(const Operand& a, const Operand& b) { return binary("Greater", a, b); }
inline Value at_most(const Operand& a, const Operand& b) { return binary("LessOrEqual", a, b); }
inline Value at_least(const Operand& a, const Operand& b) { return binary("GreaterOrEqual", a, b); }
inline Value both(Value a, Value b) { return make("And", {a, b}); }
inline Value either(Value a, Value b) { return make("Or", {a, b}); }
inline Value opposite(Value x) { return make("Not", {x}); }
inline Value differs(const Operand& a, const Operand& b) { return opposite(equal(a, b)); }

/// One of `a` and `b` must be a value.
inline Value where(Value condition, const Operand& a, const Operand& b) {
  return make("Where", {condition, a.like(b.value()), b.like(a.value())});
}

inline Value clip(Value x, double low, double high) {
  if (is_constant(x) || !is_float(x)) return minimum(maximum(x, low), high);
  return make("Clip", {x, Operand(low).like(x), Operand(high).like(x)});
}

inline Value abs(Value x) { return make("Abs", {x}); }
inline Value floor(Value x) { return make("Floor", {x}); }
inline Value ceil(Value x) { return make("Ceil", {x}); }
inline Value exp(Value x) { return make("Exp", {x}); }
inline Value log(Value x) { return make("Log", {x}); }
inline Value sqrt(Value x) { return make("Sqrt", {x}); }
inline Value tanh(Value x) { return make("Tanh", {x}); }
inline Value sigmoid(Value x) { return make("Sigmoid", {x}); }
inline Value square(Value x) { return x * x; }
inline Value single(Value x) { return cast(x, DType::float32); }

/// Halves go up. Adding 0.5 first would round the sum.
inline Value round_half_up(Value x) {
  const Value below = floor(x);
  return below + cast(at_least(x - below, 0.5), x.dtype());
}

/// A short float as float32, for a formula whose steps would each lose too much. `set_output` casts the result back.
inline Value precise(Value x) { return is_float(x) && x.dtype() != DType::float64 ? single(x) : x; }

/// The largest finite number of a value's dtype, or with `is_lowest` the least.
inline Value extreme(Value x, bool is_lowest) {
  const NumberFormat format = number_format(x.dtype());
  if (format.is_float()) {
    const double largest = format.bits == 64           ? std::numeric_limits<double>::max()
                           : format.bits == 32         ? 0x1.fffffep127
                           : format.fraction_bits == 7 ? 0x1.fep127
                                                       : 65504;
    return Operand(is_lowest ? -largest : largest).like(x);
  }
  if (format.kind != NumberKind::signed_integer) return Operand(is_lowest ? 0 : -1).like(x);
  const Index largest = INT64_MAX >> (64 - format.bits);
  return Operand(is_lowest ? -largest - 1 : largest).like(x);
}

/// What no element is below, or else above.
inline Value bound(Value x, bool is_lower) {
  return is_float(x) ? Operand(is_lower ? -kInfinity : kInfinity).like(x) : extreme(x, is_lower);
}

}  // namespace tfgraph_lite::detail::lowering
