#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite::detail {

/// The size of the character that `text` starts with, or 0 if that is not UTF-8: cut short, longer than it need be,
/// a surrogate, or past U+10FFFF.
inline std::size_t utf8_character_size(Bytes text) {
  if (text.empty()) return 0;
  const unsigned first = to_unsigned(text[0]);
  if (first < 0x80) return 1;
  const std::size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (first < 0xc2 || first > 0xf4 || text.size() < size) return 0;
  const unsigned least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const unsigned most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (to_unsigned(text[1]) < least || to_unsigned(text[1]) > most) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((to_unsigned(text[i]) & 0xc0) != 0x80) return 0;
  }
  return size;
}

/// The first byte from `at` on that is not ASCII, or `end`. Reads a word at a time.
inline const std::byte* skip_ascii(const std::byte* at, const std::byte* end) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080;
  const auto word = [&](std::size_t index) { return load_native<std::uint64_t>(at + 8 * index); };
  if constexpr (kFastPaths) {
    while (end - at >= 32 && ((word(0) | word(1) | word(2) | word(3)) & kHighBits) == 0) at += 32;
    while (end - at >= 8 && (word(0) & kHighBits) == 0) at += 8;
  }
  while (at != end && to_unsigned(*at) < 0x80) ++at;
  return at;
}

inline bool is_utf8(Bytes text) {
  for (const std::byte* at = text.begin(); (at = skip_ascii(at, text.end())) != text.end();) {
    const std::size_t size = utf8_character_size({at, distance(at, text.end())});
    if (size == 0) return false;
    at += size;
  }
  return true;
}

}  // namespace tfgraph_lite::detail
