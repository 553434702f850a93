#pragma once

#include <string_view>

#include "tfgraph_lite/infer/detail/signature.hpp"
#include "tfgraph_lite/ops/detail/window.hpp"

namespace tfgraph_lite::detail::inference {

/// Where a batch of images keeps its channels and its spatial axes.
struct Layout {
  Layout(Context& c, Index image_rank) : Layout(c, image_rank, parse_data_format(c.text("data_format"))) {}
  Layout(Context& c, Index image_rank, DataFormat format)
      : rank(image_rank),
        channel(format == DataFormat::channels_first ? 1 : rank - 1),
        first_spatial(format == DataFormat::channels_first ? 2 : 1) {
    if (format == DataFormat::other) c.give_up();
  }

  /// Spreads the sizes of the spatial axes over all the axes.
  Shape around(const Shape& spatial, MaybeInt batch, MaybeInt channels) const {
    return with_new_axis(dims({batch}) + spatial, channel, channels);
  }

  Index rank, channel, first_spatial;
};

inline SlidingWindow window_of(Context& c) {
  SlidingWindow window =
      SlidingWindow::parse([&](std::string_view key) { return c.attr(key); }, c.environment().ops.find(c.op()));
  if (window.is_malformed) c.give_up();
  return window;
}

/// A list's number for an axis. A negative one is unknown.
inline MaybeInt number_at(const std::vector<std::int64_t>& numbers, Index axis) {
  return axis < count(numbers) && numbers[to_size(axis)] >= 0 ? numbers[to_size(axis)] : kUnknown;
}

/// The number of places that the window takes along each axis of `input`.
inline Shape slide(Context& c, const Shape& input, const SlidingWindow& window) {
  const Index channel = Layout(c, rank_of(input), window.format).channel;
  const bool is_same = window.padding == Padding::same;
  // The import lets these give no places, if the window is too large by less than two steps.
  const bool is_lenient = c.is_one_of("Dilation2D ExtractImagePatches ExtractVolumePatches");
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank_of(input); ++axis) {
    const MaybeInt stride = number_at(window.strides, axis);
    const MaybeInt extent = (number_at(window.sizes, axis) - 1) * number_at(window.dilations, axis).otherwise(1) + 1;
    const MaybeInt pads = (number_at(window.pads, 2 * axis) + number_at(window.pads, 2 * axis + 1)).otherwise(0);
    const MaybeInt size = at(input, axis) + pads;
    const bool may_be_empty =
        ((axis == 0 || axis == channel) && extent == 1) || (is_lenient && size + 2 * stride > extent);
    if (!is_same && size < extent && stride.known() && !may_be_empty) {
      c.mismatch("a window of " + extent.text() + " does not fit in a size of " + size.text());
    }
    shape.add(is_same ? divide_up(at(input, axis), stride) : size < extent ? 0 : (size - extent) / stride + 1);
  }
  return shape.take();
}

/// Slides a filter, whose spatial axes come first, over `input`.
inline Shape convolve(Context& c, const Shape& input, const Shape& filter, MaybeInt channels) {
  SlidingWindow window = window_of(c);
  const Layout layout(c, rank_of(input), window.format);
  const Shape sizes = layout.around(before(filter, layout.rank - 2), 1, 1);
  window.sizes = sizes.sizes();
  const Shape places = slide(c, input, window);
  return with_size(with_size(places, 0, at(input, 0)), layout.channel, channels);
}

inline Shape grouped_convolution(Context& c, const Shape& input, const Shape& filter) {
  const MaybeInt channels = at(input, Layout(c, rank_of(input)).channel);
  if (channels % at(filter, -2) != 0) {
    c.mismatch("the input has " + channels.text() + " channels, but the filter takes " + at(filter, -2).text());
  }
  c.reject_if(at(filter, -1) % (channels / at(filter, -2)) != 0, "the filters do not divide among the groups");
  return convolve(c, input, filter, at(filter, -1));
}

inline void conv_2d(Context& c) {
  const std::string_view filter_format = c.text("filter_format");
  if (!filter_format.empty() && filter_format != "HWIO") return;
  c.out(0, grouped_convolution(c, c.ranked(0, 4), c.ranked(1, 4)));
}

inline void conv_3d(Context& c) { c.out(0, grouped_convolution(c, c.ranked(0, 5), c.ranked(1, 5))); }

