"""Convolutions and pools. Each window fits its input: ONNX Runtime rejects one that does not, if sizes are open."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from .drawing import Draw, case, for_each, raw


class Window:
    """A random window, and an input that it fits."""

    def __init__(
        self, d: Draw, count: int, dilates: bool = False, lists_pads: bool = False, is_even: bool = False
    ) -> None:
        self.kernel = [d.number(1, 3) for _ in range(count)]
        self.rates = [d.number(1, 3) if dilates else 1 for _ in range(count)]
        self.strides = [d.number(1, 3)] * count if is_even else [d.number(1, 3) for _ in range(count)]
        if count == 3:
            d.refusal = "3-D kernels disagree"
        sizes = [(size - 1) * rate + d.number(1, 5) for size, rate in zip(self.kernel, self.rates, strict=True)]
        self.lead = [d.one_of(0, 1, 1, 2, 2, 3), *sizes]
        self.padding = d.one_of("SAME", "SAME", "VALID", "EXPLICIT" if lists_pads else "VALID")
        self.pads = [d.number(0, size - 1) for size in self.kernel for _ in range(2)]

    def attrs(self, has_rates: bool = False) -> dict[str, Any]:
        attrs: dict[str, Any] = {"strides": [1, *self.strides, 1], "padding": self.padding}
        if has_rates:
            attrs["dilations"] = [1, *self.rates, 1]
        if self.padding == "EXPLICIT":
            attrs["explicit_paddings"] = [0, 0, *self.pads, 0, 0]
        return attrs


def kernel_of(d: Draw, *shape: int, dtype: tf.DType = tf.float32) -> tf.Tensor:
    return d.operand(d.values(dtype, shape, -1, 1), dtype)


def image_of(d: Draw, shape: list[int], dtype: tf.DType) -> tf.Tensor:
    return d.image(shape) if dtype == tf.float32 else d.input(dtype, shape, fixed=[-1])


@for_each("Conv2D Conv3D DepthwiseConv2dNative")
def convolution(d: Draw, op: str) -> Any:
    is_depthwise, count = op.startswith("Depthwise"), 3 if op == "Conv3D" else 2
    w = Window(d, count, op == "Conv2D" and d.chance(), count == 2, is_depthwise)
    dtype = d.one_of(tf.float32, tf.float32, tf.float16)
    groups, channels = d.number(1, 3) if op == "Conv2D" and d.chance() else 1, d.number(1, 3)
    kernel = kernel_of(d, *w.kernel, channels, groups * d.number(1, 3), dtype=dtype)
    y = getattr(raw, op)(input=image_of(d, [*w.lead, groups * channels], dtype), filter=kernel, **w.attrs(True))
    return tf.nn.bias_add(y, kernel_of(d, y.shape[-1], dtype=dtype)) if d.chance() else y


@case
def generic_convolution(d: Draw) -> Any:
    w = Window(d, d.number(2, 3))
    return raw.Conv(input=d.image([*w.lead, 2]), filter=kernel_of(d, *w.kernel, 2, 3), **w.attrs(True))


@for_each("Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput")
def transposed(d: Draw, op: str) -> Any:
    is_depthwise, count = op.startswith("Depthwise"), 3 if "3D" in op else 2
    w = Window(d, count, op.startswith("Conv2D") and d.chance(0.3), count == 2, is_depthwise)
    kernel, shape = kernel_of(d, *w.kernel, 2, d.number(1, 3)), [*w.lead, 2]
    forward = getattr(raw, op.split("Backprop")[0])(input=tf.zeros(shape), filter=kernel, **w.attrs(True))
    sizes = d.operand(shape[1:3] if op.startswith("Conv2D") and d.chance(0.2) else shape, tf.int32)
    x = d.image(forward.shape.as_list())
    y = getattr(raw, op)(input_sizes=sizes, filter=kernel, out_backprop=x, **w.attrs(True))
    return tf.nn.bias_add(y, d.weights(2)) if d.chance() else y


@case
def transposed_in_keras(d: Draw) -> Any:
    count = d.number(2, 3)
    w = Window(d, count)
    x = d.input(tf.float32, [2, *w.lead[1:], 2], fixed=[-1])
    d.ops = {"ConvTranspose": 1, "Transpose": 2, "Add": 0, "Slice": 0}
    return keras.ops.conv_transpose(x, d.weights(*w.kernel, 3, 2), w.strides, w.padding.lower()) + d.weights(3)


@for_each("AvgPool AvgPool3D MaxPool MaxPool3D MaxPoolV2")
def pool(d: Draw, op: str) -> Any:
    w = Window(d, 3 if "3D" in op else 2, lists_pads=op == "MaxPool")
    others = (tf.int32, tf.uint8, tf.int8, tf.int16, tf.float64) if op in ("MaxPool", "MaxPoolV2") else ()
    x = image_of(d, [*w.lead, 2], d.one_of(tf.float32, d.one_of(tf.float32, tf.float16, *others)))
    return getattr(raw, op)(**{"value" if op == "AvgPool" else "input": x}, ksize=[1, *w.kernel, 1], **w.attrs())


@for_each("MaxPool MaxPoolV2")
def pool_of_channels(d: Draw, op: str) -> Any:
    window = [1, 1, 1, d.number(2, 3)]
    x = image_of(d, [*d.shape(3, 3), window[3] * d.number(1, 3)], d.one_of(tf.float32, tf.float32, tf.float16))
    return getattr(raw, op)(input=x, ksize=window, strides=window, padding=d.one_of("SAME", "VALID"))


@case
def pool_with_places(d: Draw) -> Any:
    w, d.refusal = Window(d, 2), "smaller than its stride"
    x = d.input(d.one_of(tf.float32, tf.uint8), [*w.lead, d.number(1, 3)], -1, 1)
    return raw.MaxPoolWithArgmax(input=x, ksize=[1, *w.kernel, 1], include_batch_in_index=d.chance(), **w.attrs())


@case
def patches(d: Draw) -> Any:
    w = Window(d, 2, dilates=True)
    x = image_of(d, [*w.lead, 2], d.one_of(tf.float32, tf.int32, tf.uint8, tf.float64))
    return raw.ExtractImagePatches(images=x, ksizes=[1, *w.kernel, 1], rates=[1, *w.rates, 1], **w.attrs())


@case
def morphological_dilation(d: Draw) -> Any:
    w = Window(d, 2, dilates=True)
    x = d.image([*w.lead, 2])
    return raw.Dilation2D(input=x, filter=kernel_of(d, *w.kernel, 2), rates=[1, *w.rates, 1], **w.attrs())


@case
def one_dimension(d: Draw) -> Any:
    w = Window(d, 1)
    x = tf.pad(d.input(tf.float32, [2, w.lead[1] + 6, 2], fixed=[-1]), [[0, 0], [d.number(0, 2), 0], [0, 0]])
    y = tf.nn.conv1d(x, d.weights(*w.kernel, 2, 3), w.strides, "VALID") + d.weights(3)
    d.ops = {"Conv": 1, "Transpose": 2, "Add": 0, "Pad": 0, "Squeeze": 0, "Unsqueeze": 0}
    return d.one_of(tf.nn.max_pool1d, tf.nn.avg_pool1d)(tf.nn.relu(y), 2, 1, w.padding)


@case
def padded_by_hand(d: Draw) -> Any:
    x = d.one_of(tf.nn.relu, tf.identity)(d.image([2, 4, 5, 2]))
    x = tf.pad(x, [[0, d.one_of(0, 0, 0, 1)], *[[d.number(0, 3), d.number(0, 2)] for _ in range(2)], [0, 0]])
    padding = d.one_of("VALID", "VALID", "SAME")
    pooled = d.one_of(tf.nn.max_pool2d, tf.nn.max_pool2d, tf.nn.avg_pool2d)(x, 3, 2, padding)
    return pooled if d.chance(0.7) else tf.nn.conv2d(x, d.weights(3, 2, 2, 3), 2, padding)


@for_each("plain depthwise")
def dilated_through_the_batch(d: Draw, kind: str) -> Any:
    count = d.number(1, 3) if kind == "plain" else 2
    w, inner = Window(d, count, dilates=True), d.one_of("VALID", "VALID", "SAME")
    x, kernel = d.input(tf.float32, [2, *[size + 1 for size in w.lead[1:]], 2], fixed=[-1]), d.weights(*w.kernel, 2, 2)
    has_inner_bias, padding = d.chance(), w.padding if inner == "VALID" else "VALID"

    def convolve(parts: tf.Tensor, *_: Any) -> tf.Tensor:
        if kind == "plain":
            y = tf.nn.convolution(parts, kernel, padding=inner)
        else:
            y = tf.nn.depthwise_conv2d(parts, kernel, [1] * 4, inner)
        return y + d.weights(y.shape[-1]) if has_inner_bias else y

    y = tf.nn.with_space_to_batch(x, w.rates, padding, convolve, filter_shape=kernel.shape)
    d.ops = {"Conv": 1, "Transpose": 2, "Add": 0, "Pad": 0, "Reshape": 0}
    return y if has_inner_bias else tf.nn.bias_add(y, d.weights(y.shape[-1]))


@case
def dilated_and_transposed(d: Draw) -> Any:
    rate, size, padding = d.number(2, 3), d.number(1, 3), d.one_of("SAME", "VALID")
    sizes = [d.number(2, 6), d.number(2, 6)]
    wanted = [2, *[each + (padding == "VALID") * (size - 1) * rate for each in sizes], 3]
    x = d.input(tf.float32, [2, *sizes, 2], fixed=range(4))
    d.ops = {"ConvTranspose": 1, "Transpose": 2}
    return tf.nn.atrous_conv2d_transpose(x, d.weights(size, size, 3, 2), wanted, rate, padding)


@case
def almost_dilated(d: Draw) -> Any:
    block = [2, 3, 1][: d.number(1, 3)]
    pads = np.array([[1, 1], [d.number(0, 1) * 3, 0], [0, d.number(0, 1)]])[: len(block)]
    x = tf.space_to_batch_nd(d.image([1, 6, 9, 2]), block, pads)
    y = tf.nn.conv2d(x, d.weights(2, 2, 2 + pads[2:].sum(), 2), d.one_of(1, 1, 2), d.one_of("SAME", "VALID"))
    crops = d.operand(d.rng.integers(0, 2, pads.shape), tf.int32)
    return tf.batch_to_space(y, d.one_of(block, block, block[::-1]), crops)


@case
def channels_first(d: Draw) -> Any:
    """On a CPU only XLA has this layout, and dilated depthwise kernels."""
    w, kernel = Window(d, 2), d.rng.uniform(-1, 1, (2, 3, 2, 2)).astype("f")
    rate = d.number(1, 2)
    attrs = {"padding": w.padding, "data_format": "NCHW"}

    def layers(x: tf.Tensor) -> tf.Tensor:
        y = raw.Conv2D(input=x, filter=kernel, strides=[1, 1, *w.strides], **attrs)
        y = raw.Conv2DBackpropInput(
            input_sizes=x.shape, filter=kernel, out_backprop=y, strides=[1, 1, *w.strides], **attrs
        )
        y = raw.DepthwiseConv2dNative(input=y, filter=kernel, strides=[1] * 4, dilations=[1, 1, rate, 1], **attrs)
        y = tf.compat.v1.nn.convolution(y, kernel.reshape(2, 1, 4, 3), dilation_rate=[2, rate], **attrs)
        y = tf.nn.max_pool2d(tf.nn.bias_add(y, np.float32([1, -2, 3]), "NCHW"), 2, 1, **attrs)
        return tf.nn.avg_pool2d(y, 2, 2, **attrs)

    d.ops = {"Transpose": 0, "Add": 0}
    x = d.input(tf.float32, [2, 2, 9, 8], fixed=range(4))
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        d.right = [session.run(tf.function(layers, jit_compile=True, autograph=False)(d.feeds["x0"]))]
    return layers(x)


@for_each("MatMul Conv2D Conv2DBackpropInput")
def bias(d: Draw, op: str) -> Any:
    if op == "MatMul":
        flips = d.chance()
        y = tf.matmul(d.input(tf.float32, [d.number(2, 3), 3], fixed=[1]), d.weights(3, 3), transpose_b=flips)
    elif op == "Conv2D":
        y = tf.nn.conv2d(d.image([2, 3, 3, 2]), d.weights(2, 2, 2, 3), 1, "SAME")
    else:
        x = d.input(tf.float32, [2, 2, 2, 2], fixed=range(4))
        y = tf.nn.conv2d_transpose(x, d.weights(2, 2, 3, 2), [2, 3, 3, 3], 2)
    shape, is_shared = d.one_of([3], [3], [1, 3], [1], [1] * 4 + [3], [y.shape[-2] or 1, 1]), d.chance(0.3)
    total = y + kernel_of(d, *shape) if d.chance() else kernel_of(d, *shape) + y
    if shape in ([3], [1, 3]):
        d.ops = {"Add": int(is_shared)}
    return (total, tf.tanh(y)) if is_shared else total
