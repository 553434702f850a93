#pragma once

#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Resizing and cropping. ONNX's Resize serves where it picks the same pixels. Elsewhere TensorFlow's own coordinates
// are worked out, in float32 as it does, and gathered.
namespace tfgraph_lite::detail::lowering {

/// One spatial axis of a resize.
struct Resampling {
  Value old_size, new_size;
  bool aligns_corners, has_half_pixels;

  Resampling(Lowering& to, Value x, Index axis)
      : old_size(size_of(x, axis)),
        aligns_corners(flag(to, "align_corners")),
        has_half_pixels(flag(to, "half_pixel_centers")) {
    const Shape shape = to.output_type().shape;
    const Index known = at(shape.sizes(), axis);
    new_size = known >= 0 ? ints(x, {known}) : gather(shaped(int64(to.input(1)), Ints{2}), ints(x, {axis - 1}));
  }

  Value scale() const {
    const Value plain = single(old_size) / single(new_size);
    if (!aligns_corners) return plain;
    return where(greater(minimum(old_size, new_size), 1), single(old_size - 1) / single(maximum(new_size - 1, 1)),
                 plain);
  }

  /// Where each new pixel lies among the old.
  Value sources() const {
    const Value places = single(positions(new_size));
    return has_half_pixels ? (places + 0.5) * scale() - 0.5 : places * scale();
  }

  Value within(Value places) const { return minimum(maximum(int64(places), 0), old_size - 1); }

  Value nearest() const {
    const Value places = single(positions(new_size));
    const Value source = (has_half_pixels ? places + 0.5 : places) * scale();
    return within(aligns_corners ? round_half_up(source) : floor(source));
  }

