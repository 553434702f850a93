"""Has TensorFlow run carried state, cuts after a parser, and the SavedModels that freeze and optimize write.

Usage: check_serving.py TFGRAPH
"""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from random_programs.running import frozen_loaded, plain_session, tf1_loaded, tf2_loaded

v1 = tf.compat.v1
CALLS = [{"x": np.array(x, np.float32)} for x in ([1, 2, 3], [-4, 1, 0], [2, 2, -1], [-1, -1, -1])]


def tfgraph(*words: object) -> Any:
    done = subprocess.run([sys.argv[1], *map(str, words), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def save(path: Path, function: Callable[..., Any], spec: tf.TensorSpec, *state: tf.Variable) -> None:
    module = tf.Module()
    module.state = state
    tf.saved_model.save(module, str(path), tf.function(function, autograph=False).get_concrete_function(spec))


def expect_same_stream(model: Path) -> None:
    with tf1_loaded(model) as run:
        right = [run(feeds)["y"] for feeds in CALLS]
    for command in ("freeze", "optimize"):
        out = model.with_name("out.pb")
        with frozen_loaded(out, tfgraph(command, model, "--state", "-o", out)) as run:
            np.testing.assert_allclose([run(feeds)["y"] for feeds in CALLS], right, rtol=1e-5)


def writes_in_branches_and_loops(folder: Path) -> None:
    a, b, rows = tf.Variable([1.0, 2.0, 3.0]), tf.Variable([0.5] * 3), tf.Variable(tf.ones([2, 3]))
    seen = tf.Variable([7.0], shape=[None])

    def turn(i: tf.Tensor, total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tf.cond(total[0] > 0, lambda: b.assign_sub(total * 0.1), lambda: b + a)
        a[i].assign(b[i])
        return i + 1, total + b

    def step(x: tf.Tensor) -> dict[str, tf.Tensor]:
        y = tf.while_loop(lambda i, _: (i < 3) & (a[0] < 50), turn, (0, x))[1]
        rows.scatter_add(tf.IndexedSlices(2.0, [[1], [1]]))
        rows.scatter_update(tf.IndexedSlices(y, 0))
        rows.scatter_nd_sub([[1, 2]], x[:1])
        seen.assign(tf.concat([seen, x], 0))
        tf.function(lambda: b.assign_add(x), jit_compile=True, autograph=False)()
        return {"y": y + a + tf.reduce_sum(rows, 0) + tf.reduce_mean(seen)}

    save(folder / "model", step, tf.TensorSpec([3], name="x"), a, b, rows, seen)
    expect_same_stream(folder / "model")


def references_and_switches(folder: Path) -> None:
    v1.disable_control_flow_v2()
    with tf.Graph().as_default(), plain_session() as session:
        x = v1.placeholder(tf.float32, [3], "x")
        state, count = v1.Variable([1.0, 2.0, 3.0], use_resource=False), v1.Variable(0.0, use_resource=False)
        new = tf.tanh(state * x)
        counted = tf.cond(x[0] > 0, lambda: v1.assign_add(count, 1.0), lambda: v1.assign_sub(count, 0.25))
        with tf.control_dependencies([v1.assign(state, new)]):
            y = new + counted
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(folder / "model"), {"x": x}, {"y": y})
    v1.enable_control_flow_v2()
    expect_same_stream(folder / "model")


def state_in_tflite(folder: Path) -> None:
    total = tf.Variable([1.0, 2.0, 3.0], name="total")
    save(folder / "model", lambda x: {"y": total.assign_add(x) * 2}, tf.TensorSpec([3], name="x"), total)
    tfgraph("optimize", folder / "model", "--state", "-o", f"{folder}/out/")
    converted = tf.lite.TFLiteConverter.from_saved_model(str(folder / "out")).convert()
    lite = tf.lite.Interpreter(model_content=converted).get_signature_runner()
    feeds = {"x": np.ones(3, np.float32), "total_in": np.full(3, 5, np.float32)}
    with tf1_loaded(folder / "out") as first, tf2_loaded(folder / "out") as second:
        for results in (lite(**feeds), first(feeds), second(feeds)):
            assert {key: value.tolist() for key, value in results.items()} == {"y": [12] * 3, "total_out": [6] * 3}


def cut_after_parser(folder: Path) -> None:
    features = {"age": tf.io.FixedLenFeature([2], tf.float32), "ids": tf.io.VarLenFeature(tf.int64)}

    def serve(examples: tf.Tensor) -> dict[str, tf.Tensor]:
        parsed = tf.io.parse_example(examples, features)
        return {"y": parsed["age"] * tf.cast(tf.reduce_sum(parsed["ids"].values), tf.float32)}

    save(folder / "model", serve, tf.TensorSpec([None], tf.string, "examples"))
    command = tfgraph("inspect", folder / "model")["examples"]["serving_default"]["optimize_command"]
    report = tfgraph(*shlex.split(command)[1:-1], folder / "out.pb")
    assert report["inputs"] == {"age": "age:0", "ids/values": "ids/values:0"}, report
    with frozen_loaded(folder / "out.pb", report) as run:
        assert run({"age": np.array([[1, 2]]), "ids/values": np.array([3, 4])})["y"].tolist() == [[7, 14]]


def dropout_is_set_or_named(folder: Path) -> None:
    with tf.Graph().as_default() as graph:
        x, training = v1.placeholder(tf.float32, [2, 3], "x"), v1.placeholder(tf.bool, [], "training")
        keep = tf.constant(0.5, name="keep")
        x = x @ v1.get_variable("w", [3, 3]) / keep * tf.floor(keep + tf.random.uniform([2, 3]))
        x = tf.nn.dropout(x, 0.25, name="folded")
        x = tf.cond(training, lambda: tf.nn.dropout(x, 0.5), lambda: x)
        logits = x @ v1.get_variable("u", [3, 3])
        tf.nn.sparse_softmax_cross_entropy_with_logits(v1.placeholder(tf.int32, [2]), logits)
    (folder / "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
    report = tfgraph("inspect", folder / "graph.pb")
    assert {each["name"]: each["value"] for each in report["mode_inputs"]} == {"training": False, "keep": 1}, report
    assert report["random_nodes"] == ["folded/random_uniform/RandomUniform"], report["random_nodes"]


def main() -> None:
    for check in (
        writes_in_branches_and_loops,
        references_and_switches,
        state_in_tflite,
        cut_after_parser,
        dropout_is_set_or_named,
    ):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
        print("ok", check.__name__)


if __name__ == "__main__":
    main()
