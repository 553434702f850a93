#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/range.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"

namespace tfgraph_lite {
namespace detail {

/// The elements of a repeated field of numbers, whether packed, unpacked or both.
template <class T>
class Numbers {
 public:
  using Value = T;

  Numbers() = default;
  Numbers(const Cursor& message, std::uint32_t number) : cursor_(message), number_(number) {}

  bool next(T& value) {
    for (Field field; at_ == end_;) {
      if (!cursor_.next(field)) return false;
      if (field.tag != sized_tag(number_) && field.tag != make_tag(number_, kType)) continue;
      if (field.type() == WireType::varint) return convert(field.value, value);
      at_ = field.body.begin();
      end_ = field.body.end();
    }
    return next_in_run(value) || cursor_.fail(Errc::bad_packed);
  }

  Status status() const { return cursor_.status(); }

 private:
  static constexpr WireType kType = !std::is_floating_point_v<T> ? WireType::varint
                                    : sizeof(T) == 4             ? WireType::fixed32
                                                                 : WireType::fixed64;

  static bool convert(std::uint64_t varint, T& value) {
    value = static_cast<T>(varint);
    return true;
  }

  bool next_in_run(T& value) {
    if constexpr (kType == WireType::varint) {
      std::uint64_t varint = 0;
      return read_varint(at_, end_, varint) == Errc::ok && convert(varint, value);
    } else {
      if (distance(at_, end_) < sizeof(T)) return false;
      value = load_little_endian<T>(at_);
      at_ += sizeof(T);
      return true;
    }
  }

  Cursor cursor_;
  std::uint32_t number_ = 0;
  const std::byte* at_ = nullptr;  // What is left of a packed run.
  const std::byte* end_ = nullptr;
};

/// Whether a list of `T` may be a whole input that is one `T`. Only such a view pays for `Items::kSelf`.
template <class T>
inline constexpr bool kMayBeWholeInput = false;

/// The elements of a repeated field of strings, or of messages as views that are made from a `Cursor`.
template <class T>
class Items {
 public:
  using Value = T;
  /// As a field number, asks for the message itself as the only element. See `kMayBeWholeInput`.
  static constexpr std::uint32_t kSelf = ~std::uint32_t{0};

  Items() = default;
  Items(const Cursor& message, std::uint32_t number) : cursor_(message), number_(number) {}

  bool next(T& value) {
    if constexpr (kMayBeWholeInput<T>) {
      if (number_ == kSelf) {
        value = make_view<T>(cursor_);
        *this = Items();
        return true;
      }
    }
    for (Field field; cursor_.next(field);) {
      if (field.tag != sized_tag(number_)) continue;
      if constexpr (kIsText) {
        value = field.text();
      } else {
        value = make_view<T>(cursor_.element(field));
      }
      return true;
    }
    return false;
  }

  Status status() const { return cursor_.status(); }

 private:
  static constexpr bool kIsText = std::is_same_v<T, std::string_view>;

  Cursor cursor_;
  std::uint32_t number_ = 0;
};

template <class T>
using Elements = std::conditional_t<std::is_class_v<T>, Items<T>, Numbers<T>>;

}  // namespace detail

/// The elements of a repeated field, decoded as they are walked.
template <class T>
using Repeated = Range<detail::Elements<T>>;

namespace detail {

/// A repeated field of a message that has been checked.
template <class T>
Repeated<T> repeated(const Cursor& message, std::uint32_t number) {
  return Repeated<T>(Elements<T>(message, number));
}

}  // namespace detail
}  // namespace tfgraph_lite
