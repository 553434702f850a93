"""Steps that hold other steps: calls, branches and loops."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from .program import WIDTH, Place, Settings, Step, kind, uncompiled, v1
from .state_steps import check_numerics

Test = Callable[[tf.Tensor, Settings], tf.Tensor]


@kind(5, nests=True)
def call(place: Place) -> Step:
    how = place.option("captures", "arguments", "twice", "noinline")
    body = place.inside(is_in_function=True, is_repeated=place.is_repeated or how == "twice").chain(1, 2)
    attributes = {"_noinline": True} if how == "noinline" else None

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        if how == "captures":
            return tf.function(lambda: body(x, settings), autograph=False)()
        function = tf.function(lambda x, given: body(x, given), autograph=False, experimental_attributes=attributes)
        x = function(x, settings)
        return function(tf.tanh(x), settings) if how == "twice" else x

    return run


@kind(1.2, nests=True, where=uncompiled)
def compiled_call(place: Place) -> Step:
    """XLA passes over checks, and pools channels-first on a CPU. TensorFlow's own kernels do neither."""
    pools = place.option("plain", "pool") == "pool"
    body = place.inside(is_in_function=True, is_compiled=True).chain(1, 2)

    def compiled(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        if pools:
            pooled = tf.nn.max_pool2d(tf.reshape(x, [-1, 2, 2, 2]), 2, 1, "SAME", "NCHW")
            x = tf.reshape(pooled, [-1, WIDTH])
        return body(x, settings)

    return lambda x, settings: tf.function(compiled, autograph=False, jit_compile=True)(x, settings)


@kind(2, nests=True, where=lambda place: uncompiled(place) and place.program.style == "tf2")
def wrapped_call(place: Place) -> Step:
    """A function with no list of control outputs, so that TensorFlow prunes its unused stateful nodes."""
    unused, variable = place.option("unused_write", "unused_check"), place.own_variable(np.ones((), np.float32))
    body = place.inside(is_in_function=True, is_ordered=False).chain(0, 1)
    place.program.needs_pruning = True

    def wrapped(x: tf.Tensor, k: tf.Tensor, flag: tf.Tensor) -> tf.Tensor:
        if unused == "unused_write":
            variable.assign_add(100.0)
        else:
            check_numerics(x, k)
        return body(x * 0.5, Settings(k, flag))

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        specs = [tf.TensorSpec(each.shape, each.dtype) for each in (x, *settings)]
        return v1.wrap_function(wrapped, specs)(x, *settings) + variable

    return run


def branch_of(place: Place, flags: frozenset[bool]) -> Step:
    """A rewrite need not follow the flag's value into a loop or a compiled function."""
    is_followed = not (place.is_repeated or place.is_compiled)
    return place.inside(flags=place.flags & flags if is_followed else place.flags).chain(0, 1, 1, 2)


@kind(5, nests=True)
def cond(place: Place) -> Step:
    truth = place.pick(False, True)
    tests: dict[str, Test] = {
        "flag": lambda _, settings: settings.flag,
        "not_flag": lambda _, settings: tf.logical_not(settings.flag),
        "k": lambda _, settings: settings.k > 1,
        "data": lambda x, _: tf.reduce_sum(x) > 0.371,
        "batch": lambda x, _: tf.shape(x)[0] > 1,
        "constant": lambda *_: tf.raw_ops.Less(x=int(truth), y=1),
    }
    name = place.option("flag", "variable", *tests)
    if name == "variable":
        saved = place.own_variable(np.array(truth))
        tests[name] = lambda *_: saved.read_value()
    both = frozenset((False, True))
    taken = {"flag": frozenset((True,)), "not_flag": frozenset((False,))}.get(name)
    then, otherwise = branch_of(place, taken or both), branch_of(place, both - taken if taken else both)
    return lambda x, settings: tf.cond(
        tests[name](x, settings), lambda: then(x, settings), lambda: otherwise(-x, settings)
    )


@kind(1.5, nests=True)
def switch_case(place: Place) -> Step:
    """An index out of range takes the last branch."""
    constant = place.pick(-1, 0, 1, 5)
    indices: dict[str, Test] = {
        "k": lambda _, settings: settings.k - 1,
        "flag": lambda _, settings: tf.cast(settings.flag, tf.int32),
        "constant": lambda *_: tf.raw_ops.Identity(input=constant),
    }
    index = indices[place.option(*indices)]
    bodies = [place.inside().chain(0, 1) for _ in range(3)]

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        def branch(number: int) -> Callable[[], tf.Tensor]:
            return lambda: bodies[number](x + number, settings)

        return tf.switch_case(index(x, settings), [branch(number) for number in range(3)])

    return run


@kind(3, nests=True)
def while_loop(place: Place) -> Step:
    limit = place.option("k", "two", "never", "variable")
    saved = place.own_variable(np.array(2, np.int32)) if limit == "variable" else None
    body = place.inside(is_repeated=True).chain(1, 1, 2)

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        def goes_on(i: tf.Tensor, _: tf.Tensor) -> tf.Tensor:
            return i < (settings.k % 3 if limit == "k" else {"two": 2, "never": 0, "variable": saved}[limit])

        def turn(i: tf.Tensor, h: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            return i + 1, tf.tanh(body(h, settings))

        shapes = (tf.TensorShape([]), tf.TensorShape([None, WIDTH]))
        return tf.while_loop(goes_on, turn, (0, x), shapes, parallel_iterations=1)[1]

    return run


@kind(2, nests=True, where=uncompiled)
def map_rows(place: Place) -> Step:
    how = place.option("map_fn", "scan", "tensor_array")
    body = place.inside(is_repeated=True).chain(1)

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        def on_row(row: tf.Tensor) -> tf.Tensor:
            return tf.reshape(body(row[None], settings), [WIDTH])

        if how == "map_fn":
            return tf.map_fn(on_row, x, parallel_iterations=1)
        if how == "scan":
            return tf.scan(lambda total, row: tf.tanh(total + on_row(row)), x, tf.zeros([WIDTH]), parallel_iterations=1)
        steps = tf.TensorArray(tf.float32, 2, element_shape=[None, WIDTH])  # As an LSTM has it: no batch size.
        _, steps = tf.while_loop(
            lambda i, _: i < 2, lambda i, done: (i + 1, done.write(i, body(x, settings))), (0, steps), None, 1
        )
        return tf.reduce_mean(steps.stack(), 0)

    return run
