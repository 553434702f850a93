"""Steps that read and write variables and tables, and checks that fail on some inputs."""

from typing import Any

import numpy as np
import tensorflow as tf

from .program import WIDTH, Place, Settings, Step, kind, to_float, uncompiled, v1

CHECK_MESSAGE = "planted check"
FAILS_ASSERT, FAILS_NUMERICS = 7, 9  # Values of k.
ROWS = 4


@kind(4)
def read_variable(place: Place) -> Step:
    dtype = place.option("float32", "float32", "float64", "float16", "bfloat16", "int32", "int64", "uint8", "bool")
    numbers = place.numbers(place.pick((WIDTH,), (WIDTH,), (), (1, WIDTH)), 0, 3)
    variable = place.variable(
        np.asarray(numbers > 1.5 if dtype == "bool" else numbers, tf.as_dtype(dtype).as_numpy_dtype)
    )
    combine = place.pick(tf.add, tf.subtract, tf.multiply)
    return lambda x, _: combine(x, to_float(variable))


@kind(2)
def gather_variable(place: Place) -> Step:
    table = place.variable(place.numbers((ROWS, WIDTH)))
    reads = {
        "rows": lambda k: tf.gather(table, [k % ROWS]),
        "columns": lambda k: tf.gather(table, k % WIDTH, axis=1)[1],
        "batched": lambda k: tf.reduce_sum(tf.gather(table, (tf.range(ROWS) + k) % WIDTH, batch_dims=1)),
        "gather_nd": lambda k: tf.gather_nd(table, [[k % ROWS]]),
        "slice": lambda k: table[k % ROWS],
        "shape": lambda k: to_float(tf.raw_ops.VariableShape(input=table.handle)[k % 2]),
    }
    if place.is_compiled:
        del reads["gather_nd"]
    if not hasattr(table, "handle"):
        del reads["shape"]
    read = reads[place.option(*reads)]
    return lambda x, settings: x + read(settings.k)


@kind(0.5, where=uncompiled)
def string_variable(place: Place) -> Step:
    words = place.own_variable(np.array([b"ab", b"", b"c\0\xffe", b"ab"], object))
    return lambda x, settings: x + to_float(tf.strings.length(tf.gather(words, settings.k % 4)))


@kind(1.2, where=lambda place: place.is_ordered)
def write_shared_variable(place: Place) -> Step:
    variable = place.variable(place.numbers((WIDTH,)))
    writes = {
        "assign": lambda x: variable.assign(tf.tanh(x[0])),
        "assign_add": lambda _: variable.assign_add(tf.fill([WIDTH], 0.25)),
        "scatter": lambda x: variable.scatter_add(tf.IndexedSlices(tf.tanh(x[0, :1]), [2])),
        "scatter_nd": lambda x: variable.scatter_nd_update([[1]], tf.tanh(x[0, :1])),
        "slice": lambda x: variable[3].assign(tf.tanh(x[0, 0])),
        "descend": lambda x: tf.raw_ops.ResourceApplyGradientDescent(
            var=variable.handle, alpha=0.5, delta=tf.tanh(x[0])
        ),
    }
    write, read = writes[place.option(*writes)], place.option("read_before", "read_after", "unread")
    place.note_write()

    def run(x: tf.Tensor, _: Settings) -> tf.Tensor:
        y = x + variable if read == "read_before" else x
        write(x)
        return y + variable if read == "read_after" else y

    return run


def is_unrepeated(place: Place) -> bool:
    return not place.is_repeated


@kind(0.5, where=is_unrepeated)
def count_calls(place: Place) -> Step:
    calls, is_read = place.own_variable(np.zeros((), np.float32)), place.option("read", "unread") == "read"
    place.note_write()

    def run(x: tf.Tensor, _: Settings) -> tf.Tensor:
        with tf.control_dependencies([v1.assign_add(calls, 1.0)]):
            return x + calls.read_value() if is_read else tf.identity(x)

    return run


