#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/error.hpp"
#include "tfgraph_lite/base/span.hpp"

// The smallest pieces of protobuf's encoding: varints, and the header in front of each field's body.
namespace tfgraph_lite::detail {

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, sized = 2, start_group = 3, end_group = 4, fixed32 = 5 };

inline constexpr unsigned kMaxVarintSize = 10;
inline constexpr unsigned kMaxTagSize = 5;
inline constexpr unsigned kMaxLengthSize = 5;
inline constexpr unsigned kMaxHeaderSize = kMaxTagSize + kMaxVarintSize;

/// Every map is a repeated message with these two fields.
struct MapEntry {
  enum : std::uint32_t { key = 1, value = 2 };
};

constexpr std::uint32_t make_tag(std::uint32_t number, WireType type) {
  return number << 3 | static_cast<std::uint32_t>(type);
}
constexpr std::uint32_t sized_tag(std::uint32_t number) { return make_tag(number, WireType::sized); }
constexpr std::uint32_t varint_tag(std::uint32_t number) { return make_tag(number, WireType::varint); }

[[gnu::noinline]] inline Errc read_long_varint(const std::byte*& at, const std::byte* end, std::uint64_t& value,
                                               unsigned max_size) {
  value = 0;
  for (unsigned shift = 0; shift < 7 * max_size; shift += 7) {
    if (at == end) return Errc::truncated;
    const unsigned byte = to_unsigned(*at++);
    value |= std::uint64_t{byte & 0x7f} << shift;
    if (byte < 0x80) return Errc::ok;
  }
  return Errc::bad_varint;
}

/// Reads a varint and moves `at` past it. As in libprotobuf, padding is allowed and bits past 64 are dropped.
inline Errc read_varint(const std::byte*& at, const std::byte* end, std::uint64_t& value,
                        unsigned max_size = kMaxVarintSize) {
  if constexpr (!kFastPaths) return read_long_varint(at, end, value, max_size);
  if (at != end && to_unsigned(*at) < 0x80) {
    value = to_unsigned(*at++);
    return Errc::ok;
  }
  const std::byte* moved = at;  // Copies, so that the caller's variables can stay in registers.
  std::uint64_t read = 0;
  const Errc code = read_long_varint(moved, end, read, max_size);
  at = moved;
  value = read;
  return code;
}

/// A field up to its body: the tag, then a varint's value or a sized field's length.
struct Header {
  std::uint32_t tag = 0;
  std::uint64_t value = 0;      ///< Of a varint field.
  std::uint64_t body_size = 0;  ///< Of a sized or fixed field.

  std::uint32_t number() const { return tag >> 3; }
  WireType type() const { return static_cast<WireType>(tag & 7); }
};

/// Reads a header and moves `at` past it. The body is not checked to be there.
inline Errc read_header(const std::byte*& at, const std::byte* end, Header& header) {
  std::uint64_t tag = 0;
  const Errc code = read_varint(at, end, tag, kMaxTagSize);
  if (code != Errc::ok) return code == Errc::truncated ? code : Errc::bad_tag;
  header = {static_cast<std::uint32_t>(tag)};
  if (header.number() == 0) return Errc::bad_tag;
  switch (header.type()) {
    case WireType::sized:
      return read_varint(at, end, header.body_size, kMaxLengthSize);
    case WireType::varint:
      return read_varint(at, end, header.value);
    case WireType::fixed32:
      header.body_size = 4;
      return Errc::ok;
    case WireType::fixed64:
      header.body_size = 8;
      return Errc::ok;
    case WireType::start_group:
    case WireType::end_group:
      return Errc::ok;
  }
  return Errc::bad_tag;
}

/// The fast path for a sized field with a one-byte tag and a body under 16 KiB. If such a field with this tag lies
/// wholly before `end`, gives its body and moves `at` past it. Otherwise changes nothing.
[[gnu::always_inline]] inline bool take_short_field(const std::byte*& at, const std::byte* end, std::uint32_t tag,
                                                    Bytes& body) {
  if (end - at < 2 || to_unsigned(at[0]) != tag) return false;
  std::size_t size = to_unsigned(at[1]);
  const std::byte* start = at + 2;
  if (size >= 0x80) {
    if (start == end || to_unsigned(*start) >= 0x80) return false;
    size += (std::size_t{to_unsigned(*start++)} << 7) - 0x80;
  }
  if (size > distance(start, end)) return false;
  body = Bytes(start, size);
  at = start + size;
  return true;
}

/// The same fast path for a whole message. Its place counts up to 0 at the message's end, so one comparison bounds both
/// a header and the body before it. A body is therefore only known to lie inside the message once `is_done` holds.
class ShortFields {
 public:
  explicit ShortFields(Bytes message) : end_(message.end()), at_(-static_cast<std::ptrdiff_t>(message.size())) {}

  [[gnu::always_inline]] bool take(std::uint32_t number, Bytes& body) {
    if (at_ > -2 || to_unsigned(end_[at_]) != sized_tag(number)) return false;
    auto size = static_cast<std::ptrdiff_t>(to_unsigned(end_[at_ + 1]));
    if (rarely(size >= 0x80)) {
      if (at_ == -2 || to_unsigned(end_[at_ + 2]) >= 0x80) return false;
      size += static_cast<std::ptrdiff_t>(to_unsigned(end_[at_ + 2]) << 7) - 0x80;
      ++at_;
    }
    body = Bytes(end_ + at_ + 2, static_cast<std::size_t>(size));
    at_ += size + 2;
    return true;
  }

  bool is_done() const { return at_ == 0; }
  /// Where the next field starts, counted from the message's end.
  std::ptrdiff_t place() const { return at_; }

 private:
  const std::byte* end_;
  std::ptrdiff_t at_;
};

/// The fast path for a map entry that is a short key and then a short value.
inline bool read_usual_key(Bytes entry, Bytes& key) {
  ShortFields fields(entry);
  Bytes value;
  return fields.take(MapEntry::key, key) && fields.take(MapEntry::value, value) && fields.is_done();
}

constexpr unsigned varint_size(std::uint64_t value) {
  unsigned size = 1;
  for (; value >= 0x80; value >>= 7) ++size;
  return size;
}

/// Writes a varint of exactly `size` bytes, padded if that is more than `varint_size(value)`.
inline void write_varint(std::byte* to, std::uint64_t value, unsigned size) {
  for (unsigned i = 0; i < size; ++i, value >>= 7) {
    to[i] = static_cast<std::byte>((value & 0x7f) | (i + 1 < size ? 0x80 : 0));
  }
}

}  // namespace tfgraph_lite::detail
