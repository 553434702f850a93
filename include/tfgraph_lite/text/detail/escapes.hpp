#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

// How raw bytes are written inside quotes.
namespace tfgraph_lite::detail {

inline constexpr std::string_view kEscapeLetters = "abfnrtv\\?'\"";
inline constexpr std::string_view kEscapeMeanings = "\a\b\f\n\r\t\v\\?'\"";
inline constexpr std::size_t kLongestEscape = 4;

/// How each byte is printed: the text's characters as they lie in memory, and their count in the upper half.
struct EscapeTable {
  std::uint64_t entries[256] = {};

  constexpr EscapeTable() {
    for (unsigned byte = 0; byte < 256; ++byte) {
      const char itself = static_cast<char>(byte);
      const auto digit = [byte](unsigned shift) { return static_cast<char>('0' + (byte >> shift & 7)); };
      entries[byte] = byte >= ' ' && byte < 0x7f ? entry(1, {itself}) : entry(4, {'\\', digit(6), digit(3), digit(0)});
    }
    for (const char letter : std::string_view("nrt\"'\\")) {
      entries[static_cast<unsigned char>(kEscapeMeanings[kEscapeLetters.find(letter)])] = entry(2, {'\\', letter});
    }
  }

  static constexpr std::uint64_t entry(std::uint64_t size, const char (&text)[kLongestEscape]) {
    std::uint64_t packed = size << 32;
    for (unsigned i = 0; i < kLongestEscape; ++i)
      packed |= static_cast<std::uint64_t>(text[i]) << 8 * (kLittleEndian ? i : 3 - i);
    return packed;
  }
};
inline constexpr EscapeTable kEscapes;

[[gnu::always_inline]] inline char* escape_byte(std::uint64_t byte, char* to) {
  const std::uint64_t entry = kEscapes.entries[byte & 0xff];
  const auto text = static_cast<std::uint32_t>(entry);
  std::memcpy(to, &text, sizeof text);
  return to + (entry >> 32);
}

[[gnu::always_inline]] inline char* escape_four(std::uint64_t bytes, char* to) {
  return escape_byte(bytes >> 24, escape_byte(bytes >> 16, escape_byte(bytes >> 8, escape_byte(bytes, to))));
}

/// Prints `bytes` at `to`, which needs room for the longest escape of each, and gives the end.
inline char* escape(Bytes bytes, char* to) {
  const std::byte* at = bytes.begin();
  for (; bytes.end() - at >= 8; at += 8) {  // Loading each byte between the stores takes twice as long.
    prefetch(at, 2048);
    const auto word = load_little_endian<std::uint64_t>(at);
    to = escape_four(word >> 32, escape_four(word, to));
  }
  for (; at != bytes.end(); ++at) to = escape_byte(to_unsigned(*at), to);
  return to;
}

}  // namespace tfgraph_lite::detail
