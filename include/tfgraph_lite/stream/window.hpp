#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite::detail {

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

  void append(Bytes more) {
    if (!more.empty() && has_room_for(more.size())) {
      const auto start = static_cast<std::size_t>(size_);
      if (start + more.size() > buffer_.size()) buffer_ = grow_(owner_, start + more.size());
      std::memmove(buffer_.data() + start, more.data(), more.size());
    }
    size_ += more.size();
  }

  void clear() { size_ = 0; }

 private:
  Span<std::byte> buffer_;
  std::uint64_t size_ = 0;
  std::size_t limit_ = 0;
  Grow grow_ = nullptr;
  void* owner_ = nullptr;
};

}  // namespace tfgraph_lite::detail
