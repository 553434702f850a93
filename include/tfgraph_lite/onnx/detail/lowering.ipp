#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/onnx/lowering.hpp"

namespace tfgraph_lite {
namespace detail::lowering {

template <class T, class Items>
std::vector<T> list_of(const Result<Items>& items) {
  std::vector<T> list;
  for (const auto item : items.value_or({})) list.emplace_back(item);
  return list;
}

/// A dtype becomes ONNX's number for it, and a shape its sizes.
inline std::optional<onnx::Attribute> attribute_for(const AttrView& attr) {
  const std::string_view key = attr.key();
  if (attr.kind() == AttrKind::string) return {{key, *attr.as_string()}};
  if (attr.kind() == AttrKind::integer) return {{key, *attr.as_int()}};
  if (attr.kind() == AttrKind::floating) return {{key, *attr.as_float()}};
  if (attr.kind() == AttrKind::boolean) return {{key, *attr.as_bool()}};
  if (attr.kind() == AttrKind::dtype) return {{key, onnx_number(plain_dtype(*attr.as_dtype()))}};
  if (attr.kind() == AttrKind::shape && (*attr.as_shape()).has_rank()) return {{key, list_of<Index>(attr.as_shape())}};
  if (attr.as_ints()) return {{key, list_of<Index>(attr.as_ints())}};
  if (attr.as_bools()) return {{key, list_of<Index>(attr.as_bools())}};
  if (attr.as_floats()) return {{key, list_of<float>(attr.as_floats())}};
  if (attr.as_strings()) return {{key, list_of<std::string>(attr.as_strings())}};
  return std::nullopt;
}

/// The attrs that only repeat the number and dtypes of the inputs and outputs are left out.
inline void pass_through(Lowering& to, const std::string& domain) {
  const OpDef* definition = to->scope.graph.base().skeleton().ops().find(to.node().op());
  if (definition == nullptr)
    return to.refuse(concat("its outputs are unknown; declare it with ", option_names().custom_ops));
  if (domain.empty() || domain == "ai.onnx" || contains(domain, "::"))
    return to.refuse(concat(in_quotes(domain), " cannot be a custom domain"));
  KeyTable seen;
  for (const std::vector<ArgumentDef>* arguments : {&definition->inputs, &definition->outputs}) {
    for (const ArgumentDef& argument : *arguments) {
      for (const std::string* key : {&argument.type_attr, &argument.number_attr, &argument.type_list_attr})
        seen.add(*key);
    }
  }
  std::vector<AttrView> attrs = to.node().attrs();
  for (const AttrDef& attr : definition->attrs) attrs.push_back(attr.default_value());
  Attributes attributes;
  for (const AttrView& attr : attrs) {
    if (!attr.exists() || starts_with(attr.key(), "_") || !seen.insert(attr.key())) continue;
    const std::optional<onnx::Attribute> attribute = attribute_for(attr);
    if (!attribute) return to.refuse(concat("its attr ", in_quotes(attr.key()), " has no form in ONNX"));
    attributes.push_back(*attribute);
  }
  const Values outputs = to.add_many(concat(domain, "::", to.node().op()), to->outputs.size(), to.inputs(), attributes);
  for (std::size_t port = 0; port < outputs.size(); ++port)
    to.set_output(port, to.with_type(outputs[port], to.output_type(port)));
}

}  // namespace detail::lowering

namespace onnx {

TFGRAPH_LITE_DEFINE const NodeRef& Lowering::node() const { return step_->node; }

TFGRAPH_LITE_DEFINE int Lowering::opset() const { return step_->builder.opset; }

TFGRAPH_LITE_DEFINE const std::vector<Value>& Lowering::inputs() const { return step_->inputs; }

TFGRAPH_LITE_DEFINE Value Lowering::input(std::size_t slot) const {
  return slot < step_->inputs.size() ? step_->inputs[slot] : Value();
}

TFGRAPH_LITE_DEFINE TensorType Lowering::output_type(std::size_t port) const {
  TensorType type = step_->scope.graph.type_of(node().output(static_cast<std::int32_t>(port)));
  type.dtype = detail::lowering::plain_dtype(type.dtype);
  return type;
}

TFGRAPH_LITE_DEFINE Value Lowering::add(std::string_view op, const std::vector<Value>& operands,
                                        const std::vector<Attribute>& attributes) {
  return add_many(op, 1, operands, attributes)[0];
}

TFGRAPH_LITE_DEFINE std::vector<Value> Lowering::add_many(std::string_view op, std::size_t count,
                                                          const std::vector<Value>& operands,
                                                          const std::vector<Attribute>& attributes) {
  namespace lowering = detail::lowering;
  lowering::Builder& builder = step_->builder;
  if (op.empty() || count == 0) refuse("its converter adds a node with no op or no output");
  if (operands.empty() && !detail::contains(op, "::") &&
      !detail::is_among(op, "Constant Optional RandomNormal RandomUniform SequenceEmpty"))
    refuse(detail::concat("its converter gives ", op, " no operands"));
  if (!builder.obstacle.empty()) return std::vector<Value>(count);
  if (operands.empty()) return builder.emit(op, {}, attributes, std::vector<TensorType>(count, output_type())).outputs;
  std::vector<Value> given = operands;
  for (Value& operand : given) operand = operand ? operand : builder.new_value({});
  return lowering::make_many(op, count, std::move(given), attributes);
}

TFGRAPH_LITE_DEFINE Value Lowering::with_type(Value value, const TensorType& type) {
  return detail::lowering::typed(value, type.dtype, type.shape);
}

TFGRAPH_LITE_DEFINE Value Lowering::constant(const Tensor& value) { return step_->builder.constant(value); }

TFGRAPH_LITE_DEFINE Value Lowering::cast(Value value, DType dtype) { return detail::lowering::cast(value, dtype); }

TFGRAPH_LITE_DEFINE Value Lowering::transpose(Value value, const std::vector<std::int64_t>& order) {
  return detail::lowering::transpose(value, order);
}

TFGRAPH_LITE_DEFINE void Lowering::set_output(std::size_t port, Value value) {
  if (port >= step_->outputs.size() && node().output_count() >= 0)
    return refuse(detail::concat("it has no output ", port));
  if (port < step_->outputs.size()) step_->outputs[port] = value;
}

TFGRAPH_LITE_DEFINE void Lowering::refuse(std::string_view reason) {
  step_->builder.refuse(reason.empty() ? "its converter refuses it" : reason);
}

TFGRAPH_LITE_DEFINE Converter pass_through(std::string domain) {
  return [name = std::move(domain)](Lowering& to) { detail::lowering::pass_through(to, name); };
}

}  // namespace onnx
}  // namespace tfgraph_lite
