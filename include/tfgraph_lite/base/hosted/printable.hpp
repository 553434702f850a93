#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/character.hpp"
#include "tfgraph_lite/base/detail/strings.hpp"

namespace tfgraph_lite {

namespace detail {

inline constexpr std::string_view kHexDigits = "0123456789abcdef";

/// Whether a UTF-8 character can move a terminal's cursor or reorder its text: the C0 and C1 controls, the line
/// separators and the direction overrides.
inline bool is_control_character(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  if (character.size() == 1) return character[0] < ' ' || character[0] == '\x7f';
  // NOLINTBEGIN(misc-misleading-bidirectional): these are the bounds of what gets escaped.
  return within("\xc2\x80", "\xc2\x9f") || within("\xe2\x80\xa8", "\xe2\x80\xae") ||
         within("\xe2\x81\xa6", "\xe2\x81\xa9");
  // NOLINTEND(misc-misleading-bidirectional)
}

}  // namespace detail

/// Text from a model, made harmless to a terminal: control characters and bytes that are not UTF-8 become `\xNN`.
inline std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const std::size_t size = detail::utf8_character_size(text);
    const std::string_view character = detail::head(text, size == 0 ? 1 : size);
    text.remove_prefix(character.size());
    if (size != 0 && !detail::is_control_character(character)) {
      out += character;
      continue;
    }
    for (const char c : character) {
      const auto byte = static_cast<unsigned char>(c);
      out += {'\\', 'x', detail::kHexDigits[byte >> 4U], detail::kHexDigits[byte & 15U]};
    }
  }
  return out;
}

}  // namespace tfgraph_lite
