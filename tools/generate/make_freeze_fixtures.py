"""Writes the small models on which freezing is tested. Run it with a Python that has TensorFlow.

python tools/generate/make_freeze_fixtures.py
"""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import function

v1 = tf.compat.v1
FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "data" / "freeze"
FLOATS = tf.TensorSpec([None, 2], tf.float32, name="x")
WORDS = tf.TensorSpec([None], tf.string, name="words")
Tensors = dict[str, tf.Tensor]


def counting(*shape: int) -> np.ndarray:
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def save_function(name: str, serve: Callable[..., object], spec: tf.TypeSpec, **parts: object) -> None:
    module = tf.Module()
    for key, part in parts.items():
        setattr(module, key, part)
    tf.saved_model.save(module, str(FIXTURES / name), signatures=tf.function(serve, input_signature=[spec]))
    (FIXTURES / name / "fingerprint.pb").unlink()


def save_session(
    name: str, signatures: dict[str, tuple[Tensors, Tensors]], main_op: tf.Operation | None = None
) -> None:
    builder = v1.saved_model.Builder(str(FIXTURES / name))
    defs = {key: v1.saved_model.predict_signature_def(*tensors) for key, tensors in signatures.items()}
    builder.add_meta_graph_and_variables(v1.get_default_session(), ["serve"], defs, main_op=main_op)
    builder.save()


def every_read() -> None:
    table = tf.Variable(counting(2, 3, 2))

    def serve(x: tf.Tensor) -> Tensors:
        rows = tf.cast(x[0] > 1, tf.int32)
        return {
            "rows": tf.gather(table, rows),
            "batched": tf.raw_ops.ResourceGather(resource=table.handle, indices=rows, dtype=tf.float32, batch_dims=1),
            "cell": table.gather_nd([rows]),
            "shape": tf.raw_ops.VariableShape(input=table.handle, out_type=tf.int64),
            "is_ready": table.is_initialized(),
        }

    save_function("every_read", serve, FLOATS, table=table)


def branches_and_calls() -> None:
    scale, shift = tf.Variable([2.0, 3.0]), tf.Variable(7, dtype=tf.int64)

    @tf.function
    def scaled(x: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tf.debugging.assert_all_finite(x, "x must be finite")
        return x * scale, x + scale

    def step(i: tf.Tensor, x: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        branches = [lambda: scaled(x)[1], lambda: x + tf.cast(shift, tf.float32), lambda: x / 2]
        return i + 1, tf.switch_case(i % 3, branches)

    def serve(x: tf.Tensor) -> Tensors:
        return {"y": tf.while_loop(lambda i, _: tf.cast(i, tf.int64) < shift, step, (0, scaled(x)[0]))[1]}

    save_function("branches_and_calls", serve, FLOATS, scale=scale, shift=shift)


def writes_in_a_branch() -> None:
    total = tf.Variable(0.0, name="total")

    def serve(x: tf.Tensor) -> tf.Tensor:
        tf.cond(x[0, 0] > 0, lambda: total.assign_add(1.0), lambda: 0.0)
        return x

    save_function("writes_in_a_branch", serve, FLOATS, total=total)


def tables() -> None:
    def from_file(name: str) -> tf.lookup.StaticHashTable:
        Path(name).write_text("zero\none\ntwo\n")
        index = tf.lookup.TextFileIndex
        reader = tf.lookup.TextFileInitializer(name, tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER)
        return tf.lookup.StaticHashTable(reader, -1)

    used, unused = from_file("used.txt"), from_file("unused.txt")
    learnt = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0)
    learnt.insert(["two"], [2.5])

    def serve(words: tf.Tensor) -> Tensors:
        return {"id": used.lookup(words), "weight": learnt.lookup(words)}

    save_function("tables", serve, WORDS, used=used, unused=unused, learnt=learnt)


def dataflow_loop() -> None:
    """Both kinds of variable, and a call, in a loop and a branch made of Switch and Merge."""
    x = v1.placeholder(tf.float32, [None, 2], name="x")
    old = v1.Variable([2.0, 3.0], name="old", use_resource=False)
    new = v1.Variable(counting(3, 2), name="new", use_resource=True)
    halve = function.Defun(tf.float32, func_name="halve")(lambda t: t * 0.5)

    def step(i: tf.Tensor, t: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        picked = v1.cond(i > 0, lambda: halve(t) + tf.gather(new, i), lambda: t * tf.gather(old, [1, 0]))
        is_ready = tf.cast(v1.is_variable_initialized(old) & new.is_initialized(), tf.float32)
        return i + 1, tf.reshape(picked * is_ready, [-1, 2])

    y = v1.while_loop(lambda i, _: i < 3, step, (0, x))[1]
    v1.global_variables_initializer().run()
    save_session("dataflow_loop", {"only": ({"x": x}, {"y": y})})


def awkward_signatures() -> None:
    raw = v1.placeholder(tf.float32, [None, 2], name="raw")
    spare = v1.placeholder(tf.int32, [], name="spare")
    weight = v1.Variable([2.0, 3.0], name="weight", use_resource=False)
    left, right = tf.split(raw, 2, axis=1, name="halves")
    y = tf.multiply(right, weight, name="y")
    sparse = tf.sparse.from_dense(raw)
    v1.global_variables_initializer().run()
    signatures = {
        "shared": ({"a": raw, "b": raw, "unused": spare}, {"c": y, "d": y, "echo": raw, "a": raw}),
        "cut": ({"right": right}, {"y": y}),
        "clashing": ({"y": raw}, {"weight": y, "y": left, "not a name": y, "value": weight}),
        "sparse": ({"s": sparse}, {"t": sparse * 2.0}),
    }
    save_session("awkward_signatures", signatures)


def init_op_assigns() -> None:
    x = v1.placeholder(tf.float32, [None, 2], name="x")
    saved = v1.Variable([1.0, 2.0], name="saved")
    reset = v1.Variable([3.0, 4.0], name="reset")
    local = v1.Variable(saved.read_value() * 10, name="local", collections=["local_variables"])
    v1.global_variables_initializer().run()
    reset.assign([5.0, 6.0]).op.run()
    y = x * saved + reset + local
    save_session(
        "init_op_assigns", {"serving_default": ({"x": x}, {"y": y})}, tf.group(reset.initializer, local.initializer)
    )


def renamed_by_saver() -> None:
    """A `.meta` whose saver swaps the names of two variables, and slices a third by columns."""
    x = v1.placeholder(tf.float32, [None, 2], name="x")
    first, second = v1.Variable([1.0, 2.0], name="first"), v1.Variable([3.0, 4.0], name="second")
    halves = v1.fixed_size_partitioner(2, axis=1)
    wide = v1.get_variable("wide", initializer=tf.constant(counting(2, 4)), partitioner=halves)
    tf.matmul(x * first + second, tf.convert_to_tensor(wide), name="y")
    v1.global_variables_initializer().run()
    saver = v1.train.Saver({"second": first, "first": second, "wide": wide})
    saver.save(v1.get_default_session(), str(FIXTURES / "renamed_by_saver"), write_state=False)


def main() -> None:
    shutil.rmtree(FIXTURES, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # A table's shared name holds its file's path, which is thus a bare name.
        for write in (every_read, branches_and_calls, writes_in_a_branch, tables):
            write()
    v1.disable_control_flow_v2()
    for write in (dataflow_loop, awkward_signatures, init_op_assigns, renamed_by_saver):
        with v1.Session(graph=tf.Graph()):
            write()


if __name__ == "__main__":
    main()
