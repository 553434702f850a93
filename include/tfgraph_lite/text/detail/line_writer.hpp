#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/text/detail/characters.hpp"
#include "tfgraph_lite/text/detail/escapes.hpp"
#include "tfgraph_lite/text/detail/floats.hpp"
#include "tfgraph_lite/text/detail/names.hpp"

namespace tfgraph_lite::detail {

/// Writes the lines of text format to a sink, through a buffer of fixed size.
class LineWriter {
 public:
  /// All strings to be written must lie in `source`.
  LineWriter(Sink& sink, Bytes source)
      : sink_(sink),
        source_end_(source.text().data() + source.size()),
        buffer_(new char[kBufferSize + kSlack]),
        at_(buffer_.get()) {}

  /// After the sink's first error, nothing more is given to it.
  const Status& status() const { return status_; }
  unsigned depth() const { return depth_; }

  [[gnu::always_inline]] void open(const FieldInfo& field) { open_at(start_line(field)); }
  void open(std::string_view label) { open_at(put(indent(), label)); }
  [[gnu::always_inline]] void close() {
    --depth_;
    at_ = put(indent(), "}\n");
  }
  void comment(std::string_view text) { at_ = put(put(indent(), text), "\n"); }

  /// A line for a numeric, boolean or enum field, from its bits on the wire.
  void number(const FieldInfo& field, std::uint64_t bits) {
    at_ = put(put_number(put(start_line(field), ": "), field, bits), "\n");
  }

  [[gnu::always_inline]] void string(const FieldInfo& field, std::string_view text) {
    char* const to = put(start_line(field), ": \"");
    at_ = put(is_short_and_plain(text) ? put(to, text) : put_escaped(to, text), "\"\n");
  }

  [[gnu::noinline]] void flush() {
    note_progress();
    if (status_ && at_ != buffer_.get()) status_ = sink_.write({buffer_.get(), distance<char>(buffer_.get(), at_)});
    at_ = buffer_.get();
  }

 private:
  static constexpr std::size_t kBufferSize = std::size_t{32} << 10;
  static constexpr std::size_t kPieceSize = 1024;
  static constexpr std::size_t kSlack =
      1024 + kLongestEscape * kPieceSize;  // The deepest indent, a name, and a value or a piece.

  void flush_if_full() {
    if (at_ >= buffer_.get() + kBufferSize) flush();
  }

  [[gnu::always_inline]] static char* put(char* to, std::string_view text) {
    std::memcpy(to, text.data(), text.size());
    return to + text.size();
  }
  [[gnu::always_inline]] static char* put(char* to, const Name& name) {
    if (name.text.size() > sizeof name.start) return put(to, name.text);
    std::memcpy(to, name.start, sizeof name.start);
    return to + name.text.size();
  }

  [[gnu::always_inline]] char* indent() {
    flush_if_full();
    char* const start = at_;
    const std::size_t width = std::size_t{2} * depth_;
    std::memset(start, ' ', 16);
    if (width > 16) std::memset(start, ' ', width);
    return start + width;
  }
  [[gnu::always_inline]] char* start_line(const FieldInfo& field) { return put(indent(), name_of(field)); }

  [[gnu::always_inline]] void open_at(char* to) {
    at_ = put(to, " {\n");
    ++depth_;
  }

  // Looks on to a whole number of blocks where the source allows, which is quicker than stopping at the end.
  [[gnu::always_inline]] bool is_short_and_plain(std::string_view text) const {
    const std::size_t reach = std::min((text.size() + 15) / 16 * 16, distance(text.data(), source_end_));
    return text.size() <= kPieceSize &&
           skip_run<PlainCharacters>(text.data(), text.data() + reach) >= text.data() + text.size();
  }

  template <class Integer>
  static char* put_integer(char* to, Integer value) {
    return std::to_chars(to, to + kLongestNumber, value).ptr;
  }

  static char* put_number(char* to, const FieldInfo& field, std::uint64_t bits) {
    switch (field.type) {
      case FieldType::float32:
      case FieldType::float64:
        return write_float(to, bits, field.type == FieldType::float64);
      case FieldType::boolean:
        return bits != 0 ? put(to, "true") : put(to, "false");
      case FieldType::enumeration:
        for (const EnumValueInfo& value : enum_info(field.enumeration).values) {
          if (value.number == static_cast<std::int32_t>(bits)) return put(to, name_of(value));
        }
        [[fallthrough]];
      case FieldType::int32:
        return put_integer<std::int64_t>(to, static_cast<std::int32_t>(bits));
      case FieldType::sint64:
        bits = bits >> 1 ^ (0 - (bits & 1));
        [[fallthrough]];
      case FieldType::int64:
        return put_integer(to, static_cast<std::int64_t>(bits));
      case FieldType::uint32:
        return put_integer(to, bits & UINT32_MAX);
      default:
        return put_integer(to, bits);
    }
  }

  [[gnu::noinline]] char* put_escaped(char* to, std::string_view text) {
    for (; !text.empty() && status_; text = tail(text, kPieceSize)) {
      at_ = escape(head(text, kPieceSize), to);
      flush_if_full();
      to = at_;
    }
    return to;
  }

  Sink& sink_;
  const char* source_end_;
  std::unique_ptr<char[]> buffer_;
  char* at_;
  unsigned depth_ = 0;
  Status status_;
};

}  // namespace tfgraph_lite::detail
