#pragma once

#include <optional>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/convolution.hpp"

// Fake quantization. With constant ranges and up to 8 bits it is QuantizeLinear and DequantizeLinear, which compilers
// read as the model's quantization.
namespace tfgraph_lite::detail::lowering {

/// How an input is best held: a kernel as its convolution will take it, so that no Transpose comes between them.
inline Held held_for_reader(Lowering& to, Value x) {
  std::vector<Use> uses = to.node().output().uses();
  if (!uses.empty() && uses[0].node.op() == "ExpandDims") uses = uses[0].node.output().uses();
  if (uses.empty() || uses[0].slot != 1 || rank_of(x) < 3) return Held::of(x);
  const bool is_depthwise = starts_with(uses[0].node.op(), "DepthwiseConv");
  if (!is_depthwise && !starts_with(uses[0].node.op(), "Conv")) return Held::of(x);
  const Ints order = kernel_order(rank_of(x) - 2, is_depthwise);
  return {transpose(x, order), inverse(order)};
}

/// `scale` and `zero` are scalars, or vectors along `axis`. The levels run from `lowest` to `highest`.
/// It takes TensorFlow's `result` for the input where that is constant, so that weights are rounded as there, and gives
/// it where ONNX's pair of ops cannot do the job.
inline Value quantize_and_back(Lowering& to, Value result, Value scale, Value zero, Index lowest, Index highest,
                               Index axis) {
  const std::optional<std::vector<float>> scales = numbers_of<float>(scale);
  const bool is_signed = lowest < 0, is_whole = highest - lowest == 255;
  if (!scales || !is_constant(zero) || highest > (is_signed ? 127 : 255) || to.input(0).dtype() != DType::float32)
    return result;
  if (!all_of(*scales, [](float each) { return each > 0 && each < kInfinity; })) return result;
  if (rank_of(scale) == 1 && rank_of(to.input(0)) < 1) return result;
  const Held held = held_for_reader(to, is_constant(result) ? result : to.input(0));
  const Index own = held.axis(rank_of(scale) == 1 ? axis_of(to.input(0), axis) : 0);
  const auto level = [&](Index number) {
    const Value real = (number - zero) * scale;
    return rank_of(scale) == 1 ? along(real, own, rank_of(held.value)) : real;
  };
  Value x = held.value;
  if (!is_whole && !is_constant(result))
    x = rank_of(scale) == 0 ? make("Clip", {x, level(lowest), level(highest)})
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
  const Index bits = int_attr(to, "num_bits");
  if (bits < 2 || bits > 16) return refuse(to, "its number of bits is out of range");
  const Index lowest = flag(to, "narrow_range") ? 1 : 0, highest = (Index{1} << bits) - 1;
  const Value low = end(1, "min"), given = end(2, "max"), is_void = both(equal(low, 0), equal(given, 0));
  const Value span = where(is_void, 1, given - low), scale = span / (highest - lowest);
  const Value ideal = minimum(maximum(lowest - low / scale, lowest), highest);
  const Value zero = round_half_up(ideal);
  const Value start = (lowest - zero) * scale, stop = where(is_void, 0, (highest - zero) * scale);
  const Value shifted = maximum(minimum(x, stop), start) - start;
  const Value steps = is(to, "FakeQuantWithMinMaxVars") ? shifted / scale : shifted * ((highest - lowest) / span);
  const Value result = floor(steps - (zero - lowest) + 0.5) * scale;
  const std::optional<Ints> voids = numbers_of(int64(is_void));
  return is_constant(result) || (voids && !is_in(1, *voids))
             ? quantize_and_back(to, result, scale, zero, lowest, highest, -1)
             : result;
}

/// The least or the greatest of the range, to broadcast against the input.
inline Value end_of_range(Lowering& to, bool is_least) {
  const Value x = to.input(0), given = to.input(is_least ? 1 : 2);
  const Index axis = int_attr(to, "axis");
  if (flag(to, "range_given") && axis == -1) return as_scalar(given);
  if (!has_rank(x)) return {};
  if (flag(to, "range_given")) return along(shaped(given, Ints{-1}), axis_of(x, axis), rank_of(x));
  return reduce(is_least ? "ReduceMin" : "ReduceMax", x, without(counting(rank_of(x)), {axis}), true);
}

/// The step is the least at which the range fits the levels, and zero stays zero.
inline Value quantize_and_dequantize(Lowering& to) {
  const Index bits = is(to, "QuantizeAndDequantizeV3") ? fixed_int(to, 3, "number of bits") : int_attr(to, "num_bits");
  if (bits < 1 || bits > 62) return refuse(to, "its number of bits is out of range");
  const bool is_signed = flag(to, "signed_input"), is_half_up = text_attr(to, "round_mode") == "HALF_UP";
  const Index highest = (Index{1} << (is_signed ? bits - 1 : bits)) - 1, axis = int_attr(to, "axis");
  const Index lowest = !is_signed ? 0 : flag(to, "narrow_range") ? -highest : -highest - 1;
  const Value low = end_of_range(to, true), high = end_of_range(to, false);
  const auto factor_for = [](Value end, Index level) {
    return where(greater(end * level, 0), level / end, extreme(end, false));
  };
  const Value by_low = factor_for(low, lowest), by_high = factor_for(high, highest), is_by_low = less(by_low, by_high);
  const Value step = where(is_by_low, low / lowest, high / highest);
  Value x = to.input(0);
  if (flag(to, "range_given"))
    x = maximum(minimum(x, where(is_by_low, step * highest, high)), where(is_by_low, low, step * lowest));
  const Value level = x * minimum(by_low, by_high);
  const Value result = (is_half_up ? floor(level + 0.5) : make("Round", {level})) * step;
  if (is_half_up || !flag(to, "range_given")) return result;
  const Value scale = axis == -1 ? step : flat(step);
  return quantize_and_back(to, result, scale, scale * 0, lowest, highest, axis);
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
    {"FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", fake_quantize,
     "a computed value halfway between two levels may go to the other"},
    {"QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", quantize_and_dequantize},
    {"Dequantize", dequantize, "8 bits and one range"},
};

}  // namespace tfgraph_lite::detail::lowering
