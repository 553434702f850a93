#pragma once

#include "tfgraph_lite/onnx/detail/step.hpp"

namespace tfgraph_lite::detail::lowering {

/// Conv, ConvTranspose, MatMul or Gemm -> Add(bias)    =>    the same, with the bias        or else a false value
inline Value with_bias(Value x, Value bias) {
  const Held held = Held::of(x);
  const OnnxNode* const widened = made_by(held.value, "Unsqueeze");  // As a 1-D convolution is.
  const Ints added = widened != nullptr ? numbers_of(widened->inputs[1]).value_or(Ints()) : Ints();
  const Value core =
      widened != nullptr && at(added, 0) >= 2 && rank_of(widened->inputs[0]) > 2 ? widened->inputs[0] : held.value;
  if (!core || core->readers != 1 || core->body != core->builder->body || !is_float(core) || bias.dtype() != x.dtype())
    return {};
  const bool is_product =
      rank_of(core) == 2 && (made_by(core, "MatMul") != nullptr || made_by(core, "Gemm") != nullptr);
  if (!is_product && made_by(core, "Conv") == nullptr && made_by(core, "ConvTranspose") == nullptr) return {};
  const OnnxNode& node = *core->producer;
  if (node.inputs.size() != 2 || (is_product && (rank_of(node.inputs[0]) != 2 || rank_of(node.inputs[1]) != 2)))
    return {};
  const Index channels = known_size(held.value, 1), axis = held.is_moved() ? -1 : 1 - rank_of(x);
  if (channels < 1 || rank_of(bias) > rank_of(x) || rank_of(bias) < -axis) return {};
  if (bias.shape().element_count() != channels || known_size(bias, axis) != channels) return {};
  OnnxNode& fused = x->builder->emit(is_product ? "Gemm" : node.op, {node.inputs[0], node.inputs[1], flat(bias)},
                                     node.attributes, {core.type()});
  fused.origin = node.origin;
  fused.is_main = true;
  return held.restore(unsqueeze(fused.outputs[0], added));
}

}  // namespace tfgraph_lite::detail::lowering
