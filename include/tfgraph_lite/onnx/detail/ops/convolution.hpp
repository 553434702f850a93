#pragma once

#include <optional>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/window.hpp"

// Convolutions and pools.
namespace tfgraph_lite::detail::lowering {

/// From [spatial..., in, out] to [out, in, spatial...]; or if it is depthwise, to [in, multiplier, spatial...].
inline Ints kernel_order(Index spatial_axes, bool is_depthwise) {
  return (is_depthwise ? Ints{spatial_axes, spatial_axes + 1} : Ints{spatial_axes + 1, spatial_axes}) +
         counting(spatial_axes);
}

inline Value onnx_kernel(Value kernel, bool is_depthwise) {
  const Index rank = rank_of(kernel);
  const Value moved = transpose(kernel, kernel_order(rank - 2, is_depthwise));
  return is_depthwise ? reshape(moved, sizes({count_of(moved, 0, 2), 1, sizes_of(moved, 2, rank)})) : moved;
}

/// How many groups the input's channels are in. Where their number is open, it is the kernel's.
inline Index group_count(Lowering& to, Value kernel, Index channels) {
  const Index own = known_size(kernel, -2);
  if (!starts_with(to.node().op(), "Depthwise")) return channels > 0 && own > 0 ? channels / own : 1;
  if (own < 1 && channels < 1) to.refuse("the sizes of its kernel must be known");
  return std::max(own, channels);
}

inline Value convolution(Lowering& to) {
  const Index count = is(to, "Conv3D") ? 3 : 2;
  const Value given = shaped(to.input(1), repeated(count + 2, -1));
  Window window(to, to.input(0), count, part(given.shape().sizes(), 0, count));
  if (!window.is_valid()) return {};
  window.absorb_pad(repeated(count, INT32_MAX));
  if (!window.settle_padding()) window.pad_input(0);
  const Index groups = group_count(to, given, window.channels()), dropped = window.drop_added_axis();
  const Value kernel = onnx_kernel(given, is(to, "DepthwiseConv2dNative"));
  Attributes attributes = window.attributes(true);
  attributes.emplace_back("group", groups);
  return window.restore(
      make("Conv", {window.to_onnx(window.x), dropped < 0 ? kernel : squeeze(kernel, {2 + dropped})}, attributes),
      dropped);
}

/// The whole transposed convolution is cropped, or padded with zeros, to the sizes in input 0.
inline Value transposed_convolution(Lowering& to) {
  const Index count = is(to, "Conv3DBackpropInputV2") ? 3 : 2;
  const Value given = shaped(to.input(1), repeated(count + 2, -1));
  Window window(to, to.input(2), count, part(given.shape().sizes(), 0, count));
  if (!window.is_valid()) return {};
  const Index first = window.first_axis();
  const Shape shape = to.output_type().shape;
  const Ints known = part(shape.sizes(), first, first + count);
  const Index skipped = known_size(to.input(0), 0) == count ? 0 : first;
  const Value wanted = length(known) == count && !is_in(kUnknownSize, known)
                           ? ints(given, known)
                           : slice(int64(to.input(0)), 0, skipped, skipped + count);
  const Value before = window.is_same ? window.same_padding(wanted) / 2 : ints(given, window.before);
  const Value whole =
      (sizes_of(window.x, first, first + count) - 1) * ints(given, window.strides) + ints(given, window.reach());
  const Value excess = whole - before - wanted, after = maximum(excess, 0), missing = maximum(-excess, 0);
  const bool is_fixed = numbers_of(before) && numbers_of(excess);
  window.is_same = false;
  window.before = is_fixed ? numbers_of(before).value_or(Ints()) : repeated(count, 0);
  window.after = is_fixed ? numbers_of(after).value_or(Ints()) : repeated(count, 0);
  Attributes attributes = window.attributes(true);
  attributes.emplace_back("group", group_count(to, given, at(shape.sizes(), first == 1 ? count + 1 : 1)));
  if (is_fixed) attributes.emplace_back("output_padding", numbers_of(missing).value_or(Ints()));
  const Value kernel = onnx_kernel(given, is(to, "DepthwiseConv2dNativeBackpropInput"));
  const Value result = window.from_onnx(make("ConvTranspose", {window.to_onnx(window.x), kernel}, attributes));
  if (is_fixed) return result;
  return slice_axes(pad_from(result, first, ints(given, repeated(count, 0)), missing),
                    part(counting(first + count), first), before, before + wanted);
}

/// Zeros around the result of a Relu change no maximum.
inline void prepare_max_pool(Lowering& to, Window& window) {
  Ints most = window.kernel;
  for (Index& size : most) --size;
  const NodeRef source = to.node().input(0).node();
  if (source.input(0).node().computes({"Relu", "Relu6"})) window.absorb_pad(most);
  if (!window.settle_padding()) window.pad_input(bound(window.x, true));
}

inline Value pool(Lowering& to) {
  Window window(to, to.input(0), is(to, "AvgPool3D MaxPool3D") ? 3 : 2);
  if (!window.is_valid()) return {};
  const bool is_average = is(to, "AvgPool AvgPool3D");
  if (!is_average) prepare_max_pool(to, window);
  if (is_average && !window.settle_padding()) return refuse(to, "a window smaller than its stride needs known sizes");
  const Index dropped = window.drop_added_axis();
  return window.restore(
      make(is_average ? "AveragePool" : "MaxPool", {window.to_onnx(window.x)}, window.attributes(false)), dropped);
}

/// ONNX counts places through NCHW, and TensorFlow through NHWC.
inline Values max_pool_with_places(Lowering& to) {
  Window window(to, to.input(0), 2);
  if (!window.is_valid() || !window.settle_padding())
    return refuse_all(to, "a window smaller than its stride needs known sizes");
  const Values found = make_many("MaxPool", 2, {window.to_onnx(window.x)}, window.attributes(false));
  const Value area = count_of(window.x, 1, 3), channels = size_of(window.x, 3), plane = found[1] / area;
  Value place = found[1] % area * channels + plane % channels;
  if (flag(to, "include_batch_in_index")) place = place + plane / channels * (area * channels);
  return {window.from_onnx(found[0]), window.from_onnx(place)};
}

/// Each window of the input, as [batch, row, kernel row, column, kernel column, channel].
inline Value windows_of(Window& window, const Operand& filler) {
  if (!window.is_valid()) return {};
  window.pad_input(filler);
  Value result = window.x;
  const Ints reach = window.reach();
  for (const Index axis : {1, 0}) {
    const Index stride = at(window.strides, axis);
    const Value starts =
        positions(maximum(size_of(window.x, axis + 1) + (stride - at(reach, axis)), 0) / stride) * stride;
    result =
        gather(result,
               unsqueeze(starts, {1}) + positions(ints(result, {at(window.kernel, axis)})) * at(window.dilations, axis),
               axis + 1);
  }
  return result;
}

inline Value image_patches(Lowering& to) {
  Window window(to, to.input(0), 2);
  const Value patches = transpose(windows_of(window, 0), {0, 1, 3, 2, 4, 5});
  return reshape(patches, sizes({sizes_of(patches, 0, 3), count_of(patches, 3, 6)}));
}

inline Value dilation(Lowering& to) {
  const Value kernel = shaped(to.input(1), repeated(3, -1));
  Window window(to, to.input(0), 2, part(kernel.shape().sizes(), 0, 2));
  if (!is_float(kernel)) return refuse(to, "it is not of floats");
  return maximum(reduce("ReduceMax", windows_of(window, -kInfinity) + unsqueeze(kernel, {1}), {2, 4}),
                 extreme(kernel, true));
}

inline constexpr Row kConvolutionRows[] = {
    {"Conv2D Conv3D DepthwiseConv2dNative", convolution},
    {"Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput", transposed_convolution},
    {"AvgPool AvgPool3D MaxPool MaxPool3D MaxPoolV2", pool, "a window over the spatial axes"},
    {"MaxPoolWithArgmax", max_pool_with_places},
    {"ExtractImagePatches", image_patches},
    {"Dilation2D", dilation, "floats"},
};

}  // namespace tfgraph_lite::detail::lowering
