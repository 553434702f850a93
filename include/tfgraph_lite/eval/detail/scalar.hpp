#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/eval/detail/lane.hpp"

// TensorFlow's arithmetic on single numbers, for the kernels and for shape inference. A float is worked out as a double
// and then rounded, which for + - * / and the square root gives the same bits as working in the narrower type.
namespace tfgraph_lite::detail::eval {

// clang-format off
enum class Scalar : std::uint8_t {
  add, subtract, multiply, divide, truncate_divide, floor_divide, truncate_mod, floor_mod, power, maximum, minimum,
  squared_difference, divide_no_nan, multiply_no_nan, x_div_y, x_log_y, x_log1p_y, atan2, leaky_relu,
  bit_and, bit_or, bit_xor, shift_left, shift_right,
  // From here to `is_finite` the result is a bool.
  equal, not_equal, less, less_equal, greater, greater_equal,
  // From here on there is one input.
  is_nan, is_inf, is_finite,
  invert, negate, abs, sign, square, round, relu, relu6, floor, ceil, reciprocal, sqrt, rsqrt, exp, expm1, log, log1p,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, sigmoid, elu, selu, softplus,
  softsign,
};
// clang-format on

constexpr bool is_unary(Scalar op) { return op >= Scalar::is_nan; }
constexpr bool gives_bool(Scalar op) { return op >= Scalar::equal && op <= Scalar::is_finite; }
/// Whether TensorFlow refuses some integers.
constexpr bool is_partial(Scalar op) { return op >= Scalar::divide && op <= Scalar::power; }

/// Whether TensorFlow's result for floats may differ from the nearest number in its last places.
constexpr bool is_approximated(Scalar op) {
  return op == Scalar::power || (op >= Scalar::x_log_y && op <= Scalar::atan2) || op == Scalar::reciprocal ||
         op >= Scalar::rsqrt;
}

/// An op that works on each element alone, and the dtypes for which TensorFlow has a kernel.
struct ScalarOp {
  std::string_view name;
  Scalar scalar;
  DTypes dtypes;
};

inline constexpr ScalarOp kScalarOps[] = {
    {"Abs", Scalar::abs, kFloats | kSigned},
    {"Acos", Scalar::acos, kFloats},
    {"Acosh", Scalar::acosh, kFloats},
    {"Add", Scalar::add, kFloats | kSigned | only(DType::uint8)},
    {"AddV2", Scalar::add, kReals},
    {"Asin", Scalar::asin, kFloats},
    {"Asinh", Scalar::asinh, kFloats},
    {"Atan", Scalar::atan, kFloats},
    {"Atan2", Scalar::atan2, kFloats},
    {"Atanh", Scalar::atanh, kFloats},
    {"BitwiseAnd", Scalar::bit_and, kIntegers},
    {"BitwiseOr", Scalar::bit_or, kIntegers},
    {"BitwiseXor", Scalar::bit_xor, kIntegers},
    {"Ceil", Scalar::ceil, kFloats},
    {"Cos", Scalar::cos, kFloats},
    {"Cosh", Scalar::cosh, kFloats},
    {"Div", Scalar::divide, kReals},
    {"DivNoNan", Scalar::divide_no_nan, kFloats},
    {"Elu", Scalar::elu, kFloats},
    {"Equal", Scalar::equal, kReals | kBool | kStrings},
    {"Erf", Scalar::erf, kFloats},
    {"Erfc", Scalar::erfc, kFloats},
    {"Exp", Scalar::exp, kFloats},
    {"Expm1", Scalar::expm1, kFloats},
    {"Floor", Scalar::floor, kFloats},
    {"FloorDiv", Scalar::floor_divide, kReals},
    {"FloorMod", Scalar::floor_mod, kReals},
    {"Greater", Scalar::greater, kReals},
    {"GreaterEqual", Scalar::greater_equal, kReals},
    {"Inv", Scalar::reciprocal, kFloats},
    {"Invert", Scalar::invert, kIntegers},
    {"IsFinite", Scalar::is_finite, kFloats},
    {"IsInf", Scalar::is_inf, kFloats},
    {"IsNan", Scalar::is_nan, kFloats},
    {"LeftShift", Scalar::shift_left, kIntegers},
    {"Less", Scalar::less, kReals},
    {"LessEqual", Scalar::less_equal, kReals},
    {"Log", Scalar::log, kFloats},
    {"Log1p", Scalar::log1p, kFloats},
    {"LogicalAnd", Scalar::bit_and, kBool},
    {"LogicalNot", Scalar::invert, kBool},
    {"LogicalOr", Scalar::bit_or, kBool},
    {"Maximum", Scalar::maximum, kReals},
    {"Minimum", Scalar::minimum, kReals},
    {"Mod", Scalar::truncate_mod, kWideFloats | kIndices},
    {"Mul", Scalar::multiply, kReals},
    {"MulNoNan", Scalar::multiply_no_nan, kFloats},
    {"Neg", Scalar::negate, kFloats | kSigned},
    {"NotEqual", Scalar::not_equal, kReals | kBool | kStrings},
    {"Pow", Scalar::power, kFloats | kSigned},
    {"RealDiv", Scalar::divide, kFloats},
    {"Reciprocal", Scalar::reciprocal, kFloats},
    {"Relu", Scalar::relu, kReals},
    {"Relu6", Scalar::relu6, kReals},
    {"RightShift", Scalar::shift_right, kIntegers},
    {"Rint", Scalar::round, kWideFloats},
    {"Round", Scalar::round, kFloats},  // TensorFlow's kernel for integers gives zeros.
    {"Rsqrt", Scalar::rsqrt, kFloats},
    {"Selu", Scalar::selu, kFloats},
    {"Sigmoid", Scalar::sigmoid, kFloats},
    {"Sign", Scalar::sign, kFloats | kSigned},
    {"Sin", Scalar::sin, kFloats},
    {"Sinh", Scalar::sinh, kFloats},
    {"Softplus", Scalar::softplus, kFloats},
    {"Softsign", Scalar::softsign, kFloats},
    {"Sqrt", Scalar::sqrt, kFloats},
    {"Square", Scalar::square, kReals},
    {"SquaredDifference", Scalar::squared_difference, kFloats | kIndices},
    {"Sub", Scalar::subtract, kReals},
    {"Tan", Scalar::tan, kFloats},
    {"Tanh", Scalar::tanh, kFloats},
    {"TruncateDiv", Scalar::truncate_divide, kReals},
    {"TruncateMod", Scalar::truncate_mod, kWideFloats | kIndices},
    {"Xdivy", Scalar::x_div_y, kFloats},
    {"Xlog1py", Scalar::x_log1p_y, kFloats},
    {"Xlogy", Scalar::x_log_y, kFloats},
};

/// Null if there is none.
inline const ScalarOp* find_scalar_op(std::string_view name) {
  for (const ScalarOp& op : kScalarOps) {
    if (op.name == name) return &op;
  }
  return nullptr;
}

/// How a reduction or a scan combines two elements.
inline Scalar combination_of(std::string_view op) {
  if (op == "Prod" || op == "Cumprod") return Scalar::multiply;
  if (op == "Max" || op == "Min") return op == "Max" ? Scalar::maximum : Scalar::minimum;
  return op == "All" ? Scalar::bit_and : op == "Any" ? Scalar::bit_or : Scalar::add;
}

inline bool compare(Scalar op, bool is_less, bool is_equal, bool is_greater) {
  if (op == Scalar::equal || op == Scalar::not_equal) return is_equal == (op == Scalar::equal);
  if (op == Scalar::less || op == Scalar::greater) return op == Scalar::less ? is_less : is_greater;
  return is_equal || (op == Scalar::less_equal ? is_less : is_greater);
}

/// The four ways to divide, for a divisor that is not zero.
inline std::uint64_t divide_integers(Scalar op, Lane x, Lane y, bool is_signed) {
  const auto a = static_cast<std::uint64_t>(x), b = static_cast<std::uint64_t>(y);
  const bool is_mod = op == Scalar::truncate_mod || op == Scalar::floor_mod;
  if (!is_signed) return is_mod ? a % b : a / b;
  if (y == -1) return is_mod ? 0 : 0 - a;
  const bool steps_down = (op == Scalar::floor_divide || op == Scalar::floor_mod) && x % y != 0 && (x < 0) != (y < 0);
  return static_cast<std::uint64_t>(is_mod ? x % y + (steps_down ? y : 0) : x / y - (steps_down ? 1 : 0));
}

inline std::uint64_t integer_power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) power *= (exponent & 1) != 0 ? base : 1;
  return power;
}

