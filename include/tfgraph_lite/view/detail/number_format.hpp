#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/view/tensor.hpp"

// How each dtype's numbers are stored, and what their bits mean.
namespace tfgraph_lite::detail {

enum class NumberKind : std::uint8_t {
  none,
  boolean,
  signed_integer,
  unsigned_integer,
  ieee_float,           // The top exponent means infinity or NaN.
  finite_float,         // No infinity; all ones is NaN.
  unsigned_zero_float,  // No infinity; minus zero is NaN.
};

struct NumberFormat {
  NumberKind kind = NumberKind::none;
  PayloadField field = PayloadField::tensor_content;  // The typed field that may hold such numbers.
  std::uint8_t bits = 0;
  std::uint8_t parts = 1;  // Numbers in an element: 2 for complex.
  std::uint8_t fraction_bits = 0;
  std::uint8_t bias = 0;  // Of floats under 32 bits.

  constexpr unsigned size() const { return (bits + 7U) / 8U; }
  constexpr bool is_float() const { return kind >= NumberKind::ieee_float; }
};

constexpr NumberFormat number_format(DType dtype) {
  using K = NumberKind;
  using F = PayloadField;
  // clang-format off
  switch (dtype) {
    case DType::boolean: return {K::boolean, F::bool_val, 1};
    case DType::int4: return {K::signed_integer, F::int_val, 4};
    case DType::int8: case DType::qint8: return {K::signed_integer, F::int_val, 8};
    case DType::int16: case DType::qint16: return {K::signed_integer, F::int_val, 16};
    case DType::int32: case DType::qint32: return {K::signed_integer, F::int_val, 32};
    case DType::int64: return {K::signed_integer, F::int64_val, 64};
    case DType::uint4: return {K::unsigned_integer, F::int_val, 4};
    case DType::uint8: case DType::quint8: return {K::unsigned_integer, F::int_val, 8};
    case DType::uint16: case DType::quint16: return {K::unsigned_integer, F::int_val, 16};
    case DType::uint32: return {K::unsigned_integer, F::uint32_val, 32};
    case DType::uint64: return {K::unsigned_integer, F::uint64_val, 64};
    case DType::float8_e5m2: return {K::ieee_float, F::float8_val, 8, 1, 2, 15};
    case DType::float8_e4m3fn: return {K::finite_float, F::float8_val, 8, 1, 3, 7};
    case DType::float8_e4m3fnuz: return {K::unsigned_zero_float, F::float8_val, 8, 1, 3, 8};
    case DType::float8_e4m3b11fnuz: return {K::unsigned_zero_float, F::float8_val, 8, 1, 3, 11};
    case DType::float8_e5m2fnuz: return {K::unsigned_zero_float, F::float8_val, 8, 1, 2, 16};
    case DType::float16: return {K::ieee_float, F::half_val, 16, 1, 10, 15};
    case DType::bfloat16: return {K::ieee_float, F::half_val, 16, 1, 7, 127};
    case DType::float32: return {K::ieee_float, F::float_val, 32};
    case DType::float64: return {K::ieee_float, F::double_val, 64};
    case DType::complex64: return {K::ieee_float, F::scomplex_val, 32, 2};
    case DType::complex128: return {K::ieee_float, F::dcomplex_val, 64, 2};
    default: return {};
  }
  // clang-format on
}

/// The bits of the float32 that equals a float of at most 32 bits.
constexpr std::uint32_t widen_float(std::uint32_t bits, const NumberFormat& format) {
  constexpr std::uint32_t kInfinityBits = 0x7f800000, kNanBits = 0x7fc00000, kHiddenBit = 1U << 23;
  if (format.bits == 32) return bits;
  if (format.bias == 127) return bits << 16;
  const std::uint32_t sign_bit = 1U << (format.bits - 1), magnitude = bits & (sign_bit - 1);
  const std::uint32_t sign = (bits & sign_bit) != 0 ? 1U << 31 : 0;
  std::uint32_t exponent = magnitude >> format.fraction_bits;
  std::uint32_t fraction = magnitude << (23 - format.fraction_bits) & (kHiddenBit - 1);
  if (format.kind == NumberKind::unsigned_zero_float && bits == sign_bit) return kNanBits;
  if (format.kind == NumberKind::finite_float && magnitude == sign_bit - 1) return sign | kNanBits;
  if (format.kind == NumberKind::ieee_float && exponent == (sign_bit - 1) >> format.fraction_bits) {
    return sign | kInfinityBits | fraction;
  }
  if (magnitude == 0) return sign;
  const bool is_subnormal = exponent == 0;
  exponent += (is_subnormal ? 128U : 127U) - format.bias;
  for (; is_subnormal && fraction < kHiddenBit; fraction <<= 1) --exponent;
  return sign | exponent << 23 | (fraction & (kHiddenBit - 1));
}

/// Whether the arithmetic type `T` holds every number of this format exactly.
template <class T>
constexpr bool holds_exactly(const NumberFormat& format) {
  using Traits = std::numeric_limits<T>;
  if (format.is_float()) return std::is_floating_point_v<T> && sizeof(T) >= format.size();
  if (format.kind == NumberKind::signed_integer) return Traits::is_signed && Traits::digits >= format.bits - 1;
  return format.kind != NumberKind::none && Traits::digits >= format.bits;
}

/// The number that `bits` stand for, in a type that holds it.
template <class T>
T number_from_bits(std::uint64_t bits, const NumberFormat& format) {
  if constexpr (std::is_floating_point_v<T>) {
    if constexpr (sizeof(T) >= sizeof(double)) {
      if (format.is_float() && format.bits == 64) return load_native<double>(&bits);
    }
    if (format.is_float()) {
      const std::uint32_t wide = widen_float(static_cast<std::uint32_t>(bits), format);
      return static_cast<T>(load_native<float>(&wide));
    }
  }
  if (format.kind != NumberKind::signed_integer) return static_cast<T>(bits);
  const std::uint64_t sign_bit = std::uint64_t{1} << (format.bits - 1);
  return static_cast<T>(static_cast<std::int64_t>((bits ^ sign_bit) - sign_bit));
}

}  // namespace tfgraph_lite::detail
