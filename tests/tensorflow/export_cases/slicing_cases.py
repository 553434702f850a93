"""Slices and gathers. Indices out of range are left out: TensorFlow fails on them, and ONNX counts from the end."""

from typing import Any

import tensorflow as tf

from .drawing import ANY, INDICES, NUMBERS, Draw, case, for_each, raw, v1
from .operands import fed, indices, places, some_axes, tensor


@case
def slice_by_size(d: Draw) -> Any:
    shape, dtype = d.shape(0, 4), d.one_of(*INDICES)
    begin = [d.one_of(0, d.number(0, size)) for size in shape]
    sizes = [d.one_of(-1, size - start, d.number(0, size - start)) for size, start in zip(shape, begin, strict=True)]
    x = tensor(d, d.one_of(*ANY), shape)
    return raw.Slice(input=x, begin=indices(d, begin, dtype), size=indices(d, sizes, dtype))


@case
def slice_of_a_scalar(d: Draw) -> Any:
    d.feeds["unranked"], none = d.values(tf.float32, []), tf.zeros([0], tf.int32)
    return raw.Slice(input=v1.placeholder(tf.float32, None, "unranked"), begin=none, size=none)


def strided(d: Draw, x: tf.Tensor, shape: list[int], steps: list[int]) -> tf.Tensor:
    kinds = [d.one_of("range", "range", "shrink_axis") if size else "range" for size in shape]
    first, last = sorted(d.number(0, len(shape)) for _ in range(2))
    items = list(zip(kinds, shape, strict=True))
    items = d.one_of(items, items[:last], [*items[:first], ("ellipsis", 1), *items[last:]])
    for _ in range(d.one_of(0, 0, 1, 2)):
        items.insert(d.number(0, len(items)), ("new_axis", 1))
    dtype = d.one_of(*INDICES)

    def anywhere() -> int:
        return d.number(-6, 6) if d.chance(0.85) else d.one_of(dtype.max, -dtype.max, 2**31 - 1, -(2**31))

    def vector(numbers: list[int]) -> tf.Tensor:
        is_packed = numbers and d.chance(0.2)
        return tf.stack([d.operand(each, dtype) for each in numbers]) if is_packed else indices(d, numbers, dtype)

    masks = {
        f"{name}_mask": sum(1 << place for place, (kind, _) in enumerate(items) if kind == name)
        for name in ("ellipsis", "new_axis", "shrink_axis")
    }
    return raw.StridedSlice(
        input=x,
        begin=vector([d.axis(size) if kind == "shrink_axis" else anywhere() for kind, size in items]),
        end=vector([anywhere() for _ in items]),
        strides=vector([d.one_of(*steps) if kind == "range" else 1 for kind, _ in items]),
        begin_mask=d.number(0, 63),
        end_mask=d.number(0, 63),
        **masks,
    )


@for_each("forwards backwards both")
def strided_slices(d: Draw, way: str) -> Any:
    shape = d.shape(1, 4)
    x, steps = tensor(d, d.one_of(*ANY), shape), {"forwards": [1, 1, 2], "backwards": [-1, -2], "both": [1, -1, 3, -9]}
    return [strided(d, x, shape, steps[way]) for _ in range(5)]


@case
def slices_of_a_shape(d: Draw) -> Any:
    shape = d.shape(1, 4)
    sizes = raw.Shape(input=tensor(d, tf.float32, shape))
    return [strided(d, sizes, [len(shape)], [1, -1, 2]) for _ in range(3)], tf.gather(sizes, [0, len(shape) - 1])[1]


@case
def gathering(d: Draw) -> Any:
    shape = d.shape(1, 4)
    x, axis = tensor(d, d.one_of(*ANY), shape), d.axis(len(shape))
    along, rows = (indices(d, places(d, [shape[each]], d.shape(0, 2))[..., 0]) for each in (axis, 0))
    return raw.GatherV2(params=x, indices=along, axis=axis), raw.Gather(params=x, indices=rows)


@case
def gathering_by_batch(d: Draw) -> Any:
    shape = d.shape(2, 4)
    batch = d.number(1, len(shape) - 1)
    axis, picked = d.number(batch, len(shape) - 1), d.shape(0, 2)
    return raw.GatherV2(
        params=tensor(d, d.one_of(*ANY), shape, needs_rank=True),
        indices=d.feed(places(d, [shape[axis]], shape[:batch] + picked)[..., 0]),
        axis=axis - d.one_of(0, len(shape)),
        batch_dims=-len(picked) if picked and d.chance() else batch,
    )


@case
def gathering_by_coordinates(d: Draw) -> Any:
    shape = d.shape(1, 4)
    picks = places(d, shape[: d.number(0, len(shape))], d.shape(0, 2))
    return raw.GatherNd(params=tensor(d, d.one_of(*ANY), shape), indices=indices(d, picks))


@case
def reversal(d: Draw) -> Any:
    shape = d.shape(0, 4)
    x, axes = tensor(d, d.one_of(*ANY), shape), tf.constant(some_axes(d, len(shape)), tf.int32)
    return raw.ReverseV2(tensor=x, axis=axes), raw.Reverse(tensor=x, dims=d.values(tf.bool, [len(shape)]))


@case
def reversed_sequences(d: Draw) -> Any:
    shape = d.shape(2, 4)
    batch, time = (int(axis) for axis in d.rng.permutation(len(shape))[:2])
    lengths = indices(d, d.values(tf.int32, [shape[batch]], 0, shape[time]))
    x = tensor(d, d.one_of(*NUMBERS, tf.bool), shape, needs_rank=True)
    return raw.ReverseSequence(input=x, seq_lengths=lengths, seq_dim=time, batch_dim=batch)


@case
def rolling(d: Draw) -> Any:
    shape, count = d.shape(1, 4, may_be_empty=False), d.one_of([], [1], [3])
    shift, axes = indices(d, d.values(tf.int32, count, -9, 9)), d.values(tf.int32, count, -len(shape), len(shape) - 1)
    return raw.Roll(input=tensor(d, d.one_of(*ANY), shape), shift=shift, axis=axes)


@case
def partitions(d: Draw) -> Any:
    shape, count = d.shape(), d.number(1, 3)
    labels = fed(d, d.values(tf.int32, shape[: d.number(0, len(shape))], 0, count - 1), tf.int32, needs_rank=True)
    x = tensor(d, d.one_of(*ANY), shape, needs_rank=True)
    return raw.DynamicPartition(data=x, partitions=labels, num_partitions=count)


@case
def masking(d: Draw) -> Any:
    shape = d.shape(1, 3)
    return tf.boolean_mask(d.input(d.one_of(*ANY), shape), d.input(tf.bool, shape[: d.number(1, len(shape))]))
