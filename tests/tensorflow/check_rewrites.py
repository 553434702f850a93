"""Has real TensorFlow load and run what `tfgraph prune`, `scope` and `convert --add-shapes` write.

Each MODEL is a SavedModel folder or a .meta file. Nothing is skipped: it is a failure if TensorFlow cannot run the
original. The models with loops, tables and assets are made here.
"""

import argparse
import itertools
import logging
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import meta_graph
from tensorflow.python.saved_model import loader_impl

v1 = tf.compat.v1
Values = dict[str, Any]


class Harness:
    def __init__(self, command: str, scratch: Path) -> None:
        self.command, self.scratch, self.numbers = command, scratch, itertools.count()
        self.passed: Counter[str] = Counter()
        self.failed = 0

    def new_path(self, suffix: str = "") -> Path:
        return self.scratch / f"{next(self.numbers)}{suffix}"

    def write(self, *words: object, suffix: str = "") -> Path:
        out = self.new_path(suffix)
        done = subprocess.run([self.command, *map(str, words), "-o", out], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return out

    def file_of(self, message: Any) -> Path:
        path = self.new_path(".pb")
        path.write_bytes(message.SerializeToString())
        return path

    def check(self, kind: str, subject: object, test: Callable[..., object], *arguments: object) -> None:
        try:
            test(self, *arguments)
            self.passed[kind] += 1
        except Exception as fault:
            self.failed += 1
            print(f"FAILED {kind}: {subject}: {type(fault).__name__}: {str(fault)[:400]}", flush=True)


def assert_same(ours: Values, right: Values) -> None:
    assert sorted(ours) == sorted(right), (sorted(ours), sorted(right))
    for key, value in right.items():
        if np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(ours[key], value, rtol=1e-4, atol=1e-6)
        else:
            np.testing.assert_array_equal(ours[key], value)


def made_up(info: Any) -> np.ndarray:
    shape = tf.TensorShape(info.tensor_shape)
    sizes = [1] if shape.rank is None else [1 if size is None else size for size in shape]
    dtype = tf.as_dtype(info.dtype).base_dtype
    if dtype == tf.string:
        return np.full(sizes, b"", dtype=object)
    return np.asarray(np.random.default_rng(0).random(sizes) * 2).astype(dtype.as_numpy_dtype)


def run_in_session(folder: Path, key: str, feeds: Values) -> Values:
    with v1.Session(graph=tf.Graph()) as session:
        signature = v1.saved_model.loader.load(session, ["serve"], str(folder)).signature_def[key]
        fetches = {name: info.name for name, info in signature.outputs.items()}
        return session.run(fetches, {info.name: feeds[name] for name, info in signature.inputs.items()})


def run_as_object(folder: Path, key: str, feeds: Values) -> Values:
    model = tf.saved_model.load(str(folder), tags=["serve"])
    results = model.signatures[key](**{name: tf.constant(value) for name, value in feeds.items()})
    return {name: value.numpy() for name, value in results.items()}


def folder_runs(harness: Harness, words: list[object], run: Any, key: str, feeds: Values, right: Values) -> None:
    assert_same(run(harness.write(*words), key, feeds), right)


def check_folder(harness: Harness, folder: Path) -> None:
    served = [m for m in loader_impl.parse_saved_model(str(folder)).meta_graphs if m.meta_info_def.tags == ["serve"]]
    keys = [key for meta in served[:1] for key in sorted(meta.signature_def) if not key.startswith("__")]
    assert keys, "it serves no signature"
    for key, run in itertools.product(keys[-1:], (run_in_session, run_as_object)):
        feeds = {name: made_up(info) for name, info in served[0].signature_def[key].inputs.items()}
        right = run(folder, key, feeds)
        rewrites: dict[str, list[object]] = {
            "pruned": ["prune", folder, "--signature", key],
            "scoped": ["scope", folder, "--prefix", "outer/inner"],
        }
        if run is run_as_object and served[0].HasField("object_graph_def"):
            rewrites["pruned without objects"] = [*rewrites["pruned"], "--drop-object-graph"]
        for kind, words in rewrites.items():
            harness.check(f"{kind}, {run.__name__}", folder, folder_runs, words, run, key, feeds, right)


def import_meta_graph(path: Path) -> tf.Graph:
    with tf.Graph().as_default() as graph:
        v1.train.import_meta_graph(str(path))
    return graph


def meta_graph_imports(harness: Harness, *words: object) -> None:
    import_meta_graph(harness.write(*words, suffix=".meta"))


def check_meta_graph(harness: Harness, path: Path) -> None:
    import_meta_graph(path)
    meta = meta_graph.read_meta_graph_file(str(path))
    middle = meta.graph_def.node[len(meta.graph_def.node) // 2].name
    roots = ["--collection", "train_op"] if "train_op" in meta.collection_def else ["--output", middle, "--keep-saver"]
    harness.check("pruned meta graph", path, meta_graph_imports, "prune", path, *roots)
    harness.check("pruned meta graph", path, meta_graph_imports, "prune", path, "--output", middle)
    harness.check("scoped meta graph", path, meta_graph_imports, "scope", path, "--prefix", "outer")


def make_looping_graph() -> tf.Graph:
    """`step` adds x to a variable `n` times, and `count` adds 1 to one that only a function names."""

    @tf.function
    def count() -> Any:
        handle = tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=[], shared_name="total")
        tf.raw_ops.AssignAddVariableOp(resource=handle, value=1.0)
        return tf.constant(0)

    with tf.Graph().as_default() as graph:
        total = v1.get_variable("total", initializer=0.0, use_resource=True)
        x, n = v1.placeholder(tf.float32, [], "x"), v1.placeholder(tf.int32, [], "n")
        _, added = v1.while_loop(lambda i, _: i < n, lambda i, s: (i + 1, s + x), (0, 0.0))
        tf.identity(total.assign_add(added), "step")
        with tf.control_dependencies([count()]):
            tf.identity(total.read_value(), "counted")
    return graph


def copies_are_independent(harness: Harness, use_functional_loop: bool) -> None:
    (v1.enable_control_flow_v2 if use_functional_loop else v1.disable_control_flow_v2)()
    path = harness.file_of(make_looping_graph().as_graph_def())
    v1.enable_control_flow_v2()
    with v1.Session(graph=tf.Graph()) as session:
        for side in ("left", "right"):
            scoped = harness.write("scope", path, "--prefix", side, suffix=".pb")
            tf.import_graph_def(v1.GraphDef.FromString(scoped.read_bytes()), name="")
            session.run(f"{side}/total/Assign")
        feeds = {"left/x:0": 2.0, "left/n:0": 3, "right/x:0": 10.0, "right/n:0": 5}
        steps = [session.run(["left/step:0", "right/step:0"], feeds) for _ in range(2)]
        assert steps == [[6, 50], [12, 100]], steps
        counts = [session.run(f"{side}/counted:0") for side in ("left", "left", "right")]
        assert counts == [13, 14, 101], counts


def make_model_with_tables(harness: Harness) -> Path:
    """Signature `colour` looks words up in colours.txt and scales the result; `animal` uses animals.txt."""
    folder, signatures = harness.new_path(), {}
    with v1.Session(graph=tf.Graph()) as session:
        scale = v1.get_variable("scale", initializer=10.0)
        for key, words in (("colour", "red\ngreen\n"), ("animal", "cat\ndog\n")):
            (harness.scratch / f"{key}s.txt").write_text(words)
            lines = tf.lookup.TextFileInitializer(str(harness.scratch / f"{key}s.txt"), tf.string, -2, tf.int64, -1)
            word = v1.placeholder(tf.string, [None], key)
            number = tf.cast(v1.lookup.StaticHashTable(lines, -1).lookup(word), tf.float32, f"{key}_number")
            signatures[key] = v1.saved_model.predict_signature_def({"word": word}, {"y": number * scale})
        session.run(scale.initializer)
        builder = v1.saved_model.Builder(str(folder))
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets, main_op=v1.tables_initializer())
        builder.save()
    for key in signatures:
        (harness.scratch / f"{key}s.txt").unlink()
    return folder