@kind(1, where=lambda place: is_unrepeated(place) and uncompiled(place))
def moving_mean(place: Place) -> Step:
    """Batch norm's training branch: it writes only when the flag is set."""
    mean = place.own_variable(place.numbers((WIDTH,)))
    place.note_write([True])

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        def train() -> tf.Tensor:
            batch_mean = tf.reduce_mean(x, 0)
            with tf.control_dependencies([v1.assign_sub(mean, 0.5 * (mean.read_value() - batch_mean))]):
                return x - batch_mean

        return tf.cond(settings.flag, train, lambda: x - mean)

    return run


def allows_tables(place: Place) -> bool:
    return uncompiled(place) and place.program.style != "tf1_reloaded"


def anonymity(place: Place) -> dict[str, bool]:
    is_anonymous = place.program.style == "tf2" and place.option("named", "named", "anonymous") == "anonymous"
    place.program.needs_tf2_loader |= is_anonymous
    return {"experimental_is_anonymous": is_anonymous}


def keys_of(place: Place) -> Any:
    """Turns integers into a table's keys."""
    if place.option("int_keys", "string_keys") == "int_keys":
        return lambda numbers: tf.cast(numbers, tf.int64)
    return tf.strings.as_string


@kind(1.2, where=allows_tables)
def static_table(place: Place) -> Step:
    keys = keys_of(place)
    entries = tf.lookup.KeyValueTensorInitializer(keys([0, 1, 3]), place.numbers((3,)))
    table = tf.lookup.StaticHashTable(entries, -2.0, **anonymity(place))
    place.program.state.append(table)
    return lambda x, settings: x + table.lookup(keys(settings.k)) * to_float(table.size())


@kind(1.2, where=allows_tables)
def file_table(place: Place) -> Step:
    """A vocabulary among the assets, whose lines have a number, a word and a weight."""
    program, index = place.program, tf.lookup.TextFileIndex
    delimiter, ending = place.pick("\t", ",", ";"), place.pick("\n", "\r\n")
    lines = [delimiter.join(row) for row in (("3", "é", "0.5"), (" 0", "b c", "-1e-1"), ("1 ", "", " 2"))]
    path = program.folder / f"vocabulary_{program.rng.getrandbits(32)}.txt"
    path.write_bytes((ending.join(lines) + place.pick("", ending, ending + "\r")).encode())
    key_columns = {
        "line": (tf.string, index.WHOLE_LINE, [*lines, "none"]),
        "word": (tf.string, 1, ["", "none", "é", "b c"]),
        "number": (tf.int64, 0, range(4)),
        "place": (tf.int64, index.LINE_NUMBER, range(4)),
    }
    value_columns = {"place": (tf.int64, index.LINE_NUMBER), "number": (tf.int64, 0), "weight": (tf.float32, 2)}
    key_dtype, key_index, keys = key_columns[place.option(*key_columns)]
    dtype, value_index = value_columns[place.option(*value_columns)]
    count, offset = place.pick(None, None, 2), place.pick(0, 0, 2)
    entries = tf.lookup.TextFileInitializer(
        str(path), key_dtype, key_index, dtype, value_index, count, delimiter, value_index_offset=offset
    )
    table = tf.lookup.StaticHashTable(entries, -2)
    program.state.append(table)

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        key = tf.gather(tf.constant(list(keys), key_dtype), settings.k % 4)
        return x + to_float(table.lookup(key)) * to_float(table.size())

    return run


