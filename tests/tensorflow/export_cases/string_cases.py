"""The ops on strings. Tables need an initializer, so the random programs hold those against TensorFlow."""

from typing import Any

import tensorflow as tf

from .drawing import INDICES, Draw, case, raw


@case
def string_join(d: Draw) -> Any:
    shape = d.shape()
    parts = [d.input(tf.string, d.one_of(shape, [])) for _ in range(d.number(1, 3))]
    return raw.StringJoin(inputs=parts, separator=d.one_of("", ", "))


@case
def as_string(d: Draw) -> Any:
    return raw.AsString(input=d.input(d.one_of(*INDICES), d.shape(), -2e9, 2e9))
