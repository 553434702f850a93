#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/stream/detail/parts.hpp"
#include "tfgraph_lite/stream/detail/value_decoder.hpp"
#include "tfgraph_lite/stream/visitor.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

namespace tfgraph_lite::detail {

/// Tells a handler about the tensor in one attr, and gives it the decoded values: `begin` takes as much of the attr as
/// is in memory, `begin_run` and `take` the values that follow in the stream, and `end` gives the verdict.
template <class Handler>
class TensorReader {
 public:
  /// How much had been read when a tensor began.
  enum class Seen : std::uint8_t { node, attr, start_of_tensor };

  TensorReader(const Handler& handler, const Limits& limits) : handler_(handler), max_size_(limits.max_tensor_bytes) {}

  bool is_stopped() const { return is_stopped_; }

  /// These follow the walk through a large node. `window_size` is where the part's body starts in the window.
  void open(Part part, std::uint64_t window_size) {
    if (is_node(part)) is_name_used_ = is_begun_ = takes_run_ = false;
    if (part == Part::attr) attr_start_ = static_cast<std::size_t>(window_size);
    if (part != Part::attr_value) has_tensor_ = part == Part::tensor;
  }
  std::size_t attr_start() const { return attr_start_; }
  bool has_tensor() const { return has_tensor_; }
  bool is_begun() const { return is_begun_; }

  /// Whether this field of `parent` would change what the handler has been told.
  bool is_too_late_for(Part parent, std::uint32_t tag) const {
    if (is_node(parent)) return is_name_used_ && tag == sized_tag(pb::NodeDef::name);
    if (!is_begun_) return false;
    if (parent == Part::attr_value) return is_attr_member(tag);
    if (parent == Part::attr) return tag == sized_tag(MapEntry::key) || tag == sized_tag(MapEntry::value);
    return tag == kDType || tag == kShape;
  }

  [[gnu::noinline]] void begin(std::string_view node, Part node_part, Bytes attr, Seen seen) {
    is_begun_ = true;
    source_ = Source::ignored;
    code_ = Errc::ok;
    TensorHeader header;
    header.node = node;
    header.is_in_function = node_part == Part::function_node;
    Stored stored;
    if (!find_tensor(attr, header, stored.runs.tensor) || !read_fields(header, stored)) return;
    const bool lacks_type = header.dtype == DType::invalid || (!stored.has_shape && header.dtype != DType::string);
    const bool is_early = seen == Seen::start_of_tensor && (header.attr.empty() || lacks_type);
    if (is_early || (seen != Seen::node && node.empty())) return fail(Errc::out_of_order);
    if (!measure(header, stored.runs.tensor)) return;
    is_name_used_ = true;
    if (!goes_on(handler_.begin_tensor(header)) || !Handler::kWantsValues || !accept(header, stored)) return;

    for (Payload run; stored.runs.next(run);) {
      if (!stored.counts(run)) continue;
      begin_run(run.field, run.bytes.size());
      take(run.bytes, true);
    }
  }

  [[gnu::noinline]] void begin_run(PayloadField field, std::uint64_t size) {
    const bool is_content = field == PayloadField::tensor_content;
    takes_run_ = false;
    if (source_ == Source::ignored) return;
    if (!is_content && (source_ == Source::content || field != decoder_.format().field)) return;
    const bool replaces_values =
        is_content ? source_ == Source::content || size != 0 : field == PayloadField::float8_val;
    if (replaces_values && source_ != Source::none) return fail(Errc::out_of_order);
    if (size == 0) return;
    source_ = is_content ? Source::content : Source::typed;
    decoder_.begin_run(field);
    takes_run_ = !is_content || size == piece_.size;
    if (!takes_run_) code_ = Errc::bad_tensor;  // Unless a later field would have mended it.
  }

  [[gnu::noinline]] void take(Bytes piece, bool ends_run) {
    for (const std::byte* at = piece.begin(); takes_run_ && at != piece.end();) give(decoder_.decode(at, piece.end()));
    if (takes_run_ && ends_run && decoder_.end_run() != Errc::ok) fail(decoder_.end_run());
  }

  [[gnu::noinline]] Errc end() {
    while (source_ != Source::ignored && code_ == Errc::ok && piece_.position != piece_.size) {
      give(decoder_.repeat_last());
    }
    is_begun_ = takes_run_ = false;
    return code_;
  }

 private:
  enum class Source : std::uint8_t { ignored, none, typed, content };

  static constexpr std::uint32_t kDType = varint_tag(pb::TensorProto::dtype);
  static constexpr std::uint32_t kShape = sized_tag(pb::TensorProto::tensor_shape);

