#pragma once

#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/bias.hpp"
#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Biases, norms, softmax and its losses.
namespace tfgraph_lite::detail::lowering {

inline Value bias_add(Lowering& to) {
  const Value x = to.input(0);
  Value bias = shaped(to.input(1), Ints{-1});
  if (has_channels_first(to)) bias = has_rank(x, 2) ? along(bias, 1, rank_of(x)) : Value();
  const Value fused = with_bias(x, bias);
  return fused ? fused : x + bias;
}

inline Value bias_gradient(Lowering& to) {
  const Value x = to.input(0);
  return has_rank(x, 2) ? sum(x, without(counting(rank_of(x)), {has_channels_first(to) ? 1 : rank_of(x) - 1}))
                        : Value();
}

/// The statistics are of this batch, and its variance is reported without bias. Those of an empty batch are NaN.
inline Values training_norm(Lowering& to, Value x, Index axis) {
  const Ints others = without(counting(rank_of(x)), {axis});
  const Value mean = reduce("ReduceMean", x, others, true), centered = x - mean;
  const Value variance = reduce("ReduceMean", square(centered), others, true);
  const auto channels = [&](std::size_t slot) { return along(shaped(to.input(slot), Ints{-1}), axis, rank_of(x)); };
  const Value count = single(count_of(x, 0, axis) * count_of(x, axis + 1, rank_of(x)));
  const Value one_or_nan = where(equal(count, 0), kNotANumber, Operand(1).like(count));
  const double factor = float_attr(to, "exponential_avg_factor");
  const auto moved = [&](std::size_t slot, Value now) {
    return factor == 1 ? now : to.input(slot) * (1 - factor) + now * factor;
  };
  return {centered * (channels(1) / sqrt(variance + float_attr(to, "epsilon"))) + channels(2),
          moved(3, flat(mean) * one_or_nan), moved(4, flat(variance) * (one_or_nan * count / maximum(count - 1, 1)))};
}

inline Values batch_norm(Lowering& to) {
  const std::string_view format = text_attr(to, "data_format");
  const Value x = shaped(cast(to.input(0), to.input(1).dtype()), repeated(static_cast<Index>(format.size()), -1));
  if (!has_rank(x, 4)) return {};
  const bool is_first = has_channels_first(to);
  if (flag(to, "is_training")) return training_norm(to, x, is_first ? 1 : rank_of(x) - 1);
  const Value result =
      make("BatchNormalization", {is_first ? x : channels_first(x), to.input(1), to.input(2), to.input(3), to.input(4)},
           {{"epsilon", float_attr(to, "epsilon")}});
  return {is_first ? result : channels_last(result), to.input(3), to.input(4)};
}

/// The first models, such as Inception's, have this form. Its inputs are x, mean, variance, offset and scale.
inline Value global_batch_norm(Lowering& to) {
  const Value x = shaped(to.input(0), repeated(4, -1)), mean = to.input(1);
  const Value scale = flag(to, "scale_after_normalization") ? to.input(4) : expand(Operand(1).like(x), shape_of(mean));
  return channels_last(make("BatchNormalization", {channels_first(x), scale, to.input(3), mean, to.input(2)},
                            {{"epsilon", float_attr(to, "variance_epsilon")}}));
}

inline Value local_response_norm(Lowering& to) {
  const Index radius = int_attr(to, "depth_radius");
  const double alpha = float_attr(to, "alpha"), beta = float_attr(to, "beta");
  if (radius < 0 || radius > INT32_MAX / 2 || alpha <= 0 || beta <= 0)
    return refuse(to, "its alpha and beta must be positive");
  const Index size = 2 * radius + 1;
  return channels_last(make("LRN", {channels_first(shaped(to.input(0), repeated(4, -1)))},
                            {{"size", size},
                             {"alpha", alpha * static_cast<double>(size)},
                             {"beta", beta},
                             {"bias", float_attr(to, "bias")}}));
}

/// `op` is Softmax or LogSoftmax. TensorFlow moves another axis to the end and back, which this undoes.
inline Value softmax(std::string_view op, Value x, Index axis = -1) {
  const Held held = Held::of(x, true);
  return held.restore(make(op, {held.value}, {{"axis", held.axis(axis)}}));
}

inline Values cross_entropy(Lowering& to) {
  Value scores = shaped(to.input(0), Ints{-1, -1}), labels = to.input(1);
  if (is(to, "SoftmaxCrossEntropyWithLogits")) {
    if (known_size(scores, 1) < 2) scores = expand(scores, shape_of(labels));  // One score may broadcast.
    const Value logs = softmax("LogSoftmax", scores);
    return {-sum(labels * logs, {1}), exp(logs) - labels};
  }
  labels = unsqueeze(shaped(int64(labels), Ints{-1}), {1});
  const Value logs = softmax("LogSoftmax", scores), is_label = equal(labels, positions(size_of(scores, 1)));
  return {-squeeze(make("GatherElements", {logs, labels}, {{"axis", 1}}), {1}),
          exp(logs) - cast(is_label, logs.dtype())};
}

inline constexpr Row kNormalizationRows[] = {
    {"BiasAdd BiasAddV1", bias_add},
    {"BiasAddGrad", bias_gradient},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batch_norm},
    {"BatchNormWithGlobalNormalization", global_batch_norm},
    {"LRN", local_response_norm, "a positive alpha and beta"},
    {"Softmax", [](Value x) { return softmax("Softmax", x); }},
    {"LogSoftmax", [](Value x) { return softmax("LogSoftmax", x); }},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", cross_entropy},
};

}  // namespace tfgraph_lite::detail::lowering
