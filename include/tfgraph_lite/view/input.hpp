#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "tfgraph_lite/base/strings.hpp"

namespace tfgraph_lite {

/// The port of a control edge, which carries no tensor.
inline constexpr std::int32_t kControlPort = -1;

/// An input or a tensor's name, taken apart.
struct InputName {
  std::string_view node;
  std::int32_t port = 0;      ///< `kControlPort` for `^node`. Counts within `argument` if there is one.
  std::string_view argument;  ///< Only in a function: the output argument in `node:argument:0`.
};

/// Takes apart `node`, `node:1` or `^node`. A port too large for its type becomes the largest there is.
constexpr InputName parse_input(std::string_view text) {
  const bool is_control = !text.empty() && text.front() == '^';
  text.remove_prefix(is_control ? 1 : 0);
  std::size_t digits_start = text.size();
  while (digits_start > 0 && detail::is_digit(text[digits_start - 1])) --digits_start;
  std::int32_t port = 0;
  if (digits_start != text.size() && digits_start > 1 && text[digits_start - 1] == ':') {
    constexpr std::int32_t kLargest = std::numeric_limits<std::int32_t>::max();
    for (const char digit : detail::tail(text, digits_start)) {
      port = port >= kLargest / 10 ? kLargest : port * 10 + (digit - '0');
    }
    text = detail::head(text, digits_start - 1);
  }
  return {text, is_control ? kControlPort : port, {}};
}

/// Takes apart an input inside a function: the function's argument `x`, `node:argument:1` or `^node`.
constexpr InputName parse_function_input(std::string_view text) {
  const InputName plain = parse_input(text);
  const std::size_t colon = plain.node.find(':');
  if (colon == std::string_view::npos) return plain;
  return {detail::head(plain.node, colon), plain.port, detail::tail(plain.node, colon + 1)};
}

}  // namespace tfgraph_lite