  /// The whole number by which it grows, or 0.
  Index factor() const {
    const Index from = number_of(old_size).value_or(0), into = number_of(new_size).value_or(0);
    return from > 0 && into % from == 0 ? into / from : 0;
  }
};

/// Runtimes that read no shape arithmetic still take constant scales.
inline Value onnx_resize(Value x, const Resampling& rows, const Resampling& columns, const Attributes& attributes) {
  const Value image = channels_first(x), none = omitted(x);
  if (rows.factor() > 0 && columns.factor() > 0) {
    const std::vector<float> scales = {1, 1, static_cast<float>(rows.factor()), static_cast<float>(columns.factor())};
    return channels_last(make("Resize", {image, none, x->builder->constant(Tensor::of({4}, scales))}, attributes));
  }
  return channels_last(
      make("Resize", {image, none, none, sizes({sizes_of(image, 0, 2), rows.new_size, columns.new_size})}, attributes));
}

inline Value resize_bilinear(Lowering& to) {
  const Value x = shaped(single(to.input(0)), repeated(4, -1));
  const Resampling rows(to, x, 1), columns(to, x, 2);
  const std::string_view mode = rows.aligns_corners    ? "align_corners"
                                : rows.has_half_pixels ? "half_pixel"
                                                       : "asymmetric";
  return onnx_resize(x, rows, columns, {{"mode", "linear"}, {"coordinate_transformation_mode", mode}});
}

inline Value resize_nearest(Lowering& to) {
  const Value x = shaped(to.input(0), repeated(4, -1));
  const Resampling rows(to, x, 1), columns(to, x, 2);
  const auto repeats = [](const Resampling& axis) {
    const std::optional<Ints> picks = numbers_of(axis.nearest());
    return axis.factor() > 0 && picks && picks == numbers_of(positions(axis.new_size) / axis.factor());
  };
  if (x.dtype() != DType::float32 || !repeats(rows) || !repeats(columns))
    return gather(gather(x, rows.nearest(), 1), columns.nearest(), 2);
  return onnx_resize(
      x, rows, columns,
      {{"mode", "nearest"}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
}

/// Each new pixel is a weighted sum of old ones. `places` and `weights` are [new size, taps].
inline Value weighted_pixels(Value x, Index axis, Value places, Value weights) {
  return sum(gather(x, places, axis) * unsqueeze(weights, part(counting(5 - axis), 2)), {axis + 1});
}

/// TensorFlow rounds the offset to a 1024th. With half pixels its kernel is Keys', and drops the taps that lie outside.
inline Value resize_bicubic(Lowering& to) {
  Value x = shaped(single(to.input(0)), repeated(4, -1));
  for (const Index axis : {1, 2}) {
    const Resampling along_axis(to, x, axis);
    const double a = along_axis.has_half_pixels ? -0.5 : -0.75;
    const Value source = unsqueeze(along_axis.sources(), {1}), taps = single(ints(x, {-1, 0, 1, 2}));
    const Value below = floor(source);
    const Value distance = abs(make("Round", {(source - below) * 1024}) / 1024 - taps), places = int64(below + taps);
    Value weights = where(at_most(distance, 1), ((a + 2) * distance - (a + 3)) * square(distance) + 1,
                          ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a);
    if (along_axis.has_half_pixels) {
      weights = where(equal(places, along_axis.within(places)), weights, 0);
      weights = weights / sum(weights, {1}, true);
    }
    x = weighted_pixels(x, axis, along_axis.within(places), weights);
  }
  return x;
}

inline Value resize_area(Lowering& to) {
  Value x = shaped(single(to.input(0)), repeated(4, -1));
  for (const Index axis : {1, 2}) {
    const Resampling along_axis(to, x, axis);
    const Value scale = along_axis.scale(), place = unsqueeze(single(positions(along_axis.new_size)), {1});
    const Value start = place * scale, taps = floor(start) + single(positions(int64(ceil(scale)) + 1));
    const Value covered = maximum(minimum(taps + 1, (place + 1) * scale) - maximum(taps, start), 0);
    x = weighted_pixels(x, axis, along_axis.within(taps), covered / scale);
  }
  return x;
}

/// Works on [box, row, column], with the pixels of all images as one list.
inline Value crop_and_resize(Lowering& to) {
  const Value image = shaped(to.input(0), repeated(4, -1)), boxes = shaped(to.input(1), Ints{-1, 4});
  const Value pixels = reshape(single(image), sizes({count_of(image, 0, 3), size_of(image, 3)}));
  const bool is_nearest = text_attr(to, "method") == "nearest";
  Values low, high, share;
  Value is_inside = scalar(image, DType::boolean, 1);
  for (const Index axis : {0, 1}) {
    const Value from = unsqueeze(item(boxes, axis, 1), {1}), into = unsqueeze(item(boxes, axis + 2, 1), {1});
    const Value count = item(int64(to.input(3)), axis), last = single(size_of(image, axis + 1) - 1);
    const Value step = (into - from) * last / single(maximum(count - 1, 1));
    const Value source =
        unsqueeze(where(greater(count, 1), from * last + single(positions(count)) * step, 0.5 * (from + into) * last),
                  {2 - axis});
    const Value is_within = both(at_least(source, 0), at_most(source, last)), safe = where(is_within, source, 0);
    const Value below = floor(safe);
    is_inside = both(is_inside, is_within);
    low.push_back(int64(is_nearest ? round_half_up(safe) : below));
    high.push_back(int64(ceil(safe)));
    share.push_back(unsqueeze(safe - below, {3}));
  }
  const Value first_row = along(shaped(int64(to.input(2)), Ints{-1}), 0, 3) * size_of(image, 1);
  const auto pixel = [&](Value row, Value column) {
    return gather(pixels, (first_row + row) * size_of(image, 2) + column);
  };
  const auto between = [](Value a, Value b, Value part_of_b) { return a + (b - a) * part_of_b; };
  const auto in_row = [&](Value row) { return between(pixel(row, low[1]), pixel(row, high[1]), share[1]); };
  return where(unsqueeze(is_inside, {3}),
               is_nearest ? pixel(low[0], low[1]) : between(in_row(low[0]), in_row(high[0]), share[0]),
               float_attr(to, "extrapolation_value"));
}

inline constexpr Row kResizingRows[] = {
    {"ResizeArea", resize_area},         {"ResizeBicubic", resize_bicubic},
    {"ResizeBilinear", resize_bilinear}, {"ResizeNearestNeighbor", resize_nearest},
    {"CropAndResize", crop_and_resize},
};

}  // namespace tfgraph_lite::detail::lowering
