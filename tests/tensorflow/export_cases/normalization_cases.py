"""Biases, norms and softmax, and the layers that TensorFlow spells as several ops."""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from .drawing import FLOATS, INDICES, Draw, case, for_each, raw, v1
from .operands import make_graph_old


@case
def bias_add(d: Draw) -> Any:
    dtype, shape, layout = d.one_of(*FLOATS, tf.int32, tf.uint8), d.shape(2, 5), d.one_of("NHWC", "NCHW")
    x, bias = d.input(dtype, shape), d.operand(d.values(dtype, [shape[-1 if layout == "NHWC" else 1]]), dtype)
    y = raw.BiasAdd(value=x, bias=bias, data_format=layout)
    return y, raw.BiasAddGrad(out_backprop=x, data_format=layout)


@for_each("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3")
def batch_norm(d: Draw, op: str) -> Any:
    layout = d.one_of("NHWC", "NCHW", *(("NDHWC", "NCDHW") if op.endswith("3") else ()))
    shape = d.shape(len(layout), len(layout), may_be_empty=False)
    x = d.image(shape) if op == "FusedBatchNorm" or d.chance(0.7) else d.input(tf.float16, shape)
    given = {
        key: d.operand(d.values(tf.float32, [shape[layout.index("C")]], 0.5, 2))
        for key in ("scale", "offset", "mean", "variance")
    }
    attrs = {"epsilon": 0.01, "exponential_avg_factor": d.one_of(1.0, 0.25), "is_training": d.chance()}
    d.tolerance = 1 if x.dtype == tf.float16 else 5
    return getattr(raw, op)(x=x, **given, **attrs, data_format=layout)[:3]


@case
def statistics_of_no_batch(d: Draw) -> Any:
    return v1.nn.fused_batch_norm(d.input(tf.float32, [0, 2, 3, 2]), d.weights(2), d.weights(2))


@case
def ops_of_the_first_release(d: Draw) -> Any:
    make_graph_old()
    x, d.tolerance = d.image([2, 3, 1, 4]), 5
    given = {key: d.operand(d.values(tf.float32, [4], 0.5, 2)) for key in ("m", "v", "beta", "gamma")}
    y = raw.BatchNormWithGlobalNormalization(t=x, **given, variance_epsilon=0.01, scale_after_normalization=d.chance())
    return raw.BiasAddV1(value=y, bias=d.weights(4))


@case
def local_response_norm(d: Draw) -> Any:
    attrs = {"bias": d.one_of(1.0, 2.5), "alpha": d.one_of(1.0, 0.01), "beta": d.one_of(0.5, 0.75, 1.0)}
    d.tolerance = 10
    return raw.LRN(input=d.image([d.number(0, 2), 2, 3, d.number(1, 7)]), depth_radius=d.number(0, 5), **attrs)


@for_each("Softmax LogSoftmax")
def softmax(d: Draw, op: str) -> Any:
    shape = d.shape(1, 4)
    x = d.image(shape) if len(shape) > 2 and shape[-1] else d.input(d.one_of(*FLOATS), shape)
    return (tf.nn.softmax if op == "Softmax" else tf.nn.log_softmax)(x, d.axis(len(shape)))


@case
def cross_entropy(d: Draw) -> Any:
    dtype, rows, classes = d.one_of(*FLOATS), d.number(0, 3), d.number(1, 4)
    if d.chance():
        labels = d.input(d.one_of(*INDICES), [rows], 0, classes - 1)
        return raw.SparseSoftmaxCrossEntropyWithLogits(features=d.input(dtype, [rows, classes]), labels=labels)
    scores, labels = (d.input(dtype, [d.one_of(rows, rows, 1), d.one_of(classes, classes, 1)]) for _ in range(2))
    return raw.SoftmaxCrossEntropyWithLogits(features=scores, labels=labels)


def keras_2_layer_norm(x: tf.Tensor, first: int, gamma: tf.Tensor, beta: tf.Tensor) -> tf.Tensor:
    shape = tf.shape(x)
    rows = math.prod(shape[axis] for axis in range(first))
    size = math.prod(shape[axis] for axis in range(first, x.shape.rank))
    ones, zeros = tf.ones([rows]), tf.zeros([rows])
    y = v1.nn.fused_batch_norm(tf.reshape(x, [1, rows, size, 1]), ones, zeros, epsilon=1e-3, data_format="NCHW")[0]
    return tf.reshape(y, shape) * gamma + beta