/// Modulo 2^64.
inline std::uint64_t calculate_integer(Scalar op, Lane x, Lane y, const NumberFormat& format) {
  const auto a = static_cast<std::uint64_t>(x), b = static_cast<std::uint64_t>(y);
  const bool is_signed = format.kind == NumberKind::signed_integer;
  const bool is_less = is_signed ? x < y : a < b, is_negative = is_signed && x < 0;
  const std::uint64_t shift = is_signed && y < 0 ? 0 : b < format.bits ? b : format.bits - 1U;
  // clang-format off
  switch (op) {
    case Scalar::add: return a + b;
    case Scalar::subtract: return a - b;
    case Scalar::multiply: return a * b;
    case Scalar::power: return integer_power(a, b);
    case Scalar::maximum: return is_less ? b : a;
    case Scalar::minimum: return is_less ? a : b;
    case Scalar::squared_difference: return (a - b) * (a - b);
    case Scalar::bit_and: return a & b;
    case Scalar::bit_or: return a | b;
    case Scalar::bit_xor: return a ^ b;
    case Scalar::shift_left: return a << shift;
    case Scalar::shift_right: return is_negative ? ~(~a >> shift) : a >> shift;
    case Scalar::invert: return ~a;
    case Scalar::negate: return 0 - a;
    case Scalar::abs: return is_negative ? 0 - a : a;
    case Scalar::sign: return is_negative ? ~std::uint64_t{0} : std::uint64_t{a != 0};
    case Scalar::square: return a * a;
    case Scalar::relu: return is_negative ? 0 : a;
    case Scalar::relu6: return is_negative ? 0 : a < 6 ? a : 6;
    default: break;
  }
  // clang-format on
  if (is_partial(op)) return divide_integers(op, x, y, is_signed);
  return compare(op, is_less, a == b, !is_less && a != b) ? 1 : 0;
}

