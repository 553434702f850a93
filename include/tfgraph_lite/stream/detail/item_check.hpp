#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/schema/detail/subset.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"
#include "tfgraph_lite/wire/detail/utf8.hpp"

namespace tfgraph_lite::detail {

/// Gives the verdict that `verify` would on one message inside a model, such as a signature. `Verifier` is built for
/// speed over a whole model; this is built for little flash and stack.
class ItemCheck {
 public:
  /// For a message with `depth` others around it.
  ItemCheck(const SchemaSubset& schema, unsigned depth) : schema_(schema), max_open_(kMaxDepth - depth) {}

  /// False, with the fault filled in, if the message is malformed. It must be in one piece.
  bool run(const Cursor& message, Fault& fault) {
    if (message.rest().size() > Limits().max_model_bytes) {
      fault.code = Errc::too_large;
      return false;
    }
    at_ = message.rest().begin();
    end_ = message.rest().end();
    while (at_ != end_ || open_ != 0) {
      const std::byte* const start = at_;
      if (const Errc code = at_ != end_ ? take_field() : leave_message(); code != Errc::ok) {
        fault.code = code;
        fault.offset = message.offset_of(start);
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr unsigned kMaxDepth = Limits().max_depth;
  static constexpr std::uint8_t kGroup = SchemaSubset::kGroupRow;

  Errc take_field() {
    Header header;
    const Errc code = read_header(at_, end_, header);
    if (code != Errc::ok) return code == Errc::truncated ? Errc::bad_length : code;
    if (header.body_size > distance(at_, end_)) return Errc::bad_length;
    if (header.type() == WireType::start_group) return enter(kGroup, header.number());
    if (header.type() == WireType::end_group) {
      return row_ == kGroup && leave() == header.number() ? Errc::ok : Errc::bad_group;
    }
    const Bytes body(at_, static_cast<std::size_t>(header.body_size));
    const Body kind = header.type() == WireType::sized ? schema_.at(row_, header.number()) : Body::anything;
    if (kind < Body::anything) {
      const auto after = static_cast<std::uint32_t>(distance(body.end(), end_));
      end_ = body.end();
      return enter(static_cast<std::uint8_t>(kind), after);
    }
    at_ = body.end();
    if (kind == Body::utf8) return is_utf8(body) ? Errc::ok : Errc::bad_utf8;
    if (kind != Body::varints) return check_fixed_run(kind, body.size());
    VarintRun varints;
    varints.add(body);
    return varints.finish();
  }

  Errc leave_message() {
    if (row_ == kGroup) return Errc::bad_group;
    end_ += leave();
    return Errc::ok;
  }

  [[gnu::noinline]] Errc enter(std::uint8_t row, std::uint32_t note) {
    if (open_ == max_open_) return Errc::too_deep;
    outer_rows_[open_] = row_;
    notes_[open_++] = note;
    row_ = row;
    return Errc::ok;
  }

  std::uint32_t leave() {
    row_ = outer_rows_[--open_];
    return notes_[open_];
  }

  SchemaSubset schema_;
  const std::byte* at_ = nullptr;
  const std::byte* end_ = nullptr;  // Of the innermost message.
  unsigned open_ = 0, max_open_;
  std::uint8_t row_ = SchemaSubset::kRootRow;
  std::uint8_t outer_rows_[kMaxDepth];
  std::uint32_t notes_[kMaxDepth];  // For each open group its number, and for each message the bytes that follow it.
};

/// Out of line, so that the check's stack is free again when the message is read.
[[gnu::noinline]] inline bool check_item(const Cursor& message, const SchemaSubset& schema, unsigned depth,
                                         Fault& fault) {
  return ItemCheck(schema, depth).run(message, fault);
}

}  // namespace tfgraph_lite::detail
