"""Resizing, colours and non-maximum suppression."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import FLOATS, Draw, case, for_each, raw


def picture(d: Draw, least_batch: int = 0) -> tf.Tensor:
    shape = [d.number(least_batch, 3), d.number(1, 7), d.number(1, 7), d.number(1, 3)]
    return d.image(shape) if d.chance(0.6) else d.input(d.one_of(*FLOATS, tf.uint8, tf.int32), shape)


@for_each("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor")
def resize(d: Draw, op: str) -> Any:
    x, mode = picture(d), d.number(0, 2)
    size = [each * d.number(1, 3) if d.chance(0.6) else d.number(1, 12) for each in d.feeds["x0"].shape[1:3]]
    attrs = {} if op == "ResizeArea" else {"half_pixel_centers": mode == 2}
    return getattr(raw, op)(images=x, size=d.operand(size, tf.int32), align_corners=mode == 1, **attrs)


@case
def crop_and_resize(d: Draw) -> Any:
    """No box ends on an edge, where it is up to TensorFlow's compiler whether rounding takes a pixel outside."""
    x, count = picture(d, 1), d.number(0, 4)
    return raw.CropAndResize(
        image=x,
        boxes=d.feed(d.rng.uniform(-0.2, 1.2, [count, 4]), tf.float32),
        box_ind=d.input(tf.int32, [count], 0, len(d.feeds["x0"]) - 1),
        crop_size=d.operand([d.number(1, 4), d.number(1, 4)], tf.int32),
        method=d.one_of("bilinear", "nearest"),
        extrapolation_value=d.one_of(0.0, -7.0),
    )


def colors(d: Draw, *dtypes: tf.DType) -> tf.Tensor:
    return d.input(d.one_of(tf.float32, *dtypes), [*d.shape(2, 3), 3], 0, 1)


@for_each("RGBToHSV HSVToRGB")
def color_space(d: Draw, op: str) -> Any:
    return getattr(raw, op)(images=colors(d, tf.float64))


@for_each("AdjustContrastv2 AdjustHue AdjustSaturation")
def adjustment(d: Draw, op: str) -> Any:
    key = {"AdjustContrastv2": "contrast_factor", "AdjustHue": "delta", "AdjustSaturation": "scale"}[op]
    amount = d.values(tf.float32, [], *((-1, 1) if op == "AdjustHue" else (0, 3)))
    return getattr(raw, op)(images=colors(d), **{key: d.operand(amount)})


@for_each("NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5")
def suppression(d: Draw, op: str) -> Any:
    count, version, overlap = d.number(0, 12), int(op[-1]) if op[-1].isdigit() else 1, d.one_of(0.0, 0.1, 0.4, 1.0)
    given = {"iou_threshold": overlap if version == 1 else d.operand(overlap, tf.float32)}
    if version >= 3:
        given["score_threshold"] = d.operand(d.one_of(-np.inf, 0.0, 1.0), tf.float32)
    if version >= 4:
        given["pad_to_max_output_size"] = d.chance()
    if version == 5:
        given["soft_nms_sigma"] = 0.0
    boxes, scores = d.input(tf.float32, [count, 4]), d.input(tf.float32, [count])
    return getattr(raw, op)(boxes=boxes, scores=scores, max_output_size=d.operand(d.number(0, 9), tf.int32), **given)


@case
def combined_suppression(d: Draw) -> Any:
    """The scores differ, since TensorFlow leaves the order of equal ones open."""
    images, count, classes = d.number(1, 3), d.number(1, 6), d.number(1, 3)
    return raw.CombinedNonMaxSuppression(
        boxes=d.input(tf.float32, [images, count, d.one_of(1, classes), 4], -0.2, 1.2),
        scores=d.feed(d.rng.uniform(-1, 1, [images, count, classes]), tf.float32),
        max_output_size_per_class=d.operand(d.number(1, 7), tf.int32),
        max_total_size=d.operand(d.number(1, 12), tf.int32),
        iou_threshold=d.one_of(0.1, 0.5),
        score_threshold=d.one_of(-np.inf, 0.0),
        pad_per_class=d.chance(),
        clip_boxes=d.chance(),
    )
