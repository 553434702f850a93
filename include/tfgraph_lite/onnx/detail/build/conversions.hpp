#pragma once

#include <optional>
#include <string_view>

#include "tfgraph_lite/eval/detail/movement.hpp"
#include "tfgraph_lite/onnx/detail/build/builder.hpp"

// Casts and Transposes. Each is made once, cancels its inverse, and is written only if a node reads it. A convolution
// gives the Transpose of its NCHW result; the ops after it look through that, so it is seldom read.
namespace tfgraph_lite::detail::lowering {

/// No constant is folded into more elements than this, unless it had them already.
inline constexpr Index kMostFolded = 1 << 12;

/// The constant that `compute` makes with a kernel's building blocks, or a false value if it cannot. A large one is
/// computed as it is written.
inline Value folded(Value source, FunctionRef<Tensor(eval::Evaluation&)> compute) {
  if (!is_constant(source) || source.dtype() == DType::string) return {};
  eval::Evaluation e({}, nullptr, {}, {});
  const Tensor result = compute(e);
  if (!e.ok()) return {};
  const bool is_weight = result.element_count() > kMostShared && source->constant.element_count() > kMostShared;
  return is_weight ? source->builder->constant(result, source->name, source->body) : source->builder->constant(result);
}

/// A node that converts `x`. It lies in the body of `x`, and so outside any loop that does not change that.
inline Value conversion(std::string_view op, Value x, const Attributes& attributes, const TensorType& type) {
  for (const Value known : x->conversions) {
    const OnnxNode* node = made_by(known, op);
    if (node != nullptr && (attributes.empty() || node->attributes[0].bytes() == attributes[0].bytes())) return known;
  }
  return x->conversions.emplace_back(x->builder->emit(op, {x}, attributes, {type}, x->body).outputs[0]);
}

inline Value transpose(Value x, const Ints& order);

/// A value as it is held: axis `i` is axis `order[i]` of `value`.
struct Held {
  Value value;
  Ints order{};  ///< Empty where it is held as it is.

  /// Looks through a Transpose that takes channels to the end, or with `is_any` through any.
  static Held of(Value x, bool is_any = false) {
    const OnnxNode* node = made_by(x, "Transpose");
    if (node == nullptr) return {x};
    Ints order = node->integers("perm");
    if (!is_any && (order.size() < 3 || order != channels_to_last(length(order)))) return {x};
    return {node->inputs[0], std::move(order)};
  }

  bool is_moved() const { return !order.empty(); }
  Index axis(Index given) const { return at(order, given < 0 ? given + length(order) : given, given); }
  Ints axes(Ints given) const {
    for (Index& each : given) each = axis(each);
    return given;
  }
  /// Of a result that has the same axes.
  Value restore(Value result) const { return is_moved() ? transpose(result, order) : result; }
  /// Of one that lacks some axes of `value`.
  Value restore_without(Value result, const Ints& gone) const {
    Ints left;
    for (const Index kept : order) {
      if (is_in(kept, gone)) continue;
      left.push_back(kept - std::count_if(gone.begin(), gone.end(), [&](Index each) { return each < kept; }));
    }
    return is_moved() ? transpose(result, left) : result;
  }
};

inline Value cast(Value x, DType dtype) {
  dtype = plain_dtype(dtype);
  if (!x || x.dtype() == dtype) return x;
  if (x->is_sequence || onnx_number(dtype) == 0 || onnx_number(x.dtype()) == 0)
    return refuse(x, concat("ONNX has no ops for ", to_string(onnx_number(dtype) == 0 ? dtype : x.dtype())));
  if (x->is_size) return cast(x->producer->inputs[0], dtype);
  if (const Held held = Held::of(x); held.is_moved()) return held.restore(cast(held.value, dtype));
  if (x->is_constant() && x->constant.element_count() <= kMostFolded) {  // Packed weights stay packed.
    if (const Value known = folded(x, [&](auto& e) { return eval::converted(e, x->constant, dtype); })) return known;
  }
  return conversion("Cast", x, {{"to", onnx_number(dtype)}}, {dtype, x.shape()});
}

/// Casts int64 sizes or positions. The arithmetic that follows stays in int64, which is what ONNX's ops take.
inline Value as_sizes(Value x, DType dtype) {
  const Value narrow = cast(x, dtype);
  if (dtype == DType::int32 && made_by(narrow, "Cast") != nullptr && x.dtype() == DType::int64) narrow->is_size = true;
  return narrow;
}

inline Value int64(Value x) { return cast(x, DType::int64); }

inline Value transpose(Value x, const Ints& order) {
  if (!x) return x;
  if (x->is_sequence || is_in(-1, inverse(order)) || (rank_of(x) >= 0 && rank_of(x) != length(order)))
    return refuse(x, "its input has the wrong rank");
  if (rank_of(x) < 0) x = shaped(x, repeated(length(order), -1));  // For those who look through the Transpose.
  if (order == counting(length(order))) return x;
  if (const Held held = Held::of(x, true); held.is_moved()) return transpose(held.value, permuted(held.order, order));
  if (made_by(x, "Cast") != nullptr && is_constant(x->producer->inputs[0]))
    return cast(transpose(x->producer->inputs[0], order), x.dtype());
  if (const OnnxNode* node = made_by(x, "Expand");
      node != nullptr && rank_of(node->inputs[0]) == 0 && x.shape().element_count() > 0) {
    const Ints sizes = permuted(x.shape().sizes(), order);  // One repeated value is the same in any order.
    const Value shape = x->builder->constant(Tensor::of({length(sizes)}, sizes));
    return x->builder->emit("Expand", {node->inputs[0], shape}, {}, {{x.dtype(), Shape(sizes)}}).outputs[0];
  }
  const Value moved =
      conversion("Transpose", x, {{"perm", order}}, {x.dtype(), Shape(permuted(x.shape().sizes(), order))});
  if (!x->is_constant()) return moved;
  Values& known = moved->conversions;  // No node reads `moved`, which only remembers its constant.
  if (known.empty()) {
    const Value constant = folded(x, [&](auto& e) { return eval::transposed(e, x->constant, order); });
    if (!constant || constant->body != x->body) return constant ? constant : moved;
    known.push_back(constant);
  }
  return is_constant(known[0]) ? known[0] : moved;
}

inline Value channels_first(Value x) { return transpose(x, channels_to_first(rank_of(x))); }
inline Value channels_last(Value x) { return transpose(x, channels_to_last(rank_of(x))); }

}  // namespace tfgraph_lite::detail::lowering
