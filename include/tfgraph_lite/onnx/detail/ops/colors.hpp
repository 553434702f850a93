#pragma once

#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Colour spaces and adjustments.
namespace tfgraph_lite::detail::lowering {

/// Each has a last axis of size 1. The hue is in turns.
struct Color {
  Value hue, highest, range;

  static Color of(Value given) {
    const Value rgb = precise(given), highest = reduce("ReduceMax", rgb, {-1}, true);
    const Value range = highest - reduce("ReduceMin", rgb, {-1}, true);
    const Values c = split_evenly(rgb, -1, 3);
    const Value sixths = where(equal(c[0], highest), (c[1] - c[2]) / range,
                               where(equal(c[1], highest), (c[2] - c[0]) / range + 2, (c[0] - c[1]) / range + 4));
    const Value hue = where(greater(range, 0), sixths / 6, 0);
    return {where(less(hue, 0), hue + 1, hue), highest, range};
  }

  Value saturation() const { return where(greater(highest, 0), range / highest, 0); }

  /// A channel's share of the range rises and falls with the hue's distance from a peak; red's is the other way round.
  Value rgb() const {
    const auto each = [&](const Ints& numbers) { return cast(ints(hue, numbers), hue.dtype()); };
    const Value share = clip(abs(hue * 6 - each({3, 2, 4})) * each({1, -1, -1}) + each({-1, 2, 2}), 0, 1);
    return highest - range + range * share;
  }
};

inline Value rgb_to_hsv(Value x) {
  const Color color = Color::of(x);
  return join({color.hue, color.saturation(), color.highest}, -1);
}

inline Value hsv_to_rgb(Value x) {
  const Values hsv = split_evenly(precise(x), -1, 3);
  return Color{hsv[0], hsv[2], hsv[1] * hsv[2]}.rgb();
}

inline Value adjust_hue(Value x, Value turns) {
  Color color = Color::of(x);
  const Value hue = color.hue + as_scalar(turns);
  color.hue = hue - floor(hue);
  return color.rgb();
}

inline Value adjust_saturation(Value x, Value factor) {
  Color color = Color::of(x);
  color.range = clip(color.saturation() * as_scalar(factor), 0, 1) * color.highest;
  return color.rgb();
}

inline Value adjust_contrast(Value x, Value factor) {
  const Value mean = reduce("ReduceMean", precise(x), {-3, -2}, true);
  return (precise(x) - mean) * as_scalar(factor) + mean;
}

inline constexpr Row kColorRows[] = {
    {"RGBToHSV", rgb_to_hsv},
    {"HSVToRGB", hsv_to_rgb},
    {"AdjustContrastv2", adjust_contrast},
    {"AdjustHue", adjust_hue},
    {"AdjustSaturation", adjust_saturation},
};

}  // namespace tfgraph_lite::detail::lowering