inline double rounded(double real, const NumberFormat& format) {
  return flushed(real_of(fitted(lane_of(real), format)), format);
}

inline double calculate_binary(Scalar op, double x, double y, const NumberFormat& format) {
  // clang-format off
  switch (op) {
    case Scalar::add: return x + y;
    case Scalar::subtract: return x - y;
    case Scalar::multiply: return x * y;
    case Scalar::divide: return x / y;
    case Scalar::truncate_divide: return std::trunc(rounded(x / y, format));
    case Scalar::floor_divide: return std::floor(rounded(x / y, format));
    case Scalar::truncate_mod: return std::fmod(x, y);
    case Scalar::power: return std::pow(x, y);
    case Scalar::maximum: return x < y || std::isnan(y) ? y : x;
    case Scalar::minimum: return y < x || std::isnan(y) ? y : x;
    case Scalar::squared_difference: return rounded(x - y, format) * rounded(x - y, format);
    case Scalar::divide_no_nan: return y == 0 ? 0 : x / y;
    case Scalar::multiply_no_nan: return y == 0 ? 0 : x * y;
    case Scalar::x_div_y: return x == 0 ? 0 : x / y;
    case Scalar::x_log_y: return x == 0 ? 0 : x * rounded(std::log(y), format);
    case Scalar::x_log1p_y: return x == 0 ? 0 : x * rounded(std::log1p(y), format);
    case Scalar::atan2: return std::atan2(x, y);
    case Scalar::leaky_relu: return x > 0 ? x : x * y;
    default: break;
  }
  // clang-format on
  const double rest = std::fmod(x, y);
  return rest != 0 && (y < 0) != (rest < 0) ? rest + y : rest;
}

