#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

/// Wire bytes that are written in one pass, before the length of any field is known.
class WireBuffer {
 public:
  explicit WireBuffer(std::size_t likely_size) { bytes_.reserve(likely_size); }

  std::size_t size() const { return size_; }
  /// What was written from `start` on.
  Bytes from(std::size_t start) const { return {bytes_.data() + start, size_ - start}; }
  void cut_to(std::size_t size) { size_ = size; }

  /// Adds bytes for the caller to fill.
  [[gnu::always_inline]] std::byte* extend(std::size_t count) {
    const std::size_t start = std::exchange(size_, size_ + count);
    if (size_ > bytes_.size()) grow();
    return address(start);
  }
  void add(char byte) { *extend(1) = static_cast<std::byte>(byte); }
  void add(std::string_view text) { std::memcpy(extend(text.size()), text.data(), text.size()); }
  void add_varint(std::uint64_t value) {
    if (value < 0x80) return add(static_cast<char>(value));
    const unsigned size = varint_size(value);
    write_varint(extend(size), value, size);
  }
  /// One number, without a tag.
  void add_number(WireType type, std::uint64_t bits) {
    if (type == WireType::varint) return add_varint(bits);
    for (unsigned shift = 0; shift < (type == WireType::fixed32 ? 32U : 64U); shift += 8) {
      add(static_cast<char>(bits >> shift));
    }
  }

  /// Starts a sized field, and gives where its body starts, for `close`.
  [[gnu::always_inline]] std::size_t open(std::uint32_t number) {
    const unsigned tag_size = number < 16 ? 1 : varint_size(sized_tag(number));
    std::byte* const tag = extend(tag_size + 1);
    *tag = static_cast<std::byte>(sized_tag(number));
    if (tag_size != 1) write_varint(tag, sized_tag(number), tag_size);
    return size_;
  }
  /// Ends the field. Its body moves up if its length takes more than one byte.
  [[gnu::always_inline]] void close(std::size_t start) {
    const std::size_t length = size_ - start;
    if (length >= 0x80) return close_long(start, length);
    bytes_[start - 1] = static_cast<char>(length);
  }

  std::string take() {
    bytes_.resize(size_);
    return std::move(bytes_);
  }

 private:
  std::byte* address(std::size_t offset) { return reinterpret_cast<std::byte*>(bytes_.data()) + offset; }

  [[gnu::noinline]] void close_long(std::size_t start, std::size_t length) {
    const unsigned width = varint_size(length);
    extend(width - 1);
    std::memmove(address(start + width - 1), address(start), length);
    write_varint(address(start - 1), length, width);
  }

  [[gnu::noinline]] void grow() {
    note_progress();
    bytes_.resize(size_ + (size_ < 8192 ? size_ : 8192));
  }

  std::string bytes_;  // Somewhat longer than what was written.
  std::size_t size_ = 0;
};

}  // namespace tfgraph_lite::detail
