"""TensorLists and TensorArrays.

A list never has a scalar among items of a higher rank here, since a scalar is how an unset item is stored.
"""

from typing import Any

import tensorflow as tf

from .drawing import ANY, Draw, case, for_each, raw
from .flow_cases import NO_SEQUENCES, bound, in_both_styles, loop, truth

# TensorFlow's list kernels lack uint32 and uint64, or cannot make zeros of them.
DTYPES = (tf.float32, tf.float32, *(each for each in ANY if each not in (tf.uint32, tf.uint64)))


def declared(d: Draw, shape: list[int]) -> tf.Tensor:
    """An element_shape that says all, some or nothing."""
    return d.operand(d.one_of(shape, shape, [d.one_of(size, -1) for size in shape], -1), tf.int32)


def changed_list(d: Draw, dtype: tf.DType, shape: list[int]) -> tuple[tf.Tensor, int]:
    """A list that is made and changed at random, and its length."""
    count, said = d.number(0, 4), declared(d, shape)
    rows, order = d.input(dtype, [count, *shape]), d.operand(d.one_of(range(count), d.rng.permutation(count)), tf.int32)
    items, count = d.one_of(
        lambda: (raw.TensorListFromTensor(tensor=rows, element_shape=said), count),
        lambda: (raw.EmptyTensorList(element_shape=said, max_num_elements=-1, element_dtype=dtype), 0),
        lambda: (
            raw.TensorListReserve(element_shape=said, num_elements=bound(d, count, count), element_dtype=dtype),
            count,
        ),
        lambda: (raw.TensorListScatter(tensor=rows, indices=order, element_shape=said), count),
        lambda: (raw.TensorListScatterV2(tensor=rows, indices=order, element_shape=said, num_elements=5), 5),
    )()
    for _ in range(d.number(0, 3)):
        x, place = d.input(dtype, shape), d.number(0, count + 1)
        at = d.operand(place, tf.int32)
        change = d.one_of("push", "set", "set", "resize", "scatter", "pop" if count else "push", "push_if")
        if change == "push":
            items, count = raw.TensorListPushBack(input_handle=items, tensor=x), count + 1
        elif change == "push_if":
            pushes = d.chance()
            items = tf.cond(
                d.feed(pushes), lambda a=items, x=x: raw.TensorListPushBack(input_handle=a, tensor=x), lambda a=items: a
            )
            count += pushes
        elif change == "pop":
            items, count = (
                raw.TensorListPopBack(input_handle=items, element_shape=said, element_dtype=dtype)[0],
                count - 1,
            )
        elif change == "resize":
            items, count = raw.TensorListResize(input_handle=items, size=at), place
        elif change == "scatter" and place <= count:  # TensorFlow fills a gap here with floats, whatever the dtype.
            items = raw.TensorListScatterIntoExistingList(input_handle=items, tensor=x[None], indices=at[None])
            count = max(count, place + 1)
        else:
            items = raw.TensorListSetItem(
                input_handle=items, index=at, item=x, resize_if_index_out_of_bounds=place >= count
            )
            count = max(count, place + 1)
    return items, count


@for_each("GetItem PopBack Gather Stack Concat ConcatV2")
def read_list(d: Draw, op: str) -> Any:
    dtype, shape = d.one_of(*DTYPES), d.shape(1 if "Concat" in op else 0, 2)
    items, count = changed_list(d, dtype, shape)
    places = d.rng.integers(0, max(count, 1), d.number(0, 3))
    given = {"input_handle": items, "element_dtype": dtype, "element_shape": declared(d, shape)}
    given |= {
        "GetItem": {"index": bound(d, 0, max(count - 1, 0))},
        "Gather": {"indices": d.operand(places, tf.int32)},
        "Concat": {"element_shape": d.one_of(None, shape, [None, *shape[1:]])},
        "ConcatV2": {"leading_dims": tf.zeros([0], tf.int64)},
    }.get(op, {})
    result = getattr(raw, f"TensorList{op}")(**given)
    return result[1] if op == "PopBack" else result, raw.TensorListLength(input_handle=items)


@in_both_styles
def split_array(d: Draw) -> Any:
    lengths, dtype = d.rng.integers(0, 4, d.number(1, 4)), d.one_of(*DTYPES)
    x = d.input(dtype, [lengths.sum(), *d.shape(0, 1)])
    parts = tf.TensorArray(dtype, len(lengths), infer_shape=False, clear_after_read=False)
    parts = parts.split(x, d.operand(lengths, tf.int64))
    place = bound(d, 0, len(lengths) - 1)
    return parts.read(place), parts.gather([place, place]), parts.concat(), parts.size()


