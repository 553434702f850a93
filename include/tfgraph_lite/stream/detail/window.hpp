#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite::detail {

/// Copies bytes to another buffer, or towards the start of their own. The loop is a twentieth the size of `memmove`.
inline void copy_down(std::byte* to, const std::byte* from, std::size_t size) {
  if constexpr (kFastPaths) {
    std::memmove(to, from, size);
  } else {
    for (std::size_t i = 0; i < size; ++i) to[i] = from[i];
  }
}

/// Where a stream gathers an item that spans chunks. What does not fit is still counted, so that the error can give
/// the size needed.
class Window {
 public:
  /// Gives a buffer of at least `size` bytes that starts with the present one's contents.
  using Grow = Span<std::byte> (*)(void* owner, std::size_t size);

  Window() = default;
  explicit Window(Span<std::byte> buffer) : buffer_(buffer), limit_(buffer.size()) {}
  Window(Grow grow, void* owner, std::size_t limit) : limit_(limit), grow_(grow), owner_(owner) {}

  std::uint64_t size() const { return size_; }
  std::size_t limit() const { return limit_; }
  bool overflowed() const { return size_ > limit_; }
  bool has_room_for(std::uint64_t more) const { return size_ + more <= limit_; }

  std::byte* data() const { return buffer_.data(); }
  /// Not to be used once the window has overflowed.
  Bytes bytes() const { return {buffer_.data(), static_cast<std::size_t>(size_)}; }

  /// What is appended may lie further on in the window itself.
  void append(const std::byte* more, std::size_t count) {
    const auto start = static_cast<std::size_t>(size_);
    size_ += count;
    if (count == 0 || overflowed()) return;
    if (start + count > buffer_.size()) buffer_ = grow_(owner_, start + count);
    copy_down(buffer_.data() + start, more, count);
  }
  [[gnu::always_inline]] void append(Bytes more) { append(more.data(), more.size()); }

  void clear() { size_ = 0; }
  void keep_first(std::uint64_t count) {
    if (count < size_) size_ = count;
  }

 private:
  Span<std::byte> buffer_;
  std::uint64_t size_ = 0;
  std::size_t limit_ = 0;
  Grow grow_ = nullptr;
  void* owner_ = nullptr;
};

}  // namespace tfgraph_lite::detail
