#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/analyze/detail/check/problem_list.hpp"
#include "tfgraph_lite/analyze/detail/check/values.hpp"
#include "tfgraph_lite/ops/op_set.hpp"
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

/// The number of elements in a list, or -1 if they are of several kinds.
inline std::int64_t list_length(const AttrView& attr) {
  const auto length = [](const auto& list) { return list ? static_cast<std::int64_t>(list->count()) : 0; };
  std::int64_t found = 0;
  for (const std::int64_t count :
       {length(attr.as_strings()), length(attr.as_ints()), length(attr.as_floats()), length(attr.as_bools()),
        length(attr.as_dtypes()), length(attr.as_shapes()), length(attr.as_tensors()), length(attr.as_funcs())}) {
    if (count != 0 && found != 0) return -1;
    found += count;
  }
  return found;
}

inline std::string dtype_fault(DType dtype, const AttrDef& def) {
  if (dtype_name(dtype).empty() || is_ref(dtype)) return "is not a dtype that a tensor can have";
  const auto& allowed = def.allowed_dtypes;
  if (allowed.empty() || is_in(dtype, allowed)) return {};
  std::string fault = concat("is ", dtype_name(dtype), ", but must be one of");
  for (const DType& other : allowed) fault += concat(&other == allowed.data() ? " " : ", ", dtype_name(other));
  return fault;
}

inline std::string string_fault(std::string_view text, const AttrDef& def) {
  if (def.allowed_strings.empty() || is_in(text, def.allowed_strings)) return {};
  return concat("is ", in_quotes(text), ", but must be one of ", join(def.allowed_strings, ", "));
}

template <class List, class Fault>
std::string first_fault(const Result<List>& list, const Fault& fault_of) {
  for (const auto& element : list.value_or({})) {
    if (std::string fault = fault_of(element); !fault.empty()) return fault;
  }
  return {};
}

/// What is wrong with a value, or nothing.
inline std::string attr_fault(const AttrView& attr, const AttrDef& def) {
  const std::string type = attr_type_name(attr);
  const bool is_list = starts_with(def.type, "list(");
  if (type != def.type && !(is_list && type == "list()")) {
    return concat("must be of type ", def.type,
                  attr.kind() == AttrKind::empty ? ", but has no value" : ", not " + type);
  }
  const std::int64_t amount = is_list ? list_length(attr) : attr.as_int().value_or(def.minimum.value_or(0));
  if (is_list && amount < 0) return "is a list of several kinds of value";
  if (def.minimum && amount < *def.minimum) {
    return concat(is_list ? "has length " : "is ", amount, ", but must be at least ", *def.minimum);
  }
  switch (attr.element_kind()) {
    case AttrKind::dtype:
      if (!is_list) return dtype_fault(*attr.as_dtype(), def);
      return first_fault(attr.as_dtypes(), [&](DType dtype) { return dtype_fault(dtype, def); });
    case AttrKind::string:
      if (!is_list) return string_fault(*attr.as_string(), def);
      return first_fault(attr.as_strings(), [&](std::string_view text) { return string_fault(text, def); });
    case AttrKind::tensor:
      return is_list ? first_fault(attr.as_tensors(), tensor_fault) : tensor_fault(*attr.as_tensor());
    case AttrKind::shape:
      return shapes_fault(attr);
    default:
      return {};
  }
}

/// The attrs by which an op slides a window have a positive number for each axis of its input.
inline void check_window(const NodeView& node, const OpDef& op, const ProblemList& list) {
  const AttrDef* padding = op.find_attr("padding");
  if (padding == nullptr || padding->type != "string") return;
  std::size_t axes = 0;
  for (const std::string_view key : {"strides", "ksize", "ksizes", "rates", "dilations"}) {
    const AttrDef* def = op.find_attr(key);
    if (def == nullptr) continue;
    const Result<Repeated<std::int64_t>> numbers =
        (node.attr(key).exists() ? node.attr(key) : def->default_value()).as_ints();
    if (!numbers || (numbers->empty() && def->encoded_default)) continue;
    const std::size_t count = numbers->count();
    if (count < 4 || count > 5 || (axes != 0 && count != axes)) {
      return list.add(ProblemKind::bad_attr, node.name(), "attr ", in_quotes(key), " has length ", count,
                      ", but needs a number for each axis of the input");
    }
    axes = count;
    for (const std::int64_t number : *numbers) {
      if (number > 0) continue;
      return list.add(ProblemKind::bad_attr, node.name(), "attr ", in_quotes(key), " has ", number,
                      ", but its numbers must be positive");
    }
  }
  const Result<Repeated<std::int64_t>> pads = node.attr("explicit_paddings").as_ints();
  const std::size_t wanted = node.attr("padding").as_string().value_or("") == "EXPLICIT" ? 2 * axes : 0;
  if (op.find_attr("explicit_paddings") == nullptr || axes == 0 || (pads ? pads->count() : 0) == wanted) return;
  if (node.attr("padding").kind() != AttrKind::string || node.attr("explicit_paddings").kind() == AttrKind::placeholder)
    return;
  list.add(ProblemKind::bad_attr, node.name(), "attr 'explicit_paddings' must have length ", wanted,
           " for this padding");
}

inline void check_constant(const NodeView& node, const ProblemList& list) {
  const Result<TensorView> value = node.attr("value").as_tensor();
  const Result<DType> dtype = node.attr("dtype").as_dtype();
  if (!value || !dtype || value->dtype() == *dtype) return;
  list.add(ProblemKind::bad_attr, node.name(), "attr 'value' is ", to_string(value->dtype()), ", but 'dtype' is ",
           to_string(*dtype));
}

inline void check_attrs(const NodeView& node, const OpDef& op, const ProblemList& list, bool is_in_function) {
  const std::size_t problems_before = list.problems.size();
  for (const AttrDef& def : op.attrs) {
    const AttrView attr = node.attr(def.name);
    if (def.encoded_default && (!attr.exists() || attr.kind() == AttrKind::empty)) continue;
    if (!attr.exists()) {
      list.add(ProblemKind::missing_attr, node.name(), in_quotes(op.name), " needs the attr ", in_quotes(def.name));
    } else if (attr.kind() == AttrKind::placeholder) {
      if (is_in_function) continue;
      list.add(ProblemKind::bad_attr, node.name(), "attr ", in_quotes(def.name),
               " stands for an attr of a function, but the node is in none");
    } else if (const std::string fault = attr_fault(attr, def); !fault.empty()) {
      list.add(ProblemKind::bad_attr, node.name(), "attr ", in_quotes(def.name), ' ', fault);
    }
  }
  if (list.problems.size() != problems_before || builtin_op(op.name) != &op) return;
  check_window(node, op, list);
  if (op.name == "Const" || op.name == "HostConst") check_constant(node, list);
}

}  // namespace tfgraph_lite::detail