@in_both_styles
def written_array(d: Draw) -> Any:
    dtype, shape, count, grows = d.one_of(*DTYPES), d.shape(0, 2), d.number(1, 4), d.chance()
    size = bound(d, 0 if grows else count, count)
    array = tf.TensorArray(dtype, size, grows, clear_after_read=False, element_shape=d.one_of(shape, shape, None))
    places = d.rng.permutation(count)[: d.number(0, count)]
    first = d.number(0, len(places))
    if first:
        array = array.scatter(d.operand(places[:first], tf.int32), d.input(dtype, [first, *shape]))
    for place in places[first:]:
        x, at = d.input(dtype, shape), d.operand(place, tf.int32)
        written = lambda array=array, at=at, x=x: array.write(at, x)  # noqa: E731
        array = written() if d.chance() else tf.cond(truth(d), written, lambda array=array: array)
    return array.size(), d.one_of(
        array.stack, array.concat if shape else array.stack, lambda: array.read(bound(d, 0, count - 1))
    )()


@in_both_styles
def array_filled_by_a_loop(d: Draw) -> Any:
    """The loop may stop early, or not run at all."""
    dtype, shape, grows = d.one_of(*DTYPES), d.shape(0, 2), d.chance()
    x, rounds = d.input(dtype, [4, *shape]), bound(d, 0, d.one_of(0, 4, 4))
    size = bound(d, 0, 2) if grows else d.one_of(rounds, bound(d, 4, 5))
    array = tf.TensorArray(dtype, size, grows, clear_after_read=False, element_shape=d.one_of(shape, shape, None))
    goes_on = d.one_of(lambda i, _: i < rounds, lambda i, _: i * i < rounds * rounds)
    array = tf.while_loop(goes_on, lambda i, a: (i + 1, a.write(i, x[i])), (0, array))[1]
    d.ops = {} if dtype == tf.string or tf.get_static_value(rounds) == 1 else NO_SEQUENCES  # One round is unrolled.
    return array.size(), array.stack()


@in_both_styles
def ragged_items_from_a_loop(d: Draw) -> Any:
    x, rounds = d.input(tf.float32, [5, 2]), bound(d, 0, 4)
    array = tf.TensorArray(tf.float32, rounds, element_shape=[None, 2], infer_shape=False, clear_after_read=False)
    array = tf.while_loop(lambda i, _: i < rounds, lambda i, a: (i + 1, a.write(i, x[:i])), (0, array))[1]
    return d.one_of(array.concat, array.concat, lambda: array.read(rounds - 1), lambda: array.gather([rounds - 1]))()


@in_both_styles
def array_read_by_its_loop(d: Draw) -> Any:
    x, rounds = d.input(tf.float32, d.shape()), bound(d)
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, clear_after_read=False).write(0, x)
    turn = lambda i, a: (i + 1, a.write(i + 1, a.read(i) + a.read(i // 2)))  # noqa: E731
    goes_on = d.one_of(lambda i, _: i < rounds, lambda _, a: a.size() < rounds)
    return tf.while_loop(goes_on, turn, (0, array))[1].stack()


@case
def last_output_only(d: Draw) -> Any:
    """As Keras keeps it, in a list of one item."""
    shape, rounds = d.shape(0, 2), bound(d)
    x, array = d.input(tf.float32, [4, *shape]), tf.TensorArray(tf.float32, 1, element_shape=d.one_of(shape, None))
    d.ops = NO_SEQUENCES
    return tf.while_loop(lambda i, _: i < rounds, lambda i, a: (i + 1, a.write(0, x[i])), (0, array))[1].stack()


@case
def stack_between_loops(d: Draw) -> Any:
    """As a gradient pushes in one loop what it pops in the next."""
    x, rounds = d.input(tf.float32, [4]), bound(d)
    part = d.one_of(lambda i: x[:i], lambda i: x[i])

    def pop(i: tf.Tensor, items: tf.Tensor, total: tf.Tensor) -> Any:
        items, top = raw.TensorListPopBack(input_handle=items, element_shape=-1, element_dtype=tf.float32)
        return i + 1, items, total * 2 + tf.reduce_sum(tf.reshape(top, [-1]))

    def push(i: tf.Tensor, items: tf.Tensor) -> Any:
        return i + 1, raw.TensorListPushBack(input_handle=items, tensor=part(i))

    zero, empty = tf.constant(0), raw.EmptyTensorList(element_shape=-1, max_num_elements=-1, element_dtype=tf.float32)
    items = loop(lambda i, _: i < rounds, push, (zero, empty))[1]
    return loop(lambda i, *_: i < rounds, pop, (zero, items, tf.constant(0.0)))[2]


@case
def closed_array(d: Draw) -> Any:
    handle, flow = raw.TensorArrayV3(size=1, dtype=tf.float32)
    flow = raw.TensorArrayWriteV3(handle=handle, index=0, value=d.input(tf.float32, d.shape()), flow_in=flow)
    x = raw.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)
    with tf.control_dependencies([x]), tf.control_dependencies([raw.TensorArrayCloseV3(handle=handle)]):
        return tf.identity(x)


@case
def write_that_is_only_awaited(d: Draw) -> Any:
    handle, flow = raw.TensorArrayV3(size=2, dtype=tf.float32)
    x = d.input(tf.float32, d.shape())
    with tf.control_dependencies([raw.TensorArrayWriteV3(handle=handle, index=bound(d, 0, 0), value=x, flow_in=flow)]):
        if d.chance():
            return tf.identity(x)
        d.refusal = "through a flow"
        return raw.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)
