#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/build/conversions.hpp"
#include "tfgraph_lite/onnx/detail/build/operators.hpp"

// Adds a node in the form that suits ONNX. Constants are folded, an elementwise op follows its operands into NCHW, and
// a dtype that the op lacks is widened. No converter need think of any of these.
namespace tfgraph_lite::detail::lowering {

inline Value ints(Builder& builder, const Ints& numbers) {
  return builder.constant(Tensor::of({length(numbers)}, numbers));
}
inline Value ints(Value beside, const Ints& numbers) { return beside ? ints(*beside->builder, numbers) : Value(); }

/// The values of a small constant, if `T` holds them.
template <class T = Index>
std::optional<std::vector<T>> numbers_of(Value x) {
  if (!is_constant(x) || x->constant.element_count() > kMostFolded) return std::nullopt;
  Result<std::vector<T>> numbers = x->constant.values<T>();
  if (!numbers) return std::nullopt;
  return *std::move(numbers);
}

/// The same for a constant of one element.
template <class T = Index>
std::optional<T> number_of(Value x) {
  const std::optional<std::vector<T>> numbers = x.shape().element_count() == 1 ? numbers_of<T>(x) : std::nullopt;
  if (!numbers) return std::nullopt;
  return numbers->front();
}

/// Stands for an optional input that is left out.
inline Value omitted(Value beside) { return beside ? Value(beside->builder->new_value({})) : Value(); }
inline bool is_omitted(Value x) { return x.dtype() == DType::invalid && x->producer == nullptr; }

/// The shape to which they broadcast, if they may.
inline std::optional<Shape> broadcast_shape(const Values& operands) {
  Ints sizes;
  for (const Value x : operands) {
    if (is_omitted(x)) continue;
    if (rank_of(x) < 0) return Shape();
    sizes = repeated(rank_of(x) - length(sizes), 1) + sizes;
    std::size_t axis = sizes.size() - x.shape().sizes().size();
    for (const Index size : x.shape()) {
      Index& known = sizes[axis++];
      if (known != 1 && size != 1 && known >= 0 && size >= 0 && known != size) return std::nullopt;
      if (known == 1 || (known < 0 && size != 1)) known = size;
    }
  }
  return Shape(sizes);
}

inline Value folded_elementwise(std::string_view op, const Values& x, const Shape& shape) {
  const auto is_large = [&](Value each) { return each.shape().element_count() == shape.element_count(); };
  if (!all_of(x, is_constant) || (shape.element_count() > kMostFolded && !any_of(x, is_large))) return {};
  if (op == "Where" && x.size() == 3)
    return folded(x[1], [&](auto& e) { return eval::selected(e, x[0]->constant, x[1]->constant, x[2]->constant); });
  const std::optional<eval::Scalar> scalar = scalar_of(op, x[0].dtype());
  if (!scalar || x.size() != (eval::is_unary(*scalar) ? 1U : 2U)) return {};
  return folded(x[0], [&](auto& e) { return eval::calculated(e, *scalar, x[0]->constant, x.back()->constant); });
}

/// An operand of an op on NHWC tensors of this rank, for the same op on NCHW ones.
inline Value for_channels_first(Value x, Index rank) {
  if (is_omitted(x) || rank_of(x) == 0) return x;
  const Ints sizes = repeated(rank - rank_of(x), 1) + x.shape().sizes();
  if (x->is_constant() && rank_of(x) < rank) {
    x = x->builder->constant(reshape(x->constant, Shape(sizes)), x->name);
  } else if (rank_of(x) < rank) {
    x = x->builder->emit("Unsqueeze", {x, ints(x, counting(rank - rank_of(x)))}, {}, {{x.dtype(), Shape(sizes)}})
            .outputs[0];
  }
  return channels_first(x);
}

/// Whether int32 operands are all sizes, or constants too small to make those overflow.
inline bool are_sizes(const Operator& known, const Values& inputs) {
  bool has_size = false;
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if (!known.is_operand(slot)) continue;
    has_size = has_size || inputs[slot]->is_size;
    if (inputs[slot]->is_size) continue;
    const std::optional<Ints> numbers = numbers_of(inputs[slot]);
    if (!numbers || any_of(*numbers, [](Index number) { return number > 1 << 16 || number < -(1 << 16); }))
      return false;
  }
  return has_size && known.has(Operator::takes_sizes);
}

