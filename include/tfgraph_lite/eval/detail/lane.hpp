#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "tfgraph_lite/view/detail/number_format.hpp"

// One wide representation for the numbers of every dtype, so that each kernel is compiled once.
namespace tfgraph_lite::detail::eval {

/// An integer or bool as itself (a uint64 as its bits), or a float as the bits of the double that equals it.
using Lane = std::int64_t;

inline double real_of(Lane lane) { return load_native<double>(&lane); }
inline Lane lane_of(double real) { return load_native<Lane>(&real); }

/// A set of dtypes, a bit for each.
using DTypes = std::uint64_t;

constexpr DTypes only(DType dtype) {
  const auto number = static_cast<std::uint32_t>(dtype);
  return number < 64 ? DTypes{1} << number : 0;
}

inline constexpr DTypes kWideFloats = only(DType::float32) | only(DType::float64);
inline constexpr DTypes kFloats = kWideFloats | only(DType::float16) | only(DType::bfloat16);
inline constexpr DTypes kIndices = only(DType::int32) | only(DType::int64);
inline constexpr DTypes kSigned = kIndices | only(DType::int8) | only(DType::int16);
inline constexpr DTypes kIntegers =
    kSigned | only(DType::uint8) | only(DType::uint16) | only(DType::uint32) | only(DType::uint64);
inline constexpr DTypes kReals = kFloats | kIntegers;
inline constexpr DTypes kBool = only(DType::boolean);
inline constexpr DTypes kStrings = only(DType::string);
inline constexpr DTypes kAnyDType = ~DTypes{0};

/// The bits of the nearest float16 or bfloat16, ties going to the even one.
inline std::uint32_t narrow_float(float real, const NumberFormat& format) {
  const auto bits = load_native<std::uint32_t>(&real);
  const std::uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & 0x7fffffff;
  const bool is_bfloat = format.fraction_bits == 7;
  if (magnitude > 0x7f800000) return sign | (is_bfloat ? 0x7fc0U : 0x7e00U);
  if (is_bfloat) return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  if (magnitude >= 0x477ff000) return sign | 0x7c00;
  if (magnitude < 0x38800000) return sign | static_cast<std::uint32_t>(std::nearbyint(std::fabs(real) * 0x1p24F));
  return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
}

/// The bits that a tensor stores for a lane. Like TensorFlow, it rounds to the short floats by way of float32.
inline std::uint64_t bits_of(Lane lane, const NumberFormat& format) {
  if (!format.is_float() || format.bits == 64)
    return static_cast<std::uint64_t>(lane) & ~std::uint64_t{0} >> (64 - format.bits);
  const auto single = static_cast<float>(real_of(lane));
  return format.bits == 32 ? load_native<std::uint32_t>(&single) : narrow_float(single, format);
}

inline Lane from_bits(std::uint64_t bits, const NumberFormat& format) {
  return format.is_float() ? lane_of(number_from_bits<double>(bits, format)) : number_from_bits<Lane>(bits, format);
}

/// The lane as a tensor would hold it: an integer wrapped round, a float rounded.
[[gnu::noinline]] inline Lane fitted(Lane lane, const NumberFormat& format) {
  return from_bits(bits_of(lane, format), format);
}

/// TensorFlow runs its kernels with the processor set to read and write subnormal numbers as zero.
inline double flushed(double real, const NumberFormat& format) {
  return std::fabs(real) < (format.bits == 64 ? 0x1p-1022 : 0x1p-126) ? std::copysign(0.0, real) : real;
}

/// TensorFlow's Cast. Nothing for a float that the integer cannot hold, where the result depends on the processor.
[[gnu::noinline]] inline std::optional<Lane> convert(Lane lane, const NumberFormat& from, const NumberFormat& to) {
  if (!from.is_float()) {
    if (to.kind == NumberKind::boolean) return lane != 0;
    if (!to.is_float()) return fitted(lane, to);
    const auto bits = static_cast<std::uint64_t>(lane);
    const bool is_signed = from.kind == NumberKind::signed_integer;
    if (to.bits == 64) return lane_of(is_signed ? static_cast<double>(lane) : static_cast<double>(bits));
    return fitted(lane_of(is_signed ? static_cast<float>(lane) : static_cast<float>(bits)), to);
  }
  const double real = flushed(real_of(lane), from);
  if (to.kind == NumberKind::boolean) return real != 0;
  if (to.is_float() && from.bits != 64 && to.bits != 64) return fitted(lane, to);
  if (to.is_float()) return lane_of(flushed(real_of(fitted(lane_of(real), to)), to));
  const double whole = std::trunc(real);
  if (to.kind == NumberKind::signed_integer) {
    const double bound = std::ldexp(1.0, to.bits - 1);
    if (whole >= -bound && whole < bound) return static_cast<Lane>(whole);
  } else if (whole >= 0 && whole < std::ldexp(1.0, to.bits)) {
    return static_cast<Lane>(static_cast<std::uint64_t>(whole));
  }
  return std::nullopt;
}

}  // namespace tfgraph_lite::detail::eval
