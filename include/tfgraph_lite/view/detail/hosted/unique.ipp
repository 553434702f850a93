#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::vector<std::size_t> last_of_each(Span<const std::string_view> keys) {
  KeyTable distinct;  // Filled from the end.
  std::vector<std::size_t> last;
  for (std::size_t place = keys.size(); place-- > 0;) {
    if (distinct.insert(keys[place])) last.push_back(place);
  }
  std::vector<std::size_t> places = distinct.sorted();
  for (std::size_t& place : places) place = last[place];
  return places;
}

}  // namespace tfgraph_lite::detail
