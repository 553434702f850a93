#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/detail/recent_texts.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/schema/detail/tables.hpp"
#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"
#include "tfgraph_lite/wire/detail/utf8.hpp"

namespace tfgraph_lite {
namespace detail {

inline constexpr std::size_t kMessageCount = static_cast<std::size_t>(MessageId::none);

constexpr const MessageInfo& message_info(MessageId id) { return kMessages[static_cast<std::size_t>(id)]; }
constexpr const EnumInfo& enum_info(EnumId id) { return kEnums[static_cast<std::size_t>(id)]; }

/// What a sized field's body must be. Values below `anything` are the `MessageId` of a sub-message.
enum class Body : std::uint8_t { anything = kMessageCount, utf8, varints, fixed32s, fixed64s };

constexpr Body body_of(const FieldInfo& field) {
  if (field.type == FieldType::message) return static_cast<Body>(field.message);
  if (field.type == FieldType::string) return Body::utf8;
  const WireType type = wire_type_of(field.type);
  if (type == WireType::sized || !field.is_repeated()) return Body::anything;
  return type == WireType::varint ? Body::varints : type == WireType::fixed32 ? Body::fixed32s : Body::fixed64s;
}

/// `body_of` for each field whose tag takes one byte. The last row, for unknown groups, has no fields.
struct BodyTable {
  static constexpr std::uint32_t kNumbers = 16;
  Body rows[kMessageCount + 1][kNumbers] = {};

  constexpr BodyTable() {
    for (auto& row : rows) {
      for (Body& body : row) body = Body::anything;
    }
    for (std::size_t id = 0; id < kMessageCount; ++id) {
      for (const FieldInfo& field : kMessages[id].fields) {
        if (field.number < kNumbers) rows[id][field.number] = body_of(field);
      }
    }
  }

  constexpr const Body* row(MessageId message) const { return rows[static_cast<std::size_t>(message)]; }

  constexpr Body at(MessageId message, std::uint32_t number) const {
    if (number < kNumbers) return row(message)[number];
    const FieldInfo* field = message == MessageId::none ? nullptr : message_info(message).find(number);
    return field == nullptr ? Body::anything : body_of(*field);
  }
};
inline constexpr BodyTable kBodies;

/// Checks a packed run of varints, which may come in pieces.
class VarintRun {
 public:
  void add(Bytes piece) {
    for (const std::byte byte : piece) {
      unfinished_ = to_unsigned(byte) < 0x80 ? 0 : unfinished_ + 1;
      too_long_ |= unfinished_ >= kMaxVarintSize;
    }
  }
  Errc finish() const { return too_long_ ? Errc::bad_varint : unfinished_ != 0 ? Errc::bad_packed : Errc::ok; }

 private:
  std::size_t unfinished_ = 0;
  bool too_long_ = false;
};

inline Errc check_fixed_run(Body body, std::uint64_t size) {
  const bool ragged = (body == Body::fixed32s && size % 4 != 0) || (body == Body::fixed64s && size % 8 != 0);
  return ragged ? Errc::bad_packed : Errc::ok;
}

/// Walks a message and all inside it, with an explicit stack.
class Verifier {
 public:
  Verifier(const Cursor& message, const Limits& limits)
      : input_(message), max_depth_(limits.max_depth < kMaxDepth ? limits.max_depth : kMaxDepth) {}

  [[gnu::noinline]] Status run(MessageId root) {
    const std::byte* at = input_.rest().begin();
    Level* level = stack_;
    *level = {at, input_.rest().end(), root, 0};
    ascii_end_ = at;
    [[maybe_unused]] SeenAttrs seen;
    while (true) {
      if constexpr (kFastPaths) skim(at, level, seen);
      while (at == level->end) {
        if (level->group_number != 0) return fail(Errc::bad_group, at, level);
        if (level-- == stack_) return {};
      }
      const std::byte* const start = at;
      Header header;
      Errc code = read_header(at, level->end, header);
      if (code == Errc::ok && header.body_size > distance(at, level->end)) code = Errc::truncated;
      if (code == Errc::ok) code = step(header, at, level);
      if (code != Errc::ok) return fail(code, start, level);
    }
  }

 private:
  static constexpr std::uint32_t kMaxDepth = 100;

  struct Level {
    const std::byte* begin;
    const std::byte* end;
    MessageId message;
    std::uint32_t group_number;  // 0 for a message.
  };

  // Attrs that have been entered, each with its depth.
  using SeenAttrs = RecentTexts<8>;

  // Most of a graph's fields lie in attrs, and most attrs are a copy of one from just before, such as its `T`.
  // A copy at the same depth is as sound as the original, whose faults would have ended the walk.
  [[gnu::always_inline]] bool is_copy(Bytes attr, const Level* level, SeenAttrs& seen) const {
    if (attr.size() >= 0x80) return false;
    const auto depth = static_cast<std::uint32_t>(level - stack_);
    if (std::uint32_t its_depth = 0; seen.find(attr.text(), its_depth) && its_depth == depth) return true;
    seen.add(attr.text(), depth);
    return false;
  }

