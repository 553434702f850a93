#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace tfgraph_lite::detail {

/// A growing list whose elements never move. All pools share one `std::vector`, so a new `T` is cheap to compile.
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
    if (items_.size() == items_.capacity()) items_.reserve(2 * items_.size() + 1);
    T* const item = new T(static_cast<Arguments&&>(arguments)...);
    items_.push_back(item);
    return *item;
  }

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  T& operator[](std::size_t index) { return *static_cast<T*>(items_[index]); }
  const T& operator[](std::size_t index) const { return *static_cast<const T*>(items_[index]); }

 private:
  std::vector<void*> items_;
};

}  // namespace tfgraph_lite::detail
