#pragma once

#include <cstdint>
#include <cstring>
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
inline constexpr char kLeftOutText[] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff left out";  // In a section of its own.
inline constexpr std::string_view kLeftOutMark(kLeftOutText, sizeof kLeftOutText - 1);

[[gnu::noinline]] inline bool is_left_out_mark(Bytes content) {
  return content.size() == kLeftOutMark.size() && std::memcmp(content.data(), kLeftOutText, kLeftOutMark.size()) == 0;
}

/// The last `tensor_content` counts, but an empty one does not take the mark away.
inline void take_content(Bytes& content, Bytes later) {
  if (!later.empty() || !is_left_out_mark(content)) content = later;
}

template <class... Fields>
constexpr std::uint32_t bit_for_each(Fields... fields) {
  return ((std::uint32_t{1} << static_cast<unsigned>(fields)) | ...);
}

inline constexpr std::uint32_t kVarintPayloads =
    bit_for_each(PayloadField::int_val, PayloadField::int64_val, PayloadField::bool_val, PayloadField::half_val,
                 PayloadField::uint32_val, PayloadField::uint64_val);
inline constexpr std::uint32_t kFixed32Payloads = bit_for_each(PayloadField::float_val, PayloadField::scomplex_val);
inline constexpr std::uint32_t kFixed64Payloads = bit_for_each(PayloadField::double_val, PayloadField::dcomplex_val);
inline constexpr std::uint32_t kSizedPayloads =
    kVarintPayloads | kFixed32Payloads | kFixed64Payloads |
    bit_for_each(PayloadField::tensor_content, PayloadField::string_val, PayloadField::float8_val);
/// For each wire type, the fields that may hold values in it.
inline constexpr std::uint32_t kPayloads[8] = {kVarintPayloads, kFixed64Payloads, kSizedPayloads, 0, 0,
                                               kFixed32Payloads};

/// Whether a field of a `TensorProto` holds values.
constexpr bool is_payload(std::uint32_t tag) { return tag >> 3 < 32 && (kPayloads[tag & 7] >> (tag >> 3) & 1) != 0; }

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
  bool is_left_out() const { return detail::is_left_out_mark(content_); }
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
      if (field.tag == detail::sized_tag(T::tensor_content)) detail::take_content(view.content_, field.body);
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
