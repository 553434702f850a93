#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::vector<std::size_t> last_of_each(Span<const std::string_view> keys) {
  std::map<std::string_view, std::size_t> last;
  for (std::size_t place = 0; place < keys.size(); ++place) last[keys[place]] = place;
  std::vector<std::size_t> places;
  places.reserve(last.size());
  for (const auto& [key, place] : last) places.push_back(place);
  return places;
}

}  // namespace tfgraph_lite::detail
