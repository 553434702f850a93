#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// Hands out pieces of a buffer that the caller owns, and never frees one.
/// A copy makes good scratch space: what it allocates, the original hands out again.
class Arena {
 public:
  Arena() = default;
  explicit Arena(Span<std::byte> buffer) : buffer_(buffer) {}

  /// The bytes handed out so far, padding included.
  std::size_t used() const { return used_; }

  /// `count` value-initialised elements, or `Errc::out_of_memory`.
  template <class T>
  Result<Span<T>> allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const Span<std::byte> room = rest(alignof(T));
    if (count > room.size() / sizeof(T)) {
      return Error(Errc::out_of_memory, Error::kNoOffset, used_ + alignof(T) - 1 + std::uint64_t{count} * sizeof(T));
    }
    for (std::size_t i = 0; i < count; ++i) new (room.data() + i * sizeof(T)) T();
    use_up_to(room.data() + count * sizeof(T));
    return Span<T>(reinterpret_cast<T*>(room.data()), count);
  }

  /// All that is free, aligned to a power of two, for work of unknown size. Keep some of it with `use_up_to`.
  Span<std::byte> rest(std::size_t alignment) const {
    const auto address = reinterpret_cast<std::uintptr_t>(buffer_.data() + used_);
    return buffer_.subspan(used_ + (-address & (alignment - 1)));
  }

  /// Counts the buffer as handed out up to `end`, which lies in `rest()`.
  void use_up_to(const std::byte* end) { used_ = detail::distance<std::byte>(buffer_.data(), end); }

 private:
  Span<std::byte> buffer_;
  std::size_t used_ = 0;
};

}  // namespace tfgraph_lite