  struct Stored {
    Payloads runs;
    Bytes content, float8;  // Of each, the last counts.
    bool has_shape = false;

    bool counts(const Payload& run) const {
      if (!content.empty() || run.field == PayloadField::tensor_content) return run.bytes.data() == content.data();
      return run.field != PayloadField::float8_val || run.bytes.data() == float8.data();
    }
  };

  // These three do as `AttrView` and `TensorView` do, in less flash and stack.
  bool find_tensor(Bytes attr, TensorHeader& header, Cursor& tensor) {
    Cursor entry(attr);
    Cursor value = entry.message(MapEntry::value);
    Field field;
    while (entry.next_in_piece(field)) {
      if (field.tag == sized_tag(MapEntry::key)) header.attr = field.text();
    }
    bool is_tensor = false;
    while (value.next(field)) {
      if (!is_attr_member(field.tag)) continue;
      if (!is_tensor) tensor = value.merged(field);
      is_tensor = field.tag == sized_tag(pb::AttrValue::tensor);
    }
    code_ = value.code();
    return is_tensor && code_ == Errc::ok;
  }

  bool read_fields(TensorHeader& header, Stored& stored) {
    Cursor tensor = stored.runs.tensor;
    for (Field field; tensor.next(field);) {
      if (field.tag == kDType) header.dtype = static_cast<DType>(field.value);
      if (field.tag == kShape) stored.has_shape = true;
      if (field.tag == sized_tag(pb::TensorProto::float8_val)) stored.float8 = field.body;
      if (field.tag == sized_tag(pb::TensorProto::tensor_content)) take_content(stored.content, field.body);
    }
    code_ = tensor.code();
    return code_ == Errc::ok;
  }

  bool measure(TensorHeader& header, const Cursor& tensor) {
    const Cursor shape = tensor.message(pb::TensorProto::tensor_shape);
    Sizes sizes(shape);
    std::int64_t count = 1;
    std::size_t rank = 0;
    for (std::int64_t size = 0; sizes.next(size); ++rank) count = times_size(count, size);
    code_ = sizes.code() != Errc::ok ? sizes.code() : check_element_count(count, rank);
    decoder_.begin(header.dtype);
    const unsigned element_size = decoder_.format().size() * decoder_.format().parts;
    header.size = static_cast<std::uint64_t>(count) * element_size;
    header.shape = make_view<ShapeView>(shape, static_cast<std::ptrdiff_t>(rank));
    return code_ == Errc::ok;
  }

  bool accept(const TensorHeader& header, const Stored& stored) {
    const DType dtype = header.dtype;
    if (dtype == DType::string || dtype == DType::resource || dtype == DType::variant) return false;
    if (header.size > max_size_) code_ = Errc::too_large;
    if (is_left_out_mark(stored.content)) code_ = Errc::payload_left_out;
    if (decoder_.format().kind == NumberKind::none) code_ = Errc::unsupported;
    if (code_ != Errc::ok || header.size == 0) return false;
    piece_ = {dtype, header.size, 0, {}};
    source_ = Source::none;
    return true;
  }

  // Values beyond the shape are dropped, as TensorFlow drops them.
  [[gnu::noinline]] void give(Bytes blocks) {
    const std::uint64_t left = piece_.size - piece_.position;
    piece_.bytes = {blocks.data(), left < blocks.size() ? static_cast<std::size_t>(left) : blocks.size()};
    if (!piece_.bytes.empty() && !goes_on(handler_.tensor_data(piece_))) fail(Errc::ok);
    piece_.position += piece_.bytes.size();
  }

  bool goes_on(Flow flow) {
    is_stopped_ = flow == Flow::stop;
    return flow == Flow::next;
  }

  // Ignores the rest of the tensor.
  void fail(Errc code) {
    code_ = code;
    source_ = Source::ignored;
    takes_run_ = false;
  }

  Errc code_ = Errc::ok;
  Source source_ = Source::ignored;
  bool takes_run_ = false, is_stopped_ = false, is_begun_ = false, has_tensor_ = false, is_name_used_ = false;
  Handler handler_;
  std::size_t attr_start_ = 0;
  std::uint64_t max_size_;
  TensorPiece piece_;
  ValueDecoder decoder_;
};

/// Stands in for a `TensorReader` where the handler wants no tensors.
struct NoTensorReader {
  template <class Handler>
  NoTensorReader(const Handler& /*handler*/, const Limits& /*limits*/) {}
};

}  // namespace tfgraph_lite::detail