inline Values emit_known(std::string_view op, const Operator& known, Values inputs, const Attributes& attributes,
                         std::size_t count, const Shape& shape, DType given) {
  Builder& builder = *inputs[0]->builder;
  const bool is_size = given == DType::int32 && are_sizes(known, inputs);
  const DType working = is_size ? DType::int64 : working_dtype(known, given);
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    if (is_omitted(inputs[slot])) {
      inputs[slot] = {};
    } else if (known.is_operand(slot) && working != DType::invalid) {
      inputs[slot] = cast(inputs[slot], working);
    }
  }
  std::vector<TensorType> types(count, {working != DType::invalid ? working : given, shape});
  const auto is_own = [&](std::size_t port) { return port == 0 || known.has(Operator::splits); };
  for (std::size_t port = 0; port < count; ++port) {
    if (known.has(Operator::gives_bool)) types[port].dtype = DType::boolean;
    if (known.has(Operator::gives_int64) || !is_own(port)) types[port].dtype = DType::int64;
  }
  OnnxNode& node = builder.emit(op, std::move(inputs), attributes, types);
  if (working == DType::invalid) node.obstacle = concat("ONNX's ", op, " does not take ", to_string(given));
  builder.require_opset(node, op == "Equal" && given == DType::string ? 19 : known.opset);
  Values outputs = node.outputs;
  if (known.has(Operator::gives_bool) || known.has(Operator::gives_int64)) return outputs;
  for (std::size_t port = 0; port < count && is_own(port); ++port)
    outputs[port] = is_size ? as_sizes(outputs[port], given) : cast(outputs[port], given);
  return outputs;
}

/// A node with `count` outputs. All are false if an input is.
inline Values make_many(std::string_view op, std::size_t count, Values inputs, const Attributes& attributes = {}) {
  if (inputs.empty() || is_in(Value(), inputs)) return Values(count);
  Builder& builder = *inputs[0]->builder;
  const Operator* known = find_operator(op);
  if (known == nullptr) {
    const std::vector<TensorType> types(count, {inputs[0].dtype(), {}});
    std::replace_if(inputs.begin(), inputs.end(), is_omitted, Value());
    return builder.emit(op, std::move(inputs), attributes, types).outputs;
  }
  const DType given = inputs[known->is_operand(0) ? 0 : inputs.size() - 1].dtype();
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    const Value x = inputs[slot];
    if (x->is_sequence || x->contents != nullptr) return Values(count, refuse(x, "it computes with a list or a table"));
    if (known->is_operand(slot) && !is_omitted(x) && x.dtype() != given)
      return Values(count, refuse(x, "its inputs differ in dtype"));
  }
  Shape shape = known->has(Operator::keeps_shape) ? inputs[0].shape() : Shape();
  if (known->has(Operator::keeps_rank) && rank_of(inputs[0]) >= 0) shape = Shape(repeated(rank_of(inputs[0]), -1));
  if (known->has(Operator::each) && count == 1) {
    const std::optional<Shape> common = broadcast_shape(inputs);
    if (!common) return {builder.refuse("the shapes of its inputs do not broadcast")};
    shape = *common;
    if (const Value constant = folded_elementwise(op, inputs, shape)) return {constant};
    if (any_of(inputs, [&](Value x) { return rank_of(x) == shape.rank() && Held::of(x).is_moved(); })) {
      for (Value& x : inputs) x = for_channels_first(x, shape.rank());
      if (is_in(Value(), inputs)) return {Value()};
      const Shape moved(permuted(shape.sizes(), channels_to_first(shape.rank())));
      return {channels_last(emit_known(op, *known, std::move(inputs), attributes, 1, moved, given)[0])};
    }
  }
  return emit_known(op, *known, std::move(inputs), attributes, count, shape, given);
}

inline Value make(std::string_view op, Values inputs, const Attributes& attributes = {}) {
  return make_many(op, 1, std::move(inputs), attributes)[0];
}

/// Corrects the type of what an op outside the table has just given.
inline Value typed(Value x, DType dtype, const Shape& shape = {}) {
  if (x && x->producer != nullptr && find_operator(x->producer->op) == nullptr) x->type.dtype = plain_dtype(dtype);
  return shaped(x, shape);
}

}  // namespace tfgraph_lite::detail::lowering