inline void conv_any_rank(Context& c) {
  const Index rank = count(window_of(c).strides);
  if (c.integer("batch_dims") == 1 && rank >= 4 && rank <= kMaxRank)
    c.out(0, grouped_convolution(c, c.ranked(0, rank), c.ranked(1, rank)));
}

inline void depthwise_conv(Context& c) {
  const Shape input = c.ranked(0, 4);
  const Shape filter = c.ranked(1, 4);
  c.out(0, convolve(c, input, filter, c.same(at(input, Layout(c, 4).channel), at(filter, 2)) * at(filter, 3)));
}

inline void dilation(Context& c) {
  const Shape input = c.ranked(0, 4);
  const Shape filter = c.ranked(1, 3);
  c.out(0, convolve(c, input, filter, c.same(at(input, 3), at(filter, 2))));
}

inline void padded_conv(Context& c) {
  const bool resizes = c.inputs() == 4;
  const Index pads = resizes ? 2 : 1;
  const Shape input = resizes ? splice(c.ranked(0, 4), 1, 2, refined(of_rank(2), c.shape_in(1))) : c.ranked(0, 4);
  ShapeBuilder padded;
  for (Index axis = 0; axis < 4; ++axis) {
    padded.add(at(input, axis) + c.value(pads, 2 * axis) + c.value(pads, 2 * axis + 1));
  }
  c.out(0, grouped_convolution(c, padded.take(), c.ranked(pads + 1, 4)));
}

/// Input 0 gives every size, or only the height and width.
inline void transposed_conv_2d(Context& c) {
  const Layout layout(c, 4);
  const Shape given = c.shape_in(0);
  const MaybeInt batch = at(c.ranked(2, 4), 0);
  if (rank_of(given) == 2) return c.out(0, layout.around(given, batch, at(c.ranked(1, 4), 2)));
  c.out(0, refined(c.same(given, of_rank(4)), with_size(of_rank(4), 0, batch)));
}

inline void pool(Context& c) {
  const Shape input = c.ranked(0, c.is_one_of("AvgPool3D MaxPool3D MaxPool3DGradGrad") ? 5 : 4);
  SlidingWindow window = window_of(c);
  if (c.takes("ksize")) {
    const Shape sizes = c.shape_in(c.inputs() - 2), strides = c.shape_in(c.inputs() - 1);
    window.sizes = sizes.sizes();
    window.strides = strides.sizes();
  }
  // The kernels ignore a step along the channels unless the window has that depth. Some shape functions do not.
  const Index channel = Layout(c, rank_of(input), window.format).channel;
  const MaybeInt step = number_at(window.strides, channel);
  if (step != 1 && !(step == number_at(window.sizes, channel))) return c.dispute_import();
  c.out_all(with_size(slide(c, input, window), 0, at(input, 0)));
}

inline void fractional_pool(Context& c) {
  const Shape input = c.ranked(0, 4);
  const Values ratios = c.numbers("pooling_ratio");
  ShapeBuilder sizes;
  for (Index axis = 0; axis < 4 && axis < count(ratios); ++axis) {
    const double ratio = eval::real_of(ratios[to_size(axis)].value_or(0));
    const bool is_known = at(input, axis).known() && ratio >= 1;
    sizes.add(is_known ? static_cast<Index>(static_cast<float>(static_cast<double>(*at(input, axis)) / ratio))
                       : kUnknown);
  }
  c.out(0, refined(of_rank(4), sizes.take()));
  c.out(1, of_rank(1));
  c.out(2, of_rank(1));
}

inline void extract_patches(Context& c) {
  const Shape input = c.ranked(0, c.op() == "ExtractImagePatches" ? 4 : 5);
  if (rank_of(input) == 5 && !is_complete(before(from(input, 1), 3))) c.dispute_import();  // It would have rank 4.
  const SlidingWindow window = window_of(c);
  ShapeBuilder patch;
  for (const std::int64_t size : window.sizes) patch.add(size);
  c.out(0, with_size(slide(c, input, window), rank_of(input) - 1, at(input, -1) * element_count(patch.take())));
}

/// `size / parts`, which must leave nothing over.
inline MaybeInt divide_evenly(Context& c, MaybeInt size, MaybeInt parts) {
  if (size % parts != 0) c.mismatch("a size of " + size.text() + " is not a multiple of " + parts.text());
  return size / parts;
}

