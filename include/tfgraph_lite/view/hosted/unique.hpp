#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

namespace detail {

/// The place of each key's last use, in order of key.
std::vector<std::size_t> last_of_each(Span<const std::string_view> keys);

}  // namespace detail

/// The entries of a map, such as `node.attrs()` or `meta_graph.signatures()`, as protobuf sees them: one for each key,
/// the last that is stored. Sorted by key.
template <class Entries>
std::vector<typename Entries::value_type> unique_entries(const Entries& entries) {
  std::vector<std::string_view> keys;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): to count a map is to walk it.
  for (const auto& entry : entries) keys.push_back(entry.key());
  const std::vector<std::size_t> kept = detail::last_of_each(keys);
  std::vector<std::size_t> ranks(keys.size(), kept.size());
  for (std::size_t rank = 0; rank < kept.size(); ++rank) ranks[kept[rank]] = rank;
  std::vector<typename Entries::value_type> sorted(kept.size());
  std::size_t place = 0;
  for (const auto& entry : entries) {
    if (const std::size_t rank = ranks[place++]; rank < kept.size()) sorted[rank] = entry;
  }
  return sorted;
}

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/view/detail/hosted/unique.ipp"
#endif
