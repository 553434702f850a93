#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/view/attr.hpp"

namespace tfgraph_lite {
namespace detail {

/// The `input` fields of a node whose fields have been checked.
struct InputTexts {
  using Value = std::string_view;
  static constexpr std::uint32_t kTag = sized_tag(pb::NodeDef::input);

  const std::byte* at = nullptr;
  const std::byte* end = nullptr;
  std::size_t left = 0;

  std::size_t size() const { return left; }

  [[gnu::always_inline]] bool next(std::string_view& input) {
    if (left == 0) return false;
    --left;
    // A field is known to start here and to lie inside the node, so this checks no bounds.
    const bool is_usual = kFastPaths && (load_little_endian<std::uint16_t>(at) & 0x80ff) == kTag;  // Under 128 bytes.
    const Bytes body = rarely(!is_usual) ? search(at, end) : Bytes(at + 2, to_unsigned(at[1]));
    at = body.end();
    input = body.text();
    return true;
  }

  [[gnu::noinline, gnu::pure]] static Bytes search(const std::byte* from, const std::byte* to) {
    if (Bytes body; kFastPaths && take_short_field(from, to, kTag, body)) return body;
    Field field;
    for (Cursor cursor({from, distance(from, to)}); cursor.next_in_piece(field) && field.tag != kTag;) {
    }
    return field.body;
  }
};

}  // namespace detail

/// One node of a graph or function. It points into the model's bytes, or into a stream's window during a callback.
class NodeView {
 public:
  NodeView() = default;

  std::string_view name() const { return name_.text(); }
  std::string_view op() const { return op_.text(); }
  std::string_view device() const { return message().text(Fields::device); }
  /// The inputs as written, such as `x`, `x:1` and `^x`. `parse_input` takes one apart.
  SizedRange<detail::InputTexts> inputs() const {
    return SizedRange<detail::InputTexts>({first_input_, bytes_.end(), input_count_});
  }

  /// The attr with this key, found in one pass over the node. An op's defaults are not applied; `OpSet::attr` does.
  AttrView attr(std::string_view key) const {
    if (!detail::kFastPaths || usual_attrs_ == nullptr) return detail::find_attr(message(), Fields::attr, key);
    Bytes found;
    Bytes entry;
    for (const std::byte* at = usual_attrs_;
         detail::take_short_field(at, bytes_.end(), detail::sized_tag(Fields::attr), entry);) {
      Bytes entry_key;
      if (!detail::read_usual_key(entry, entry_key)) return detail::find_attr(message(), Fields::attr, key);
      if (entry_key.text() == key) found = entry;
    }
    return found.empty() ? AttrView()
                         : detail::make_view<AttrView>(detail::Cursor(found, message().offset_of(found.begin())));
  }
  /// The attrs as stored, so a key may come twice: the last counts.
  Repeated<AttrView> attrs() const { return detail::repeated<AttrView>(message(), Fields::attr); }

  /// The encoded `NodeDef`, and where in the input it starts.
  Bytes bytes() const { return bytes_; }
  std::uint64_t offset() const { return offset_; }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::NodeDef;

  // A `NodeDef` that has been checked.
  explicit NodeView(const detail::Cursor& node) {
    if (!read_usual(node.rest(), node.offset_of(node.rest().begin()))) *this = read_unusual(node);
  }
  // The `NodeDef`.
  detail::Cursor message() const { return detail::Cursor(bytes_, offset_); }
  // Reads a `NodeDef`'s own fields, in any order, into an empty view. If false, the cursor has the error.
  [[gnu::noinline]] bool read(detail::Cursor& node) {
    bytes_ = node.rest();
    offset_ = node.offset_of(bytes_.begin());
    for (detail::Field field; node.next_in_piece(field);) {
      if (field.tag == detail::sized_tag(Fields::name)) name_ = field.body;
      if (field.tag == detail::sized_tag(Fields::op)) op_ = field.body;
      if (field.tag == detail::sized_tag(Fields::input) && input_count_++ == 0) first_input_ = field.start;
    }
    return !node.failed();
  }
  // The fast path of `read`, for short fields in the order in which protobuf writes them.
  [[gnu::always_inline]] bool read_usual(Bytes node, std::uint64_t node_offset) {
    detail::ShortFields fields(node);
    if (!detail::kFastPaths || !fields.take(Fields::name, name_)) return false;
    if (detail::rarely(!fields.take(Fields::op, op_))) op_ = {};
    const std::ptrdiff_t first_input = fields.place();
    input_count_ = 0;
    Bytes skipped;
    while (fields.take(Fields::input, skipped)) ++input_count_;
    fields.take(Fields::device, skipped);
    const std::ptrdiff_t first_attr = fields.place();
    while (fields.take(Fields::attr, skipped)) {
    }
    if (detail::rarely(!fields.is_done())) {
      fields.take(Fields::experimental_debug_info, skipped);
      fields.take(Fields::experimental_type, skipped);
      if (!fields.is_done()) return false;
    }
    bytes_ = node;
    offset_ = node_offset;
    first_input_ = node.end() + first_input;
    usual_attrs_ = node.end() + first_attr;
    return true;
  }

  [[gnu::noinline]] static NodeView read_unusual(detail::Cursor node) {
    NodeView view;
    return view.read(node) ? view : NodeView();
  }

  Bytes bytes_, name_, op_;
  const std::byte* first_input_ = nullptr;
  const std::byte* usual_attrs_ = nullptr;  // Where they start, if they all lie together and are short.
  std::size_t input_count_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace tfgraph_lite