inline void between_space_and_depth(Context& c) {
  const Layout layout(c, 4);
  const Shape input = c.ranked(0, 4);
  const MaybeInt block = c.integer("block_size");
  const MaybeInt height = at(input, layout.first_spatial);
  const MaybeInt width = at(input, layout.first_spatial + 1);
  const MaybeInt depth = at(input, layout.channel);
  if (c.op() == "SpaceToDepth") {
    const Shape space = dims({divide_evenly(c, height, block), divide_evenly(c, width, block)});
    c.out(0, layout.around(space, at(input, 0), depth * block * block));
  } else {
    c.out(0,
          layout.around(dims({height * block, width * block}), at(input, 0), divide_evenly(c, depth, block * block)));
  }
}

inline void between_space_and_batch(Context& c) {
  const bool is_general = c.takes("block_shape");
  const bool to_batch = c.takes("paddings");
  const Shape block = is_general ? c.shape_in(1) : of_rank(2, c.integer("block_size"));
  if (!block.has_rank()) return c.out(0, of_rank(maybe_rank(c.in(0))));
  const Shape input = is_general ? c.at_least(0, rank_of(block) + 1) : c.ranked(0, 4);
  const Index margins = is_general ? 2 : 1;
  ShapeBuilder shape;
  shape.add(to_batch ? at(input, 0) * element_count(block) : divide_evenly(c, at(input, 0), element_count(block)));
  for (Index axis = 0; axis < rank_of(block); ++axis) {
    const MaybeInt margin = c.value(margins, 2 * axis) + c.value(margins, 2 * axis + 1);
    const MaybeInt size = at(input, axis + 1);
    c.reject_if(c.value(margins, 2 * axis) < 0 || c.value(margins, 2 * axis + 1) < 0, "a margin is negative");
    c.reject_if(!to_batch && size * at(block, axis) < margin, "more is cropped than there is");
    shape.add(to_batch ? divide_evenly(c, size + margin, at(block, axis)) : size * at(block, axis) - margin);
  }
  c.out(0, shape.add(input, rank_of(block) + 1).take());
}

inline constexpr Rule kConvolutionRules[] = {
    {"Conv2D _FusedConv2D", conv_2d},
    {"Conv3D _FusedConv3D", conv_3d},
    {"Conv", conv_any_rank},
    {"DepthwiseConv2dNative _FusedDepthwiseConv2dNative", depthwise_conv},
    {"FusedPadConv2D FusedResizeAndPadConv2D", padded_conv},
    {"Dilation2D", dilation},
    {"Conv2DBackpropInput", transposed_conv_2d},
    {"AvgPoolGrad DepthwiseConv2dNativeBackpropInput", "[4] -> $0"},
    {"FractionalAvgPoolGrad", "[4] ~> $0"},
    {"AvgPool3DGrad Conv3DBackpropInputV2", "[5] -> $0"},
    {"Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter", "* [4] -> $1"},
    {"Conv3DBackpropFilterV2", "* [5] -> $1"},
    {"Conv2DBackpropInputV2 FractionalMaxPoolGrad MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax",
     "[a,b,c,d] -> [a,b,c,d]"},
    {"Conv3DBackpropInput MaxPool3DGrad", "[a,b,c,d,e] -> [a,b,c,d,e]"},
    {"Conv2DBackpropFilterV2", "* [a,b,c,d] -> [a,b,c,d]"},
    {"Conv3DBackpropFilter", "* [a,b,c,d,e] -> [a,b,c,d,e]"},
    {"Dilation2DBackpropInput", "A -> A"},
    {"Dilation2DBackpropFilter", "* A -> A"},
    {"AvgPool AvgPool3D MaxPool MaxPool3D MaxPool3DGradGrad MaxPoolGradGrad MaxPoolGradGradWithArgmax MaxPoolV2 "
     "MaxPoolGradGradV2 MaxPoolWithArgmax",
     pool},
    {"FractionalAvgPool FractionalMaxPool", fractional_pool},
    {"ExtractImagePatches ExtractVolumePatches", extract_patches},
    {"DepthToSpace SpaceToDepth", between_space_and_depth},
    {"BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", between_space_and_batch},
};

}  // namespace tfgraph_lite::detail::inference
