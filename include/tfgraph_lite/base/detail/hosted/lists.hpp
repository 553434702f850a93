#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"

// Small questions about ranges, and about text that is a list of words.
namespace tfgraph_lite::detail {

template <class Items, class Test>
bool any_of(const Items& items, const Test& test) {
  return std::any_of(items.begin(), items.end(), test);
}

template <class Items, class Test>
bool all_of(const Items& items, const Test& test) {
  return std::all_of(items.begin(), items.end(), test);
}

template <class Item, class Items>
bool is_in(const Item& item, const Items& items) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// Whether `word` is one of `words`, which are separated by spaces.
inline bool is_among(std::string_view word, std::string_view words) {
  for (std::size_t at = 0; !word.empty() && (at = words.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return !contains(word, " ");
  }
  return false;
}

/// Takes what comes before the next `separator` off the front of `text`.
inline std::string_view next_part(std::string_view& text, char separator) {
  const std::string_view part = head(text, text.find(separator));
  text = tail(text, part.size() + 1);
  return part;
}

inline bool is_decimal(std::string_view text) { return !text.empty() && all_of(text, is_digit); }

inline std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace tfgraph_lite::detail
