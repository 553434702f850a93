#pragma once

#include "tfgraph_lite/infer/detail/rules/convolution.hpp"
#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

inline void bias_add(Context& c) {
  const Shape input = c.at_least(0, c.text("data_format") == "NCHW" ? 3 : 2);
  const Index axis = Layout(c, rank_of(input)).channel;
  const MaybeInt bias = at(c.ranked(1, 1), 0);
  if (at(input, axis) != bias) c.mismatch("a bias of " + bias.text() + " for " + at(input, axis).text() + " channels");
  c.out(0, with_size(input, axis, at(input, axis).otherwise(bias)));
}

inline void bias_add_gradient(Context& c) {
  const Shape input = c.at_least(0, 2);
  c.out(0, dims({at(input, Layout(c, rank_of(input)).channel)}));
}

/// Gives output 0 the shape of `image`, and the next `vectors` outputs one element for each channel. The inputs from
/// `first` up to `last` are such vectors too.
inline void per_channel(Context& c, const Shape& image, Index first, Index last, Index vectors) {
  const Index axis = Layout(c, rank_of(image)).channel;
  MaybeInt channels = at(image, axis);
  for (Index i = first; i < last; ++i) channels = c.same(channels, at(c.ranked(i, 1), 0));
  c.out(0, with_size(image, axis, channels));
  for (Index port = 1; port <= vectors; ++port) c.out(port, dims({channels}));
}

inline Index batch_norm_rank(Context& c) { return contains(c.text("data_format"), "D") ? 5 : 4; }

inline void batch_norm(Context& c) {
  if (c.is_sound() && !c.in(0).has_rank()) return;  // In any format, the kernel takes four axes or five.
  const bool ignores_moments = c.flag("is_training") && c.numbers("exponential_avg_factor") == Values{eval::lane_of(1)};
  per_channel(c, c.ranked(0, batch_norm_rank(c)), 1, ignores_moments ? 3 : 5, 4);
}

/// The kernel does not check the vectors' lengths.
inline void global_batch_norm(Context& c) {
  match(c, c.is_sound() ? "[n,h,w,c] -> [n,h,w,c]" : "[n,h,w,c] [c] [c] [c] [c] -> [n,h,w,c]");
}

inline void batch_norm_gradient(Context& c) {
  const Index rank = batch_norm_rank(c);
  c.out_all(dims({0}));
  per_channel(c, refined(c.ranked(0, rank), c.ranked(1, rank)), 2, 5, 2);
}

inline void softmax_cross_entropy(Context& c) {
  const Shape shape = c.same(broadcast(c, refined(c.in(0), of_rank(2)), refined(c.in(1), of_rank(2))), of_rank(2));
  c.out(0, before(shape, 1));
  c.out(1, shape);
}

inline constexpr Rule kNormalizationRules[] = {
    {"BiasAdd BiasAddV1", bias_add},
    {"BiasAddGrad", bias_add_gradient},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batch_norm},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", batch_norm_gradient},
    {"BatchNormWithGlobalNormalization", global_batch_norm},
    {"BatchNormWithGlobalNormalizationGrad", "[n,h,w,c] [c] [c] [c] [n,h,w,c] -> [n,h,w,c] [c]"},
    {"LRN", "[n,h,w,c] -> [n,h,w,c]"},
    {"LRNGrad", "[n,h,w,c] [n,h,w,c] [n,h,w,c] -> [n,h,w,c]"},
    {"LogSoftmax Softmax", "[A,n] -> [A,n]"},
    {"SoftmaxCrossEntropyWithLogits", softmax_cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", "[n,c] [n] -> [n] [n,c]"},
};

}  // namespace tfgraph_lite::detail::inference
