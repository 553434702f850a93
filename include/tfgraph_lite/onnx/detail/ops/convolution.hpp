#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "tfgraph_lite/onnx/detail/ops/window.hpp"
#include "tfgraph_lite/rewrite/detail/passes/integer_source.hpp"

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
  if (is(to, "Conv") && !has_rank(to.input(1), 3)) return {};
  const Index count = is(to, "Conv") ? rank_of(to.input(1)) - 2 : is(to, "Conv3D") ? 3 : 2;
  const Value given = shaped(to.input(1), repeated(count + 2, -1));
  Window window(to, to.input(0), count, part(given.shape().sizes(), 0, count));
  if (!window.is_valid()) return {};
  window.drop_added_axis();
  window.absorb_pad(false);
  if (!window.settle_padding()) window.pad_input(0);
  const Value kernel = onnx_kernel(window.without_added_axis(given), is(to, "DepthwiseConv2dNative"));
  Attributes attributes = window.attributes(true);
  attributes.emplace_back("group", group_count(to, given, window.channels()));
  return window.from_onnx(make("Conv", {window.to_onnx(window.x), kernel}, attributes));
}

/// By how much the size at `place` of a transposed convolution's input 0 exceeds `stride` times that of its image's
/// `axis`, if it is worked out so. Keras does that for open sizes.
inline std::optional<Index> growth_past_stride(Lowering& to, Index place, Index axis, Index stride) {
  IntegerSource size{to.node().input(0), place};
  Index factor = 1, growth = 0;
  for (int depth = 0; depth < 4 && factor <= 1 << 16; ++depth) {
    size = integer_source(to->scope.graph, size.tensor, to_size(size.place));
    growth += factor * size.offset;
    const NodeRef node = size.tensor.node();
    if (node.computes({"Shape"}) && node.input(0) == to.node().input(2) && size.place == axis && factor == stride)
      return growth;
    if (!node.computes({"Mul", "Sub"}) || rank_of(to->scope[size.tensor]) != 0) break;
    const std::optional<Index> number = integer_at(to->scope.graph, node.input(1), 0);
    if (!number) break;
    if (node.op() == "Sub") growth -= factor * *number;
    if (node.op() == "Mul") factor *= *number;
    size.tensor = node.input(0);
  }
  return std::nullopt;
}

/// The spatial sizes of a transposed convolution's image and of its result, or constants that need the same padding.
inline std::pair<Value, Value> transposed_sizes(Lowering& to, const Window& window) {
  const Index first = window.first_axis(), count = length(window.kernel);
  const Index skipped = known_size(to.input(0), 0) == count ? 0 : first;  // Input 0 may list them alone.
  const Shape shape = to.output_type().shape;
  Ints given, wanted;
  for (const Index axis : counting(count)) {
    const Index from = known_size(window.x, first + axis), into = at(shape.sizes(), first + axis);
    const bool is_known = from >= 0 && into >= 0;
    const std::optional<Index> size =
        is_known ? into : growth_past_stride(to, skipped + axis, first + axis, at(window.strides, axis));
    if (!size) break;
    given.push_back(is_known ? from : 0);
    wanted.push_back(*size);
  }
  if (length(wanted) == count) return {ints(window.x, given), ints(window.x, wanted)};
  return {sizes_of(window.x, first, first + count),
          shaped(slice(int64(to.input(0)), 0, skipped, skipped + count), Ints{count})};
}

/// The whole transposed convolution is cropped, or padded with zeros, to the sizes in input 0.
inline Value transposed_convolution(Lowering& to) {
  const Index count = is(to, "Conv3DBackpropInputV2") ? 3 : 2;
  const Value kernel = shaped(to.input(1), repeated(count + 2, -1));
  Window window(to, to.input(2), count, part(kernel.shape().sizes(), 0, count));
  if (!window.is_valid()) return {};
  const auto [given, wanted] = transposed_sizes(to, window);
  const Value whole = (given - 1) * ints(kernel, window.strides) + ints(kernel, window.reach());
  const Value before = window.is_same ? window.same_padding(wanted) / 2 : ints(kernel, window.before);
  const Value excess = whole - before - wanted, missing = maximum(-excess, 0);
  const bool is_fixed = is_constant(excess);
  const Ints none = repeated(count, 0);
  const auto if_fixed = [&](Value amounts) { return is_fixed ? numbers_of(amounts).value_or(none) : none; };
  window.is_same = false;
  window.before = if_fixed(before);
  window.after = if_fixed(maximum(excess, 0));
  const Index first = window.first_axis();
  const Shape shape = to.output_type().shape;
  Attributes attributes = window.attributes(true);
  attributes.emplace_back("group", group_count(to, kernel, at(shape.sizes(), first == 1 ? count + 1 : 1)));
  if (if_fixed(missing) != none) attributes.emplace_back("output_padding", if_fixed(missing));
  const Value weights = onnx_kernel(kernel, is(to, "DepthwiseConv2dNativeBackpropInput"));
  const Value result = window.from_onnx(make("ConvTranspose", {window.to_onnx(window.x), weights}, attributes));
  if (is_fixed) return result;
  return slice_axes(pad_from(result, first, ints(kernel, none), missing), part(counting(first + count), first), before,
                    before + wanted);
}

