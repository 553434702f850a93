#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/stream/detail/parts.hpp"
#include "tfgraph_lite/stream/detail/window.hpp"
#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite::detail {

/// Rebuilds a node that is larger than the window inside that window, field by field, without its payloads.
/// The result is an ordinary encoded node, so the views need not know.
class LargeNode {
 public:
  /// Tensors up to this size keep their values: the mark that replaces them would save little.
  static constexpr std::uint64_t kSmallTensor = 64;

  /// Starts on a node, or another item, whose body is at `offset` in the input.
  void begin(Window& window, std::uint64_t offset) {
    offset_ = offset;
    name_ = {};
    is_in_parts_ = false;
    window.clear();
  }

  std::uint64_t offset() const { return offset_; }
  bool is_in_parts() const { return is_in_parts_; }
  bool keeps_values() const { return keeps_values_; }
  /// The node's name and the current attr's key, as far as they have been seen.
  std::string_view name(const Window& window) const { return name_.in(window); }
  std::string_view key(const Window& window) const { return key_.in(window); }

  /// Copies the header of a field of `parent` that is kept as it is. Its body follows.
  void copy_header(Window& window, Part parent, const Header& header, Bytes encoded) {
    window.append(encoded);
    const Place body{static_cast<std::size_t>(window.size()), static_cast<std::size_t>(header.body_size)};
    if (is_node(parent) && header.tag == sized_tag(pb::NodeDef::name)) name_ = body;
    if (parent == Part::attr && header.tag == sized_tag(MapEntry::key)) key_ = body;
  }

  /// Starts an attr, its value or its tensor. Where that may shrink, leaves room to write its length at the end.
  void open(Window& window, Part part, const Header& header, Bytes encoded) {
    if (part == Part::attr) key_ = {};
    keeps_values_ = header.body_size <= kSmallTensor;
    dropped_ = false;
    const std::byte blank[1 + kMaxLengthSize] = {static_cast<std::byte>(header.tag)};
    window.append(keeps_values_ ? encoded : Bytes(blank));
    body_start(part) = keeps_values_ ? 0 : static_cast<std::size_t>(window.size());
  }

  void drop_values() { dropped_ = true; }

  /// At the end of a tensor whose values were dropped, says so.
  void mark_left_out(Window& window, Part part) const {
    if (part != Part::tensor || !dropped_) return;
    const std::uint8_t header[] = {sized_tag(pb::TensorProto::tensor_content), kLeftOutMark.size()};
    window.append(header);
    window.append({kLeftOutText, kLeftOutMark.size()});
  }

  /// Makes what the window has of an open part a whole message.
  void write_length(Window& window, Part part) {
    const std::size_t start = body_start(part);
    if (start == 0 || window.overflowed()) return;
    write_varint(window.data() + start - kMaxLengthSize, window.size() - start, kMaxLengthSize);
  }

  /// Whether to deliver what the window holds before taking this field of the node. An attr's size without its
  /// payloads is not known ahead, so one that may not fit is promised half of the window.
  static bool is_full_before(const Window& window, const Header& header, Bytes encoded) {
    if (window.overflowed() || window.size() == 0) return false;
    if (header.tag != sized_tag(pb::NodeDef::attr)) return !window.has_room_for(encoded.size() + header.body_size);
    return !window.has_room_for(header.body_size + kSmallTensor) && window.size() > window.limit() / 2;
  }

  /// Where only its tensors are wanted, drops all of the node but the name before taking this field of it.
  void keep_name(Window& window, const Header& header) {
    if (header.tag == sized_tag(pb::NodeDef::name)) name_ = {};
    window.keep_first(std::uint64_t{name_.start} + name_.size);
  }

  /// After a part has been delivered, empties the window of all but the name and the op.
  [[gnu::noinline]] void keep_head(Window& window, const NodeView& part) {
    is_in_parts_ = true;
    name_ = {};
    Cursor fields = message_of(part);
    window.clear();
    for (Field field; fields.next_in_piece(field);) {
      const bool is_name = field.tag == sized_tag(pb::NodeDef::name) && field.text().data() == part.name().data();
      const bool is_op = field.tag == sized_tag(pb::NodeDef::op) && field.text().data() == part.op().data();
      if (is_name || is_op) window.append(field.whole());
      if (is_name) name_ = {static_cast<std::size_t>(window.size()) - field.body.size(), field.body.size()};
    }
  }

 private:
  struct Place {
    std::size_t start = 0, size = 0;

    std::string_view in(const Window& window) const {
      const std::uint64_t end = std::uint64_t{start} + size;  // A name may claim to be as long as memory.
      if (end > window.size() || end > window.limit()) return {};
      return Bytes(window.data() + start, size).text();
    }
  };

  std::size_t& body_start(Part part) { return body_starts_[static_cast<int>(part) - static_cast<int>(Part::attr)]; }

  std::uint64_t offset_ = 0;
  std::size_t body_starts_[3] = {};  // Of the open attr, value and tensor; 0 where the length stays as it was.
  Place name_, key_;
  bool keeps_values_ = false, dropped_ = false, is_in_parts_ = false;
};

}  // namespace tfgraph_lite::detail
