#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/printable.hpp"

namespace tfgraph_lite {

/// Appends `text` as a JSON string that is also harmless to a terminal. A byte that is not UTF-8 becomes U+FFFD.
inline void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const std::size_t size = detail::utf8_character_size(text);
    const std::string_view character = detail::head(text, size == 0 ? 1 : size);
    text.remove_prefix(character.size());
    if (size != 0 && !detail::is_control_character(character)) {
      if (character == "\"" || character == "\\") out += '\\';
      out += character;
      continue;
    }
    std::uint32_t code =
        size == 0 ? 0xfffd : static_cast<unsigned char>(character[0]) & (size == 1 ? 0x7fU : 0x7fU >> size);
    for (const char c : detail::tail(character, 1)) code = code << 6 | (static_cast<unsigned char>(c) & 0x3fU);
    out += "\\u";
    for (int shift = 12; shift >= 0; shift -= 4) out += detail::kHexDigits[code >> shift & 15];
  }
  out += '"';
}

}  // namespace tfgraph_lite
