#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/onnx/detail/build/graph.hpp"
#include "tfgraph_lite/onnx/detail/write/proto.hpp"
#include "tfgraph_lite/onnx/value.hpp"

namespace tfgraph_lite {
namespace onnx {

TFGRAPH_LITE_DEFINE const TensorType& Value::type() const {
  static const TensorType none;
  return data_ != nullptr ? data_->type : none;
}

TFGRAPH_LITE_DEFINE std::optional<Tensor> Value::constant() const {
  if (data_ == nullptr || !data_->is_constant()) return std::nullopt;
  return data_->constant;
}

TFGRAPH_LITE_DEFINE Attribute::Attribute(std::string_view name, std::string_view text) : key_(name) {
  using Proto = detail::lowering::AttributeProto;
  bytes_ = attribute_head(name, Proto::of_string).sized(Proto::s, text).take();
}

TFGRAPH_LITE_DEFINE Attribute::Attribute(std::string_view name, const std::vector<std::int64_t>& numbers)
    : key_(name), integers_(numbers) {
  using Proto = detail::lowering::AttributeProto;
  detail::Encoder out = attribute_head(name, Proto::of_ints);
  for (const std::int64_t number : numbers) out.integer(Proto::int_list, number);
  bytes_ = out.take();
}

TFGRAPH_LITE_DEFINE Attribute::Attribute(std::string_view name, const std::vector<float>& numbers) : key_(name) {
  using Proto = detail::lowering::AttributeProto;
  detail::Encoder out = attribute_head(name, Proto::of_floats);
  for (const float number : numbers) out.float32(Proto::float_list, number);
  bytes_ = out.take();
}

TFGRAPH_LITE_DEFINE Attribute::Attribute(std::string_view name, const std::vector<std::string>& texts) : key_(name) {
  using Proto = detail::lowering::AttributeProto;
  detail::Encoder out = attribute_head(name, Proto::of_strings);
  for (const std::string& text : texts) out.sized(Proto::string_list, text);
  bytes_ = out.take();
}

TFGRAPH_LITE_DEFINE void Attribute::set_float(float number) {
  using Proto = detail::lowering::AttributeProto;
  bytes_ = attribute_head(key_, Proto::of_float).float32(Proto::f, number).take();
}

TFGRAPH_LITE_DEFINE void Attribute::set_integer(std::int64_t number) {
  using Proto = detail::lowering::AttributeProto;
  integers_ = {number};
  bytes_ = attribute_head(key_, Proto::of_int).integer(Proto::i, number).take();
}

}  // namespace onnx
}  // namespace tfgraph_lite
