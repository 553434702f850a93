#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>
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

/// The double nearest to a well-formed decimal that has no sign. `strtod` takes its decimal point from the locale, so
/// it is given none: 1.25e3 goes to it as 125e1.
inline double read_decimal(std::string_view decimal) {
  constexpr std::int64_t kBeyondAnyText = std::int64_t{1} << 56;
  std::string plain;
  std::int64_t places = 0, power = 0;
  std::size_t at = 0;
  for (bool is_fraction = false; at < decimal.size() && (decimal[at] | 0x20) != 'e'; ++at) {
    if (is_fraction) ++places;
    if (decimal[at] == '.') is_fraction = true;
    if (decimal[at] != '.') plain += decimal[at];
  }
  const std::string_view exponent = tail(decimal, at + 1);
  for (const char c : exponent) {
    if (c >= '0') power = std::min(power * 10 + (c - '0'), kBeyondAnyText);
  }
  plain += 'e';
  plain += std::to_string((starts_with(exponent, "-") ? -power : power) - places);
  return std::strtod(plain.c_str(), nullptr);
}

/// Takes a number such as `-1.5e3`, `inf` or `nan` off the front of `text`. False if there is none, or if it is out of
/// a double's range.
inline bool take_real(std::string_view& text, double& value) {
  const bool is_negative = starts_with(text, "-");
  const std::string_view rest = tail(text, is_negative ? 1 : 0);
  const auto skip_digits = [&](std::size_t at) {
    return std::min(rest.find_first_not_of("0123456789", at), rest.size());
  };
  const auto is_at = [&](std::size_t at, std::string_view word) {
    const std::string_view found = head(tail(rest, at), word.size());
    return std::equal(word.begin(), word.end(), found.begin(), found.end(),
                      [](char a, char b) { return a == (b | 0x20); });
  };
  std::size_t size = is_at(0, "infinity") ? 8 : is_at(0, "inf") || is_at(0, "nan") ? 3 : 0;
  if (size != 0) {
    value = is_at(0, "nan") ? std::numeric_limits<double>::quiet_NaN() : kDoubleInfinity;
  } else {
    size = skip_digits(0);
    if (starts_with(tail(rest, size), ".")) size = skip_digits(size + 1);
    const std::string_view digits = head(rest, size);
    if (digits.empty() || digits == ".") return false;
    const std::size_t power = size + (head(rest, size + 2).find_first_of("+-", size) == size + 1 ? 2 : 1);
    if (is_at(size, "e") && skip_digits(power) > power) size = skip_digits(power);
    value = read_decimal(head(rest, size));
    if (value == kDoubleInfinity || (value == 0 && digits.find_first_not_of("0.") < digits.size())) return false;
  }
  if (is_negative) value = -value;
  text = tail(rest, size);
  return true;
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
