#pragma once

#include "tfgraph_lite/infer/detail/rules/array.hpp"
#include "tfgraph_lite/infer/detail/rules/linear_algebra.hpp"
#include "tfgraph_lite/infer/detail/rules/normalization.hpp"

namespace tfgraph_lite::detail::inference {

/// A quantized op is its plain form, followed by two scalars that give the range.
template <void (*plain_rule)(Context&)>
void with_range(Context& c) {
  plain_rule(c);
  c.out(1, Shape::scalar());
  c.out(2, Shape::scalar());
}

/// The range has an element for each channel where the filter's does.
template <void (*plain_rule)(Context&)>
void quantized_conv(Context& c) {
  plain_rule(c);
  const bool has_one_range = c.op() == "QuantizedConv2D" || c.takes("min_freezed_output");
  const Shape range = has_one_range ? Shape::scalar() : c.in(c.takes("bias") ? 6 : 5);
  c.out(1, range);
  c.out(2, range);
}

inline void quantized_concat(Context& c) { concatenate(c, 1, 1 + c.inputs() / 3, 0); }

inline void quantize(Context& c) {
  const MaybeInt axis = c.integer("axis");
  const MaybeInt slices = at(c.in(0), axis).otherwise(at(c.in(1), 0)).otherwise(at(c.in(2), 0));
  if (axis == -1) c.out_all(Shape::scalar());
  if (axis != -1 && (slices > 1 || !c.is_sound())) c.out_all(dims({slices}));  // The kernel gives scalars for one.
  c.out(0, c.in(0));
}

inline void quantize_gradient(Context& c) {
  match(c, c.integer("axis") == -1 ? "A A -> A []" : "A A [c] [c] -> A [c]");
}

inline constexpr Rule kQuantizedRules[] = {
    {"Dequantize FakeQuantWithMinMaxArgs FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVars "
     "FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 "
     "QuantizeAndDequantizeV4 UniformDequantize UniformQuantize UniformQuantizedClipByValue UniformRequantize",
     unchanged},
    {"QuantizeV2", quantize},
    {"QuantizeDownAndShrinkRange QuantizedRelu QuantizedRelu6 QuantizedReluX Requantize RequantizePerChannel",
     "A -> A []"},
    {"RequantizationRange RequantizationRangePerChannel", "-> []"},
    {"FakeQuantWithMinMaxVarsGradient", "A A [] [] -> A []"},
    {"FakeQuantWithMinMaxVarsPerChannelGradient", "[A,c] [A,c] [c] [c] -> [A,c] [c]"},
    {"QuantizeAndDequantizeV4Grad", quantize_gradient},
    {"QuantizedAdd QuantizedMul", with_range<binary>},
    {"QuantizedBiasAdd", with_range<bias_add>},
    {"QuantizedMatMul QuantizedMatMulWithBias QuantizedMatMulWithBiasAndDequantize QuantizedMatMulWithBiasAndRelu "
     "QuantizedMatMulWithBiasAndReluAndRequantize QuantizedMatMulWithBiasAndRequantize UniformQuantizedDot "
     "UniformQuantizedDotHybrid",
     with_range<mat_mul>},
    {"QuantizedConv2D QuantizedConv2DAndRelu QuantizedConv2DAndReluAndRequantize QuantizedConv2DAndRequantize "
     "QuantizedConv2DWithBiasAndReluAndRequantize QuantizedConv2DWithBiasAndRequantize "
     "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize QuantizedConv2DWithBiasSumAndReluAndRequantize "
     "QuantizedConv2DWithBias QuantizedConv2DWithBiasAndRelu QuantizedConv2DWithBiasSumAndRelu "
     "QuantizedConv2DPerChannel",
     quantized_conv<conv_2d>},
    {"QuantizedDepthwiseConv2D QuantizedDepthwiseConv2DWithBias QuantizedDepthwiseConv2DWithBiasAndRelu "
     "QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize",
     quantized_conv<depthwise_conv>},
    {"QuantizedAvgPool QuantizedMaxPool", with_range<pool>},
    {"QuantizedReshape", with_range<reshape>},
    {"QuantizedConcat", with_range<quantized_concat>},
    {"QuantizedResizeBilinear", "[n,?,?,c] [2] -> [n,$1,c] []"},
    {"QuantizedBatchNormWithGlobalNormalization", "[n,h,w,c] * * [c] -> [n,h,w,c] []"},
    {"QuantizedInstanceNorm", "[n,h,w,c] -> [n,h,w,c] []"},
};

}  // namespace tfgraph_lite::detail::inference
