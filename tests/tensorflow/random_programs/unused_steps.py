"""Steps with a result, an argument or a branch that nothing needs, and that reads a feed, a check or state.

TensorFlow prunes some such work and runs the rest. A rewrite must do the same for each.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from .program import WIDTH, Place, Settings, Step, kind, uncompiled, v1
from .state_steps import check_numerics

Source = Callable[[tf.Tensor, Settings], tuple[tf.Tensor, tf.Tensor]]  # Gives what is needed, and what is not.


def unused_source(place: Place, is_pruned: bool) -> Source:
    """A feed is never given, so it stands only where TensorFlow surely prunes it."""
    may_feed = is_pruned and place.program.style in ("tf1", "tf1_switch") and place.depth == 0
    names = ["check"] * 5 + ["read"] + ["write"] * (not place.is_repeated) + ["feed", "checked_feed"] * 4 * may_feed
    name = place.option(*names)
    variable = place.own_variable(np.ones((), np.float32), may_be_ref=False) if name in ("read", "write") else None
    if name == "write":
        place.note_write()

    def make(x: tf.Tensor, settings: Settings) -> tuple[tf.Tensor, tf.Tensor]:
        if variable is None:
            source = x if name == "check" else v1.placeholder(tf.float32, [None, WIDTH], "labels")
            return x, source if name == "feed" else check_numerics(source, settings.k)
        value = variable.read_value()
        return x + value, x * (variable.assign(value + 1) if name == "write" else value)

    return make


def known_truth(place: Place) -> Callable[[tf.Tensor, Settings], tf.Tensor]:
    name, truth = place.option("size", "constant", "flag", "k"), place.pick(0, 1)
    return lambda x, settings: {
        "size": lambda: tf.raw_ops.Shape(input=x)[1] > truth * WIDTH,
        "constant": lambda: tf.raw_ops.Less(x=truth, y=1),
        "flag": lambda: settings.flag,
        "k": lambda: settings.k > 1,
    }[name]()


@kind(2.5, where=uncompiled)
def unused_loop_value(place: Place) -> Step:
    how = place.option("last", "first", "awaited", "shape_only")
    source = unused_source(place, is_pruned=how == "last")

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        x, unused = source(x, settings)

        def turn(values: dict[str, tf.Tensor]) -> list[dict[str, tf.Tensor]]:
            width = tf.cast(tf.raw_ops.Shape(input=unused)[1], tf.float32) if how == "shape_only" else 1.0
            return [
                {"i": values["i"] + 1, "h": tf.tanh(values["h"] * width), loss: values[loss] + tf.reduce_sum(unused)}
            ]

        loss = "a" if how == "first" else "z"  # The values are ordered by key.
        start = {"i": tf.constant(0), "h": x, loss: tf.constant(0.0)}
        (end,) = tf.while_loop(lambda values: values["i"] < settings.k % 3, turn, [start], parallel_iterations=1)
        with tf.control_dependencies([end[loss].op] if how == "awaited" else []):
            return tf.identity(end["h"])

    return run


@kind(3.5, where=uncompiled)
def unused_in_branch(place: Place) -> Step:
    how = place.option("result", "result", "one_side", "one_side", "nested", "shape_only")
    source, test = unused_source(place, is_pruned=how in ("result", "nested")), known_truth(place)

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        x, unused = source(x, settings)

        def pair() -> tuple[tf.Tensor, tf.Tensor]:
            return tf.cond(test(x, settings), lambda: (x * 2, x * unused), lambda: (-x, x + unused))

        def then() -> tf.Tensor:
            if how == "shape_only":
                return x * tf.cast(tf.raw_ops.Shape(input=unused)[1], tf.float32)
            return pair()[0] if how == "nested" else tf.tanh(unused)

        return pair()[0] if how == "result" else tf.cond(test(x, settings), then, lambda: x * 0.5)

    return run


@kind(1, where=lambda place: uncompiled(place) and place.program.style != "tf2")
def unused_argument(place: Place) -> Step:
    source = unused_source(place, is_pruned=False)
    return lambda x, settings: tf.function(lambda used, _: used * 0.5, autograph=False)(*source(x, settings))
