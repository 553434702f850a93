#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

// Snappy's raw format: the size as a varint, then literals and copies of earlier output.
namespace tfgraph_lite::detail {

/// A copy of 64 bytes takes three.
inline constexpr std::uint64_t kMostSnappyGrowth = 22;

/// Takes a little-endian number of `size` bytes off the front of `input`.
inline bool take_little_endian(std::string_view& input, std::size_t size, std::uint64_t& number) {
  if (input.size() < size) return false;
  number = 0;
  for (std::size_t i = 0; i < size; ++i) number |= std::uint64_t{static_cast<unsigned char>(input[i])} << 8 * i;
  input.remove_prefix(size);
  return true;
}

/// Takes a varint off the front of `input`.
inline bool take_varint(std::string_view& input, std::uint64_t& number) {
  const Bytes bytes = input;
  const std::byte* at = bytes.begin();
  const bool is_whole = read_varint(at, bytes.end(), number) == Errc::ok;
  input.remove_prefix(distance(bytes.begin(), at));
  return is_whole;
}

inline bool expand_snappy_literal(std::uint64_t tag, std::string_view& input, std::string& out) {
  constexpr std::uint64_t kLongestInTag = 59;
  std::uint64_t last = tag >> 2;
  if (last > kLongestInTag && !take_little_endian(input, static_cast<std::size_t>(last - kLongestInTag), last)) {
    return false;
  }
  if (last >= input.size()) return false;
  const std::string_view literal = head(input, static_cast<std::size_t>(last + 1));
  out += literal;
  input.remove_prefix(literal.size());
  return true;
}

inline bool expand_snappy_copy(std::uint64_t tag, std::string_view& input, std::string& out) {
  const std::uint64_t kind = tag & 3;
  std::uint64_t back = 0;
  if (!take_little_endian(input, std::size_t{1} << (kind - 1), back)) return false;
  if (kind == 1) back |= tag >> 5 << 8;
  if (back == 0 || back > out.size()) return false;
  const std::uint64_t length = kind == 1 ? 4 + (tag >> 2 & 7) : 1 + (tag >> 2);
  if (back >= length) {
    out.append(out, out.size() - static_cast<std::size_t>(back), static_cast<std::size_t>(length));
    return true;
  }
  for (std::uint64_t i = 0; i < length; ++i) out += out[out.size() - static_cast<std::size_t>(back)];
  return true;
}

/// Replaces `out`. False for malformed input.
inline bool expand_snappy(std::string_view input, std::string& out) {
  out.clear();
  std::uint64_t size = 0;
  if (!take_varint(input, size) || size > input.size() * kMostSnappyGrowth) return false;
  out.reserve(static_cast<std::size_t>(size));
  for (std::uint64_t tag = 0; out.size() <= size && take_little_endian(input, 1, tag);) {
    if (!((tag & 3) == 0 ? expand_snappy_literal(tag, input, out) : expand_snappy_copy(tag, input, out))) return false;
  }
  return out.size() == size;
}

}  // namespace tfgraph_lite::detail
