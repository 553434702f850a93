"""Operands in each of the forms that a converter can meet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import INDICES, Draw, raw, v1


def may_refuse(d: Draw, reason: str) -> None:
    d.refusal = f"{d.refusal}|{reason}" if d.refusal else reason


def make_graph_old() -> None:
    """So that it may have ops that TensorFlow has since removed."""
    tf.import_graph_def(v1.GraphDef(versions={"producer": 6}))


def fed(d: Draw, value: Any, dtype: tf.DType, needs_rank: bool = False) -> tf.Tensor:
    """A Placeholder, now and then of unknown rank."""
    if not d.chance(0.1):
        return d.feed(value, dtype)
    if needs_rank:
        may_refuse(d, "rank of its input is unknown")
    name = f"x{len(d.feeds)}"
    d.feeds[name] = np.asarray(value, dtype.as_numpy_dtype)
    return v1.placeholder(dtype, name=name)


def tensor(d: Draw, dtype: tf.DType, shape: Sequence[int], needs_rank: bool = False) -> tf.Tensor:
    """Of small values. It may be held with its channels first, as after a convolution."""
    if len(shape) < 3 or d.chance(0.6):
        return fed(d, d.values(dtype, shape), dtype, needs_rank)
    return tf.transpose(d.input(dtype, [shape[0], shape[-1], *shape[1:-1]]), [0, *range(2, len(shape)), 1])


def extremes(d: Draw, dtype: tf.DType, shape: Sequence[int]) -> np.ndarray:
    """Floats with infinities, NaN and both zeros among them, or integers from all of their range."""
    small = d.values(dtype, shape)
    if dtype.is_floating:
        others = d.rng.choice([np.inf, -np.inf, np.nan, 0.0, -0.0, 1.0, -1.0], shape)
    elif dtype.is_integer:
        others = d.rng.integers(dtype.min + 1, dtype.max, shape, dtype.as_numpy_dtype, endpoint=True)
    else:
        return small
    return np.where(d.rng.random(shape) < 0.5, small, others).astype(dtype.as_numpy_dtype)


def broadcasting(d: Draw, shape: Sequence[int]) -> list[int]:
    """A shape that broadcasts to this one."""
    return [1 if d.chance(0.25) else size for size in shape[d.one_of(0, d.number(0, len(shape))) :]]


def indices(d: Draw, value: Any, dtype: tf.DType | None = None) -> tf.Tensor:
    """A constant or fed, or for a short vector also arithmetic on a Shape."""
    dtype = dtype or d.one_of(*INDICES)
    array = np.asarray(value, dtype.as_numpy_dtype)
    if array.ndim != 1 or not 0 < array.size < 5 or np.abs(array).max() > 99 or d.chance(0.7):
        return d.operand(array, dtype)
    return raw.Shape(input=d.feed(np.zeros([2] * array.size, np.float32)), out_type=dtype) + (array - 2)


def some_axes(d: Draw, rank: int) -> list[int]:
    return [int(axis) - d.one_of(0, rank) for axis in d.rng.permutation(rank)[: d.number(0, rank)]]


def places(d: Draw, sizes: list[int], shape: list[int]) -> np.ndarray:
    """Of this shape and one more axis, with a place along each of `sizes`."""
    return d.rng.integers(0, np.maximum(sizes, 1), [*shape, len(sizes)])
