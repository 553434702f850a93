#pragma once

#include <cmath>
#include <optional>

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/ops/bias.hpp"
#include "tfgraph_lite/onnx/detail/ops/tables.hpp"

// Arithmetic, comparison and logic.
namespace tfgraph_lite::detail::lowering {

inline bool is_unsigned(Value x) { return number_format(x.dtype()).kind == NumberKind::unsigned_integer; }

inline Value plus(Value a, Value b) {
  if (a.dtype() == DType::string) return make("StringConcat", {a, b});
  if (const Value fused = with_bias(a, b)) return fused;
  const Value fused = with_bias(b, a);
  return fused ? fused : a + b;
}

inline Value add_all(Lowering& to) {
  if (to.inputs().size() > 2 && is_float(to.input(0))) return make("Sum", to.inputs());
  Value total = to.input(0);
  for (const Value next : inputs_of(to, 1, to.inputs().size())) total = total + next;
  return total;
}

/// With the sign of `a`. ONNX Runtime would take int64 through a double.
inline Value truncate_mod(Value a, Value b) { return is_float(a) ? binary("Mod", a, b, {{"fmod", 1}}) : a - a / b * b; }

/// Whether a remainder is on the other side of zero than the divisor.
inline Value overshoots(Value rest, Value b) {
  return both(differs(rest, 0), make("Xor", {less(rest, 0), less(b, 0)}));
}

inline Value floor_mod(Value a, Value b) {
  if (!is_float(a)) return a % b;
  const Value rest = truncate_mod(a, b);
  return where(overshoots(rest, b), rest + b, rest);
}

inline Value floor_divide(Value a, Value b) {
  if (is_float(a)) return floor(a / b);
  if (is_unsigned(a)) return a / b;
  if (a && a->is_size && is_constant(b)) return (a - a % b) / b;
  const Value quotient = a / b;
  return quotient - cast(overshoots(a - quotient * b, b), a.dtype());
}

inline Value truncate_divide(Value a, Value b) {
  const Value quotient = a / b;
  return is_float(a) ? where(less(quotient, 0), ceil(quotient), floor(quotient)) : quotient;
}

/// Integers are squared and multiplied, since a runtime's Pow takes them through a double.
inline Value power(Value base, Value exponent) {
  if (rank_of(exponent) == 0 && number_of<double>(cast(exponent, DType::float64)) == 2.0) return square(base);
  if (is_float(base)) return binary("Pow", base, exponent);
  const auto step = [](Value, const Values& x) {
    return Round{{where(equal(x[2] % 2, 1), x[0] * x[1], x[0]), square(x[1]), x[2] / 2}};
  };
  const Value bits = scalar(base, DType::int64, number_format(base.dtype()).bits);
  return Loop{bits, {}, {base * 0 + exponent * 0 + 1, base, exponent}}.build(step)[0];
}

/// log(1 + x), with the rounding of the sum undone.
inline Value log_one_plus(Value given) {
  const Value x = precise(given), total = x + 1;
  return where(equal(total, 1), x, where(greater(x, 1), log(total), log(total) * (x / (total - 1))));
}

inline Value exp_minus_one(Value given) {
  const Value x = precise(given), grown = exp(x);
  return where(equal(grown, 1), x, where(less(abs(x), 1), (grown - 1) * (x / log(grown)), grown - 1));
}

/// From 2 on, 1 - erf(x) would lose its digits, and Laplace's continued fraction converges.
inline Value complementary_erf(Value given) {
  const Value x = precise(given), tail = maximum(x, 2);
  Value fraction = tail;
  for (int term = x.dtype() == DType::float64 ? 56 : 12; term > 0; --term) fraction = tail + 0.5 * term / fraction;
  return where(greater(x, 2), exp(-square(tail)) / (fraction * std::sqrt(kPi)), 1 - make("Erf", {x}));
}

/// Also of -0.
inline Value has_minus_sign(Value x) { return either(less(x, 0), less(1 / x, 0)); }

inline Value arc_tangent(Value given_y, Value given_x) {
  const Value y = precise(given_y), x = precise(given_x);
  const Value slope = where(equal(y, 0), abs(x) * 0, where(equal(abs(y), abs(x)), 1, abs(y / x)));
  const Value angle = make("Atan", {where(both(equal(y, 0), make("IsInf", {x})), 0, slope)});
  return where(has_minus_sign(x), kPi - angle, angle) * (1 - 2 * cast(has_minus_sign(y), y.dtype()));
}

/// ONNX Runtime has many functions only for float32, so a float64 one is built from those that it has.
inline bool is_double(Value x) { return x.dtype() == DType::float64; }

inline Value sine(Value x) { return make("Sin", {x}); }
inline Value cosine(Value x) { return is_double(x) ? 1 - 2 * square(sine(x / 2)) : make("Cos", {x}); }

/// From exp(x / 2), since exp(x) overflows before the result does.
inline Value hyperbolic_cosine(Value x) {
  if (!is_double(x)) return make("Cosh", {x});
  const Value root = exp(abs(x) / 2);
  return root / 2 * root + 0.5 / square(root);
}

inline Value area_sine(Value x) {
  if (!is_double(x)) return make("Asinh", {x});
  const Value size = abs(x), moderate = log_one_plus(size + square(x) / (1 + sqrt(1 + square(x))));
  return make("Sign", {x}) * where(less(size, 1e9), moderate, log(size) + std::log(2.0));
}

inline Value area_cosine(Value x) { return is_double(x) ? 2 * area_sine(sqrt((x - 1) / 2)) : make("Acosh", {x}); }
inline Value area_tangent(Value x) {
  return is_double(x) ? (log_one_plus(x) - log_one_plus(-x)) / 2 : make("Atanh", {x});
}

inline Value softplus(Value x) {
  return is_double(x) ? maximum(x, 0) + log_one_plus(exp(-abs(x))) : make("Softplus", {x});
}
inline Value elu(Value x) { return is_double(x) ? where(less(x, 0), exp_minus_one(x), x) : make("Elu", {x}); }

inline Value selu(Value x) {
  if (!is_double(x)) return make("Selu", {x});
  return where(less(x, 0), 1.7580993408473768599 * exp_minus_one(x), 1.0507009873554804934 * x);
}

inline Value leaky_relu(Lowering& to) {
  const Value x = to.input(0);
  const double alpha = float_attr(to, "alpha");
  return is_double(x) ? where(greater(x, 0), x, x * alpha) : make("LeakyRelu", {x}, {{"alpha", alpha}});
}

/// ONNX Runtime's Max, Min and Sign misread int64 from 2^31 on, and its comparisons do not.
inline bool is_long(Value x) { return x.dtype() == DType::int64 && !is_constant(x); }
inline Value larger(Value a, Value b) { return is_long(a) || is_long(b) ? where(less(a, b), b, a) : maximum(a, b); }
inline Value smaller(Value a, Value b) { return is_long(a) || is_long(b) ? where(less(b, a), b, a) : minimum(a, b); }
inline Value clip_exactly(Value x, Index low, Index high) {
  return smaller(larger(x, Operand(low).like(x)), Operand(high).like(x));
}
inline Value sign(Value x) {
  return is_long(x) ? int64(greater(x, 0)) - int64(less(x, 0)) : make("Sign", {precise(x)});
}

inline Value clip_by_value(Lowering& to) {
  const std::optional<double> low = number_of<double>(to.input(1)), high = number_of<double>(to.input(2));
  const bool is_plain = rank_of(to.input(1)) == 0 && rank_of(to.input(2)) == 0 && low && high && *low <= *high;
  if (is_plain && is_float(to.input(0))) return clip(to.input(0), *low, *high);
  return larger(smaller(to.input(0), to.input(2)), to.input(1));
}

inline Value bit_not(Value x) { return x && x->builder->opset >= 18 ? make("BitwiseNot", {x}) : -1 - x; }

/// TensorFlow takes a shift that is too far, or negative, as the nearest that is not.
inline Value shift(Value x, Value by, std::string_view direction) {
  const Value amount = cast(clip_exactly(by, 0, number_format(x.dtype()).bits - 1), DType::uint64);
  return cast(make("BitShift", {cast(x, DType::uint64), amount}, {{"direction", direction}}), x.dtype());
}

inline Value shift_right(Value x, Value by) {
  return is_unsigned(x) ? shift(x, by, "RIGHT")
                        : where(less(x, 0), bit_not(shift(bit_not(x), by, "RIGHT")), shift(x, by, "RIGHT"));
}

inline Value are_equal(Value a, Value b) {
  if (a.dtype() != DType::string || a->builder->opset >= 19) return equal(a, b);
  if (!is_constant(b)) std::swap(a, b);
  if (!is_constant(b) || rank_of(b) != 0) return equal(a, b);
  return equal(position_among(a, flat(b)), 0);
}

/// The condition of the first Select may be a vector, which picks whole rows.
inline Value select_rows(Lowering& to) {
  Value condition = to.input(0);
  const Value lead = rank_of(to.input(1)) >= 0 ? to.input(1) : to.input(2);
  if (rank_of(condition) == 1 && rank_of(lead) > 1) {
    condition = along(condition, 0, rank_of(lead));
  } else if (rank_of(condition) < 0 ? rank_of(lead) != 0 && rank_of(lead) != 1
                                    : rank_of(condition) == 1 && rank_of(lead) < 0) {
    const Value missing = size_of(shape_of(lead), 0) - size_of(shape_of(condition), 0);
    condition = reshape(condition, sizes({shape_of(condition), expand(ints(lead, {1}), missing)}));
  }
  return where(condition, to.input(1), to.input(2));
}

inline Value convert_dtype(Lowering& to) {
  const Value x = to.input(0);
  const DType dtype = dtype_attr(to, "DstT");
  const bool is_narrower = is_float(x) && is_one_of(dtype, eval::kFloats) && dtype_size(dtype) <= dtype_size(x.dtype());
  if (flag(to, "Truncate") && is_narrower && dtype != x.dtype())
    return refuse(to, "it truncates, and ONNX's Cast rounds");
  return cast(x, dtype);
}

/// Of integers, which TensorFlow holds with their low bytes first.
inline Value bitcast(Lowering& to) {
  const Value x = to.input(0);
  const DType dtype = dtype_attr(to, "type");
  if (dtype == x.dtype()) return x;
  if (!is_one_of(dtype, kIntegers) || !is_one_of(x.dtype(), kIntegers))
    return refuse(to, "ONNX cannot read a float's bits");
  const Index from = number_format(x.dtype()).bits, into = number_format(dtype).bits, narrow = std::min(from, into);
  if (from == into) return cast(x, dtype);
  Ints places = counting(std::max(from, into) / narrow);
  for (Index& place : places) place *= narrow;
  if (from > into) return shift(unsqueeze(x, {-1}), cast(ints(x, places), x.dtype()), "RIGHT");
  return sum(shift(int64(x) % (Index{1} << narrow), ints(x, places), "LEFT"), {-1});
}

inline Value cross(Value a, Value b) {
  const auto turned = [](Value x, Index by) { return gather(x, ints(x, {by, (by + 1) % 3, (by + 2) % 3}), -1); };
  return turned(a, 1) * turned(b, 2) - turned(a, 2) * turned(b, 1);
}

inline constexpr Row kArithmeticRows[] = {
    {"Add AddV2", plus, "strings need opset 20"},
    {"AccumulateNV2 AddN", add_all},
    {"Sub", "Sub"},
    {"Mul", "Mul"},
    {"Div RealDiv", "Div"},
    {"Neg", "Neg"},
    {"Abs", "Abs"},
    {"Sign", sign},
    {"Maximum", larger},
    {"Minimum", smaller},
    {"ClipByValue", clip_by_value},
    {"FloorDiv", floor_divide},
    {"FloorMod", floor_mod},
    {"TruncateDiv", truncate_divide},
    {"Mod TruncateMod", truncate_mod},
    {"DivNoNan", [](Value a, Value b) { return where(equal(b, 0), 0, a / b); }},
    {"MulNoNan", [](Value a, Value b) { return where(equal(b, 0), 0, a * b); }},
    {"Xdivy", [](Value a, Value b) { return where(equal(a, 0), 0, a / b); }},
    {"Xlogy", [](Value a, Value b) { return where(equal(a, 0), 0, a * log(b)); }},
    {"Xlog1py", [](Value a, Value b) { return where(equal(a, 0), 0, precise(a) * log_one_plus(b)); }},
    {"Inv Reciprocal", "Reciprocal", "floats"},
    {"Pow", power},
    {"Square", square},
    {"SquaredDifference", [](Value a, Value b) { return square(a - b); }},
    {"Sqrt", "Sqrt"},
    {"Rsqrt", [](Value x) { return make("Reciprocal", {sqrt(x)}); }},
    {"Ceil", "Ceil"},
    {"Floor", "Floor"},
    {"Rint Round", "Round", "floats"},
    {"Exp", "Exp"},
    {"Expm1", exp_minus_one},
    {"Log", "Log"},
    {"Log1p", log_one_plus},
    {"Erf", "Erf"},
    {"Erfc", complementary_erf},
    {"Sin", "Sin"},
    {"Cos", cosine},
    {"Tan", [](Value x) { return is_double(x) ? sine(x) / cosine(x) : make("Tan", {x}); }},
    {"Asin", "Asin"},
    {"Acos", "Acos"},
    {"Atan", "Atan"},
    {"Atan2", arc_tangent},
    {"Sinh", [](Value x) { return is_double(x) ? tanh(x) * hyperbolic_cosine(x) : make("Sinh", {x}); }},
    {"Cosh", hyperbolic_cosine},
    {"Tanh", "Tanh"},
    {"Asinh", area_sine},
    {"Acosh", area_cosine},
    {"Atanh", area_tangent},
    {"Cross", cross},
    {"Cast", convert_dtype, "no `Truncate`"},
    {"Bitcast", bitcast, "integers"},
};

inline constexpr Row kActivationRows[] = {
    {"Relu", [](Value x) { return is_float(x) ? make("Relu", {x}) : larger(x, Operand(0).like(x)); }},
    {"Relu6", [](Value x) { return is_float(x) ? clip(x, 0, 6) : clip_exactly(x, 0, 6); }},
    {"LeakyRelu", leaky_relu},
    {"Elu", elu},
    {"Selu", selu},
    {"Sigmoid", "Sigmoid"},
    {"Softplus", softplus},
    {"Softsign", [](Value x) { return is_double(x) ? x / (abs(x) + 1) : make("Softsign", {x}); }},
    {"ReluGrad", [](Value slope, Value x) { return slope * cast(greater(x, 0), slope.dtype()); }},
    {"SigmoidGrad", [](Value y, Value slope) { return slope * y * (1 - y); }},
    {"TanhGrad", [](Value y, Value slope) { return slope * (1 - square(y)); }},
};

inline constexpr Row kLogicRows[] = {
    {"Equal", are_equal, "two strings that vary need opset 19"},
    {"NotEqual", [](Value a, Value b) { return opposite(are_equal(a, b)); }, "two strings that vary need opset 19"},
    {"ApproximateEqual",
     [](Lowering& to) { return at_most(abs(to.input(0) - to.input(1)), float_attr(to, "tolerance")); }},
    {"Less", "Less"},
    {"LessEqual", "LessOrEqual"},
    {"Greater", "Greater"},
    {"GreaterEqual", "GreaterOrEqual"},
    {"IsNan", "IsNaN"},
    {"IsInf", "IsInf"},
    {"IsFinite", [](Value x) { return less(abs(x), kInfinity); }},
    {"LogicalAnd", "And"},
    {"LogicalOr", "Or"},
    {"LogicalNot", "Not"},
    {"Select", select_rows},
    {"SelectV2", "Where"},
    {"BitwiseAnd", "BitwiseAnd", "opset 18"},
    {"BitwiseOr", "BitwiseOr", "opset 18"},
    {"BitwiseXor", "BitwiseXor", "opset 18"},
    {"Invert", bit_not},
    {"LeftShift", [](Value x, Value by) { return shift(x, by, "LEFT"); }},
    {"RightShift", shift_right},
};

}  // namespace tfgraph_lite::detail::lowering
