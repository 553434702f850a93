#pragma once

#include <optional>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/convolution.hpp"

// Fake quantization. With constant ranges and up to 8 bits it is QuantizeLinear and DequantizeLinear, which compilers
// read as the model's quantization.
namespace tfgraph_lite::detail::lowering {

/// How an input is best held: a kernel as its convolution will take it, so that no Transpose comes between them.
inline Held held_for_reader(Lowering& to) {
  const Value x = to.input(0);
  const std::vector<Use> uses = to.node().output().uses();
  if (!is_constant(x) || uses.empty() || uses[0].slot != 1 || rank_of(x) < 4) return Held::of(x);
  const bool is_depthwise = uses[0].node.op() == "DepthwiseConv2dNative";
  if (!is_depthwise && !starts_with(uses[0].node.op(), "Conv")) return Held::of(x);
  const Ints order = kernel_order(rank_of(x) - 2, is_depthwise);
  return {transpose(x, order), inverse(order)};
}

/// `scale` and `zero` are scalars, or vectors along `axis`. The levels run from `lowest` to `highest`.
/// False if ONNX's pair of ops cannot do it.
inline Value quantize_and_back(Lowering& to, Value scale, Value zero, Index lowest, Index highest, Index axis) {
  const std::optional<std::vector<float>> scales = numbers_of<float>(scale);
  const bool is_signed = lowest < 0, is_whole = highest - lowest == 255;
  if (!scales || !is_constant(zero) || highest > (is_signed ? 127 : 255) || to.input(0).dtype() != DType::float32)
    return {};
  if (!all_of(*scales, [](float each) { return each > 0 && each < kInfinity; })) return {};
  if (rank_of(scale) == 1 && !has_rank(to.input(0), 1)) return {};
  const Held held = held_for_reader(to);
  const Index own = held.axis(rank_of(scale) == 1 ? axis_of(to.input(0), axis) : 0);
  const auto level = [&](Index number) {
    const Value real = (number - zero) * scale;
    return rank_of(scale) == 1 ? along(real, own, rank_of(held.value)) : real;
  };
  Value x = held.value;
  if (!is_whole)
    x = rank_of(scale) == 0 && !is_constant(x) ? make("Clip", {x, level(lowest), level(highest)})
                                               : minimum(maximum(x, level(lowest)), level(highest));
  const Value point = cast(zero, is_signed ? DType::int8 : DType::uint8);
  const Attributes attributes = rank_of(scale) == 1 ? Attributes{{"axis", own}} : Attributes{};
  const Value levels = typed(make("QuantizeLinear", {x, scale, point}, attributes), point.dtype(), x.shape());
  return held.restore(typed(make("DequantizeLinear", {levels, scale, point}, attributes), DType::float32, x.shape()));
}

/// The range is nudged so that zero is one of the levels.
inline Value fake_quantize(Lowering& to) {
  const Value x = to.input(0);
  const auto end = [&](std::size_t slot, std::string_view key) {
    if (is(to, "FakeQuantWithMinMaxArgs")) return scalar(x, DType::float32, float_attr(to, key));
    return is(to, "FakeQuantWithMinMaxVars") ? as_scalar(to.input(slot)) : shaped(to.input(slot), Ints{-1});
  };
  const Value low = end(1, "min"), high = end(2, "max");
  const Index bits = int_attr(to, "num_bits");
  if (bits < 2 || bits > 16) return refuse(to, "its number of bits is out of range");
  const Index lowest = flag(to, "narrow_range") ? 1 : 0, highest = (Index{1} << bits) - 1;
  const Value scale = (high - low) / (highest - lowest),
              ideal = minimum(maximum(lowest - low / scale, lowest), highest);
  const Value zero = floor(ideal) + single(at_least(ideal - floor(ideal), 0.5));
  if (const Value paired = quantize_and_back(to, scale, zero, lowest, highest, -1)) return paired;
  const Value start = (lowest - zero) * scale, clamped = maximum(minimum(x, (highest - zero) * scale), start);
  const Value result = floor((clamped - start) * ((highest - lowest) / (high - low)) + 0.5) * scale + start;
  return is(to, "FakeQuantWithMinMaxVars") ? where(both(equal(low, 0), equal(high, 0)), 0, result) : result;
}

/// The scale is the largest at which the range fits the levels, and zero stays zero.
inline Value quantize_and_dequantize(Lowering& to) {
  const Value x = to.input(0);
  const Index bits = is(to, "QuantizeAndDequantizeV3") ? fixed_int(to, 3, "number of bits") : int_attr(to, "num_bits");
  const Index axis = int_attr(to, "axis");
  if (bits < 1 || bits > 31 || !flag(to, "range_given"))
    return refuse(to, "its range must be given, for at most 31 bits");
  const bool is_signed = flag(to, "signed_input"), is_half_up = text_attr(to, "round_mode") == "HALF_UP";
  const Index highest = (Index{1} << (is_signed ? bits - 1 : bits)) - 1;
  const Index lowest = !is_signed ? 0 : flag(to, "narrow_range") ? -highest : -highest - 1;
  const auto end = [&](std::size_t slot) {
    return axis == -1 ? as_scalar(to.input(slot)) : shaped(to.input(slot), Ints{-1});
  };
  const auto step_for = [&](Value limit, Index level) {
    return where(greater(limit * level, 0), limit / (level == 0 ? 1 : level), 0);
  };
  Value scale = maximum(step_for(end(1), lowest), step_for(end(2), highest));
  if (const Value paired = is_half_up ? Value() : quantize_and_back(to, scale, scale * 0, lowest, highest, axis))
    return paired;
  if (axis != -1) scale = has_rank(x, 1) ? along(scale, axis_of(x, axis), rank_of(x)) : Value();
  const Value level = minimum(maximum(x / scale, lowest), highest);
  return (is_half_up ? floor(level + 0.5) : make("Round", {level})) * scale;
}

/// Of weights that a tool has stored in 8 bits, which stay that small.
inline Value dequantize(Lowering& to) {
  const Value x = to.input(0), low = as_scalar(to.input(1)), high = as_scalar(to.input(2));
  if (!is_one_of(x.dtype(), kBytes) || int_attr(to, "axis") != -1)
    return refuse(to, "it must have 8 bits and one range");
  const Index lowest = x.dtype() == DType::int8 ? -128 : 0;
  const std::string_view mode = text_attr(to, "mode");
  const Value step = (high - low) / 255;
  if (mode == "MIN_COMBINED") return (single(x) - lowest) * step + low;
  if (mode == "MIN_FIRST") {
    const Value offset = make("Sign", {low}) * floor(abs(low / step) + 0.5) * step;
    return where(equal(low, high), low, (single(x) - lowest) * step + offset);
  }
  return single(x) * (lowest == 0 ? high / 255 : maximum(low / (flag(to, "narrow_range") ? -127 : -128), high / 127));
}

inline constexpr Row kQuantizationRows[] = {
    {"FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", fake_quantize},
    {"QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", quantize_and_dequantize,
     "a given range"},
    {"Dequantize", dequantize, "8 bits and one range"},
};

}  // namespace tfgraph_lite::detail::lowering
