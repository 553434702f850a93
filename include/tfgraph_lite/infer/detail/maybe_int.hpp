#pragma once

#include <cstdint>
#include <string>

namespace tfgraph_lite::detail::inference {

/// An integer that may be unknown. Arithmetic never overflows: a result out of range, or a division by zero, is
/// unknown. A comparison, `!=` included, is true only where both sides are known.
class MaybeInt {
 public:
  /// Larger numbers are clamped to this, and can only be compared.
  static constexpr std::int64_t kHuge = std::int64_t{1} << 53;

  constexpr MaybeInt() = default;
  constexpr MaybeInt(std::int64_t value) : value_(value > kHuge ? kHuge : value < -kHuge ? -kHuge : value) {}

  constexpr bool known() const { return value_ != kNoValue; }
  constexpr bool exact() const { return value_ > -kHuge && value_ < kHuge; }
  /// The number, which must be known.
  constexpr std::int64_t operator*() const { return value_; }
  /// This number if it is known, or else `other`.
  constexpr MaybeInt otherwise(MaybeInt other) const { return known() ? *this : other; }
  [[gnu::noinline]] std::string text() const { return known() ? std::to_string(value_) : "?"; }

  friend constexpr bool operator==(MaybeInt a, MaybeInt b) { return a.known() && *a == *b; }
  friend constexpr bool operator!=(MaybeInt a, MaybeInt b) { return a.known() && b.known() && *a != *b; }
  friend constexpr bool operator<(MaybeInt a, MaybeInt b) { return a.known() && b.known() && *a < *b; }
  friend constexpr bool operator<=(MaybeInt a, MaybeInt b) { return a < b || a == b; }
  friend constexpr bool operator>(MaybeInt a, MaybeInt b) { return b < a; }
  friend constexpr bool operator>=(MaybeInt a, MaybeInt b) { return b <= a; }

  [[gnu::noinline]] friend constexpr MaybeInt operator+(MaybeInt a, MaybeInt b) {
    return a.exact() && b.exact() ? if_exact(*a + *b) : MaybeInt();
  }
  friend constexpr MaybeInt operator-(MaybeInt a, MaybeInt b) { return b.exact() ? a + -*b : MaybeInt(); }
  [[gnu::noinline]] friend constexpr MaybeInt operator*(MaybeInt a, MaybeInt b) {
    if (a == 0 || b == 0) return 0;
    if (!a.exact() || !b.exact()) return {};
    const double product = static_cast<double>(*a) * static_cast<double>(*b);
    return (product < 0 ? -product : product) < static_cast<double>(kHuge) ? MaybeInt(*a * *b) : MaybeInt();
  }
  /// Rounds towards zero.
  [[gnu::noinline]] friend constexpr MaybeInt operator/(MaybeInt a, MaybeInt b) {
    return a.exact() && b.exact() && *b != 0 ? MaybeInt(*a / *b) : MaybeInt();
  }
  [[gnu::noinline]] friend constexpr MaybeInt operator%(MaybeInt a, MaybeInt b) { return a - a / b * b; }

 private:
  static constexpr std::int64_t kNoValue = INT64_MIN;

  static constexpr MaybeInt if_exact(MaybeInt number) { return number.exact() ? number : MaybeInt(); }

  std::int64_t value_ = kNoValue;
};

inline constexpr MaybeInt kUnknown;

constexpr MaybeInt lesser(MaybeInt a, MaybeInt b) { return a <= b ? a : b < a ? b : kUnknown; }
constexpr MaybeInt greater(MaybeInt a, MaybeInt b) { return a >= b ? a : b > a ? b : kUnknown; }
/// `a / b` rounded up, for positive numbers.
constexpr MaybeInt divide_up(MaybeInt a, MaybeInt b) { return (a + b - 1) / b; }

}  // namespace tfgraph_lite::detail::inference
