"""Sparse and ragged tensors."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, INDICES, NUMBERS, Draw, case, raw
from .operands import indices, places, tensor


def entries(d: Draw, dtype: tf.DType, shape: list[int]) -> tuple[tf.Tensor, tf.Tensor]:
    """The indices and values of a sparse tensor, in any order."""
    found = d.rng.permutation(np.argwhere(d.rng.random(shape) < 0.4))
    return d.feed(found, tf.int64, fixed=[1]), tensor(d, dtype, [len(found)])


@case
def sparse_to_dense(d: Draw) -> Any:
    shape, dtype = d.shape(1, 3), d.one_of(*ANY)
    at, values = entries(d, dtype, shape)
    return raw.SparseToDense(
        sparse_indices=at[:, 0] if len(shape) == 1 and d.chance() else at,
        output_shape=indices(d, shape, tf.int64),
        sparse_values=d.one_of(values, d.input(dtype, [])),
        default_value=d.operand(d.values(dtype, []), dtype),
        validate_indices=False,
    )


@case
def sparse_sum(d: Draw) -> Any:
    shape, dtype = d.shape(1, 3), d.one_of(*NUMBERS)
    at, values = entries(d, dtype, shape)
    dense = tensor(d, dtype, shape, needs_rank=True)
    return raw.SparseTensorDenseAdd(a_indices=at, a_values=values, a_shape=indices(d, shape, tf.int64), b=dense)


@case
def sparse_product(d: Draw) -> Any:
    (rows, inner, columns), dtype = d.shape(3, 3), d.one_of(tf.float32, tf.float64, tf.int32)
    flips_a, flips_b = d.chance(), d.chance()
    shape = [inner, rows] if flips_a else [rows, inner]
    at, values = entries(d, dtype, shape)
    b, sizes = tensor(d, dtype, [columns, inner] if flips_b else [inner, columns]), indices(d, shape, tf.int64)
    return raw.SparseTensorDenseMatMul(
        a_indices=at, a_values=values, a_shape=sizes, b=b, adjoint_a=flips_a, adjoint_b=flips_b
    )


@case
def sparse_reshape(d: Draw) -> Any:
    shape = d.shape(1, 3, may_be_empty=False)
    sizes = d.one_of([-1], shape[::-1], [1, *shape[1:], -1])
    at, old, new = entries(d, tf.bool, shape)[0], indices(d, shape, tf.int64), indices(d, sizes, tf.int64)
    return tuple(raw.SparseReshape(input_indices=at, input_shape=old, new_shape=new))


@case
def filled_rows(d: Draw) -> Any:
    shape, dtype = d.shape(1, 3), d.one_of(*ANY)
    at, values = entries(d, dtype, shape)
    sizes, default = indices(d, shape, tf.int64), d.input(dtype, [])
    return tuple(raw.SparseFillEmptyRows(indices=at, values=values, dense_shape=sizes, default_value=default))


@case
def ragged_ranges(d: Draw) -> Any:
    dtype, rows = d.one_of(tf.float32, tf.float64, *INDICES), [d.number(0, 4)]
    starts, limits = (d.input(dtype, d.one_of([], rows)) for _ in range(2))
    steps = d.operand(d.values(dtype, d.one_of([], rows), 0.6, 3) * d.one_of(1, -1), dtype)
    return tuple(raw.RaggedRange(starts=starts, limits=limits, deltas=steps, Tsplits=d.one_of(*INDICES)))


def ragged(d: Draw, rows: int) -> tf.RaggedTensor:
    by_ids, dtype, levels = d.chance(0.3), d.one_of(*INDICES), []
    for _ in range(d.number(1, 2)):
        levels.append(d.values(tf.int64, [rows], 0, 3))
        rows = int(levels[-1].sum())
    x = d.input(d.one_of(*ANY), [rows, *d.shape(0, 1, may_be_empty=False)])
    for lengths in reversed(levels):
        if by_ids:
            ids = d.feed(np.repeat(np.arange(len(lengths)), lengths), dtype)
            x = tf.RaggedTensor.from_value_rowids(x, ids, d.operand(len(lengths), dtype), validate=False)
        else:
            x = tf.RaggedTensor.from_row_splits(x, d.feed([0, *np.cumsum(lengths)], dtype), validate=False)
    return x


@case
def ragged_to_dense(d: Draw) -> Any:
    x = ragged(d, d.number(0, 4))
    shape = [d.one_of(None, d.number(1, 4)) if axis <= x.ragged_rank else None for axis in range(x.shape.rank)]
    return x.to_tensor(), x.to_tensor(d.input(x.dtype, []), shape=shape)


@case
def ragged_to_sparse(d: Draw) -> Any:
    x = ragged(d, d.number(0, 4)).to_sparse()
    return x.indices, x.values, x.dense_shape


@case
def ragged_gather(d: Draw) -> Any:
    x = ragged(d, 3)
    picks = indices(d, places(d, [3], d.shape(1, 2))[..., 0])
    splits, values = raw.RaggedGather(
        params_nested_splits=x.nested_row_splits,
        params_dense_values=x.flat_values,
        indices=picks,
        OUTPUT_RAGGED_RANK=x.ragged_rank + picks.shape.rank - 1,
    )
    return splits, values