def tables_are_pruned(harness: Harness, run: Any) -> None:
    model = make_model_with_tables(harness)
    pruned = harness.write("prune", model, "--signature", "colour")
    ops = Counter(node.op for node in loader_impl.parse_saved_model(str(pruned)).meta_graphs[0].graph_def.node)
    assert ops["HashTableV2"] == ops["InitializeTableFromTextFileV2"] == 1, ops
    assert_same(run(pruned, "colour", {"word": [b"green", b"dog"]}), {"y": [10.0, -10.0]})
    cut = harness.write("prune", model, "--signature", "colour", "--input", "colour_number")
    assert_same(run(cut, "colour", {"colour_number": [4.0]}), {"y": [40.0]})


def shapes_match(harness: Harness) -> None:
    with tf.Graph().as_default() as graph:
        image = v1.placeholder(tf.float32, [None, 28, 28, 3])
        features = tf.nn.max_pool2d(tf.nn.conv2d(image, np.ones([3, 3, 3, 64], np.float32), 2, "SAME"), 2, 2, "VALID")
        halves = tf.split(tf.reshape(features, [-1, 7 * 7 * 64]), 2, axis=1)
        tf.group(tf.math.top_k(halves[1], 5), v1.placeholder(tf.int32) + 1, tf.zeros([0, 2]), v1.Variable(1.0))
    path = harness.write("convert", harness.file_of(graph.as_graph_def()), "--add-shapes", suffix=".pb")
    ours, right = v1.GraphDef.FromString(path.read_bytes()), graph.as_graph_def(add_shapes=True)
    assert ours == right, [a.name for a, b in zip(ours.node, right.node, strict=True) if a != b]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tfgraph")
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL")
    arguments = parser.parse_args()
    tf.get_logger().setLevel(logging.CRITICAL)
    logging.getLogger("absl").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as scratch:
        harness = Harness(arguments.tfgraph, Path(scratch))
        harness.check("add_shapes", "a small network", shapes_match)
        for is_functional in (False, True):
            harness.check(
                "two scoped copies", f"functional loop: {is_functional}", copies_are_independent, is_functional
            )
        for run in (run_in_session, run_as_object):
            harness.check("tables, assets and a cut", run.__name__, tables_are_pruned, run)
        for model in arguments.models:
            harness.check("original", model, check_folder if model.is_dir() else check_meta_graph, model)
    for kind, count in sorted(harness.passed.items()):
        print(f"{count:4} passed: {kind}")
    print(f"{harness.failed:4} failed")
    return 1 if harness.failed else 0


if __name__ == "__main__":
    sys.exit(main())
