#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/span.hpp"

// Walks two lists side by side, and words what differs.
namespace tfgraph_lite::detail::diffing {

/// Many differences can share one long name, so each takes only its start.
inline std::string excerpt(std::string_view text, std::size_t longest = 1024) {
  return concat(head(text, longest), text.size() > longest ? "..." : "");
}

inline std::string became(std::string_view before, std::string_view after) {
  constexpr std::size_t kLongest = 200;
  return concat(excerpt(before, kLongest), " -> ", excerpt(after, kLongest));
}

/// Calls `take(a, b)` for each key of two lists that are sorted by `key_of`. Either is null where a list lacks the key.
template <class Entry, class KeyOf, class Take>
void for_each_key(Span<const Entry> first, Span<const Entry> second, const KeyOf& key_of, const Take& take) {
  for (const Entry *a = first.begin(), *b = second.begin(); a != first.end() || b != second.end();) {
    const int order = a == first.end() ? 1 : b == second.end() ? -1 : key_of(*a).compare(key_of(*b));
    take(order <= 0 ? a : nullptr, order >= 0 ? b : nullptr);
    if (order <= 0) ++a;
    if (order >= 0) ++b;
  }
}

/// The same for entries that have a `key()`, as `unique_entries` gives them.
template <class Entry, class Take>
void for_each_key(const std::vector<Entry>& first, const std::vector<Entry>& second, const Take& take) {
  for_each_key<Entry>(
      first, second, [](const Entry& entry) { return entry.key(); }, take);
}

}  // namespace tfgraph_lite::detail::diffing
