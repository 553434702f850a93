#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/analyze/check/problem_list.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

// Holds a node's attrs against its op's definition.
namespace tfgraph_lite::detail {

/// An attr's type, as an op's definition spells it. An empty list could be any, and gives `list()`.
inline std::string attr_type_name(const AttrView& attr) {
  constexpr std::string_view kNames[] = {"",      "",       "string", "int",  "float", "bool", "type",
                                         "shape", "tensor", "",       "func", "",      ""};
  const std::string_view element = kNames[static_cast<std::size_t>(attr.element_kind())];
  return attr.kind() == AttrKind::list || attr.kind() == AttrKind::empty ? concat("list(", element, ')')
                                                                         : std::string(element);
}

inline std::int64_t list_length(const AttrView& attr) {
  const auto length = [](const auto& list) { return list ? static_cast<std::int64_t>(list->count()) : 0; };
  return length(attr.as_strings()) + length(attr.as_ints()) + length(attr.as_floats()) + length(attr.as_bools()) +
         length(attr.as_dtypes()) + length(attr.as_shapes()) + length(attr.as_tensors()) + length(attr.as_funcs());
}

inline std::string dtype_fault(DType dtype, const AttrDef& def) {
  if (dtype_name(dtype).empty() || is_ref(dtype)) return "is not a dtype that a tensor can have";
  const auto& allowed = def.allowed_dtypes;
  if (allowed.empty() || std::find(allowed.begin(), allowed.end(), dtype) != allowed.end()) return {};
  std::string fault = concat("is ", dtype_name(dtype), ", but must be one of");
  for (const DType& other : allowed) fault += concat(&other == allowed.data() ? " " : ", ", dtype_name(other));
  return fault;
}

inline std::string string_fault(std::string_view text, const AttrDef& def) {
  const auto& allowed = def.allowed_strings;
  if (allowed.empty() || std::find(allowed.begin(), allowed.end(), text) != allowed.end()) return {};
  return concat("is ", in_quotes(text), ", but must be one of ", join(allowed, ", "));
}

/// What is wrong with a value, or nothing.
inline std::string attr_fault(const AttrView& attr, const AttrDef& def) {
  if (attr.kind() == AttrKind::placeholder) return {};  // The function's caller gives it.
  const std::string type = attr_type_name(attr);
  const bool is_list = starts_with(def.type, "list(");
  if (type != def.type && !(is_list && type == "list()")) {
    return concat("must be of type ", def.type,
                  attr.kind() == AttrKind::empty ? ", but has no value" : ", not " + type);
  }
  if (def.minimum) {
    const std::int64_t amount = is_list ? list_length(attr) : attr.as_int().value_or(*def.minimum);
    if (amount < *def.minimum)
      return concat(is_list ? "has length " : "is ", amount, ", but must be at least ", *def.minimum);
  }
  if (const Result<DType> dtype = attr.as_dtype()) return dtype_fault(*dtype, def);
  if (const Result<std::string_view> text = attr.as_string()) return string_fault(*text, def);
  for (const DType dtype : attr.as_dtypes().value_or({})) {
    if (std::string fault = dtype_fault(dtype, def); !fault.empty()) return fault;
  }
  for (const std::string_view text : attr.as_strings().value_or({})) {
    if (std::string fault = string_fault(text, def); !fault.empty()) return fault;
  }
  return {};
}

inline void check_attrs(const Model& model, const NodeView& node, const OpDef& op, const ProblemList& list) {
  const auto check_callee = [&](const AttrDef& def, const FuncRefView& callee) {
    if (callee.name().empty() || model.ops().find(callee.name()) != nullptr) return;
    list.add(ProblemKind::missing_function, node.name(), "attr ", in_quotes(def.name), " names the function ",
             in_quotes(callee.name()), ", which the library lacks");
  };
  for (const AttrDef& def : op.attrs) {
    const AttrView attr = node.attr(def.name);
    if (!attr.exists()) {
      if (!def.encoded_default)
        list.add(ProblemKind::missing_attr, node.name(), in_quotes(op.name), " needs the attr ", in_quotes(def.name));
    } else if (const std::string fault = attr_fault(attr, def); !fault.empty()) {
      list.add(ProblemKind::bad_attr, node.name(), "attr ", in_quotes(def.name), ' ', fault);
    } else if (const Result<FuncRefView> callee = attr.as_func()) {
      check_callee(def, *callee);
    } else if (def.type == "list(func)") {
      for (const FuncRefView& branch : attr.as_funcs().value_or({})) check_callee(def, branch);
    }
  }
}

}  // namespace tfgraph_lite::detail
