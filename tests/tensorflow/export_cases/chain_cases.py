"""Several ops in a row after a convolution, so that each meets a value in whatever layout the one before left it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import Draw, for_each
from .operands import broadcasting, some_axes


def next_tensor(d: Draw, x: tf.Tensor, shape: list[int]) -> tuple[tf.Tensor, list[int]]:
    """One random op on `x`, which has this shape when the graph runs, and the shape that the result then has."""
    rank = len(shape)
    axis, axes, keeps = d.axis(rank), some_axes(d, rank), d.chance()
    start, order = d.number(0, shape[axis] - 1), d.rng.permutation(rank)
    sides, picks = d.rng.integers(0, 2, [rank, 2]), d.rng.integers(0, shape[axis], d.shape(0, 2, may_be_empty=False))
    cut = (slice(None),) * (axis % rank) + (d.one_of(start, slice(start, None), slice(None, None, -2), None),)
    other = d.values(tf.float32, d.one_of([], [], [1]) + broadcasting(d, shape))
    kernel = d.values(tf.float32, [*[1] * (rank - 2), shape[-1], 2], -1, 1)
    size, where = int(np.prod(shape[1:])), d.axis(rank + 1)
    rows = d.values(tf.float32, [size, 2], -1, 1)
    reduction = d.one_of(tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min)
    steps: list[Callable[[tf.Tensor], tf.Tensor]] = [
        lambda y: y[cut],
        lambda y: tf.pad(y, sides),
        lambda y: tf.pad(y, sides, "SYMMETRIC"),
        lambda y: reduction(y, axes, keeps),
        lambda y: y - reduction(y, axes, True),
        lambda y: tf.concat([y, tf.nn.relu(y), tf.ones_like(y)], axis),
        lambda y: tf.stack([y, -y], where),
        lambda y: tf.unstack(y, shape[axis], axis)[start],
        lambda y: tf.split(y, [start, -1], axis)[1],
        lambda y: tf.expand_dims(y, where),
        lambda y: tf.squeeze(reduction(y, axis, True), axis),
        lambda y: tf.reshape(y, [*shape[: axis % rank], -1]),
        lambda y: tf.reshape(y, tf.gather(tf.shape(y), order)),
        lambda y: tf.transpose(y, order),
        lambda y: tf.reverse(y, [axis]),
        lambda y: tf.tile(y, sides[:, 0] + 1),
        lambda y: tf.gather(y, picks, axis=axis),
        lambda y: y + other,
        lambda y: tf.where(other > 0, y, other),
        lambda y: tf.broadcast_to(y, [2, *shape]),
        lambda y: tf.cast(tf.cumsum(tf.cast(y, tf.float64), axis), tf.float32),
        lambda y: tf.nn.softmax(y, axis),
        lambda y: tf.reshape(y, [-1, size]) @ rows,
        lambda y: tf.tensordot(y, kernel.reshape(-1, 2), 1),
    ]
    if 3 <= rank <= 5:
        steps += [lambda y: tf.nn.convolution(tf.ensure_shape(y, [*[None] * (rank - 1), shape[-1]]), kernel)] * 3
    step = d.one_of(*steps)
    with tf.Graph().as_default():
        known = step(tf.zeros(shape)).shape.as_list()
    return step(x), known


@for_each("1 2 3")
def after_a_convolution(d: Draw, spatial_axes: str) -> Any:
    shape = d.shape(int(spatial_axes) + 2, int(spatial_axes) + 2, may_be_empty=False)
    x = d.input(tf.float32, shape, fixed=[-1])
    x = tf.nn.convolution(x, d.weights(*[1] * (len(shape) - 2), shape[-1], shape[-1]))
    outputs, d.tolerance = [], 10
    for _ in range(6):
        if d.chance(0.2):
            outputs.append(x)
        if 0 < len(shape) < 6:
            x, shape = next_tensor(d, x, shape)
    return [*outputs, x]
