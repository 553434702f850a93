"""Random ops. A stateless one must give TensorFlow's numbers, and any other its distribution."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import FLOATS, INDICES, Draw, case, for_each, raw

MANY = [40, 100]


def has_moments(values: np.ndarray, mean: float, deviation: float) -> bool:
    """Within seven standard errors, which chance exceeds about once in 10^11 runs."""
    numbers, error = values.astype(np.float64), 7 * deviation / np.sqrt(values.size)
    return bool(abs(numbers.mean() - mean) < error and abs(numbers.std() - deviation) < error)


@case
def uniform(d: Draw) -> Any:
    d.check = lambda ys: has_moments(ys[0], 0.5, 12**-0.5) and 0 <= ys[0].min() <= ys[0].max() < 1
    return tf.random.uniform(d.operand(MANY, tf.int32), dtype=d.one_of(*FLOATS))


@case
def uniform_integers(d: Draw) -> Any:
    least, dtype = d.number(-5, 5), d.one_of(*INDICES)
    d.check = lambda ys: set(ys[0].flat) == {least, least + 1, least + 2} and has_moments(ys[0], least + 1, 1.5**-0.5)
    return tf.random.uniform(MANY, d.operand(least, dtype), least + 3, dtype)


@case
def normal(d: Draw) -> Any:
    d.check = lambda ys: has_moments(ys[0], 0, 1) and has_moments(ys[0] - ys[1], 0, 2**0.5)
    shape, dtype = d.operand(MANY, tf.int64), d.one_of(*FLOATS)
    return [raw.RandomStandardNormal(shape=shape, dtype=dtype) for _ in range(2)]


@case
def truncated_normal(d: Draw) -> Any:
    d.check = lambda ys: has_moments(ys[0], 0, 0.879626) and np.abs(ys[0]).max() <= 2
    return tf.random.truncated_normal(d.operand(MANY, tf.int32), dtype=d.one_of(*FLOATS))


@case
def multinomial(d: Draw) -> Any:
    d.check = lambda ys: has_moments(ys[0], 0.75, 0.1875**0.5)
    return tf.random.categorical(d.feed(np.log([[1, 3], [2, 6]]), tf.float32), 2000, d.one_of(*INDICES))


@for_each("Uniform Normal UniformInt")
def stateless(d: Draw, kind: str) -> Any:
    seed_dtype = d.one_of(*INDICES)
    given = {"shape": d.operand(d.shape(), tf.int32)}
    seed = d.operand(d.values(seed_dtype, [2], -2e9, 2e9))
    dtype = d.one_of(*INDICES) if kind == "UniformInt" else d.one_of(*FLOATS)
    if kind == "UniformInt":
        given |= {"minval": d.operand(d.number(-9, 0), dtype), "maxval": tf.constant(d.number(1, 2**30), dtype)}
    else:
        given["dtype"] = dtype
    key, counter = raw.StatelessRandomGetKeyCounter(seed=seed)
    near_carry = d.operand([2**64 - 2, 5], tf.uint64)
    by_key = getattr(raw, f"StatelessRandom{kind}V2")
    return [
        getattr(raw, f"StatelessRandom{kind}")(seed=seed, **given),
        by_key(key=key, counter=counter, alg=d.one_of(1, 3), **given),
        by_key(key=key, counter=near_carry, alg=1, **given),
    ]