@kind(1.5, where=allows_tables)
def mutable_table(place: Place) -> Step:
    program, keys, tables = place.program, keys_of(place), tf.lookup.experimental
    key_dtype, name = keys(0).dtype, f"table_{len(program.state)}"
    if place.option("hashed", "dense") == "dense":
        empty, deleted = (-5, -6) if key_dtype.is_integer else ("empty", "deleted")
        table = tables.DenseHashTable(key_dtype, tf.float32, -2.0, empty, deleted, 16, name, **anonymity(place))
    else:
        table = tables.MutableHashTable(key_dtype, tf.float32, -2.0, name, **anonymity(place))
    program.state.append(table)
    program.before_saving.append(table.insert(keys([0, 1, 3]), place.numbers((3,))))

    changes = {
        "insert": lambda k: table.insert(keys([k + 1]), [5.0]),
        "remove": lambda k: table.remove(keys([k + 1])),
    }
    change = changes[place.option(*changes)] if place.is_ordered and place.chance(0.25) else None
    if change:
        place.note_write()
    if program.style != "tf2" and place.option("saved", "filled_at_startup") != "saved":
        source = place.variable(place.numbers((WIDTH,)))
        program.at_startup.append(lambda: table.insert(keys([1, 2]), source.read_value()[:2] * 2))

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        y = x + table.lookup(keys([settings.k]))
        if change:
            change(settings.k)
        return y

    return run


def has_main_op(place: Place) -> bool:
    return place.program.style in ("tf1", "tf1_switch")


@kind(1, where=lambda place: allows_tables(place) and has_main_op(place))
def startup_table(place: Place) -> Step:
    """Has the main op change a table of rows, and fill one that nothing reads by an op that ONNX lacks."""
    program, keys = place.program, keys_of(place)
    default, rows = place.numbers((WIDTH,)), place.numbers((3, WIDTH))
    table = tf.lookup.experimental.MutableHashTable(keys(0).dtype, tf.float32, default, checkpoint=False)
    changes = {
        "insert": lambda: table.insert(keys([0, 1, 3]), rows),
        "insert_twice": lambda: table.insert(keys([1, 2, 1]), -rows),
        "remove": lambda: table.remove(keys([1, 5])),
    }
    program.at_startup += [changes[place.option(*changes)] for _ in range(place.pick(0, 1, 2, 3))]
    words = tf.strings.regex_replace(["a", "b"], "a", "c")
    program.state += [table, tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(words, [1, 2]), 0)]
    return lambda x, settings: x + table.lookup(keys([settings.k])) * to_float(table.size() + 1)


@kind(4, where=has_main_op)
def startup_writes(place: Place) -> Step:
    """Has the main op read and write two variables, in turn."""
    a, b = (place.variable(place.numbers((WIDTH,))) for _ in range(2))
    writes = {
        "copy": lambda: v1.assign(a, b.read_value() * 2),
        "copy_back": lambda: v1.assign(b, a.read_value() - 1),
        "update": lambda: v1.assign(a, a.read_value() * 1.5),
        "add": lambda: v1.assign_add(b, tf.ones([WIDTH])),
        "clear": lambda: v1.assign(b, tf.zeros([WIDTH])),
    }
    place.program.at_startup += [writes[place.option(*writes)] for _ in range(place.pick(1, 2, 3))]
    return lambda x, _: x * a + b


def check_numerics(x: tf.Tensor, k: tf.Tensor) -> tf.Tensor:
    return tf.debugging.check_numerics(x / to_float(k - FAILS_NUMERICS), CHECK_MESSAGE)


@kind(2.5)
def check(place: Place) -> Step:
    checks = {
        "assert": lambda _, k: tf.raw_ops.Assert(condition=tf.not_equal(k, FAILS_ASSERT), data=[CHECK_MESSAGE]),
        "guarded_assert": lambda x, k: tf.Assert(tf.not_equal(k, FAILS_ASSERT), [CHECK_MESSAGE, x]),
        "numerics": check_numerics,
        "always_holds": lambda *_: tf.raw_ops.Assert(condition=tf.constant(2) > 1, data=[CHECK_MESSAGE]),
    }
    made, use = checks[place.option(*checks)], place.option("awaited", "awaited_by_constant", "unawaited")

    def run(x: tf.Tensor, settings: Settings) -> tf.Tensor:
        done = made(x, settings.k)
        with tf.control_dependencies([] if use == "unawaited" else [done]):
            waiting = tf.constant(1.0) if use == "awaited_by_constant" else tf.identity(x)
        return x * waiting if use == "awaited_by_constant" else waiting

    return run
