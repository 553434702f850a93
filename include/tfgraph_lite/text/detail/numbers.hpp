#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/text/detail/floats.hpp"
#include "tfgraph_lite/text/detail/names.hpp"
#include "tfgraph_lite/text/detail/scanner.hpp"

namespace tfgraph_lite::detail {

/// Reads one value of a numeric, boolean or enum field, as the bits that go on the wire.
class NumberReader {
 public:
  NumberReader(TextScanner& in, const FieldInfo& field) : in_(in), field_(field), start_(in.at()) {}

  bool read(std::uint64_t& bits) {
    switch (field_.type) {
      case FieldType::float32:
      case FieldType::float64:
        return read_float(bits);
      case FieldType::boolean:
        return is_digit(in_.peek()) ? read_integer(1, false, bits) : read_truth(bits);
      case FieldType::enumeration:
        return is_digit(in_.peek()) || in_.peek() == '-' ? read_integer(INT32_MAX, true, bits) : read_enum_name(bits);
      case FieldType::int32:
        return read_integer(INT32_MAX, true, bits);
      case FieldType::int64:
        return read_integer(INT64_MAX, true, bits);
      case FieldType::sint64:
        if (!read_integer(INT64_MAX, true, bits)) return false;
        bits = bits << 1 ^ (0 - (bits >> 63));
        return true;
      case FieldType::uint32:
      case FieldType::fixed32:
        return read_integer(UINT32_MAX, false, bits);
      default:
        return read_integer(UINT64_MAX, false, bits);
    }
  }

 private:
  char at(const char* place) const { return place < in_.end() ? *place : '\0'; }
  static char lower(char c) { return static_cast<char>(c | 0x20); }

  bool ends_number(const char* place) const { return at(place) != '.' && !is_one_of<WordCharacters>(at(place)); }

  const char* skip_digits(const char* place) const {
    while (is_digit(at(place))) ++place;
    return place;
  }

  // 16 after `0x`, 8 after any other leading zero, and otherwise 10.
  int base_of(const char* number) const {
    if (at(number) != '0') return 10;
    return lower(at(number + 1)) == 'x' ? 16 : is_digit(at(number + 1)) ? 8 : 10;
  }

  bool read_integer(std::uint64_t largest, bool is_signed, std::uint64_t& bits) {
    const bool is_negative = is_signed && in_.take('-');
    const int base = base_of(in_.at());
    const auto [stop, code] = std::from_chars(in_.at() + (base == 16 ? 2 : 0), in_.end(), bits, base);
    if (code == std::errc::invalid_argument || !ends_number(stop)) {
      return refuse(is_signed ? "a whole number" : "a whole number that is not negative");
    }
    if (code != std::errc() || bits > largest + (is_negative ? 1 : 0)) {
      return in_.fail(start_, concat(spelling(), " is out of range for ", in_quotes(field_.name)));
    }
    if (is_negative) bits = 0 - bits;
    in_.move_to(stop);
    return true;
  }

  bool read_float(std::uint64_t& bits) {
    const bool is_double = field_.type == FieldType::float64;
    const bool is_negative = in_.take('-');
    if (is_digit(in_.peek()) || (in_.peek() == '.' && is_digit(at(in_.at() + 1)))) {
      const std::string_view decimal = take_decimal();
      if (decimal.empty()) return refuse("a decimal number");
      bits = float_bits(read_decimal(decimal), is_double);
    } else {
      const std::string name = lowercase(in_.take_name());
      if (name != "nan" && name != "inf" && name != "infinity") return refuse("a number");
      bits = name == "nan" ? plain_nan(is_double) : infinity_bits(is_double);
    }
    if (is_negative) bits |= sign_bit(is_double);
    return true;
  }

  // Without its `f`, if it has one. Empty if it is malformed.
  std::string_view take_decimal() {
    const char* const first = in_.at();
    if (base_of(first) != 10) return {};
    const char* stop = skip_digits(first);
    if (at(stop) == '.') stop = skip_digits(stop + 1);
    if (lower(at(stop)) == 'e') {
      stop += at(stop + 1) == '+' || at(stop + 1) == '-' ? 2 : 1;
      if (!is_digit(at(stop))) return {};
      stop = skip_digits(stop);
    }
    const char* const next = stop + (lower(at(stop)) == 'f' ? 1 : 0);
    if (!ends_number(next)) return {};
    in_.move_to(next);
    return {first, distance(first, stop)};
  }

  bool read_truth(std::uint64_t& bits) {
    const std::string_view name = in_.take_name();
    bits = name == "true" || name == "True" || name == "t" ? 1 : 0;
    return bits != 0 || name == "false" || name == "False" || name == "f" || refuse("true or false");
  }

  bool read_enum_name(std::uint64_t& bits) {
    const EnumInfo& type = enum_info(field_.enumeration);
    const EnumValueInfo* const value = find_named(type.values, in_.rest());
    if (value == nullptr) return refuse_enum_name(type, in_.take_name());
    in_.move_to(in_.at() + name_of(*value).text.size());
    bits = static_cast<std::uint64_t>(value->number);
    return true;
  }

  [[gnu::noinline]] bool refuse_enum_name(const EnumInfo& type, std::string_view name) {
    return refuse(concat("a ", short_name(type.name)), name.empty() ? "" : nearest_named(type.values, name));
  }

  // The value as it was typed, in quotes. Empty if it is nothing like a number or a name.
  std::string spelling() const {
    const char* stop = start_;
    while (is_one_of<WordCharacters>(at(stop)) || at(stop) == '.' || at(stop) == '-' || at(stop) == '+') ++stop;
    return stop == start_ ? "" : in_quotes({start_, distance(start_, stop)});
  }

  [[gnu::noinline]] bool refuse(std::string_view wanted, std::string_view hint = {}) {
    if (spelling().empty()) return in_.fail_expecting(wanted, field_.name);
    return in_.fail_at_token(
        start_, concat("expected ", wanted, " for ", in_quotes(field_.name), ", but found ", spelling(), hint));
  }

  TextScanner& in_;
  const FieldInfo& field_;
  const char* start_;
};

}  // namespace tfgraph_lite::detail
