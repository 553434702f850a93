#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/rewrite/editor.hpp"

namespace tfgraph_lite {
namespace detail {

/// A `TensorShapeProto`.
inline std::string encode_shape(const Shape& shape) {
  Encoder out;
  if (!shape.has_rank()) out.varint(pb::TensorShapeProto::unknown_rank, 1);
  for (const std::int64_t size : shape) {
    out.message(pb::TensorShapeProto::dim,
                size == 0 ? Encoder() : Encoder().integer(pb::TensorShapeProtoDim::size, size));
  }
  return out.take();
}

/// Numbers as `tensor_content` holds them.
inline std::string to_little_endian(Bytes numbers, std::size_t number_size) {
  std::string bytes(numbers.text());
  for (std::size_t start = 0; !kLittleEndian && start < bytes.size(); start += number_size) {
    std::reverse(&bytes[start], &bytes[start] + number_size);
  }
  return bytes;
}

}  // namespace detail

/// The value of an attr, to give to a builder. A faulty one, such as a tensor of the wrong size, fails
/// `GraphBuilder::finish`.
class AttrValue {
 public:
  /// A number, a bool, a string, a dtype or a shape converts to an attr of that kind.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  AttrValue(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      const auto narrow = static_cast<float>(number);
      *this = {AttrKind::floating,
               detail::Patchwork(detail::to_little_endian({&narrow, sizeof narrow}, sizeof narrow))};
    } else {
      *this =
          varint(std::is_same_v<T, bool> ? AttrKind::boolean : AttrKind::integer, static_cast<std::int64_t>(number));
    }
  }
  AttrValue(std::string_view text) : AttrValue(AttrKind::string, detail::Patchwork(text)) {}
  AttrValue(const std::string& text) : AttrValue(std::string_view(text)) {}
  AttrValue(const char* text) : AttrValue(std::string_view(text)) {}
  AttrValue(DType dtype) : AttrValue(varint(AttrKind::dtype, static_cast<std::int64_t>(dtype))) {}
  AttrValue(const Shape& shape) : AttrValue(AttrKind::shape, detail::Patchwork(detail::encode_shape(shape))) {}

  /// A copy of what a view shows, weights included.
  AttrValue(const ShapeView& shape) : AttrValue(Shape(shape)) {}
  AttrValue(const TensorView& tensor) : AttrValue(AttrKind::tensor, detail::copy_fields(nullptr, tensor.message())) {}
  AttrValue(const AttrView& attr) : AttrValue(AttrKind::empty, detail::copy_fields(nullptr, attr.message())) {}
  /// A copy of an attr in `draft.outline()`, which refers to large tensors and does not copy them.
  AttrValue(const Draft& draft, const AttrView& attr)
      : AttrValue(AttrKind::empty, detail::copy_fields(&draft, attr.message())) {}
  AttrValue(const Model& model, const AttrView& attr) = delete;  // Make the draft once.

  /// A list of values of one kind, from any range or from braces.
  template <class Values = std::initializer_list<AttrValue>>
  static AttrValue list(const Values& values) {
    return list_of(std::vector<AttrValue>(values.begin(), values.end()));
  }

  /// A function of the library, and attrs to call it with.
  static AttrValue func(std::string_view name, const std::map<std::string, AttrValue>& attrs = {}) {
    detail::Patchwork out;
    out.sized(detail::pb::NameAttrList::name, name);
    for (const auto& [key, value] : attrs) out.entry(detail::pb::NameAttrList::attr, key, value.encode());
    return {AttrKind::func, out};
  }
  /// In a function's body, the value of the function's own attr of this name.
  static AttrValue placeholder(std::string_view name) { return {AttrKind::placeholder, detail::Patchwork(name)}; }

  /// A tensor from numbers in row-major order, which must be as wide as the dtype's: `std::uint16_t` bit patterns for
  /// float16, say, and pairs for a complex dtype.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  static AttrValue tensor(const TensorType& type, const std::vector<T>& numbers) {
    if constexpr (std::is_same_v<T, bool>) {
      return tensor(type, std::vector<std::uint8_t>(numbers.begin(), numbers.end()));
    } else {
      return tensor(type,
                    SharedBytes(detail::to_little_endian({numbers.data(), numbers.size() * sizeof(T)}, sizeof(T))));
    }
  }
  static AttrValue tensor(const TensorType& type, const std::vector<std::string>& strings) {
    if (type.dtype != DType::string || static_cast<std::int64_t>(strings.size()) != type.shape.element_count()) {
      return misfit(type, strings.size(), " strings");
    }
    detail::Patchwork out = tensor_head(type);
    for (const std::string& text : strings) out.sized(detail::pb::TensorProto::string_val, text);
    return {AttrKind::tensor, out};
  }
  /// A tensor from its `tensor_content`: little-endian values; for strings, each length as a varint and then all bytes.
  static AttrValue tensor(const TensorType& type, const SharedBytes& content) {
    return tensor(type, detail::source_of(content));
  }
  /// The same from a source, which is read now if it is small, and otherwise each time that a draft is written.
  static AttrValue tensor(const TensorType& type, const std::shared_ptr<const Source>& content) {
    if (!fits(type, content->size())) return misfit(type, content->size(), " bytes");
    detail::Patchwork values;
    if (content->size() > detail::kLargestOutlined) {
      values.splice(detail::kLeftOutMark, content);
    } else {
      StringSink sink;
      const Status status = detail::MeasuredSink::copy(*content, sink);
      values = status ? detail::Patchwork(sink.take()) : detail::Patchwork(status.error());
    }
    return {AttrKind::tensor, tensor_head(type).sized(detail::pb::TensorProto::tensor_content, values)};
  }

  /// Internal: the `AttrValue` message.
  detail::Patchwork encode() const {
    if (kind_ == AttrKind::empty) return body_;
    const auto number = static_cast<std::uint32_t>(kind_);
    if (!is_number()) return detail::Patchwork().sized(number, body_);
    const auto type = kind_ == AttrKind::floating ? detail::WireType::fixed32 : detail::WireType::varint;
    return detail::Patchwork(std::string(1, static_cast<char>(detail::make_tag(number, type)))).raw(body_);
  }

 private:
  AttrValue(AttrKind kind, detail::Patchwork body) : kind_(kind), body_(std::move(body)) {}

  static AttrValue varint(AttrKind kind, std::int64_t value) {
    std::string bytes;
    detail::append_varint(bytes, static_cast<std::uint64_t>(value));
    return {kind, detail::Patchwork(bytes)};
  }

  template <class... Parts>
  static AttrValue faulty(Errc code, const Parts&... parts) {
    return {AttrKind::empty, detail::Patchwork(detail::make_error(code, parts...))};
  }
  static AttrValue misfit(const TensorType& type, std::uint64_t count, const char* unit) {
    return faulty(Errc::bad_tensor, "a tensor of type ", to_string(type), " cannot be made of ", count, unit);
  }

  static bool fits(const TensorType& type, std::uint64_t size) {
    if (type.shape.element_count() < 0 || is_ref(type.dtype)) return false;
    const auto count = static_cast<std::uint64_t>(type.shape.element_count());
    if (type.dtype == DType::string) return size >= count;
    const std::size_t width = dtype_size(type.dtype);
    return width != 0 && size % width == 0 && size / width == count;
  }

  static detail::Patchwork tensor_head(const TensorType& type) {
    detail::Encoder head;
    head.integer(detail::pb::TensorProto::dtype, static_cast<std::int64_t>(type.dtype));
    return detail::Patchwork(
        head.sized(detail::pb::TensorProto::tensor_shape, detail::encode_shape(type.shape)).bytes());
  }

  bool is_number() const { return kind_ >= AttrKind::integer && kind_ <= AttrKind::dtype; }

  static AttrValue list_of(const std::vector<AttrValue>& values) {
    detail::Patchwork elements;
    if (values.empty()) return {AttrKind::list, elements};
    const AttrKind kind = values.front().kind_;
    const std::uint32_t number =
        kind == AttrKind::func ? detail::pb::AttrValueListValue::func : static_cast<std::uint32_t>(kind);
    for (const AttrValue& value : values) {
      if (!value.body_.status()) return value;
      if (value.kind_ != kind || kind < AttrKind::string || kind == AttrKind::placeholder) {
        return faulty(Errc::wrong_kind,
                      "a list must be all of one kind, and not of lists, placeholders or whole attrs");
      }
      value.is_number() ? elements.raw(value.body_) : elements.sized(number, value.body_);
    }
    return {AttrKind::list, values.front().is_number() ? detail::Patchwork().sized(number, elements) : elements};
  }

  AttrKind kind_ = AttrKind::empty;  // `empty` where the body is a whole `AttrValue`.
  detail::Patchwork body_;           // Without its tag and length.
};

}  // namespace tfgraph_lite
