#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/detail/character.hpp"
#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite::detail {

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
