#pragma once

#include <cstddef>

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

}  // namespace tfgraph_lite::detail
