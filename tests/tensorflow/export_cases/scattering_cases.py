"""Scatters and segments."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, FLOATS, INDICES, NUMBERS, Draw, case, for_each, raw
from .operands import fed, indices, places, tensor


def scattered(d: Draw, dtype: tf.DType, shape: list[int]) -> dict[str, tf.Tensor]:
    depth, lead = d.number(1, len(shape)), d.shape(0, 2)
    picks = d.feed(places(d, shape[:depth], lead), d.one_of(*INDICES), fixed=[-1])
    return {"indices": picks, "updates": tensor(d, dtype, lead + shape[depth:])}


@for_each("Update Add Sub Max Min")
def scatter_into(d: Draw, how: str) -> Any:
    shape, dtype = d.shape(1, 3), d.one_of(*(ANY if how == "Update" else NUMBERS))
    base = tensor(d, dtype, shape, needs_rank=True)
    return getattr(raw, f"TensorScatter{how}")(tensor=base, **scattered(d, dtype, shape))


@case
def scatter_onto_zeros(d: Draw) -> Any:
    shape = d.shape(1, 3)
    given = scattered(d, d.one_of(tf.bool, *NUMBERS), shape)
    return raw.ScatterNd(shape=indices(d, shape, given["indices"].dtype), **given)


@for_each("DynamicStitch ParallelDynamicStitch")
def stitching(d: Draw, op: str) -> Any:
    """Each row is set, as TensorFlow leaves any other undefined."""
    leads, rest, dtype = [d.shape(0, 2) for _ in range(d.number(1, 3))], d.shape(0, 2), d.one_of(*ANY)
    ends = np.cumsum([int(np.prod(lead)) for lead in leads])
    order = d.rng.permutation(ends[-1]) // (d.number(1, 2) if op == "DynamicStitch" else 1)
    parts = zip(np.split(order, ends[:-1]), leads, strict=True)
    picks = [indices(d, part.reshape(lead), tf.int32) for part, lead in parts]
    return getattr(raw, op)(indices=picks, data=[tensor(d, dtype, lead + rest, needs_rank=True) for lead in leads])


@case
def inverse_permutation(d: Draw) -> Any:
    return raw.InvertPermutation(x=fed(d, d.rng.permutation(d.number(0, 6)), d.one_of(*INDICES)))


def sorted_ids(d: Draw, count: int) -> tf.Tensor:
    return indices(d, np.sort(d.values(tf.int32, [count], 0, 4)))


@case
def sorted_segments(d: Draw) -> Any:
    shape = d.shape(1, 3)
    x, ids = tensor(d, d.one_of(*NUMBERS), shape, needs_rank=True), sorted_ids(d, shape[0])
    return [getattr(raw, f"Segment{how}")(data=x, segment_ids=ids) for how in ("Sum", "Mean", "Prod", "Max", "Min")]


@case
def unsorted_segments(d: Draw) -> Any:
    shape, count = d.shape(), d.number(0, 4)
    given = d.values(tf.int32, shape[: d.number(0, len(shape))], d.one_of(-2, min(count - 1, 0)), count - 1)
    x, ids = tensor(d, d.one_of(*NUMBERS), shape), indices(d, given) if d.chance() else fed(d, given, tf.int32)
    ops = (raw.UnsortedSegmentSum, raw.UnsortedSegmentProd, raw.UnsortedSegmentMax, raw.UnsortedSegmentMin)
    return [op(data=x, segment_ids=ids, num_segments=indices(d, count)) for op in ops]


@case
def sparse_segments(d: Draw) -> Any:
    shape, count = d.shape(1, 3), d.number(0, 6)
    given = {
        "data": tensor(d, d.one_of(*FLOATS), shape, needs_rank=True),
        "indices": indices(d, places(d, shape[:1], [count])[:, 0]),
        "segment_ids": sorted_ids(d, count),
    }
    names, total = [f"SparseSegment{how}" for how in ("Sum", "Mean", "SqrtN")], indices(d, 6, tf.int32)
    counted = [getattr(raw, f"{name}WithNumSegments")(**given, num_segments=total) for name in names]
    return [getattr(raw, name)(**given) for name in names], counted


@for_each("Bincount DenseBincount")
def bins(d: Draw, op: str) -> Any:
    shape, dtype = d.shape(1, 2), d.one_of(tf.float32, tf.float64, *INDICES)
    x, size = d.input(tf.int32, shape, 0, 5), indices(d, d.number(0, 6), tf.int32)
    weights = d.input(dtype, d.one_of(shape, [0]))
    if op == "Bincount":
        return raw.Bincount(arr=x, size=size, weights=weights)
    return raw.DenseBincount(input=x, size=size, weights=weights, binary_output=d.chance(0.3))


@case
def histogram(d: Draw) -> Any:
    dtype = d.one_of(tf.float32, tf.float64, *INDICES)
    limits, count = d.operand([d.number(-3, 0), d.number(1, 3)], dtype), indices(d, d.number(1, 6), tf.int32)
    x = tensor(d, dtype, d.shape())
    return raw.HistogramFixedWidth(values=x, value_range=limits, nbins=count, dtype=d.one_of(*INDICES))


@case
def bins_of_large_int64(d: Draw) -> Any:
    x = d.feed(d.values(tf.int64, [30], 0, 4) * 2**31 + d.values(tf.int64, [30], 0, 4))
    counts = raw.DenseBincount(input=x, size=np.int64(4), weights=tf.zeros([0]))
    return counts, raw.HistogramFixedWidth(values=x, value_range=np.int64([-1, 2**33]), nbins=5)
