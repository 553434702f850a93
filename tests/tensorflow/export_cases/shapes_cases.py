"""Ops that read, make or change a shape."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, FLOATS, INDICES, NUMBERS, Draw, case, for_each, raw
from .operands import broadcasting, indices, may_refuse, tensor


def anything(d: Draw, shape: list[int], needs_rank: bool = False) -> tf.Tensor:
    return tensor(d, d.one_of(*ANY), shape, needs_rank)


def single(d: Draw, dtype: tf.DType) -> tf.Tensor:
    return d.operand(d.values(dtype, []), dtype)


@case
def transposition(d: Draw) -> Any:
    shape = d.shape(0, 4)
    x, order = anything(d, shape), d.rng.permutation(len(shape))
    return raw.Transpose(x=x, perm=order), raw.ConjugateTranspose(x=x, perm=order)


@case
def copies(d: Draw) -> Any:
    shape = d.shape()
    x = tensor(d, d.one_of(*NUMBERS), shape)
    ops = "DebugGradientIdentity DeepCopy GuaranteeConst Identity PreventGradient Snapshot StopGradient"
    with tf.control_dependencies([raw.NoOp()]):
        same = [getattr(raw, op).__wrapped__(x) for op in ops.split()]
    return same, raw.IdentityN(input=[x, x]), tf.ensure_shape(x, shape)


@case
def measures(d: Draw) -> Any:
    x, y, dtype = anything(d, d.shape(0, 4)), anything(d, d.shape()), d.one_of(*INDICES)
    both = raw.ShapeN(input=[y, y], out_type=dtype)
    return raw.Shape(input=x, out_type=dtype), raw.Size(input=x, out_type=dtype), raw.Rank(input=x), both


@case
def broadcasts(d: Draw) -> Any:
    shape, dtype = d.shape(0, 4), d.one_of(*INDICES)
    a, b = broadcasting(d, shape), broadcasting(d, shape)
    common = raw.BroadcastArgs(s0=d.feed(a, dtype), s1=indices(d, b, dtype))
    return common, raw.BroadcastTo(input=anything(d, a), shape=indices(d, shape, tf.int32))


@case
def reshaping(d: Draw) -> Any:
    shape = d.shape(0, 4)
    sizes = [int(size) for size in d.rng.permutation(shape)]
    cut = d.number(0, len(sizes))
    sizes = d.one_of(sizes, [int(np.prod(sizes[:cut])), *sizes[cut:]])
    if sizes and d.chance():
        sizes[sizes.index(0) if 0 in sizes else d.axis(len(sizes))] = -1
    return raw.Reshape(tensor=anything(d, shape), shape=indices(d, sizes))


@case
def added_axis(d: Draw) -> Any:
    shape = d.shape(0, 4)
    axis = d.axis(len(shape) + 1)
    return raw.ExpandDims(input=anything(d, shape), axis=indices(d, d.one_of(axis, [axis])))


@case
def dropped_axes(d: Draw) -> Any:
    shape = [d.one_of(1, size) for size in d.shape(0, 4)]
    axes = [axis - d.one_of(0, len(shape)) for axis, size in enumerate(shape) if size == 1 and d.chance(0.7)]
    return raw.Squeeze(input=anything(d, shape), axis=axes)


@case
def concatenation(d: Draw) -> Any:
    shape, dtype = d.shape(1, 4), d.one_of(*ANY)
    axis, parts = d.axis(len(shape)), []
    for _ in range(d.number(2, 4)):
        shape[axis] = d.number(0, 3)
        parts.append(tensor(d, dtype, shape) if d.chance(0.7) else tf.constant(d.values(dtype, shape), dtype))
    return raw.ConcatV2(values=parts, axis=axis), raw.Concat(concat_dim=axis, values=parts)


@case
def stacking(d: Draw) -> Any:
    shape, dtype = d.shape(0, 4), d.one_of(*ANY)
    return raw.Pack(values=[tensor(d, dtype, shape) for _ in range(d.number(1, 3))], axis=d.axis(len(shape) + 1))


@case
def parallel_stacking(d: Draw) -> Any:
    shape = d.shape(may_be_empty=False)
    return tf.parallel_stack([d.input(tf.float32, shape, fixed=range(len(shape))) for _ in range(d.number(1, 3))])


@case
def unstacking(d: Draw) -> Any:
    shape = d.shape(1, 4)
    axis = d.axis(len(shape))
    shape[axis] = d.number(1, 3)
    return raw.Unpack(value=anything(d, shape), num=shape[axis], axis=axis)


@case
def even_split(d: Draw) -> Any:
    shape, count = d.shape(1, 4), d.number(1, 3)
    axis = d.axis(len(shape))
    shape[axis] *= count
    return raw.Split(axis=axis, value=anything(d, shape), num_split=count)


@case
def split_by_sizes(d: Draw) -> Any:
    shape, sizes = d.shape(1, 4), [d.number(0, 3) for _ in range(d.number(1, 3))]
    axis = d.axis(len(shape))
    shape[axis] = sum(sizes)
    if d.chance():
        sizes[d.axis(len(sizes))] = -1
    return raw.SplitV(value=anything(d, shape), size_splits=indices(d, sizes), axis=axis, num_split=len(sizes))


@case
def tiling(d: Draw) -> Any:
    shape = d.shape(0, 4)
    return raw.Tile(input=anything(d, shape), multiples=indices(d, d.shape(len(shape), len(shape))))


@case
def filling(d: Draw) -> Any:
    x, sizes = tensor(d, d.one_of(*NUMBERS, tf.bool), d.shape()), indices(d, d.shape(), tf.int32)
    zeros = raw.Empty(shape=sizes, dtype=d.one_of(*FLOATS, *INDICES, tf.bool), init=True)
    filled = raw.Fill(dims=sizes, value=single(d, d.one_of(*ANY)))
    return filled, zeros, raw.ZerosLike(x=anything(d, d.shape())), raw.OnesLike(x=x)


@case
def ranges(d: Draw) -> Any:
    dtype = d.one_of(tf.float32, tf.float64, *INDICES)
    start, limit = d.values(dtype, [2], -9, 9)
    step = d.values(dtype, [], 0.6, 3) * (1 if limit >= start else -1)
    return raw.Range(start=d.operand(start, dtype), limit=d.feed(limit, dtype), delta=d.operand(step, dtype))


@case
def even_spacing(d: Draw) -> Any:
    dtype = d.one_of(tf.float32, tf.float64)
    return raw.LinSpace(start=d.input(dtype, []), stop=single(d, dtype), num=indices(d, d.number(1, 6)))


@case
def one_hot(d: Draw) -> Any:
    shape, dtype = d.shape(), d.one_of(*ANY)
    axis = d.number(-1, len(shape))
    x, depth = tensor(d, d.one_of(*INDICES, tf.uint8, tf.int8), shape), indices(d, d.number(0, 4), tf.int32)
    return raw.OneHot(indices=x, depth=depth, on_value=single(d, dtype), off_value=single(d, dtype), axis=axis)


@case
def padding(d: Draw) -> Any:
    shape, dtype = d.shape(0, 4), d.one_of(*NUMBERS, tf.bool)
    x, amounts = tensor(d, dtype, shape), indices(d, d.values(tf.int32, [len(shape), 2], 0, 2))
    return raw.Pad(input=x, paddings=amounts), raw.PadV2(input=x, paddings=amounts, constant_values=single(d, dtype))


@for_each("REFLECT SYMMETRIC")
def mirroring(d: Draw, mode: str) -> Any:
    shape = d.shape(1, 4)
    amounts = [[d.number(0, max(size - (mode == "REFLECT"), 0)) for _ in range(2)] for size in shape]
    x = tensor(d, d.one_of(*NUMBERS), shape, needs_rank=mode == "SYMMETRIC")
    return raw.MirrorPad(input=x, paddings=indices(d, amounts), mode=mode)


@case
def blocks_in_depth(d: Draw) -> Any:
    (batch, height, width, depth), block, dtype = d.shape(4, 4), d.number(2, 3), d.one_of(*NUMBERS, tf.bool)
    if dtype in (tf.int64, tf.uint64):
        may_refuse(d, "does not take u?int64")
    deep = tensor(d, dtype, [batch, height, width, depth * block**2])
    broad = tensor(d, dtype, [batch, height * block, width * block, depth])
    return raw.DepthToSpace(input=deep, block_size=block), raw.SpaceToDepth(input=broad, block_size=block)


@case
def blocks_in_batch(d: Draw) -> Any:
    block = [d.number(1, 3) for _ in range(d.number(1, 3))]
    sides = d.values(tf.int32, [len(block), 2], 0, 2)
    spatial = [size * d.number(4, 5) - int(pair.sum()) for size, pair in zip(block, sides, strict=True)]
    x = tensor(d, d.one_of(*NUMBERS), [d.number(0, 3), *spatial, *d.shape(0, 1)], needs_rank=True)
    y = raw.SpaceToBatchND(input=x, block_shape=indices(d, block, tf.int32), paddings=indices(d, sides, tf.int32))
    return y, raw.BatchToSpaceND(
        input=y, block_shape=indices(d, block, tf.int32), crops=indices(d, sides // 2, tf.int32)
    )


@case
def square_blocks_in_batch(d: Draw) -> Any:
    y = raw.SpaceToBatch(input=d.image([2, 3, 4, 2]), paddings=indices(d, [[1, 0], [2, 0]], tf.int32), block_size=2)
    return y, raw.BatchToSpace(input=y, crops=indices(d, [[0, 1], [1, 2]], tf.int32), block_size=2)
