#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::vector<std::size_t> last_of_each(Span<const std::string_view> keys) {
  std::vector<std::size_t> places =
      sorted_indices(keys.size(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  std::size_t kept = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i + 1 == places.size() || keys[places[i]] != keys[places[i + 1]]) places[kept++] = places[i];
  }
  places.resize(kept);
  return places;
}

}  // namespace tfgraph_lite::detail