  // The fast path. Moves over short fields, and into and out of their messages, up to one that `step` must judge.
  [[gnu::always_inline]] void skim(const std::byte*& at, Level*& level, SeenAttrs& seen) {
    const Level* const deepest = stack_ + max_depth_;
    const std::byte* end = level->end;
    const Body* bodies = kBodies.row(level->message);
    while (true) {
      Bytes body;
      if (at == end) {
        if (level == stack_ || level->group_number != 0) return;
        --level;
        end = level->end;
        bodies = kBodies.row(level->message);
        continue;
      }
      const std::uint32_t tag = to_unsigned(*at);
      const std::byte* next = at;
      if (!is_short_tag(tag, WireType::sized) || !take_short_field(next, end, tag, body)) {
        if (end - at < 2 || !is_small_number(at)) return;
        at += 2;
        continue;
      }
      const Body kind = bodies[tag >> 3];
      if (kind == Body::utf8) {
        if (check_text(body) != Errc::ok) return;
      } else if (kind < Body::anything) {
        if (level == deepest) return;
        const bool is_done = static_cast<MessageId>(kind) == MessageId::node_def_attr_entry
                                 ? is_copy(body, level, seen)
                                 : body.size() == 2 && is_small_number(body.begin());
        if (!is_done) {
          next = body.begin();
          end = body.end();
          *++level = {next, end, static_cast<MessageId>(kind), 0};
          bodies = kBodies.row(static_cast<MessageId>(kind));
        }
      } else if (kind != Body::anything) {
        return;
      }
      at = next;
    }
  }

  [[gnu::always_inline]] static bool is_short_tag(std::uint32_t byte, WireType type) {
    return (byte & 0x87) == make_tag(0, type) && byte >= 8;
  }

  // Whether these two bytes are a whole varint field.
  [[gnu::always_inline]] static bool is_small_number(const std::byte* at) {
    return is_short_tag(to_unsigned(at[0]), WireType::varint) && to_unsigned(at[1]) < 0x80;
  }

  // Checks the field whose body starts at `at`, and moves past it or into it.
  Errc step(const Header& header, const std::byte*& at, Level*& level) {
    const Bytes body(at, static_cast<std::size_t>(header.body_size));
    if (header.type() == WireType::sized) {
      const Body kind = kBodies.at(level->message, header.number());
      if (kind < Body::anything) return push({at, body.end(), static_cast<MessageId>(kind), 0}, level);
      at = body.end();
      return kind == Body::utf8 ? check_text(body) : check_run(kind, body);
    }
    at = body.end();
    if (header.type() == WireType::start_group) return push({at, level->end, MessageId::none, header.number()}, level);
    if (header.type() == WireType::end_group) {
      if (header.number() != level->group_number) return Errc::bad_group;
      --level;
    }
    return Errc::ok;
  }

  Errc push(const Level& inner, Level*& level) {
    if (level == stack_ + max_depth_) return Errc::too_deep;
    *++level = inner;
    return Errc::ok;
  }

  // Tags and short lengths are ASCII too, so one look ahead clears all the strings of a typical node.
  [[gnu::always_inline]] Errc check_text(Bytes text) { return text.end() <= ascii_end_ ? Errc::ok : look_ahead(text); }
  [[gnu::noinline]] Errc look_ahead(Bytes text) {
    read_ahead(text.begin());
    ascii_end_ = skip_ascii(text.begin(), input_.rest().end());
    return text.end() <= ascii_end_ || is_utf8(text) ? Errc::ok : Errc::bad_utf8;
  }

  static Errc check_run(Body kind, Bytes body) {
    if (kind != Body::varints) return check_fixed_run(kind, body.size());
    VarintRun run;
    run.add(body);
    return run.finish();
  }

  [[gnu::noinline]] Error fail(Errc code, const std::byte* start, const Level* level) const {
    if (code == Errc::truncated && level == stack_) return truncated(start);
    Error error(code == Errc::truncated ? Errc::bad_length : code, input_.offset_of(start));
    for (; level != stack_; --level) {
      if (level->message != MessageId::node_def) continue;
      return error.in_node(Cursor({level->begin, distance(level->begin, start)}).text(pb::NodeDef::name));
    }
    return error;
  }

  Error truncated(const std::byte* at) const {
    const std::byte* const end = input_.rest().end();
    Header header;
    const bool has_length = read_header(at, end, header) == Errc::ok;
    return Error(Errc::truncated, input_.offset_of(end), has_length ? input_.offset_of(at) + header.body_size : 0);
  }

  Cursor input_;
  std::uint32_t max_depth_;
  const std::byte* ascii_end_ = nullptr;  // From the last string checked up to here, all is ASCII.
  Level stack_[kMaxDepth + 1];
};

/// Checks a message of any type in the schema, which must be in one piece.
inline Status verify_message(const Cursor& message, MessageId type, const Limits& limits = {}) {
  const std::uint64_t size = message.rest().size();
  if (size > limits.max_model_bytes || size > Limits().max_model_bytes) return Error(Errc::too_large);
  return Verifier(message, limits).run(type);
}

}  // namespace detail

/// Checks every byte of structure, accepting and rejecting what libprotobuf does. Raw weights are not read.
inline Status verify(Bytes bytes, Format format, const Limits& limits = {}) {
  return detail::verify_message(detail::Cursor(bytes), detail::root_message(format), limits);
}

/// The same, for the container that `detect_format` finds.
inline Status verify(Bytes bytes, const Limits& limits = {}) {
  const Result<Format> format = detect_format(bytes);
  return format ? verify(bytes, *format, limits) : format.error();
}

}  // namespace tfgraph_lite
