#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <utility>

namespace tfgraph_lite::detail {

/// The part of `std::vector` that internal code needs, for an element type that no public vector has.
/// It compiles in a fraction of the time. Moving a `T` must not throw.
template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t count) : Array() { resize(count); }
  Array(std::size_t count, const T& value) : Array() { resize(count, value); }
  Array(std::initializer_list<T> items) : Array() { append(items.begin(), items.size()); }
  Array(const Array& other) : Array() { append(other.data(), other.size()); }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() {
    clear();
    ::operator delete(static_cast<void*>(begin_));
  }

  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  bool empty() const { return begin_ == end_; }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - begin_); }
  T* data() { return begin_; }
  const T* data() const { return begin_; }
  T* begin() { return begin_; }
  const T* begin() const { return begin_; }
  T* end() { return end_; }
  const T* end() const { return end_; }
  T& operator[](std::size_t index) { return begin_[index]; }
  const T& operator[](std::size_t index) const { return begin_[index]; }
  T& front() { return *begin_; }
  const T& front() const { return *begin_; }
  T& back() { return end_[-1]; }
  const T& back() const { return end_[-1]; }

  /// By value, so that `item` may be one of this array's own.
  void push_back(T item) { emplace_back(static_cast<T&&>(item)); }
  /// The arguments must not refer to this array's elements.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    make_room();
    new (end_) T(static_cast<Arguments&&>(arguments)...);
    return *end_++;
  }
  void insert(std::size_t index, T item) {
    push_back(static_cast<T&&>(item));
    for (T* at = end_ - 1; at != begin_ + index; --at) std::swap(at[-1], *at);
  }
  void pop_back() { (--end_)->~T(); }
  void clear() {
    while (!empty()) pop_back();
  }
  /// New elements are made from `value`, if there is one.
  template <class... Value>
  void resize(std::size_t count, const Value&... value) {
    if (count > capacity()) reserve(count < 2 * size() ? 2 * size() : count);
    while (size() > count) pop_back();
    for (T* const last = begin_ + count; end_ != last; ++end_) new (end_) T(value...);
  }
  /// After this, adding one element allocates nothing.
  void make_room() {
    if (end_ == limit_) reserve(empty() ? 1 : 2 * size());
  }
  [[gnu::noinline]] void reserve(std::size_t count) {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    if (count <= capacity()) return;
    constexpr std::size_t kMostBytes = ~std::size_t{0} / 2;  // No allocation can succeed with this.
    Array grown;
    constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    grown.begin_ = grown.end_ =
        static_cast<T*>(::operator new(count > kMostBytes / kSize ? kMostBytes : count * kSize));
    grown.limit_ = grown.begin_ + count;
    for (T& item : *this) new (grown.end_++) T(static_cast<T&&>(item));
    swap(grown);
  }
  void swap(Array& other) noexcept {
    T* const held[] = {begin_, end_, limit_};
    begin_ = other.begin_, end_ = other.end_, limit_ = other.limit_;
    other.begin_ = held[0], other.end_ = held[1], other.limit_ = held[2];
  }

 private:
  void append(const T* items, std::size_t count) {
    reserve(count);
    for (std::size_t i = 0; i < count; ++i) emplace_back(items[i]);
  }

  T *begin_ = nullptr, *end_ = nullptr, *limit_ = nullptr;
};

}  // namespace tfgraph_lite::detail
