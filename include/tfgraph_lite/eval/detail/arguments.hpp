#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/eval/detail/evaluation.hpp"

// What TensorFlow checks of a node before any kernel sees it. The attrs that only repeat the number and dtypes of the
// inputs may be left out.
namespace tfgraph_lite::detail::eval {

inline bool is_allowed(const AttrDef& attr, DType dtype) {
  return attr.allowed_dtypes.empty() || is_in(dtype, attr.allowed_dtypes);
}

inline void check_attrs(Evaluation& e, const OpDef& op, const Limits& limits) {
  for (const AttrDef& attr : op.attrs) {
    if (attr.allowed_dtypes.empty() && attr.allowed_strings.empty() && !attr.minimum) continue;
    const AttrView value = e.attr(attr.name);
    if (const Result<DType> dtype = value.as_dtype())
      e.require(is_allowed(attr, *dtype), "an attr has a dtype that the op does not take");
    if (const Result<std::int64_t> number = value.as_int())
      e.require(*number >= attr.minimum.value_or(*number), "an attr is too small");
    if (const Result<std::string_view> text = value.as_string())
      e.require(is_in(*text, attr.allowed_strings), "an attr has a value that the op does not take");
  }
  for (const ArgumentDef& output : op.outputs) {
    const std::int64_t count = e.attr(output.number_attr).as_int().value_or(0);
    e.check(count <= limits.max_ports, Errc::too_large, "it has too many outputs");
  }
}

/// Gives the dtype of the inputs whose attr is `T`, or else of the first.
inline DType check_inputs(Evaluation& e, const NodeView& node, const OpDef& op) {
  std::size_t lists = 0;
  for (const ArgumentDef& argument : op.inputs) lists += argument.is_list() ? 1U : 0U;
  const std::size_t singles = op.inputs.size() - lists;
  const std::size_t each = lists == 0 || e.inputs.size() < singles ? 0 : (e.inputs.size() - singles) / lists;
  if (!e.require(e.inputs.size() == singles + lists * each && (lists == 0 || each > 0),
                 "it has the wrong number of inputs"))
    return DType::invalid;
  std::vector<DType> bound(op.attrs.size());
  DType main = e.in(0).dtype();
  std::size_t input = 0;
  for (const ArgumentDef& argument : op.inputs) {
    const std::size_t count = argument.is_list() ? each : 1;
    if (!argument.number_attr.empty()) {
      const auto given = static_cast<Index>(count);
      e.require(node.attr(argument.number_attr).as_int().value_or(given) == given, "it has the wrong number of inputs");
    }
    DType wanted = argument.dtype;
    if (const AttrDef* attr = op.find_attr(argument.type_attr)) {
      DType& known = bound[distance(op.attrs.data(), attr)];
      if (known == DType::invalid) known = node.attr(attr->name).as_dtype().value_or(e.in(input).dtype());
      e.require(is_allowed(*attr, known), "an input has a dtype that the op does not take");
      wanted = known;
      if (attr->name == "T") main = known;
    }
    for (const std::size_t end = input + count; input < end; ++input) {
      e.require(e.in(input).dtype() == wanted || !argument.type_list_attr.empty(), "an input has the wrong dtype");
    }
  }
  return main;
}

/// Whether each input has values, and a shape that is safe to compute with.
inline bool check_values(Evaluation& e) {
  for (const Tensor& input : e.inputs) {
    if (const Status status = input.status(); !status) return e.fail(status.error());
    e.fits(sizes_of(input), 0);
  }
  return e.ok();
}

}  // namespace tfgraph_lite::detail::eval
