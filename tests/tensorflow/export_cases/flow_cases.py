"""Branches and loops, as TensorFlow 2 and as TensorFlow 1 builds them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, Draw, case, for_each, raw, v1

NO_SEQUENCES = dict.fromkeys(("SplitToSequence", "SequenceAt", "SequenceEmpty", "SequenceInsert"), 0)
Build = Callable[[Draw], Any]


def in_both_styles(build: Build) -> None:
    """Makes a case with If, While and lists, and one with Switch, Merge and TensorArrays."""

    def styled(d: Draw, style: str) -> Any:
        if style == "tf1":
            v1.disable_control_flow_v2()
        try:
            return build(d)
        finally:
            v1.enable_control_flow_v2()

    styled.__name__ = build.__name__
    for_each("tf2 tf1")(styled)


def truth(d: Draw) -> tf.Tensor:
    return d.feed(d.chance())


def bound(d: Draw, least: int = 0, most: int = 4) -> tf.Tensor:
    return d.operand(d.number(least, most), tf.int32)


def loop(goes_on: Any, turn: Any, start: tuple[Any, ...], **options: Any) -> Any:
    """Any of its tensors may change in size."""
    shapes = [tf.TensorShape([None] * each.shape.rank if tf.is_tensor(each) else None) for each in start]
    return tf.while_loop(goes_on, turn, start, tuple(shapes), **options)


def nested_step(d: Draw, depth: int, tests: list[tf.Tensor]) -> Callable[[tf.Tensor], tf.Tensor]:
    """Loops and branches within each other. They share predicates, and read tensors from any level."""
    kind = d.one_of("cond", "cond", "data", "loop", "loop", "case", "two") if depth else "plain"
    outer, test, rounds = d.input(tf.float32, []), d.one_of(*tests), bound(d, 0, 3)
    if kind == "plain":
        return d.one_of(lambda x: x, lambda x: tf.sin(x) + outer, lambda x: tf.fill(tf.shape(x), outer), tf.negative)
    f, g = (nested_step(d, d.number(max(depth - 2, 0), depth - 1), tests) for _ in range(2))
    return {
        "cond": lambda x: tf.cond(test, lambda: f(x), lambda: g(x * 2)),
        "data": lambda x: tf.cond(tf.reduce_sum(x) > 0.123, lambda: f(x - 1), lambda: g(x)),
        "loop": lambda x: loop(lambda i, _: i < rounds, lambda i, h: (i + 1, f(h) + x), (tf.constant(0), x))[1],
        "case": lambda x: v1.case([(test, lambda: f(x)), (rounds > 1, lambda: g(x))], lambda: x + 3),
        "two": lambda x: g(f(x)) + x,
    }[kind]


@in_both_styles
def nested(d: Draw) -> Any:
    return nested_step(d, 2, [truth(d), truth(d)])(d.input(tf.float32, d.shape()))


@in_both_styles
def nested_further(d: Draw) -> Any:
    return nested_step(d, 4, [truth(d), truth(d)])(d.input(tf.float32, d.shape(0, 1)))


@in_both_styles
def cond_of_several(d: Draw) -> Any:
    x, y, test = d.input(d.one_of(*ANY), d.shape()), d.image(d.shape(4, 4)), truth(d)
    other = d.operand(d.values(x.dtype, d.shape()), x.dtype)
    first = tf.cond(test, lambda: (x, y, y, 1), lambda: (other, tf.nn.relu(y), y[:, 1:], 2))
    return first, tf.cond(test, lambda: first[1] + 1, lambda: first[2] * 2)


@in_both_styles
def branch_that_would_fail(d: Draw) -> Any:
    x, place = d.input(tf.float32, [3]), d.feed(d.number(0, 6), tf.int32)
    return tf.cond(place < 3, lambda: tf.gather(x, place), lambda: -1.0)


@case
def condition_of_any_type(d: Draw) -> Any:
    value = d.values(d.one_of(tf.bool, tf.int32, tf.float32, tf.uint8, tf.int64), d.shape(0, 2), -1, 1)
    test = d.feed(value)
    if d.chance():
        test = v1.placeholder(test.dtype, None, "unranked")
        d.feeds["unranked"] = value
    then, otherwise = (tf.function(f, autograph=False).get_concrete_function() for f in (lambda: 1.0, lambda: 2.0))
    chosen = d.one_of(raw.If, raw.StatelessIf)(
        cond=test, input=[], Tout=[tf.float32], then_branch=then, else_branch=otherwise
    )
    return chosen, raw.ToBool(input=test)


@case
def case_by_index(d: Draw) -> Any:
    x, count = d.input(tf.float32, d.shape(1)), d.number(1, 6)
    branches = [lambda n=n: (x[n:] * n, n) for n in range(count)]
    index = d.feed(d.number(-2, count + 1), tf.int32)
    numbers = [tf.function(lambda n=n: n * 1.5, autograph=False).get_concrete_function() for n in range(count)]
    return tf.switch_case(index, branches), raw.Case(branch_index=index, input=[], Tout=[tf.float32], branches=numbers)


@case
def merge_and_its_index(d: Draw) -> Any:
    otherwise, then = raw.Switch(data=d.input(tf.float32, d.shape()), pred=truth(d))
    sides = [d.one_of(otherwise, otherwise - 1), d.one_of(then, then * 2)]
    return raw.Merge(inputs=sides[:: d.one_of(1, -1)])


@in_both_styles
def counted_loop(d: Draw) -> Any:
    dtype = d.one_of(tf.int32, tf.int32, tf.int64, tf.float32)
    first, step, last = d.one_of(0, 0, 1, -2), d.one_of(1, 1, 2), d.operand(d.number(-1, 5), dtype)
    test = d.one_of(tf.less, tf.less, tf.less_equal, lambda i, n: tf.logical_and(i < n, i < 3))
    count, total, a, b = tf.while_loop(
        lambda i, *_: test(i, last),
        lambda i, total, a, b: (i + step, total * 2 + tf.cast(i, tf.float32), b, a),
        (tf.constant(first, dtype), d.input(tf.float32, d.shape()), *(d.operand(d.values(dtype, [2])) for _ in "ab")),
        maximum_iterations=d.one_of(None, None, 2, bound(d)),
    )
    return (total, a, b, count)[: d.number(1, 4)]


@in_both_styles
def loop_on_its_data(d: Draw) -> Any:
    x, limit = d.input(tf.float32, d.shape(1, 2, False), 1, 4), d.input(tf.float32, [], 0, 200)
    return loop(lambda h, _: tf.reduce_sum(h) < limit, lambda h, _: (tf.concat([h, h * 1.5], 0), h), (x, x))


@in_both_styles
def loop_of_any_dtype(d: Draw) -> Any:
    dtype, rounds = d.one_of(*ANY, tf.bfloat16), bound(d)
    x = tf.cast(d.input(tf.float32, [2]), dtype) if dtype == tf.bfloat16 else d.input(dtype, d.shape(1))
    last = loop(lambda i, _: i < rounds, lambda i, h: (i + 1, tf.concat([h, x], 0)), (tf.constant(0), x))[1]
    return tf.cast(last, tf.float32) if dtype == tf.bfloat16 else last


@in_both_styles
def loop_of_convolutions(d: Draw) -> Any:
    x, kernel, rounds = d.image([2, 3, 3, 2]), d.weights(2, 2, 2, 2), bound(d)
    return tf.while_loop(
        lambda i, _: i < rounds,
        lambda i, h: (i + 1, tf.tanh(tf.nn.conv2d(h, kernel, 1, "SAME")) + x),
        (0, x),
        (tf.TensorShape([]), tf.TensorShape([None, None, None, 2])),
    )[1]


@in_both_styles
def loop_of_unknown_rank(d: Draw) -> Any:
    d.feeds["unranked"] = np.asarray(d.number(0, 12), np.int32)
    d.ops = {"Loop": 1, "Shape": 0, "Reshape": 0} if not v1.control_flow_v2_enabled() else {}
    return tf.while_loop(lambda i: i < 10, lambda i: (i + 3,), (v1.placeholder(tf.int32, None, "unranked"),))


@in_both_styles
def map_and_scan(d: Draw) -> Any:
    x = d.input(d.one_of(tf.float32, tf.int32, tf.float64), d.shape(1))
    d.ops = NO_SEQUENCES
    return d.one_of(
        lambda: tf.map_fn(lambda row: (row * 2, row > 0), x, fn_output_signature=(x.dtype, tf.bool)),
        lambda: tf.scan(lambda total, row: total - row, x, tf.ones(tf.shape(x)[1:], x.dtype)),
        lambda: tf.foldl(lambda total, row: total * 2 + row, x),
        lambda: tf.foldr(lambda total, row: total * 2 + row, x),
    )()


@in_both_styles
def other_maps_and_scans(d: Draw) -> Any:
    x = d.input(tf.float32, d.shape(2))
    return d.one_of(
        lambda: tf.scan(tf.subtract, x, reverse=d.chance()),
        lambda: tf.map_fn(lambda rows: tf.map_fn(lambda row: row + tf.reduce_sum(rows), rows), x),
        lambda: tf.map_fn(lambda row: tf.cond(tf.reduce_sum(row) > 0.1, lambda: row, lambda: row * row), x),
        lambda: tf.map_fn(tf.identity, d.input(d.one_of(*ANY), d.shape(1))),
    )()


@in_both_styles
def loop_over_time(d: Draw) -> Any:
    """As dynamic_rnn builds it: the loop ends at the longest sequence, and a shorter one keeps its state."""
    batch, steps = d.number(1, 3), d.number(1, 5)
    x = tf.transpose(d.input(tf.float32, [batch, steps, 3], fixed=[2]), [1, 0, 2])
    lengths, kernel, time = d.input(tf.int32, [batch], 0, steps), d.weights(5, 2), tf.shape(x)[0]
    inputs = tf.TensorArray(tf.float32, time, element_shape=x.shape[1:]).unstack(x)
    last = d.one_of(time, tf.minimum(time, tf.maximum(1, tf.reduce_max(lengths))))

    def turn(t: tf.Tensor, outputs: tf.TensorArray, h: tf.Tensor) -> Any:
        new, is_over = tf.tanh(tf.concat([inputs.read(t), h], 1) @ kernel), (t >= lengths)[:, None]
        return t + 1, outputs.write(t, tf.where(is_over, 0.0, new)), tf.where(is_over, h, new)

    start = (tf.constant(0), tf.TensorArray(tf.float32, time), tf.zeros([tf.shape(x)[1], 2]))
    shapes = (tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape([None, 2]))
    _, outputs, state = tf.while_loop(lambda t, *_: t < last, turn, start, shapes, maximum_iterations=time)
    d.ops = NO_SEQUENCES
    return outputs.stack(), state


@in_both_styles
def refused_op_in_a_body(d: Draw) -> Any:
    """The report names that op, and nothing around or after it."""
    x, test = d.input(tf.float32, [3, 2, 2], 1, 2, fixed=[1, 2]), truth(d)
    op, refused = d.one_of(
        ("MatrixSquareRoot", lambda m: raw.MatrixSquareRoot(input=m)),
        ("PyFunc", lambda m: v1.py_func(np.negative, [m], tf.float32)),
    )
    step = d.one_of(refused, lambda m: tf.cond(test, lambda: m, lambda: refused(m)))
    d.refusal, d.opens_sizes = f"^{op}: [^;]*$", False
    rounds = d.feed(2, tf.int32)
    backwards = (tf.constant(0), tf.TensorArray(tf.float32, 2))
    return (
        2
        * d.one_of(
            lambda: tf.map_fn(step, x),
            lambda: tf.while_loop(lambda i, _: i < rounds, lambda i, a: (i + 1, a.write(1 - i, step(x[i]))), backwards)[
                1
            ].stack(),
        )()
    )
