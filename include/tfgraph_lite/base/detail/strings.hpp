#pragma once

#include <cstddef>
#include <string_view>

// Unlike `std::string_view::substr`, nothing here refers to an exception, which firmware would have to link.
namespace tfgraph_lite::detail {

/// The first `count` characters, or all if there are fewer.
constexpr std::string_view head(std::string_view text, std::size_t count) {
  return {text.data(), count < text.size() ? count : text.size()};
}

/// What follows the first `count` characters.
constexpr std::string_view tail(std::string_view text, std::size_t count) {
  text.remove_prefix(head(text, count).size());
  return text;
}

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return head(text, prefix.size()) == prefix;
}

constexpr bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && tail(text, text.size() - suffix.size()) == suffix;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace tfgraph_lite::detail
