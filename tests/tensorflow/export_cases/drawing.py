"""What a case is written with. A case builds one small random graph, and gives its outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf

T = TypeVar("T")
v1, raw = tf.compat.v1, tf.raw_ops
FLOATS = (tf.float32, tf.float32, tf.float64, tf.float16)
SIGNED = (tf.int32, tf.int64, tf.int16, tf.int8)
INTEGERS = (*SIGNED, tf.uint8, tf.uint16, tf.uint32, tf.uint64)
INDICES = (tf.int32, tf.int64)
NUMBERS = (*FLOATS, *INTEGERS)
ANY = (*NUMBERS, tf.bool, tf.string)


class Draw:
    """The random choices of one graph, and the values to feed it."""

    def __init__(self, seed: Sequence[int]) -> None:
        self.rng = np.random.default_rng(seed)
        self.feeds: dict[str, np.ndarray] = {}
        self.flags: list[str] = []
        self.refusal: str | None = None  # A pattern for the reason, if the export may be refused.
        self.ops: dict[str, int] = {}  # How many of these ONNX ops the highest opset must give.
        self.tolerance = 1.0  # Times the usual one.
        self.check: Callable[[list[np.ndarray]], bool] | None = None  # In place of TensorFlow's values.
        self.right: list[np.ndarray] | None = None  # The outputs, if TensorFlow cannot run this graph on a CPU.
        self.opens_sizes = self.chance(0.5)

    def chance(self, share: float = 0.5) -> bool:
        return bool(self.rng.random() < share)

    def number(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def one_of(self, *choices: T) -> T:
        return choices[self.number(0, len(choices) - 1)]

    def shape(self, least_rank: int = 0, most_rank: int = 3, may_be_empty: bool = True) -> list[int]:
        sizes = [self.number(1, 4) for _ in range(self.number(least_rank, most_rank))]
        if sizes and may_be_empty and self.chance(0.15):
            sizes[self.number(0, len(sizes) - 1)] = 0
        return sizes

    def axis(self, rank: int) -> int:
        return self.number(-rank, rank - 1)

    def values(self, dtype: tf.DType, shape: Sequence[int], least: float = -4, most: float = 4) -> np.ndarray:
        """Of both signs, with zeros and ties among them."""
        if dtype == tf.string:
            words = np.array([b"", b"a", b"bc", "é".encode()], dtype=object)
            return np.asarray(words[self.rng.integers(0, len(words), shape)], dtype=object)
        if dtype == tf.bool:
            return np.asarray(self.rng.random(shape) < 0.5)
        numbers = self.rng.uniform(max(least, 0) if dtype.is_unsigned else least, most, shape)
        whole = np.clip(np.round(numbers), np.ceil(least), np.floor(most))
        is_whole = self.rng.random(shape) < (0.2 if np.ceil(least) <= most else 0) if dtype.is_floating else True
        return np.asarray(np.where(is_whole, whole, numbers)).astype(dtype.as_numpy_dtype)

    def feed(self, value: Any, dtype: tf.DType | None = None, fixed: Sequence[int] = ()) -> tf.Tensor:
        """A Placeholder for this value. In half of the graphs its sizes may be open, but for the axes in `fixed`."""
        array = np.asarray(value, dtype and dtype.as_numpy_dtype)
        kept = {axis % array.ndim for axis in fixed} if array.ndim else set()
        sizes = [
            size if axis in kept or not (self.opens_sizes and self.chance(0.7)) else None
            for axis, size in enumerate(array.shape)
        ]
        name = f"x{len(self.feeds)}"
        self.feeds[name] = array
        return v1.placeholder(tf.as_dtype(array.dtype), sizes, name=name)

    def input(
        self, dtype: tf.DType, shape: Sequence[int], least: float = -4, most: float = 4, fixed: Sequence[int] = ()
    ) -> tf.Tensor:
        return self.feed(self.values(dtype, shape, least, most), dtype, fixed)

    def operand(self, value: Any, dtype: tf.DType | None = None) -> tf.Tensor:
        """A constant, or else a Placeholder of a fixed shape."""
        array = np.asarray(value, dtype and dtype.as_numpy_dtype)
        return tf.constant(array, dtype) if self.chance() else self.feed(array, dtype, range(array.ndim))

    def weights(self, *shape: int, dtype: tf.DType = tf.float32) -> tf.Tensor:
        return tf.constant(self.rng.uniform(-1, 1, shape).astype(dtype.as_numpy_dtype))

    def image(self, shape: Sequence[int]) -> tf.Tensor:
        """A float32 tensor of rank 3 to 5 and at least one channel, which half of the time ONNX holds as NCHW."""
        x = self.input(tf.float32, shape, fixed=[-1])
        if 0 in shape or self.chance():
            return x
        return tf.nn.convolution(x, self.weights(*[1] * (len(shape) - 2), shape[-1], shape[-1]))


@dataclass
class Case:
    name: str
    build: Callable[[Draw], Any]


CASES: list[Case] = []


def case(build: Callable[[Draw], Any]) -> Callable[[Draw], Any]:
    CASES.append(Case(build.__name__, build))
    return build


def for_each(ops: str) -> Callable[[Callable[[Draw, str], Any]], None]:
    """Makes a case for each of these ops, from a function that is also given the op's name."""

    def add(build: Callable[[Draw, str], Any]) -> None:
        for op in ops.split():
            CASES.append(Case(f"{build.__name__}:{op}", lambda d, op=op: build(d, op)))  # type: ignore[misc]

    return add
