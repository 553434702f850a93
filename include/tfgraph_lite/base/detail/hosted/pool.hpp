#pragma once

#include <cstddef>

#include "tfgraph_lite/base/detail/hosted/array.hpp"

namespace tfgraph_lite::detail {

/// A growing list whose elements never move.
template <class T>
class Pool {
 public:
  Pool() = default;
  Pool(Pool&& other) noexcept { items_.swap(other.items_); }
  Pool& operator=(Pool&& other) noexcept {
    items_.swap(other.items_);
    return *this;
  }
  ~Pool() {
    for (void* item : items_) delete static_cast<T*>(item);
  }

  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    items_.make_room();
    return *static_cast<T*>(items_.emplace_back(static_cast<void*>(new T(static_cast<Arguments&&>(arguments)...))));
  }

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  T& operator[](std::size_t index) { return *static_cast<T*>(items_[index]); }
  const T& operator[](std::size_t index) const { return *static_cast<const T*>(items_[index]); }

 private:
  Array<void*> items_;
};

}  // namespace tfgraph_lite::detail
