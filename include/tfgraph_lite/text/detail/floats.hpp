#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/detail/strings.hpp"

// Floating-point numbers as libprotobuf reads and writes them, whatever the locale.
namespace tfgraph_lite::detail {

inline constexpr double kDoubleInfinity = std::numeric_limits<double>::infinity();

// A value is passed as its bits, those of a double or else of a float.
constexpr std::uint64_t sign_bit(bool is_double) { return std::uint64_t{1} << (is_double ? 63 : 31); }
constexpr std::uint64_t infinity_bits(bool is_double) { return is_double ? 0x7ff0000000000000 : 0x7f800000; }
/// What `nan` stands for.
constexpr std::uint64_t plain_nan(bool is_double) { return is_double ? 0x7ff8000000000000 : 0x7fc00000; }
constexpr bool is_nan(std::uint64_t bits, bool is_double) {
  return (bits & ~sign_bit(is_double)) > infinity_bits(is_double);
}

/// Whether a decimal that no double can hold is too large, and not too small.
inline bool overflows(std::string_view decimal) {
  const std::string_view digits = head(decimal, decimal.find_first_of("eE"));
  std::string_view power = tail(decimal, digits.size() + 1);
  if (starts_with(power, "+")) power.remove_prefix(1);
  std::int64_t exponent = 0;
  if (std::from_chars(power.data(), power.data() + power.size(), exponent).ec == std::errc::result_out_of_range) {
    return power[0] != '-';
  }
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  return exponent > static_cast<std::int64_t>(digits.find_first_not_of("0.")) - point;
}

/// The double nearest to a well-formed decimal that has no sign.
inline double read_decimal(std::string_view decimal) {
  double value = 0;
  if (std::from_chars(decimal.data(), decimal.data() + decimal.size(), value).ec == std::errc()) return value;
  return overflows(decimal) ? kDoubleInfinity : 0;
}

/// The bits of a number without a sign, as a float or a double. A float is read as a double first.
inline std::uint64_t float_bits(double magnitude, bool is_double) {
  if (is_double) return load_native<std::uint64_t>(&magnitude);
  constexpr double kLargest = std::numeric_limits<float>::max();
  constexpr double kRoundsToLargest = 0x1.ffffffp127;
  const auto narrow =
      static_cast<float>(magnitude > kRoundsToLargest ? kDoubleInfinity : std::min(magnitude, kLargest));
  return load_native<std::uint32_t>(&narrow);
}

inline constexpr std::size_t kLongestNumber = 32;

/// Writes a float or double so that it reads back the same: with 6 or 15 digits if those do, or else 9 or 17.
inline char* write_float(char* to, std::uint64_t bits, bool is_double) {
  if (is_nan(bits, is_double)) return std::copy_n("nan", 3, to);
  const std::uint64_t unsigned_bits = bits & ~sign_bit(is_double);
  if (bits != unsigned_bits) *to++ = '-';
  if (unsigned_bits == infinity_bits(is_double)) return std::copy_n("inf", 3, to);
  const auto narrow_bits = static_cast<std::uint32_t>(unsigned_bits);
  const double magnitude = is_double ? load_native<double>(&unsigned_bits) : load_native<float>(&narrow_bits);
  const auto write = [&](int digits) {
    return std::to_chars(to, to + kLongestNumber - 1, magnitude, std::chars_format::general, digits).ptr;
  };
  if (!is_double && magnitude < std::numeric_limits<float>::min()) return write(9);
  char* const end = write(is_double ? 15 : 6);
  const double read_back = read_decimal({to, static_cast<std::size_t>(end - to)});
  return float_bits(read_back, is_double) == unsigned_bits ? end : write(is_double ? 17 : 9);
}

}  // namespace tfgraph_lite::detail
