#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::vector<std::size_t> sorted_indices(std::size_t count, IndexOrder is_before) {
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = i;
  std::sort(order.data(), order.data() + count,
            [&](std::size_t a, std::size_t b) { return a < b ? !is_before(b, a) : is_before(a, b); });
  return order;
}

TFGRAPH_LITE_DEFINE void sort_by_swaps(std::size_t count, IndexOrder is_before,
                                       FunctionRef<void(std::size_t, std::size_t)> swap) {
  if (count < 2) return;
  std::vector<std::size_t> source = sorted_indices(count, is_before);
  for (std::size_t start = 0; start < count; ++start) {
    std::size_t at = start;
    for (; source[at] != start; at = std::exchange(source[at], at)) swap(at, source[at]);
    source[at] = at;
  }
}

}  // namespace tfgraph_lite::detail
