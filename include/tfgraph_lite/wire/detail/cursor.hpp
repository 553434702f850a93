#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

/// One field of a message. Match on `tag`: a known number with the wrong wire type is an unknown field.
struct Field : Header {
  const std::byte* start = nullptr;  ///< Where its tag is.
  Bytes body;                        ///< Of a sized or fixed field; a group's includes its end tag.

  std::string_view text() const { return body.text(); }
  /// The field as stored, from its tag on.
  Bytes whole() const { return {start, distance(start, body.end())}; }
};

/// Walks the fields of one message, in stored order. Copy it to walk again.
///
/// A sub-message that is given twice is the concatenation of its pieces. A cursor from `merged` hides that: it keeps
/// the ends of the messages around it, and at the end of one piece looks on through them for the next.
class Cursor {
 public:
  /// A message with no fields.
  [[gnu::always_inline]] Cursor() = default;
  /// The message in `bytes`, which start `offset` bytes into the input.
  explicit Cursor(Bytes bytes, std::uint64_t offset = 0)
      : at_(bytes.begin()), end_(bytes.end()), origin_(offset - address(bytes.begin())) {}

  /// Reads the next field. False at the end, or at malformed bytes: `status` tells which.
  bool next(Field& field) { return (at_ != end_ || (depth_ != 0 && next_piece())) && read(field); }
  /// The same for a message that is known to be in one piece. A program that needs no other links less.
  bool next_in_piece(Field& field) { return at_ != end_ && read(field); }

  bool failed() const { return code_ != Errc::ok; }
  Errc code() const { return code_; }
  /// Where the next field starts, or the one that is malformed.
  std::uint64_t offset() const { return offset_of(at_); }
  Error error() const { return Error(code_, offset()); }
  Status status() const { return failed() ? error() : Status(); }
  std::uint64_t offset_of(const std::byte* at) const { return origin_ + address(at); }
  /// What is left of the current piece: all of a message that is in one piece and has not been walked.
  Bytes rest() const { return {at_, distance(at_, end_)}; }

  /// The message in `field`, an element of a repeated field or a map.
  Cursor element(const Field& field) const { return Cursor(field.body, offset_of(field.body.begin())); }

  /// The message in `field`, which `next` has just read, merged with all later fields of its number.
  Cursor merged(const Field& field) const {
    Cursor inner = *this;
    inner.merge(field);
    return inner;
  }

  /// The sub-message with this number, merged. It has no fields if absent.
  Cursor message(std::uint32_t number) const {
    Cursor walk = *this;
    for (Field field; walk.next(field);) {
      if (field.tag != sized_tag(number)) continue;
      walk.merge(field);
      break;
    }
    return walk;
  }

  /// The field with this tag that counts: the last. Its tag is 0 if absent. For checked messages only.
  Field last(std::uint32_t tag) const { return last_of(tag, tag, tag); }
  /// The same among the members of a oneof.
  Field last_of(std::uint32_t first, std::uint32_t second, std::uint32_t third) const {
    Field found;
    Cursor walk = *this;
    for (Field field; walk.next(field);) {
      if (field.tag == first || field.tag == second || field.tag == third) found = field;
    }
    return found;
  }
  std::string_view text(std::uint32_t number) const { return last(sized_tag(number)).text(); }
  std::uint64_t varint(std::uint32_t number) const { return last(varint_tag(number)).value; }

  /// Stops the walk with an error at the current place.
  bool fail(Errc code) {
    code_ = code;
    end_ = at_;
    depth_ = 0;
    return false;
  }

 private:
  static constexpr unsigned kMaxDepth = 3;  // An attr's value's tensor's shape. Repeated fields start afresh.

  static std::uint64_t address(const std::byte* at) { return reinterpret_cast<std::uintptr_t>(at); }

  bool read(Field& field) {
    const std::byte* at = at_;
    Errc code = read_header(at, end_, field);
    if (code == Errc::ok && (field.type() == WireType::start_group || field.type() == WireType::end_group)) {
      code = measure_group(at, end_, field);
    }
    if (code == Errc::truncated || field.body_size > distance(at, end_)) code = Errc::bad_length;
    if (code != Errc::ok) return fail(code);
    field.start = at_;
    field.body = Bytes(at, static_cast<std::size_t>(field.body_size));
    at_ = field.body.end();
    return true;
  }

  // Groups are always unknown fields, so this only counts their nesting. `verify` also matches their numbers.
  [[gnu::noinline]] static Errc measure_group(const std::byte* body, const std::byte* end, Header& group) {
    if (group.type() == WireType::end_group) return Errc::bad_group;
    const std::byte* at = body;
    for (std::size_t open = 1; open != 0;) {
      if (at == end) return Errc::bad_group;
      Header header;
      if (const Errc code = read_header(at, end, header); code != Errc::ok) return code;
      if (header.body_size > distance(at, end)) return Errc::bad_length;
      at += static_cast<std::size_t>(header.body_size);
      if (header.type() == WireType::start_group) ++open;
      if (header.type() == WireType::end_group) --open;
    }
    group.body_size = distance(body, at);
    return Errc::ok;
  }

  void merge(const Field& field) {
    if (depth_ == kMaxDepth || field.tag > 0xff) return void(fail(Errc::too_deep));
    tags_[depth_] = static_cast<std::uint8_t>(field.tag);
    enter(field);
  }

  void enter(const Field& field) {
    outer_ends_[depth_++] = end_;
    at_ = field.body.begin();
    end_ = field.body.end();
  }

  [[gnu::noinline]] bool next_piece() {
    const unsigned wanted_depth = depth_;
    while (at_ == end_ || depth_ != wanted_depth) {
      Field field;
      if (at_ != end_) {
        if (read(field) && field.tag == tags_[depth_]) enter(field);
      } else if (depth_ != 0) {
        end_ = outer_ends_[--depth_];
      } else {
        return false;
      }
    }
    return true;
  }

  const std::byte* at_ = nullptr;
  const std::byte* end_ = nullptr;
  const std::byte* outer_ends_[kMaxDepth] = {};
  std::uint64_t origin_ = 0;           // Added to an address, gives its offset in the input.
  std::uint8_t tags_[kMaxDepth] = {};  // The field that leads from each outer message to the next.
  std::uint8_t depth_ = 0;
  Errc code_ = Errc::ok;
};

/// Follows a oneof, or a lone sub-message, through a walk: a member merges with itself and clears any other.
struct Oneof {
  Field field;     ///< The last field of the member in force. Its tag is 0 if there is none.
  Cursor message;  ///< That member's fields, if it is a message.

  /// Takes a member that `cursor` has just read.
  void take(const Field& member) { field = member; }
  void take_message(const Cursor& cursor, const Field& member) {
    if (member.tag != field.tag) message = cursor.merged(member);
    field = member;
  }
};

}  // namespace tfgraph_lite::detail