/// ONNX Runtime takes a Pad with zeros into a pool, though that changes a maximum. It leaves one with -0.0 alone.
inline Value with_padding_kept(Value x) {
  const Held held = Held::of(x);
  const OnnxNode* const node = made_by(held.value, "Pad");
  if (node == nullptr || node->inputs.size() != 2 || !is_float(x)) return x;
  const Value padded = make("Pad", {node->inputs[0], node->inputs[1], Operand(-0.0).like(x)}, node->attributes);
  return held.restore(shaped(padded, held.value.shape()));
}

/// TensorFlow can also pool runs of channels, if they do not overlap and it pools nothing else. Else a false value.
inline Value max_over_channels(Lowering& to) {
  const bool has_inputs = is(to, "MaxPoolV2");
  const Ints window = has_inputs ? fixed_ints(to, 1, "window") : ints_attr(to, "ksize");
  const Ints strides = has_inputs ? fixed_ints(to, 2, "strides") : ints_attr(to, "strides");
  const Index run = at(window, 3);
  if (run < 2 || window != Ints{1, 1, 1, run} || strides != window || has_channels_first(to)) return {};
  const Value x = shaped(to.input(0), repeated(4, -1));
  if (!is_float(x)) return {};
  return reduce("ReduceMax", reshape(x, sizes({sizes_of(x, 0, 3), size_of(x, 3) / run, run})), {4});
}

inline Value max_pool(Lowering& to) {
  if (const Value pooled = max_over_channels(to)) return pooled;
  Window window(to, to.input(0), is(to, "MaxPool3D") ? 3 : 2);
  if (!window.is_valid()) return {};
  window.drop_added_axis();
  window.absorb_pad(true);
  window.x = with_padding_kept(window.x);
  if (!window.settle_padding()) window.pad_input(bound(window.x, true));
  return window.from_onnx(make("MaxPool", {window.to_onnx(window.x)}, window.attributes(false)));
}

/// Where the input itself must be padded, each mean is divided by the share of its window that lies within.
inline Value average_pool(Lowering& to) {
  Window window(to, to.input(0), is(to, "AvgPool3D") ? 3 : 2);
  if (!window.is_valid()) return {};
  window.drop_added_axis();
  window.x = with_padding_kept(window.x);
  const auto mean = [](const Window& over) {
    return over.from_onnx(make("AveragePool", {over.to_onnx(over.x)}, over.attributes(false)));
  };
  if (window.settle_padding()) return mean(window);
  Window within = window;
  within.x = expand(Operand(1).like(window.x), shape_of(window.x));
  within.pad_input(0);
  window.pad_input(0);
  return mean(window) / mean(within);
}

/// ONNX counts places through NCHW, and TensorFlow through NHWC. ONNX Runtime finds no place in a window of its dtype's
/// least number, so bytes go as floats.
inline Values max_pool_with_places(Lowering& to) {
  Window window(to, to.input(0), 2);
  if (!window.is_valid() || !window.settle_padding())
    return refuse_all(to, "a window smaller than its stride needs known sizes");
  const Value x = is_one_of(window.x.dtype(), kBytes) ? single(window.x) : window.x;
  const Values found = make_many("MaxPool", 2, {window.to_onnx(x)}, window.attributes(false));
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
    {"Conv Conv2D Conv3D DepthwiseConv2dNative", convolution},
    {"Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput", transposed_convolution},
    {"AvgPool AvgPool3D", average_pool},
    {"MaxPool MaxPool3D MaxPoolV2", max_pool,
     "a constant window, over the spatial axes or else over channels of floats"},
    {"MaxPoolWithArgmax", max_pool_with_places, "known sizes, if it pads and its window is smaller than its stride"},
    {"ExtractImagePatches", image_patches},
    {"Dilation2D", dilation, "floats"},
};

}  // namespace tfgraph_lite::detail::lowering
