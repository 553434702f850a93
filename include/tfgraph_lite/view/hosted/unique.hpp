#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

namespace tfgraph_lite {

/// The entries of a map, such as `node.attrs()` or `meta_graph.signatures()`, as protobuf sees them: one for each key,
/// the last that is stored. Sorted by key.
template <class Entries>
std::vector<typename Entries::value_type> unique_entries(const Entries& entries) {
  std::vector<typename Entries::value_type> stored;
  std::map<std::string_view, std::size_t> last;
  for (const auto& entry : entries) {
    const auto [place, is_new] = last.try_emplace(entry.key(), stored.size());
    if (is_new) stored.emplace_back();
    stored[place->second] = entry;
  }
  std::vector<typename Entries::value_type> sorted;
  sorted.reserve(stored.size());
  for (const auto& [key, index] : last) sorted.push_back(stored[index]);
  return sorted;
}

}  // namespace tfgraph_lite
