#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/base/hosted/error_text.hpp"

namespace tfgraph {

using tfgraph_lite::in_quotes;

/// Strings, characters and integers, one after another.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  const auto append = [&out](const auto& part) {
    using Part = std::decay_t<decltype(part)>;
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      out += std::to_string(part);
    } else {
      out += part;
    }
  };
  (append(parts), ...);
  return out;
}

/// The strings of a range, with `separator` between them.
template <class Strings>
std::string joined(const Strings& strings, std::string_view separator) {
  std::string out;
  std::string_view before;
  for (const auto& text : strings) {
    out.append(before).append(text);
    before = separator;
  }
  return out;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
/// What follows the first `count` characters, if anything does.
inline std::string_view tail(std::string_view text, std::size_t count) {
  return text.substr(std::min(count, text.size()));
}

}  // namespace tfgraph
