"""Reductions, scans and searches. NaN is left out where elements are ordered, since ONNX does not say where it goes."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, FLOATS, INDICES, NUMBERS, Draw, case, for_each, raw
from .operands import extremes, fed, indices, make_graph_old, may_refuse, some_axes, tensor

ORDERED = tuple(dtype for dtype in NUMBERS if dtype != tf.uint64)


def reduced(d: Draw, op: str, x: tf.Tensor, rank: int) -> tf.Tensor:
    axes = d.axis(rank) if rank and d.chance(0.3) else some_axes(d, rank)
    return getattr(raw, op)(input=x, axis=indices(d, axes), keep_dims=d.chance())


@for_each("Sum Mean Prod Max Min EuclideanNorm Any All")
def reduction(d: Draw, op: str) -> Any:
    dtypes = [tf.bool] if op in ("Any", "All") else FLOATS if op == "EuclideanNorm" else ORDERED
    shape = d.shape(0, 4)
    return reduced(d, op, tensor(d, d.one_of(*dtypes), shape), len(shape))


@case
def reductions_of_nothing(d: Draw) -> Any:
    shape = d.shape(1, 4)
    shape[d.axis(len(shape))] = 0
    x, mask = tensor(d, d.one_of(*ORDERED), shape), tensor(d, tf.bool, shape)
    numbers = [reduced(d, op, x, len(shape)) for op in ("Sum", "Prod", "Max", "Min")]
    mean = reduced(d, "Mean", tensor(d, d.one_of(*FLOATS), shape), len(shape))
    return numbers, mean, [reduced(d, op, mask, len(shape)) for op in ("Any", "All")]


@for_each("Sum Prod Max Min")
def reduction_of_large_integers(d: Draw, op: str) -> Any:
    shape = d.shape(1, 3)
    return reduced(d, op, d.feed(extremes(d, d.one_of(*ORDERED[len(FLOATS) :]), shape)), len(shape))


@case
def global_pools(d: Draw) -> Any:
    shape = d.shape(3, 5, may_be_empty=False)
    x, axes = d.image(shape), list(range(1, len(shape) - 1))
    masked = tf.where(d.input(tf.bool, [shape[0]] + [1] * (len(shape) - 1)), x, -np.inf)
    return tf.reduce_mean(x, axes, d.chance()), tf.reduce_max(masked, axes, d.chance())


@case
def half_of_squares(d: Draw) -> Any:
    return raw.L2Loss(t=tensor(d, d.one_of(*FLOATS), d.shape()))


@case
def places_of_extremes(d: Draw) -> Any:
    shape = d.shape(1, 4)
    x, axis = tensor(d, d.one_of(*ORDERED, tf.bool), shape), d.axis(len(shape))
    return [op(input=x, dimension=axis, output_type=d.one_of(*INDICES)) for op in (raw.ArgMax, raw.ArgMin)]


@for_each("Cumsum Cumprod")
def scan(d: Draw, op: str) -> Any:
    shape = d.one_of(d.shape(1, 4), [9])
    x, axis = tensor(d, d.one_of(*NUMBERS), shape, needs_rank=op == "Cumprod"), d.axis(len(shape))
    given = indices(d, axis) if op == "Cumsum" else axis
    return getattr(raw, op)(x=x, axis=given, exclusive=d.chance(), reverse=d.chance())


@case
def top_k(d: Draw) -> Any:
    """A batch of no rows is left out, here and for NthElement: ONNX Runtime's TopK divides by their number."""
    shape = [*d.shape(may_be_empty=False), d.number(0, 9)]
    x, k = tensor(d, d.one_of(*ORDERED), shape), d.operand(d.number(0, shape[-1]), tf.int32)
    return tuple(raw.TopKV2(input=x, k=k, index_type=d.one_of(*INDICES)))


