#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"

// One instance of `std::sort` for all element types, since each further one adds to every user's build.
namespace tfgraph_lite::detail {

using IndexOrder = FunctionRef<bool(std::size_t, std::size_t)>;

/// The indices below `count`, sorted stably.
std::vector<std::size_t> sorted_indices(std::size_t count, IndexOrder is_before);

/// Sorts `count` elements stably: compares them all where they lie, and then swaps them into place.
void sort_by_swaps(std::size_t count, IndexOrder is_before, FunctionRef<void(std::size_t, std::size_t)> swap);

/// Sorts a vector or span stably.
template <class Items, class Order>
void sort_by(Items&& items, const Order& is_before) {
  auto* const data = items.data();
  sort_by_swaps(
      items.size(), [&](std::size_t a, std::size_t b) { return is_before(data[a], data[b]); },
      [&](std::size_t a, std::size_t b) {
        auto held = std::move(data[a]);
        data[a] = std::move(data[b]);
        data[b] = std::move(held);
      });
}

template <class Items>
void sort_ascending(Items& items) {
  sort_by(items, [](const auto& a, const auto& b) { return a < b; });
}

/// Sorted, and each once.
template <class T>
std::vector<T> as_set(std::vector<T> items) {
  sort_ascending(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/sort.ipp"
#endif