@for_each("keras_3 keras_2 moments by_hand")
def layer_norm(d: Draw, spelling: str) -> Any:
    shape = [d.number(2, 4) for _ in range(d.number(2, 4))]
    first = d.one_of(len(shape) - 1, d.number(1, len(shape) - 1))
    axes = list(range(first, len(shape)))
    x, gamma, beta = d.input(tf.float32, shape, fixed=axes), d.weights(*shape[first:]), d.weights(*shape[first:])
    d.ops, d.tolerance = {"LayerNormalization": 1, "Mul": 0, "Add": 0, "Reshape": 0}, 20
    if spelling == "keras_3":
        return keras.ops.layer_normalization(x, d.one_of(gamma, None), d.one_of(beta, None), axes, 1e-3)
    if spelling == "keras_2":
        return keras_2_layer_norm(x, first, gamma, beta)
    mean, variance = tf.nn.moments(x, axes, keepdims=True)
    if spelling == "moments":
        return tf.nn.batch_normalization(x, mean, variance, d.one_of(beta, None), d.one_of(gamma, None), 1e-3)
    variance = tf.reduce_mean(d.one_of(tf.square, lambda c: c**2)(x - mean), axes, keepdims=True)
    normal = (x - mean) * tf.math.rsqrt(variance + 1e-3) if d.chance() else (x - mean) / tf.sqrt(variance + 1e-3)
    return gamma * normal + beta


@case
def almost_layer_norm(d: Draw) -> Any:
    x, d.tolerance = d.input(tf.float32, [3, 3, 3], fixed=[1, 2]), 20
    gamma, beta = (d.weights(*d.one_of([3], [3], [3, 1], [3, 3], [1], [1, 1, 1, 3], [1, 1, 1, 1])) for _ in range(2))
    if d.chance(0.3):
        return keras_2_layer_norm(x, d.number(1, 2), gamma, beta)
    mean, variance = tf.nn.moments(x, d.one_of([2], [2], [1], [1, 2], [0, 2]), keepdims=d.chance(0.8))
    mean = tf.reduce_mean(x, 1, keepdims=True) if d.chance(0.2) else mean
    return tf.nn.batch_normalization(x, mean, variance, beta, gamma, 1e-2)


def bert_gelu(x: tf.Tensor, cubic: float = 0.044715) -> tf.Tensor:
    return x * (0.5 * (1.0 + tf.tanh(np.sqrt(2 / np.pi) * (x + cubic * tf.pow(x, 3)))))


def softmax_by_hand(x: tf.Tensor, axis: int = -1) -> tf.Tensor:
    grown = tf.exp(x - tf.reduce_max(x, axis, keepdims=True))
    return grown / tf.reduce_sum(grown, -1, keepdims=True)


SPELLINGS = {
    "Gelu": (
        tf.nn.gelu,
        lambda x: tf.nn.gelu(x, approximate=True),
        keras.activations.gelu,
        bert_gelu,
        lambda x: x * 0.5 * (1.0 + tf.math.erf(x / math.sqrt(2))),
    ),
    "HardSwish": (keras.activations.hard_silu, lambda x: x * tf.nn.relu6(x + 3) * (1 / 6)),
    "HardSigmoid": (keras.activations.hard_sigmoid, lambda x: tf.nn.relu6(x + 3) * (1 / 6)),
    "Softmax": (softmax_by_hand, lambda x: keras.activations.softmax(x, 1)),
}


@for_each("Gelu HardSwish HardSigmoid Softmax")
def activation(d: Draw, op: str) -> Any:
    follows_conv = op != "HardSigmoid" and d.chance(0.7)  # A bias would take the shift, which leaves the next case.
    x = d.image([2, 3, 3, 2]) if follows_conv else d.input(d.one_of(tf.float16, tf.float32), [2, 3, 2])
    d.ops = {op: 1, "Mul": 0, "Div": 0, "Add": 0}
    return d.one_of(*SPELLINGS[op])(x)


@case
def hard_sigmoid_without_a_shift(d: Draw) -> Any:
    d.ops = {"HardSigmoid": 0, "Clip": 1}  # OpenVINO misreads a beta of 0.
    return tf.nn.relu6(d.image([2, 3, 3, 2])) / 6


@case
def almost_activations(d: Draw) -> Any:
    dtype = d.one_of(tf.float32, tf.float32, tf.float64)
    x, other = d.input(dtype, [3, 3]), d.input(dtype, [3, 1])
    three = tf.constant(3, dtype, d.one_of([], [1], [1, 1, 1], [2, 1, 1]))
    return (
        d.one_of(x, other) * tf.nn.relu6(d.one_of(x, -x, 2 * x) + three) / d.one_of(6.0, 6.01),
        tf.nn.relu6(d.one_of(2.5 - x, x - 1, x + other, three + x)) / 6,
        bert_gelu(x, d.one_of(0.044715, 0.05)),
        softmax_by_hand(x, d.axis(2)),
    )


@case
def dense_over_the_last_axis(d: Draw) -> Any:
    x = d.input(tf.float32, [*d.shape(2, 3, may_be_empty=False), 3], fixed=[-1])
    if x.shape[:-1].num_elements() is None:
        d.ops = {"MatMul": 1, "Reshape": 0}
    return tf.nn.bias_add(tf.tensordot(x, d.weights(3, 2), [[x.shape.rank - 1], [0]]), d.weights(2))
