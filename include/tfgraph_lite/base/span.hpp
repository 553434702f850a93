#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace tfgraph_lite {

/// A run of `T` that someone else owns.
template <class T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}
  template <std::size_t N>
  constexpr Span(T (&array)[N]) : data_(array), size_(N) {}
  template <class Container, class Element = std::remove_pointer_t<decltype(std::declval<Container&>().data())>,
            class = std::enable_if_t<std::is_convertible_v<Element (*)[], T (*)[]>>>
  constexpr Span(Container&& container) : data_(container.data()), size_(container.size()) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& operator[](std::size_t index) const { return data_[index]; }

  /// At most `count` elements from `first` on. Both are clamped to the span.
  constexpr Span subspan(std::size_t first, std::size_t count = ~std::size_t{0}) const {
    const std::size_t start = first < size_ ? first : size_;
    return {data_ + start, count < size_ - start ? count : size_ - start};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Read-only bytes that someone else owns. Converts from any array or container of byte-sized elements;
/// for a string literal, that includes its closing NUL.
class Bytes : public Span<const std::byte> {
 public:
  constexpr Bytes() = default;
  Bytes(const void* data, std::size_t size) : Span(static_cast<const std::byte*>(data), size) {}
  template <class T, std::size_t N, class = std::enable_if_t<sizeof(T) == 1>>
  Bytes(const T (&array)[N]) : Bytes(array, N) {}
  template <class Container, class = std::enable_if_t<sizeof(*std::declval<const Container&>().data()) == 1>>
  Bytes(const Container& container) : Bytes(container.data(), container.size()) {}

  /// The same bytes as characters.
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size()}; }
};

namespace detail {

constexpr unsigned to_unsigned(std::byte byte) { return static_cast<unsigned>(byte); }

/// The number of elements from `first` up to `last`.
template <class T>
constexpr std::size_t distance(const T* first, const T* last) {
  return static_cast<std::size_t>(last - first);
}

}  // namespace detail
}  // namespace tfgraph_lite
