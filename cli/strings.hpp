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

/// A word as a POSIX shell would take it, for a command line that is suggested.
inline std::string shell_word(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }
/// What follows the first `count` characters, if anything does.
inline std::string_view tail(std::string_view text, std::size_t count) {
  return text.substr(std::min(count, text.size()));
}

}  // namespace tfgraph
