#pragma once

#include "tfgraph_lite/infer/rules/array.hpp"
#include "tfgraph_lite/infer/rules/linear_algebra.hpp"
#include "tfgraph_lite/infer/rules/normalization.hpp"

namespace tfgraph_lite::detail::inference {

/// A quantized op is its plain form, followed by two scalars that give the range.
template <void (*plain_rule)(Context&)>
void with_range(Context& c) {
  plain_rule(c);
  c.out(1, Shape::scalar());
  c.out(2, Shape::scalar());
}

/// The range has an element for each channel where the filter's does.
inline void quantized_conv(Context& c) {
  contains(c.op(), "Depthwise") ? depthwise_conv(c) : conv_2d(c);
  const Index filter_range = contains(c.op(), "WithBias") ? 5 : 4;
  if (c.op() != "QuantizedConv2D" && !contains(c.op(), "Requantize") && rank_of(c.in(filter_range)) > 0) return;
  c.out(1, Shape::scalar());
  c.out(2, Shape::scalar());
}

inline void quantized_concat(Context& c) { concatenate(c, 1, 1 + c.inputs() / 3, 0); }

inline void quantize(Context& c) {
  const MaybeInt axis = c.integer("axis");
  c.out_all(axis == -1 ? Shape::scalar()
                       : dims({at(c.in(1), 0).otherwise(at(c.in(2), 0)).otherwise(at(c.in(0), axis))}));
  c.out(0, c.in(0));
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
    {"FakeQuantWithMinMaxVarsPerChannelGradient", "A A [c] [c] -> A [c]"},
    {"QuantizeAndDequantizeV4Grad", "A A R R -> A R"},
    {"QuantizedAdd QuantizedMul", with_range<binary>},
    {"QuantizedBiasAdd", with_range<bias_add>},
    {"QuantizedMatMul QuantizedMatMulWithBias QuantizedMatMulWithBiasAndDequantize QuantizedMatMulWithBiasAndRelu "
     "QuantizedMatMulWithBiasAndReluAndRequantize QuantizedMatMulWithBiasAndRequantize UniformQuantizedDot "
     "UniformQuantizedDotHybrid",
     with_range<mat_mul>},
    {"QuantizedConv2D QuantizedConv2DAndRelu QuantizedConv2DAndReluAndRequantize QuantizedConv2DAndRequantize "
     "QuantizedConv2DWithBiasAndReluAndRequantize QuantizedConv2DWithBiasAndRequantize "
     "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize QuantizedConv2DWithBiasSumAndReluAndRequantize "
     "QuantizedDepthwiseConv2D",
     quantized_conv},
    {"QuantizedAvgPool QuantizedMaxPool", with_range<pool>},
    {"QuantizedReshape", with_range<reshape>},
    {"QuantizedConcat", with_range<quantized_concat>},
    {"QuantizedResizeBilinear", "[n,?,?,c] [2] -> [n,$1,c] []"},
    {"QuantizedBatchNormWithGlobalNormalization QuantizedInstanceNorm", "[n,h,w,c] -> [n,h,w,c] []"},
};

}  // namespace tfgraph_lite::detail::inference