@case
def first_top_k(d: Draw) -> Any:
    """TensorFlow can no longer run it."""
    make_graph_old()
    x, k = d.values(tf.float32, [2, 6]), d.number(1, 6)
    order = np.argsort(-x, kind="stable")[:, :k].astype(np.int32)
    d.right = [np.take_along_axis(x, order, 1), order]
    return tuple(raw.TopK(input=d.feed(x), k=k))


@case
def nth_element(d: Draw) -> Any:
    shape = [*d.shape(may_be_empty=False), d.number(1, 6)]
    n = d.operand(d.number(0, shape[-1] - 1), tf.int32)
    return raw.NthElement(input=tensor(d, d.one_of(*ORDERED), shape), n=n, reverse=d.chance())


@case
def in_top_k(d: Draw) -> Any:
    rows, classes, dtype, k = d.number(0, 9), d.number(1, 4), d.one_of(*INDICES), d.number(0, 4)
    scores = fed(d, (extremes if d.chance(0.3) else Draw.values)(d, tf.float32, [rows, classes]), tf.float32)
    targets = fed(d, d.values(dtype, [rows], -1, classes), dtype)
    return raw.InTopK(predictions=scores, targets=targets, k=k), raw.InTopKV2(
        predictions=scores, targets=targets, k=d.operand(k, dtype)
    )


@case
def buckets(d: Draw) -> Any:
    edges = sorted(d.values(tf.float32, [d.number(0, 5)]).tolist())
    return raw.Bucketize(input=tensor(d, d.one_of(tf.float32, tf.float64, *INDICES), d.shape()), boundaries=edges)


@case
def sorted_searches(d: Draw) -> Any:
    dtype, rows = d.one_of(*NUMBERS), d.number(0, 3)
    edges, x = fed(d, np.sort(d.values(dtype, [rows, d.number(0, 5)])), dtype), tensor(d, dtype, [rows, d.number(0, 4)])
    return [op(sorted_inputs=edges, values=x, out_type=d.one_of(*INDICES)) for op in (raw.LowerBound, raw.UpperBound)]


@case
def unique_elements(d: Draw) -> Any:
    x, dtype = tensor(d, d.one_of(*ANY), [d.number(0, 12)]), d.one_of(*INDICES)
    return *raw.Unique(x=x, out_idx=dtype), *raw.UniqueWithCounts(x=x, out_idx=dtype)


@case
def unique_slices(d: Draw) -> Any:
    shape = d.shape(1, 3, may_be_empty=False)
    x, axis = d.input(d.one_of(*INDICES), shape, 0, 1), [d.axis(len(shape))]
    return *raw.UniqueV2(x=x, axis=axis), *raw.UniqueWithCountsV2(x=x, axis=axis)


@case
def difference_of_lists(d: Draw) -> Any:
    dtype = d.one_of(*NUMBERS, tf.string)
    x, y = tensor(d, dtype, [d.number(0, 8)]), d.operand(d.values(dtype, [d.number(0, 3)]), dtype)
    return tuple(raw.ListDiff(x=x, y=y, out_idx=d.one_of(*INDICES)))


@case
def coordinates(d: Draw) -> Any:
    return raw.Where(condition=tensor(d, d.one_of(tf.bool, d.one_of(*NUMBERS)), d.shape()))


@case
def largest_uint64(d: Draw) -> Any:
    may_refuse(d, "does not take uint64")
    return reduced(d, d.one_of("Max", "Mean", "Sum"), d.input(tf.uint64, [2, 3]), 2)


@case
def order_of_large_int64(d: Draw) -> Any:
    shape = d.shape(1)
    highs, lows = d.values(tf.int64, [2, *shape], -2, 2), d.values(tf.int64, [2, *shape], 0, 2**32)
    a, b = (d.feed(each) for each in highs * d.one_of(2**32, 2**61) + lows)
    extremes = [reduced(d, op, a, len(shape)) for op in ("Max", "Min")]
    return [*extremes, tf.maximum(a, b), tf.minimum(a, 3), tf.sign(a), tf.nn.relu(a), tf.nn.relu6(a), tf.argmax(a, -1)]
