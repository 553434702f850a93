#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/op_def.hpp"

namespace tfgraph_lite::detail {

inline std::vector<ArgumentDef> decode_arguments(const Cursor& op, std::uint32_t number) {
  std::vector<ArgumentDef> arguments;
  for (const ArgumentView& view : repeated<ArgumentView>(op, number)) {
    arguments.push_back({std::string(view.name()), view.dtype(), std::string(view.type_attr()),
                         std::string(view.number_attr()), std::string(view.type_list_attr()), view.is_ref()});
  }
  return arguments;
}

inline AttrDef decode_attr_def(const Cursor& message) {
  using Fields = pb::OpDefAttrDef;
  AttrDef attr;
  attr.name = message.text(Fields::name);
  attr.type = message.text(Fields::type);
  for (const std::string_view piece : repeated<std::string_view>(message, Fields::default_value)) {
    (attr.encoded_default ? *attr.encoded_default : attr.encoded_default.emplace()) += piece;
  }
  const auto allowed = make_view<AttrView>(std::string_view(), message.message(Fields::allowed_values));
  for (const DType dtype : allowed.as_dtypes().value_or({})) attr.allowed_dtypes.push_back(dtype);
  for (const std::string_view text : allowed.as_strings().value_or({})) attr.allowed_strings.emplace_back(text);
  if (message.varint(Fields::has_minimum) != 0)
    attr.minimum = static_cast<std::int64_t>(message.varint(Fields::minimum));
  return attr;
}

TFGRAPH_LITE_DEFINE bool takes_function(const OpDef& op) {
  return any_of(op.attrs, [](const AttrDef& attr) { return attr.type == "func" || attr.type == "list(func)"; });
}

TFGRAPH_LITE_DEFINE OpDef decode_op_def(const Cursor& message) {
  using Fields = pb::OpDef;
  OpDef op;
  op.name = message.text(Fields::name);
  op.inputs = decode_arguments(message, Fields::input_arg);
  op.outputs = decode_arguments(message, Fields::output_arg);
  for (const Cursor& attr : repeated<Cursor>(message, Fields::attr)) op.attrs.push_back(decode_attr_def(attr));
  op.is_commutative = message.varint(Fields::is_commutative) != 0;
  op.is_stateful = message.varint(Fields::is_stateful) != 0;
  op.removed_in = static_cast<std::int32_t>(message.message(Fields::deprecation).varint(pb::OpDeprecation::version));
  return op;
}

}  // namespace tfgraph_lite::detail
