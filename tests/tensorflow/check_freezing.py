"""Has TensorFlow and OpenCV run what `tfgraph freeze` and `tfgraph inline` write, and compares with the original.

python tests/tensorflow/check_freezing.py TFGRAPH [MODEL...] [--opencv PYTHON]

A MODEL is a SavedModel folder, or a .meta file beside its checkpoint. The default is the project's own models.
PYTHON is one that has cv2, such as /usr/bin/python3 with Debian's python3-opencv.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
ROOT = Path(__file__).resolve().parents[2]
DIGITS = ROOT / "examples" / "models" / "digits"
READS = {"VariableV2", "Variable", "VarHandleOp", "ReadVariableOp", "ResourceGather"}
# The signatures that freeze must refuse, by model and key, with words of the error. Any other refusal is a failure.
REFUSED = {("writes_a_variable", "serving_default"): "writes to the variable"}
RUN_IN_OPENCV = """
import sys, cv2, numpy as np
net = cv2.dnn.readNetFromTensorflow(sys.argv[1])
net.setInput(np.load(sys.argv[2]).transpose(0, 3, 1, 2).copy())
np.save(sys.argv[2], net.forward())
"""
Values = dict[str, np.ndarray]
Verdicts = Iterator[tuple[str, bool]]


def made_up(tensor: tf.Tensor) -> np.ndarray:
    shape = [2 if size is None else size for size in tensor.shape] if tensor.shape.rank is not None else []
    if tensor.dtype == tf.string:
        return np.full(shape, b"two", dtype=object)
    return np.asarray(np.random.default_rng(0).random(shape) * 2).astype(tensor.dtype.as_numpy_dtype)


def same(ours: Values, right: Values) -> bool:
    def close(a: np.ndarray, b: np.ndarray) -> bool:
        if a.shape != b.shape or b.dtype.kind != "f":
            return np.array_equal(a, b)
        return np.allclose(a, b, rtol=1e-4, atol=1e-6, equal_nan=True)

    return ours.keys() == right.keys() and all(close(np.asarray(ours[key]), np.asarray(right[key])) for key in right)


def is_write(op: str) -> bool:
    return op.startswith(("Assign", "Apply", "ResourceApply", "ResourceScatter"))


def last_readers(graph: tf.Graph) -> list[tf.Tensor]:
    """The last tensors that depend on variables, and on no other state."""
    has_variable: dict[tf.Operation, bool] = {}
    for op in graph.get_operations():
        producers = [tensor.op for tensor in op.inputs] + list(op.control_inputs)
        is_pure = op.type in READS or not (op.op_def.is_stateful or is_write(op.type) or op.type == "Switch")
        if is_pure and all(producer in has_variable for producer in producers):
            has_variable[op] = op.type in READS or any(has_variable[producer] for producer in producers)
    tensors = [tensor for op, has in has_variable.items() if has for tensor in op.outputs]
    return [t for t in tensors if t.dtype.is_floating and not any(op in has_variable for op in t.consumers())]


class Checker:
    def __init__(self, tfgraph: str, scratch: Path) -> None:
        self.tfgraph, self.scratch, self.frozen = tfgraph, scratch, scratch / "frozen.pb"

    def run(self, *words: object) -> str:
        return subprocess.run([self.tfgraph, *map(str, words)], capture_output=True, text=True, check=True).stdout

    def freeze(self, *words: object) -> Any:
        return json.loads(self.run("freeze", *words, "-o", self.frozen, "--json"))

    def refusal(self, *words: object) -> str:
        """The error of a freeze that exits as a refusal does; otherwise nothing."""
        try:
            self.freeze(*words)
        except subprocess.CalledProcessError as fault:
            return fault.stderr if fault.returncode == 2 else ""
        return ""

    def run_frozen(self, names: Any, feeds: Values) -> Values:
        with v1.Session(graph=tf.Graph()) as session:
            tf.import_graph_def(v1.GraphDef.FromString(self.frozen.read_bytes()), name="")
            session.run(names["initializers"], names["assets"])
            return session.run(
                names["outputs"], names["assets"] | {t: feeds[key] for key, t in names["inputs"].items()}
            )

    @staticmethod
    def signature_runs(path: Path) -> dict[str, tuple[Values, Values]]:
        runs = {}
        with v1.Session(graph=tf.Graph()) as session:
            for key, signature in v1.saved_model.load(session, ["serve"], str(path)).signature_def.items():
                inputs = {name: info.name for name, info in signature.inputs.items()}
                if key.startswith("__") or not all(inputs.values()):
                    continue
                feeds = {name: made_up(session.graph.get_tensor_by_name(tensor)) for name, tensor in inputs.items()}
                fetches = {name: info.name for name, info in signature.outputs.items()}
                runs[key] = feeds, session.run(fetches, {inputs[name]: value for name, value in feeds.items()})
        return runs

    def saved_model(self, path: Path) -> Verdicts:
        runs = self.signature_runs(path)
        yield f"{len(runs)} signatures", bool(runs)
        self.run("inline", path, "-o", self.scratch / path.name)
        inlined = self.signature_runs(self.scratch / path.name)
        for key, (feeds, right) in sorted(runs.items()):
            yield f"{key}, inlined", same(inlined[key][1], right)
            if words := REFUSED.get((path.name, key)):
                yield f"{key}, refused", words in self.refusal(path, "--signature", key)
            else:
                yield f"{key}, frozen", same(self.run_frozen(self.freeze(path, "--signature", key), feeds), right)

    def meta_graph(self, path: Path) -> Verdicts:
        prefix, bare = path.with_suffix(""), self.scratch / "bare.pb"
        with v1.Session(graph=tf.Graph()) as session:
            v1.train.import_meta_graph(str(path), clear_devices=True).restore(session, str(prefix))
            inputs = [op.outputs[0] for op in session.graph.get_operations() if op.type.startswith("Placeholder")]
            feeds = {tensor.op.name: made_up(tensor) for tensor in inputs}
            fetches = {tensor.name: tensor for tensor in last_readers(session.graph)}
            right = session.run(fetches, {f"{name}:0": value for name, value in feeds.items()})
        outputs = [word for name in right for word in ("--output", name)]
        yield f"{len(right)} outputs", same(self.run_frozen(self.freeze(path, *outputs), feeds), right)
        bare.write_bytes(v1.MetaGraphDef.FromString(path.read_bytes()).graph_def.SerializeToString())
        yield "as a GraphDef", same(self.run_frozen(self.freeze(bare, *outputs, "--checkpoint", prefix), feeds), right)

    def opencv(self, path: Path, python: str) -> Verdicts:
        feeds, right = self.signature_runs(path)["serving_default"]
        self.freeze(path)
        array = self.scratch / "array.npy"
        np.save(array, *feeds.values())
        subprocess.run([python, "-c", RUN_IN_OPENCV, self.frozen, array], capture_output=True, text=True, check=True)
        yield "in OpenCV", same(dict.fromkeys(right, np.load(array)), right)


def export_keras_cnn(path: Path) -> Path:
    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential([keras.Input((16, 16, 3)), layers.Conv2D(8, 3, activation="relu"), layers.MaxPool2D()])
    for layer in (layers.Conv2D(8, 3, padding="same"), layers.BatchNormalization(), layers.ReLU()):
        model.add(layer)
    for layer in (layers.GlobalAveragePooling2D(), layers.Dropout(0.5), layers.Dense(5, activation="softmax")):
        model.add(layer)
    model.set_weights([w + np.random.default_rng(1).random(w.shape) / 10 for w in model.get_weights()])
    model.export(str(path), verbose=False)
    return path


def report(path: Path, verdicts: Verdicts) -> bool:
    holds = True
    try:
        for what, is_right in verdicts:
            print(f"{'ok' if is_right else 'DIFFERS'}: {path.name}: {what}", flush=True)
            holds &= is_right
    except (subprocess.CalledProcessError, tf.errors.OpError, ValueError) as fault:
        print(f"FAILED: {path.name}: {getattr(fault, 'stderr', fault)}", flush=True)
        return False
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tfgraph")
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--opencv", metavar="PYTHON")
    args = parser.parse_args()
    tf.get_logger().setLevel("ERROR")
    fixtures = [*ROOT.glob("tests/data/freeze/*"), *ROOT.glob("tests/data/odd/saved_model/*"), DIGITS]
    models = args.models or sorted(path for path in fixtures if path.is_dir() or path.suffix == ".meta")
    with tempfile.TemporaryDirectory() as scratch:
        checker = Checker(args.tfgraph, Path(scratch))
        results = [report(m, checker.saved_model(m) if m.is_dir() else checker.meta_graph(m)) for m in models]
        if args.opencv:
            for cnn in (DIGITS, export_keras_cnn(Path(scratch) / "keras_cnn")):
                results.append(report(cnn, checker.opencv(cnn, args.opencv)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
