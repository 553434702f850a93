"""Has TensorFlow confirm what optimize makes of compiled calls, short loops and checks.

python tests/tensorflow/check_flattening.py TFGRAPH
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from random_programs.running import frozen_loaded, tf1_loaded
from tensorflow.python.grappler import tf_optimizer

v1, layers = tf.compat.v1, keras.layers
Function = Callable[[tf.Tensor], tf.Tensor]
CALLS = "PartitionedCall StatefulPartitionedCall"
LOOPS = "While StatelessWhile TensorListFromTensor TensorListReserve TensorListSetItem TensorListStack"
FRAMES = "Enter Exit LoopCond NextIteration TensorArrayV3 NoOp"


@dataclass
class Case:
    name: str
    shape: tuple[int, ...]
    function: Function | keras.Model
    gone: str = ""
    flags: str = ""
    warning: str = ""
    beats_grappler: bool = False
    is_tf1: bool = False


def convnext() -> keras.Model:
    image = keras.Input((16, 16, 3))
    x = layers.LayerNormalization(epsilon=1e-6)(layers.Conv2D(8, 4, 4)(image))
    for _ in range(2):
        y = layers.LayerNormalization(epsilon=1e-6)(layers.Conv2D(8, 7, padding="same", groups=8)(x))
        x = x + layers.Dense(8)(layers.Dense(32, "gelu")(y)) * np.linspace(0.5, 1, 8, dtype=np.float32)
    return keras.Model(image, layers.Dense(4)(layers.LayerNormalization()(layers.GlobalAveragePooling2D()(x))))


def recurrent() -> keras.Model:
    both_ways = layers.Bidirectional(layers.LSTM(4, return_sequences=True))
    return keras.Sequential([keras.Input((4, 3)), both_ways, layers.GRU(4)])


def compiled(function: Function) -> Function:
    inner = tf.function(function, jit_compile=True, autograph=False)
    return lambda x: inner(x)


def fails(x: tf.Tensor) -> tf.Tensor:
    tf.debugging.assert_greater(tf.reduce_max(x), 100.0)
    return tf.minimum(tf.debugging.check_numerics(tf.abs(x) / 0.0, "infinite"), x)


def guarded(x: tf.Tensor) -> tf.Tensor:
    with tf.control_dependencies([tf.Assert(tf.reduce_max(x) < 100, [x * 2])]):
        return v1.Print(-x, [tf.size(x)])


def scanned(x: tf.Tensor) -> tf.Tensor:
    def step(state: tf.Tensor, row: tf.Tensor) -> tf.Tensor:
        return tf.cond(row[0] > 0, lambda: tf.tanh(state + row), lambda: state * row)

    return tf.map_fn(repeated(2, tf.sin), tf.scan(step, x, tf.ones([2])))


def repeated(rounds: int, step: Function) -> Function:
    return lambda x: tf.while_loop(lambda i, _: i < rounds, lambda i, h: (i + 1, step(h)), (0, x))[1]


def partly_written(x: tf.Tensor) -> tf.Tensor:
    start = (0, tf.TensorArray(tf.float32, 4))
    return tf.while_loop(lambda i, _: i < 3, lambda i, rows: (i + 2, rows.write(i, x[i])), start)[1].stack()


def cases() -> list[Case]:
    def noisy(x: tf.Tensor) -> tf.Tensor:
        return x + tf.random.uniform([3], seed=1)

    def pool(x: tf.Tensor) -> tf.Tensor:
        return tf.nn.max_pool2d(x, 2, 2, "VALID", "NCHW")

    def dilated(x: tf.Tensor) -> tf.Tensor:
        return tf.nn.conv3d(x, tf.ones([2, 2, 2, 1, 1]), [1] * 5, "VALID", dilations=[1, 2, 2, 2, 1])

    def stateless(x: tf.Tensor) -> tf.Tensor:
        return x + tf.random.stateless_normal([3], [1, 2])

    def pixels(x: tf.Tensor) -> tf.Tensor:
        return tf.cast(x * 1000, tf.uint8)

    def unsorted(x: tf.Tensor) -> tf.Tensor:
        return tf.math.top_k(x, 5, sorted=False)[0]

    def shifted(x: tf.Tensor) -> tf.Tensor:
        return tf.bitwise.left_shift(1, tf.cast(x > 0, tf.int32) * 40)

    def power(x: tf.Tensor) -> tf.Tensor:
        return tf.pow(2, tf.cast(x > 0, tf.int32) - 1)

    return [
        Case("convnext", (2, 16, 16, 3), convnext(), CALLS, beats_grappler=True),
        Case("compiled_checks", (3,), compiled(fails), f"{CALLS} Assert CheckNumerics"),
        Case("compiled_loop", (3,), compiled(repeated(3, fails)), f"{CALLS} Assert CheckNumerics"),
        Case("compiled_pool", (1, 1, 2, 2), compiled(pool), warning="needed for its MaxPool"),
        Case("compiled_dilation", (1, 3, 3, 3, 1), compiled(dilated), warning="needed for its Conv3D"),
        Case("compiled_draw", (3,), compiled(stateless), warning="needed for its StatelessRandom"),
        Case("compiled_cast", (8,), compiled(pixels), warning="needed for its Cast"),
        Case("compiled_top", (30,), compiled(unsorted), warning="needed for its TopKV2"),
        Case("compiled_shift", (8,), compiled(shifted), warning="needed for its LeftShift"),
        Case("compiled_power", (8,), compiled(power), warning="needed for its Pow"),
        Case("recurrent", (2, 4, 3), recurrent(), LOOPS, "--unroll=4"),
        Case("one_round", (3,), repeated(1, noisy), LOOPS),
        Case("nested_loops", (3,), repeated(2, repeated(3, tf.sin)), LOOPS, "--unroll=3"),
        Case("partly_written", (3, 2), partly_written, LOOPS, "--unroll=2"),
        Case("seeded_loop", (3,), repeated(2, noisy), flags="--unroll=2", warning="seeded random"),
        Case("long_loop", (3,), repeated(3, tf.sin), flags="--unroll=2", warning="more than 2 rounds"),
        Case("tf1_guard", (3,), guarded, "Assert Print Switch Merge Max", "--strip-checks", is_tf1=True),
        Case("tf1_one_round", (3,), repeated(1, tf.sin), FRAMES, is_tf1=True),
        Case("tf1_scan", (4, 2), scanned, FRAMES, "--unroll=4", is_tf1=True),
        Case("tf1_seeded", (3,), repeated(2, noisy), flags="--unroll=2", warning="seeded random", is_tf1=True),
    ]


def ops_of(graph: Any) -> list[str]:
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    return [node.op for node in nodes if node.op != "Const"]


def grappled(graph_def: Any, keep: list[str]) -> Any:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
        meta_graph = v1.train.export_meta_graph(graph=graph)
    meta_graph.collection_def["train_op"].node_list.value.extend(keep)
    config = v1.ConfigProto()
    passes = ("pruning", "constfold", "shape", "arithmetic", "loop", "dependency")
    config.graph_options.rewrite_options.optimizers.extend(passes * 2)
    return tf_optimizer.OptimizeGraph(config, meta_graph)


def save(case: Case, model: Path) -> None:
    if case.is_tf1:
        v1.disable_control_flow_v2()
        with tf.Graph().as_default(), v1.Session() as session:
            x = v1.placeholder(tf.float32, case.shape, "x")
            v1.saved_model.simple_save(session, str(model), {"x": x}, {"y": case.function(x)})
        v1.enable_control_flow_v2()
        return
    module = tf.Module()
    module.weights = [variable.value for variable in getattr(case.function, "variables", ())]
    spec = tf.TensorSpec(case.shape, name="x")
    module.call = tf.function(lambda x: {"y": case.function(x)}, input_signature=[spec], autograph=False)
    tf.saved_model.save(module, str(model), module.call)


def confirm(tfgraph: str, case: Case, folder: Path) -> None:
    model, out = folder / case.name, folder / f"{case.name}.pb"
    save(case, model)
    words = [tfgraph, "optimize", str(model), *case.flags.split(), "--json", "-o", str(out)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert case.warning in done.stderr if case.warning else "stays" not in done.stderr, f"it says {done.stderr!r}"
    report, ops = json.loads(done.stdout), ops_of(v1.GraphDef.FromString(out.read_bytes()))
    assert not set(ops) & set(case.gone.split()), f"it is left with {' '.join(ops)}"
    feeds = {"x": np.random.default_rng(0).normal(size=case.shape).astype(np.float32)}
    with tf1_loaded(model) as right, frozen_loaded(out, report) as ours:
        for _ in range(2):
            np.testing.assert_allclose(ours(feeds)["y"], right(feeds)["y"], rtol=1e-4, atol=1e-4, strict=True)
    if case.beats_grappler:
        frozen = v1.GraphDef.FromString(
            subprocess.check_output([tfgraph, "freeze", model, "-o", "-"], stderr=subprocess.DEVNULL)
        )
        peer = len(ops_of(grappled(frozen, ["x", "y"])))
        print(f"{case.name}: {len(ops)} ops, and {peer} after Grappler")
        assert len(ops) <= peer


def main() -> int:
    tf.get_logger().setLevel("ERROR")
    keras.utils.set_random_seed(0)
    every, wrong = cases(), 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in every:
            try:
                confirm(sys.argv[1], case, Path(scratch))
            except (AssertionError, ValueError, tf.errors.OpError) as fault:
                wrong += 1
                print(f"{case.name}: {fault}")
    print(f"flattening: {len(every) - wrong} of {len(every)} cases are right")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