inline double calculate_unary(Scalar op, double x) {
  constexpr double kSeluScale = 1.0507009873554805, kSeluScaledAlpha = 1.7580993408473768;
  // clang-format off
  switch (op) {
    case Scalar::sign: return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
    case Scalar::square: return x * x;
    case Scalar::round: return std::nearbyint(x);
    case Scalar::relu: return x < 0 ? 0 : x;
    case Scalar::relu6: return x < 0 ? 0 : x > 6 ? 6 : x;
    case Scalar::reciprocal: return 1 / x;
    case Scalar::rsqrt: return 1 / std::sqrt(x);
    case Scalar::floor: return std::floor(x);
    case Scalar::ceil: return std::ceil(x);
    case Scalar::sqrt: return std::sqrt(x);
    case Scalar::exp: return std::exp(x);
    case Scalar::expm1: return std::expm1(x);
    case Scalar::log: return std::log(x);
    case Scalar::log1p: return std::log1p(x);
    case Scalar::sin: return std::sin(x);
    case Scalar::cos: return std::cos(x);
    case Scalar::tan: return std::tan(x);
    case Scalar::asin: return std::asin(x);
    case Scalar::acos: return std::acos(x);
    case Scalar::atan: return std::atan(x);
    case Scalar::sinh: return std::sinh(x);
    case Scalar::cosh: return std::cosh(x);
    case Scalar::tanh: return std::tanh(x);
    case Scalar::asinh: return std::asinh(x);
    case Scalar::acosh: return std::acosh(x);
    case Scalar::atanh: return std::atanh(x);
    case Scalar::erf: return std::erf(x);
    case Scalar::erfc: return std::erfc(x);
    case Scalar::sigmoid: return 1 / (1 + std::exp(-x));
    case Scalar::elu: return x < 0 ? std::expm1(x) : x;
    case Scalar::selu: return x < 0 ? kSeluScaledAlpha * std::expm1(x) : kSeluScale * x;
    case Scalar::softplus: return (x > 0 ? x : 0) + std::log1p(std::exp(-std::fabs(x)));
    default: return x / (1 + std::fabs(x));
  }
  // clang-format on
}

/// One element of an op's result, for inputs of a dtype that it takes. An op with one input ignores `y`. Nothing where
/// TensorFlow stops with an error: for an integer divided by zero, or raised to a negative power.
[[gnu::noinline]] inline std::optional<Lane> calculate(Scalar op, Lane x, Lane y, const NumberFormat& format) {
  if (!format.is_float()) {
    if (is_partial(op) && (op == Scalar::power ? y < 0 : y == 0)) return std::nullopt;
    return fitted(static_cast<Lane>(calculate_integer(op, x, y, format)), format);
  }
  if (op == Scalar::negate) return lane_of(-real_of(x));
  if (op == Scalar::abs) return lane_of(std::fabs(real_of(x)));
  const double a = flushed(real_of(x), format), b = flushed(real_of(y), format);
  if (op == Scalar::is_nan) return std::isnan(a);
  if (op == Scalar::is_inf) return std::isinf(a);
  if (op == Scalar::is_finite) return std::isfinite(a);
  if (gives_bool(op)) return compare(op, a < b, a == b, b < a);
  return lane_of(rounded(is_unary(op) ? calculate_unary(op, a) : calculate_binary(op, a, b, format), format));
}

/// The same for an op that cannot fail.
inline Lane apply(Scalar op, Lane x, Lane y, const NumberFormat& format) {
  return calculate(op, x, y, format).value_or(0);
}

/// The length of a Range, or -1 if its steps never reach the limit. One past 2^62 is given as that.
[[gnu::noinline]] inline std::int64_t range_length(Lane start, Lane limit, Lane delta, const NumberFormat& format) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 62;
  const bool is_rising = apply(Scalar::greater, delta, 0, format) != 0;
  if (!is_rising && apply(Scalar::less, delta, 0, format) == 0) return -1;
  if (apply(is_rising ? Scalar::less_equal : Scalar::greater_equal, start, limit, format) == 0) return -1;
  if (format.is_float()) {
    const double steps = real_of(apply(Scalar::divide, apply(Scalar::subtract, limit, start, format), delta, format));
    return steps < 0x1p62 ? static_cast<std::int64_t>(std::ceil(steps)) : kLongest;
  }
  const auto from = static_cast<std::uint64_t>(start), to = static_cast<std::uint64_t>(limit);
  const std::uint64_t span = is_rising ? to - from : from - to;
  const std::uint64_t step = is_rising ? static_cast<std::uint64_t>(delta) : 0 - static_cast<std::uint64_t>(delta);
  const std::uint64_t steps = span / step + (span % step != 0 ? 1 : 0);
  return steps < std::uint64_t{kLongest} ? static_cast<std::int64_t>(steps) : kLongest;
}

}  // namespace tfgraph_lite::detail::eval
