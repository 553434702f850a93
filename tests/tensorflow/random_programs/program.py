"""What a random program is made of: steps, the places where they may stand, and the state that they share.

Every random choice is made when a step is planned, because TensorFlow may trace a step more than once.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
T = TypeVar("T")
WIDTH = 8
MAX_DEPTH = 3


class Settings(NamedTuple):
    """The inputs besides x."""

    k: tf.Tensor
    flag: tf.Tensor


Step = Callable[[tf.Tensor, Settings], tf.Tensor]  # From [batch, WIDTH] to the same.


@dataclass
class Program:
    """What the steps of one program share, and what the comparison must know about them."""

    rng: random.Random
    folder: Path
    without: frozenset[str]
    style: str = "tf2"  # Or "tf1", with If and While; or "tf1_switch", with Switch and Merge; or "tf1_reloaded".
    outline: list[str] = field(default_factory=list)
    state: list[Any] = field(default_factory=list)
    shared_variables: list[tf.Variable] = field(default_factory=list)
    before_saving: list[tf.Operation] = field(default_factory=list)
    at_startup: list[Callable[[], tf.Operation]] = field(default_factory=list)
    extra_outputs: dict[str, tf.Tensor] = field(default_factory=dict)
    has_writes: bool = False
    writes_when: set[bool] = field(default_factory=set)  # The values of `flag` with which a call may write state.
    needs_tf2_loader: bool = False
    needs_pruning: bool = False


@dataclass(frozen=True)
class Place:
    """Where in a program a step stands. The limits keep TensorFlow's own results free of races."""

    program: Program
    depth: int = 0
    is_ordered: bool = False  # TensorFlow runs the stateful ops here in the order written.
    is_repeated: bool = False
    is_compiled: bool = False
    is_in_function: bool = False
    flags: frozenset[bool] = frozenset((False, True))  # The values of `flag` that can lead here.

    def inside(self, **changes: Any) -> "Place":
        return replace(self, depth=self.depth + 1, **changes)

    def pick(self, *choices: T) -> T:
        return self.program.rng.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.program.rng.random() < probability

    def option(self, *names: str) -> str:
        """Picks a name, and notes it in the outline."""
        name = self.pick(*names)
        self.program.outline[-1] += f" {name}"
        return name

    def numbers(self, shape: Sequence[int], low: float = -1.0, high: float = 1.0) -> np.ndarray:
        generator = np.random.default_rng(self.program.rng.getrandbits(32))
        return np.asarray(generator.uniform(low, high, shape), np.float32)

    def own_variable(self, value: np.ndarray, may_be_ref: bool = True) -> tf.Variable:
        if self.program.style == "tf2":
            variable = tf.Variable(value)
        else:
            is_ref = may_be_ref and self.allows_refs() and self.chance(0.5)
            variable = v1.Variable(value, use_resource=not is_ref)
        self.program.state.append(variable)
        return variable

    def allows_refs(self) -> bool:
        return self.program.style == "tf1_switch" and not self.is_in_function

    def variable(self, value: np.ndarray) -> tf.Variable:
        """A variable that holds `value`, or an earlier one like it. Other steps may read and write it too."""
        alike = [
            each
            for each in self.program.shared_variables
            if (each.shape, each.dtype.base_dtype) == (value.shape, tf.as_dtype(value.dtype))
            and (self.allows_refs() or hasattr(each, "handle"))
        ]
        if alike and self.chance(0.6):
            return self.pick(*alike)
        self.program.shared_variables.append(self.own_variable(value))
        return self.program.shared_variables[-1]

    def weight(self, shape: Sequence[int], low: float = -1.0, high: float = 1.0) -> Callable[[], tf.Tensor]:
        """Makes a tensor that is the same in every call: a constant, or a variable that nothing writes."""
        value = self.numbers(shape, low, high)
        source = self.own_variable(value) if self.chance(0.3) else value
        return lambda: tf.convert_to_tensor(source)

    def tap(self, probability: float) -> Callable[[tf.Tensor], tf.Tensor]:
        """Passes a tensor on, and at the top level may make it an output too."""
        key = f"tap_{self.program.rng.getrandbits(24)}"
        is_output = self.depth == 0 and self.chance(probability)

        def passed(tensor: tf.Tensor) -> tf.Tensor:
            if is_output:
                self.program.extra_outputs[key] = tensor
            return tensor

        return passed

    def note_write(self, flags: Iterable[bool] = (False, True)) -> None:
        self.program.has_writes = True
        self.program.writes_when |= self.flags.intersection(flags)

    def chain(self, *lengths: int) -> Step:
        """Plans some steps, one after the other."""
        steps = [(self.step(), self.tap(0.1)) for _ in range(self.pick(*lengths))]

        def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
            for step, tap in steps:
                x = tap(step(x, settings))
                x.set_shape([None, WIDTH])
            return x

        return run

    def step(self) -> Step:
        fitting = [each for name, each in sorted(KINDS.items()) if name not in self.program.without and each.fits(self)]
        weights = [each.weight / (1 + self.depth) if each.nests else each.weight for each in fitting]
        (chosen,) = self.program.rng.choices(fitting, weights)
        self.program.outline.append("  " * self.depth + chosen.plan.__name__)
        return chosen.plan(self)


Planner = Callable[[Place], Step]


@dataclass(frozen=True)
class Kind:
    plan: Planner
    weight: float
    nests: bool
    where: Callable[[Place], bool]

    def fits(self, place: Place) -> bool:
        return self.where(place) and not (self.nests and place.depth >= MAX_DEPTH)


KINDS: dict[str, Kind] = {}


def kind(
    weight: float, nests: bool = False, where: Callable[[Place], bool] = lambda _: True
) -> Callable[[Planner], Planner]:
    """Registers a kind of step. `weight` is how often it is drawn, beside the others."""

    def register(plan: Planner) -> Planner:
        KINDS[plan.__name__] = Kind(plan, weight, nests, where)
        return plan

    return register


def uncompiled(place: Place) -> bool:
    return not place.is_compiled


def to_float(tensor: tf.Tensor) -> tf.Tensor:
    return tf.cast(tensor, tf.float32)
