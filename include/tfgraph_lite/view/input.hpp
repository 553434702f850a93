#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/detail/strings.hpp"

namespace tfgraph_lite {

/// The port of a control edge, which carries no tensor.
inline constexpr std::int32_t kControlPort = -1;

/// An input or a tensor's name, taken apart.
struct InputName {
  std::string_view node;
  std::int32_t port = 0;      ///< `kControlPort` for `^node`. Counts within `argument` if there is one.
  std::string_view argument;  ///< Only in a function: the output argument in `node:argument:0`.
};

namespace detail {

/// Takes `:1` off the end of `text`, if it has such an end after at least one character.
constexpr std::int32_t take_port(std::string_view& text) {
  std::size_t digits_start = text.size();
  while (digits_start > 0 && is_digit(text[digits_start - 1])) --digits_start;
  if (digits_start == text.size() || digits_start <= 1 || text[digits_start - 1] != ':') return 0;
  constexpr std::int32_t kLargest = std::numeric_limits<std::int32_t>::max();
  std::int32_t port = 0;
  for (const char digit : tail(text, digits_start)) port = port >= kLargest / 10 ? kLargest : port * 10 + (digit - '0');
  text = head(text, digits_start - 1);
  return port;
}

/// `parse_input`, inlined whatever else the compiler has to do.
[[gnu::always_inline]] constexpr InputName split_input(std::string_view text) {
  const bool is_control = !text.empty() && text.front() == '^';
  text.remove_prefix(is_control ? 1 : 0);
  // Before a port's last digit comes a digit or the colon, which follows the digits in ASCII.
  const bool may_have_port =
      !kFastPaths || text.size() < 2 || static_cast<unsigned char>(text[text.size() - 2] - '0') <= ':' - '0';
  if (!rarely(may_have_port)) return {text, is_control ? kControlPort : 0, {}};
  std::string_view node = text;
  const std::int32_t port = take_port(node);
  return {node, is_control ? kControlPort : port, {}};
}

}  // namespace detail

/// Takes apart `node`, `node:1` or `^node`. A port too large for its type becomes the largest there is.
constexpr InputName parse_input(std::string_view text) { return detail::split_input(text); }

/// Takes apart an input inside a function: the function's argument `x`, `node:argument:1` or `^node`.
constexpr InputName parse_function_input(std::string_view text) {
  const InputName plain = parse_input(text);
  const std::size_t colon = plain.node.find(':');
  if (colon == std::string_view::npos) return plain;
  return {detail::head(plain.node, colon), plain.port, detail::tail(plain.node, colon + 1)};
}

}  // namespace tfgraph_lite
