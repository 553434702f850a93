#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/view/attr.hpp"
#include "tfgraph_lite/view/function.hpp"

namespace tfgraph_lite {

/// An input or output argument of an op. It is one tensor, unless `number_attr` or `type_list_attr` makes it a list.
struct ArgumentDef {
  std::string name;
  DType dtype = DType::invalid;  ///< Where no attr gives it.
  std::string type_attr, number_attr, type_list_attr;
  bool is_ref = false;

  bool is_list() const { return !number_attr.empty() || !type_list_attr.empty(); }
};

/// An attr that an op takes.
struct AttrDef {
  std::string name;
  std::string type;                            ///< As TensorFlow spells it: `int`, `list(type)` and so on.
  std::optional<std::string> encoded_default;  ///< An `AttrValue`.
  std::vector<DType> allowed_dtypes;           ///< Empty where any is allowed, as is `allowed_strings`.
  std::vector<std::string> allowed_strings;
  std::optional<std::int64_t> minimum;  ///< Of an int, or of a list's length.

  /// A missing attr if there is no default. It points into this definition.
  AttrView default_value() const {
    return encoded_default ? AttrView(name, detail::Cursor(*encoded_default)) : AttrView();
  }
};

/// What an op takes and gives.
struct OpDef {
  std::string name;
  std::vector<ArgumentDef> inputs, outputs;
  std::vector<AttrDef> attrs;
  bool is_commutative = false;
  bool is_stateful = false;
  std::int32_t removed_in = 0;  ///< The first GraphDef version that may not use it, or 0.

  /// The attr with this name, or null.
  const AttrDef* find_attr(std::string_view attr_name) const {
    const auto found = std::find_if(attrs.begin(), attrs.end(), [&](const AttrDef& a) { return a.name == attr_name; });
    return found == attrs.end() ? nullptr : &*found;
  }
};

namespace detail {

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
  const AttrView allowed({}, message.message(Fields::allowed_values));
  for (const DType dtype : allowed.as_dtypes().value_or({})) attr.allowed_dtypes.push_back(dtype);
  for (const std::string_view text : allowed.as_strings().value_or({})) attr.allowed_strings.emplace_back(text);
  if (message.varint(Fields::has_minimum) != 0)
    attr.minimum = static_cast<std::int64_t>(message.varint(Fields::minimum));
  return attr;
}

/// Copies a verified `OpDef` message.
inline OpDef decode_op_def(const Cursor& message) {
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

}  // namespace detail
}  // namespace tfgraph_lite
