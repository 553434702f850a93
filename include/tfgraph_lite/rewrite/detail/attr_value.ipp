#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/tensor_proto.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::string detail::encode_shape(const Shape& shape) {
  Encoder out;
  if (!shape.has_rank()) out.varint(pb::TensorShapeProto::unknown_rank, 1);
  for (const std::int64_t size : shape) {
    out.message(pb::TensorShapeProto::dim,
                size == 0 ? Encoder() : Encoder().integer(pb::TensorShapeProtoDim::size, size));
  }
  return out.take();
}

TFGRAPH_LITE_DEFINE std::string detail::to_little_endian(Bytes numbers, std::size_t number_size) {
  std::string bytes(numbers.text());
  for (std::size_t start = 0; !kLittleEndian && start < bytes.size(); start += number_size) {
    std::reverse(&bytes[start], &bytes[start] + number_size);
  }
  return bytes;
}

TFGRAPH_LITE_DEFINE detail::Patchwork detail::encode(const AttrValue& value) {
  if (value.kind_ == AttrKind::empty) return value.body_;
  const auto number = static_cast<std::uint32_t>(value.kind_);
  if (!value.is_number()) return Patchwork().sized(number, value.body_);
  const auto type = value.kind_ == AttrKind::floating ? WireType::fixed32 : WireType::varint;
  return Patchwork(std::string(1, static_cast<char>(make_tag(number, type)))).raw(value.body_);
}

TFGRAPH_LITE_DEFINE AttrValue::AttrValue(AttrKind kind, detail::Patchwork body) : kind_(kind), body_(std::move(body)) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(std::string_view text)
    : AttrValue(AttrKind::string, detail::Patchwork(text)) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(DType dtype)
    : AttrValue(varint(AttrKind::dtype, static_cast<std::int64_t>(dtype))) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const Shape& shape)
    : AttrValue(AttrKind::shape, detail::Patchwork(detail::encode_shape(shape))) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const Tensor& tensor)
    : AttrValue(AttrKind::tensor, detail::encode_tensor(tensor, false)) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const TensorView& tensor)
    : AttrValue(AttrKind::tensor, detail::copy_fields(nullptr, detail::message_of(tensor))) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const AttrView& attr)
    : AttrValue(AttrKind::empty, detail::copy_fields(nullptr, detail::message_of(attr))) {}
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const Draft& draft, const AttrView& attr)
    : AttrValue(AttrKind::empty, detail::copy_fields(&draft, detail::message_of(attr))) {}

TFGRAPH_LITE_DEFINE AttrValue::AttrValue(const AttrValue& other) = default;
TFGRAPH_LITE_DEFINE AttrValue::AttrValue(AttrValue&& other) noexcept = default;
TFGRAPH_LITE_DEFINE AttrValue& AttrValue::operator=(const AttrValue& other) = default;
TFGRAPH_LITE_DEFINE AttrValue& AttrValue::operator=(AttrValue&& other) noexcept = default;
TFGRAPH_LITE_DEFINE AttrValue::~AttrValue() = default;

TFGRAPH_LITE_DEFINE AttrValue AttrValue::real(float number) {
  return {AttrKind::floating, detail::Patchwork(detail::to_little_endian({&number, sizeof number}, sizeof number))};
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::varint(AttrKind kind, std::int64_t value) {
  std::string bytes;
  detail::append_varint(bytes, static_cast<std::uint64_t>(value));
  return {kind, detail::Patchwork(bytes)};
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::list_of(const std::vector<AttrValue>& values) {
  detail::Patchwork elements;
  if (values.empty()) return {AttrKind::list, elements};
  const AttrKind kind = values.front().kind_;
  const std::uint32_t number =
      kind == AttrKind::func ? detail::pb::AttrValueListValue::func : static_cast<std::uint32_t>(kind);
  for (const AttrValue& value : values) {
    if (!value.body_.status()) return value;
    if (value.kind_ != kind || kind < AttrKind::string || kind == AttrKind::placeholder) {
      const char* rule = "a list must be all of one kind, and not of lists, placeholders or whole attrs";
      return {AttrKind::empty, detail::Patchwork(detail::make_error(Errc::wrong_kind, rule))};
    }
    if (value.is_number()) {
      elements.raw(value.body_);
    } else {
      elements.sized(number, value.body_);
    }
  }
  return {AttrKind::list, values.front().is_number() ? detail::Patchwork().sized(number, elements) : elements};
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::func(std::string_view name) { return func(name, {}); }

TFGRAPH_LITE_DEFINE AttrValue AttrValue::func(std::string_view name, const std::map<std::string, AttrValue>& attrs) {
  detail::Patchwork out;
  out.sized(detail::pb::NameAttrList::name, name);
  for (const auto& [key, value] : attrs) out.entry(detail::pb::NameAttrList::attr, key, detail::encode(value));
  return {AttrKind::func, out};
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::placeholder(std::string_view name) {
  return {AttrKind::placeholder, detail::Patchwork(name)};
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::tensor(const TensorType& type, const std::vector<std::string>& strings) {
  if (type.dtype != DType::string || static_cast<std::int64_t>(strings.size()) != type.shape.element_count()) {
    return {AttrKind::empty, detail::tensor_misfit(type, strings.size(), " strings")};
  }
  return Tensor::of(type.shape, strings);
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::tensor(const TensorType& type, const SharedBytes& content) {
  return tensor(type, detail::source_of(content));
}

TFGRAPH_LITE_DEFINE AttrValue AttrValue::tensor(const TensorType& type, const std::shared_ptr<const Source>& content) {
  if (!detail::content_fits(type, content->size()))
    return {AttrKind::empty, detail::tensor_misfit(type, content->size(), " bytes")};
  const Result<Tensor> values = Tensor::from_source(type, content);
  return {AttrKind::tensor, values ? detail::encode_tensor(*values, true) : detail::Patchwork(values.error())};
}

}  // namespace tfgraph_lite
