#pragma once

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

/// An attr in which zero or less means "whatever the file holds".
inline MaybeInt positive_attr(Context& c, std::string_view key) {
  return c.integer(key) > 0 ? c.integer(key) : kUnknown;
}

inline void decode_image(Context& c) {
  if (c.flag("expand_animations")) return;
  const bool crops = c.inputs() > 1;
  c.out(0, dims({crops ? c.value(1, 2) : kUnknown, crops ? c.value(1, 3) : kUnknown, positive_attr(c, "channels")}));
}

inline void padded_non_max_suppression(Context& c) {
  match(c, c.flag("pad_to_max_output_size") ? "[n,4] [n] [] -> [#2]" : "[n,4] [n] [] -> [?]");
  c.out(c.outputs() - 1, Shape::scalar());
}

inline void combined_non_max_suppression(Context& c) {
  const Shape scores = c.ranked(1, 3);
  const MaybeInt batch = c.same(at(c.ranked(0, 4), 0), at(scores, 0));
  const MaybeInt boxes = c.flag("pad_per_class") ? lesser(c.value(3), c.value(2) * at(scores, 2)) : c.value(3);
  c.out_all(dims({batch, boxes}));
  c.out(0, dims({batch, boxes, 4}));
  c.out(3, dims({batch}));
}

inline void audio_spectrogram(Context& c) {
  const Shape audio = c.ranked(0, 2);
  const MaybeInt window = c.integer("window_size");
  const MaybeInt frames = at(audio, 0) < window ? 0 : (at(audio, 0) - window) / c.integer("stride") + 1;
  MaybeInt transform_length = 1;
  while (transform_length < window) transform_length = transform_length * 2;
  c.out(0, dims({at(audio, 1), frames, transform_length / 2 + 1}));
}

inline constexpr Rule kImageRules[] = {
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad ScaleAndTranslate",
     "[n,?,?,c] [2] -> [n,$1,c]"},
    {"ResizeBicubicGrad ResizeBilinearGrad ScaleAndTranslateGrad", "* A -> A"},
    {"CropAndResize", "[?,?,?,c] [n,4] [n] [2] -> [n,$3,c]"},
    {"CropAndResizeGradImage", "* * * [4] -> $3"},
    {"CropAndResizeGradBoxes", "* * A -> A"},
    {"ExtractGlimpse ExtractGlimpseV2", "[n,?,?,c] [2] [n,2] -> [n,$1,c]"},
    {"ImageProjectiveTransformV2 ImageProjectiveTransformV3", "[n,?,?,c] * [2] -> [n,$2,c]"},
    {"AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation", "[B,h,w,c] -> [B,h,w,c]"},
    {"HSVToRGB RGBToHSV", "[A,3] -> [A,3]"},
    {"DrawBoundingBoxes DrawBoundingBoxesV2", "A -> A"},
    {"DecodeAndCropJpeg DecodeBmp DecodeImage DecodeJpeg DecodePng", decode_image},
    {"DecodeGif", "[] -> [?,?,?,3]"},
    {"ExtractJpegShape", "[] -> [3]"},
    {"EncodeJpeg EncodeJpegVariableQuality EncodeWav", "-> []"},
    {"EncodePng", "[B,?,?,?] -> B"},
    {"SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox",
     "[3] [?,?,4] -> [3] [3] [1,1,4]"},
    {"NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3", "[n,4] [n] [] -> [?]"},
    {"NonMaxSuppressionV4 NonMaxSuppressionV5", padded_non_max_suppression},
    {"NonMaxSuppressionWithOverlaps", "[n,?] [n] [] -> [?]"},
    {"CombinedNonMaxSuppression", combined_non_max_suppression},
    {"GenerateBoundingBoxProposals", "[n,?,?,?] -> [n,@post_nms_topn,4] [n,@post_nms_topn]"},
    {"DecodeWav", "-> [@desired_samples,@desired_channels] []"},
    {"AudioSpectrogram", audio_spectrogram},
    {"Mfcc", "[c,t,?] [] -> [c,t,@dct_coefficient_count]"},
};

}  // namespace tfgraph_lite::detail::inference
