#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/printable.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::string printable(std::string_view text) {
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
