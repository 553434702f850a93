#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/schema/dtype.hpp"
#include "tfgraph_lite/view/shape.hpp"

namespace tfgraph_lite {

/// The field of a `TensorProto` in which values are stored, which tells how they are encoded.
enum class PayloadField : std::uint8_t {
  tensor_content = detail::pb::TensorProto::tensor_content,  ///< Raw and little-endian.
  float_val = detail::pb::TensorProto::float_val,            ///< Little-endian floats.
  double_val = detail::pb::TensorProto::double_val,          ///< Little-endian doubles.
  int_val = detail::pb::TensorProto::int_val,                ///< Varints.
  string_val = detail::pb::TensorProto::string_val,          ///< One string.
  scomplex_val = detail::pb::TensorProto::scomplex_val,      ///< Pairs of floats.
  int64_val = detail::pb::TensorProto::int64_val,            ///< Varints.
  bool_val = detail::pb::TensorProto::bool_val,              ///< Varints.
  dcomplex_val = detail::pb::TensorProto::dcomplex_val,      ///< Pairs of doubles.
  half_val = detail::pb::TensorProto::half_val,              ///< Varints that hold bit patterns.
  uint32_val = detail::pb::TensorProto::uint32_val,          ///< Varints.
  uint64_val = detail::pb::TensorProto::uint64_val,          ///< Varints.
  float8_val = detail::pb::TensorProto::float8_val,          ///< A byte each.
};

/// One stored run of a tensor's values, undecoded.
struct Payload {
  PayloadField field = PayloadField::tensor_content;
  Bytes bytes;
};

namespace detail {

/// The `tensor_content` that stands in for a payload that a stream dropped. TensorFlow refuses such a tensor, so a
/// skeleton that is saved by mistake fails to load rather than running with zeros.
inline constexpr std::string_view kLeftOutMark = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff left out";

/// Whether a field of a `TensorProto` holds values.
constexpr bool is_payload(std::uint32_t tag) {
  using T = pb::TensorProto;
  const std::uint32_t number = tag >> 3;
  if (number < T::tensor_content || number > T::float8_val) return false;
  if (number == T::resource_handle_val || number == T::variant_val) return false;
  if (tag == sized_tag(number)) return true;
  if (number == T::tensor_content || number == T::string_val || number == T::float8_val) return false;
  if (number == T::float_val || number == T::scomplex_val) return tag == make_tag(number, WireType::fixed32);
  if (number == T::double_val || number == T::dcomplex_val) return tag == make_tag(number, WireType::fixed64);
  return tag == varint_tag(number);
}

/// The value in a whole varint field, as stored.
inline Bytes after_tag(Bytes field) {
  const std::byte* at = field.begin();
  while (to_unsigned(*at++) >= 0x80) {
  }
  return {at, distance(at, field.end())};
}

struct Payloads {
  using Value = Payload;

  Cursor tensor;

  bool next(Payload& payload) {
    for (Field field; tensor.next(field);) {
      if (!is_payload(field.tag)) continue;
      const Bytes bytes = field.type() == WireType::varint ? after_tag(field.whole()) : field.body;
      payload = {static_cast<PayloadField>(field.number()), bytes};
      return true;
    }
    return false;
  }
};

}  // namespace detail

/// A tensor's dtype, shape and undecoded values. Making one does not read the values.
class TensorView {
 public:
  TensorView() = default;

  DType dtype() const { return dtype_; }
  ShapeView shape() const { return shape_; }

  /// True if a stream dropped the values because their node did not fit its window.
  bool is_left_out() const { return content_.text() == detail::kLeftOutMark; }
  /// The raw little-endian values, unaligned. If this is not empty, the typed fields do not count.
  Bytes content() const { return is_left_out() ? Bytes() : content_; }
  /// Every run of values, as stored.
  Range<detail::Payloads> payloads() const {
    return Range<detail::Payloads>({is_left_out() ? detail::Cursor() : tensor_});
  }

 private:
  friend struct detail::Access;

  // A `TensorProto` that has been checked.
  explicit TensorView(const detail::Cursor& tensor) : TensorView(parse(tensor).value_or({})) {}
  // Checks a `TensorProto`'s fields and shape.
  static Result<TensorView> parse(const detail::Cursor& tensor) {
    using T = detail::pb::TensorProto;
    TensorView view;
    view.tensor_ = tensor;
    detail::Oneof shape;
    detail::Cursor walk = tensor;
    for (detail::Field field; walk.next(field);) {
      if (field.tag == detail::varint_tag(T::dtype)) view.dtype_ = static_cast<DType>(field.value);
      if (field.tag == detail::sized_tag(T::tensor_shape)) shape.take_message(walk, field);
      if (field.tag != detail::sized_tag(T::tensor_content)) continue;
      if (!field.body.empty() || !view.is_left_out()) view.content_ = field.body;
    }
    if (walk.failed()) return walk.error();
    const Result<ShapeView> checked = detail::Access::parse<ShapeView>(shape.message);
    if (!checked) return checked.error();
    view.shape_ = *checked;
    return view;
  }
  // The `TensorProto`.
  const detail::Cursor& message() const { return tensor_; }

  detail::Cursor tensor_;
  ShapeView shape_;
  Bytes content_;
  DType dtype_ = DType::invalid;
};

}  // namespace tfgraph_lite
