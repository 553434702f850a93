#pragma once

#include "tfgraph_lite/onnx/detail/ops/scattering.hpp"

// Non-maximum suppression.
namespace tfgraph_lite::detail::lowering {

/// Rows of [image, class, box], from boxes [image, box, 4] and scores [image, class, box].
inline Value kept_boxes(Value boxes, Value scores, Value most, Value overlap, Value least_score) {
  Values inputs = {single(boxes), single(scores), as_size(most), as_scalar(single(overlap))};
  if (least_score) inputs.push_back(as_scalar(single(least_score)));
  return shaped(make("NonMaxSuppression", inputs), Ints{-1, 3});
}

inline Values suppress(Lowering& to) {
  const Value boxes = shaped(to.input(0), Ints{-1, 4}), scores = shaped(to.input(1), Ints{-1});
  const Value most = as_size(to.input(2));
  const bool is_soft = is(to, "NonMaxSuppressionV5");
  if (is_soft && number_of<double>(to.input(5)) != 0.0) return refuse_all(to, "ONNX has no soft suppression");
  const Value overlap = to.input(3) ? to.input(3) : scalar(boxes, DType::float32, float_attr(to, "iou_threshold"));
  const Value least = to.input(4) ? to.input(4) : extreme(single(scores), true);
  const Value kept = item(kept_boxes(unsqueeze(boxes, {0}), unsqueeze(scores, {0, 1}), most, overlap, least), 2, 1);
  const Value count = size_of(kept, 0);
  const auto padded = [&](Value x) {
    return flag(to, "pad_to_max_output_size") ? pad(x, ints(x, {0}), most - count) : x;
  };
  if (is_soft) return {padded(kept), padded(gather(scores, kept)), as_scalar(count)};
  return {padded(kept), as_scalar(count)};
}

/// The kept scores are laid out as [image, class * box] among -inf, from which TopK takes each image's best.
inline Values suppress_combined(Lowering& to) {
  const Value given = shaped(to.input(0), Ints{-1, -1, -1, 4}), scores = transpose(to.input(1), {0, 2, 1});
  const Value images = size_of(scores, 0), classes = size_of(scores, 1), count = size_of(scores, 2);
  const Value zero = ints(given, {0});
  const bool is_shared = known_size(given, 2) == 1;
  const Value boxes =
      is_shared ? squeeze(given, {2}) : expand(transpose(given, {0, 2, 1, 3}), sizes({images, classes, count, 4}));
  const Value grouped = is_shared ? scores : unsqueeze(as_rows(scores, 2), {1});
  const Value kept = kept_boxes(is_shared ? boxes : as_rows(boxes, 2), grouped, to.input(2), to.input(4), to.input(5));
  const Value places = flat_places(kept, shape_of(grouped)), all = classes * count;
  const Value laid_out = collect_rows(-kInfinity, images * all, places, gather(flat(scores), places), {});
  Value most = as_size(to.input(3));
  if (flag(to, "pad_per_class")) most = minimum(most, as_size(to.input(2)) * classes);
  const Values best = top(pad_from(reshape(laid_out, sizes({images, all})), 1, zero, most, -kInfinity), most);
  const Value is_kept = greater(best[0], -kInfinity), place = where(is_kept, best[1], 0);
  const Value found = gather_nd(is_shared ? boxes : reshape(boxes, sizes({images, all, 4})),
                                unsqueeze(is_shared ? place % count : place, {2}), 1);
  return {where(unsqueeze(is_kept, {2}), flag(to, "clip_boxes") ? clip(found, 0, 1) : found, 0),
          where(is_kept, best[0], 0), place / count, sum(int64(is_kept), {1})};
}

inline constexpr Row kDetectionRows[] = {
    {"NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4", suppress},
    {"NonMaxSuppressionV5", suppress, "a `soft_nms_sigma` of 0"},
    {"CombinedNonMaxSuppression", suppress_combined},
};

}  // namespace tfgraph_lite::detail::lowering
