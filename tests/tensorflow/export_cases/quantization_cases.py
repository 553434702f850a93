"""Fake quantization. Computed values avoid ties, which QuantizeLinear rounds to even and TensorFlow up."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import Draw, case, for_each, raw


def ends(d: Draw, shape: list[int]) -> tuple[np.ndarray, np.ndarray]:
    low = d.rng.uniform(-3, 0.5, shape)
    return np.asarray(low, "f"), np.asarray(low + d.rng.uniform(1, 5, shape), "f")


@for_each("Args Vars VarsPerChannel")
def fake_quantization(d: Draw, kind: str) -> Any:
    shape = d.shape(1, 4, may_be_empty=False)
    x = d.image(shape) if len(shape) > 2 else d.operand(d.values(tf.float32, shape))
    low, high = ends(d, shape[-1:] if kind == "VarsPerChannel" else [])
    is_used = d.rng.random(low.shape) < 0.85
    given = (float(low), float(high)) if kind == "Args" else (d.operand(low * is_used), d.operand(high * is_used))
    attrs = {"num_bits": d.one_of(8, 8, 2, 4, 10), "narrow_range": d.chance()}
    return getattr(raw, f"FakeQuantWithMinMax{kind}")(inputs=x, min=given[0], max=given[1], **attrs)


@case
def quantized_convolution(d: Draw) -> Any:
    """The weights have ties."""
    count = d.number(1, 2)
    x = tf.quantization.fake_quant_with_min_max_args(d.input(tf.float32, [2, *[4] * count, 2], fixed=[-1]), -3.1, 3.3)
    weights = tf.constant(d.rng.integers(-9, 9, [*[2] * count, 2, 3]) / 2, tf.float32)
    high = np.float32([127, 63.5, d.one_of(0, 127)])
    kernel = tf.quantization.fake_quant_with_min_max_vars_per_channel(weights, -high, high, narrow_range=True)
    d.ops = {"QuantizeLinear": 2, "DequantizeLinear": 2, "Transpose": 2, "Add": 0}
    return tf.nn.convolution(x, kernel) + d.weights(3)


@for_each("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4")
def quantize_and_dequantize(d: Draw, op: str) -> Any:
    shape, dtype = d.shape(1, 4, may_be_empty=False), d.one_of(tf.float32, tf.float32, tf.float64)
    axis = d.one_of(-1, d.number(0, len(shape) - 1))
    low, high = (d.one_of(tf.constant, d.operand)(end, dtype) for end in ends(d, [] if axis == -1 else [shape[axis]]))
    attrs: dict[str, Any] = {"signed_input": d.chance(0.7), "range_given": d.chance(0.7), "narrow_range": d.chance()}
    if not op.endswith("3"):
        attrs["round_mode"] = d.one_of("HALF_TO_EVEN", "HALF_UP")
    x = d.input(dtype, shape)
    return getattr(raw, op)(input=x, input_min=low, input_max=high, num_bits=d.one_of(8, 3, 10), axis=axis, **attrs)


@for_each("MIN_COMBINED MIN_FIRST SCALED")
def dequantize(d: Draw, mode: str) -> Any:
    bits = tf.constant(d.rng.integers(0, 256, d.one_of([5], [70, 70])), tf.uint8)
    levels = tf.bitcast(bits, d.one_of(tf.qint8, tf.quint8))
    low, high = (d.operand(end) for end in ends(d, []))
    return raw.Dequantize(input=levels, min_range=low, max_range=high, mode=mode, narrow_range=d.chance())
