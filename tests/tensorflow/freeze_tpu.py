"""Freezes graphs that TensorFlow built for a TPU, and compares them with the same computation built for a CPU.

freeze_tpu.py TFGRAPH
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.python.tpu import functional, tpu_replication
from tensorflow.python.tpu.ops import tpu_ops

v1 = tf.compat.v1
Compute = Callable[[tf.Tensor], tf.Tensor]
Wrap = Callable[[Compute, tf.Tensor], tf.Tensor]
X = np.array([[1, -2, 3], [0.5, 4, -1]], np.float32)


def plain(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return compute(x)


def rewritten(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return v1.tpu.rewrite(compute, [x])[0]


def on_host(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return rewritten(lambda batch: tpu_replication.outside_compilation(tf.identity, compute(batch)), x)


def partitioned(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    def on_tpu(batch: tf.Tensor) -> tf.Tensor:
        return rewritten(compute, batch)

    function = tf.function(on_tpu, autograph=False).get_concrete_function(x)
    arguments = [x, *function.captured_inputs]
    return functional.TPUPartitionedCall(arguments, tpu_ops.tpu_ordinal_selector(), [tf.float32], function)[0]


def in_branch(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return tf.cond(tf.size(x) > 0, lambda: partitioned(compute, x), lambda: x)


def replicated(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return tf.concat([each[0] for each in v1.tpu.replicate(compute, [[x[:1]], [x[1:]]])], 0)


def summed(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return rewritten(lambda batch: v1.tpu.cross_replica_sum(compute(batch)), x)


def with_infeed(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return rewritten(lambda batch: compute(batch) + tpu_ops.infeed_dequeue(tf.float32, [3]), x)


def padded(compute: Compute, x: tf.Tensor) -> tf.Tensor:
    return rewritten(lambda batch: compute(xla.set_dynamic_dimension_size(batch, 0, 1)), x)


def build(wrap: Wrap) -> tf.Tensor:
    w = v1.get_variable("w", initializer=np.arange(9, dtype=np.float32).reshape(3, 3) / 9, use_resource=True)

    def compute(batch: tf.Tensor) -> tf.Tensor:
        _, y = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, tf.tanh(y @ w)), [0, batch])
        return tf.cond(tf.reduce_sum(y) > 0, lambda: y - tf.reduce_mean(y, 0), lambda: -y)

    return tf.identity(wrap(compute, v1.placeholder(tf.float32, [None, 3], "x")), "y")


def result_of(tfgraph: str, command: str, prefix: Path) -> np.ndarray | str:
    """Or the refusal."""
    out = prefix.with_suffix(".pb")
    words = [tfgraph, command, f"{prefix}.meta", "--output=y", "--json", "-o", str(out)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return done.stderr
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(v1.GraphDef.FromString(out.read_bytes()), name="")
        session.run(json.loads(done.stdout)["initializers"])
        return np.asarray(session.run("y:0", {"x:0": X}))


def main() -> int:
    tf.get_logger().setLevel("ERROR")
    unwrapped: list[Wrap] = [rewritten, on_host, partitioned, in_branch]
    refused: list[Wrap] = [replicated, summed, with_infeed, padded]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder) / "model"
        with tf.Graph().as_default(), v1.Session() as session:
            y = build(plain)
            session.run(v1.global_variables_initializer())
            right = session.run(y, {"x:0": X})
            v1.train.Saver().save(session, str(prefix), write_meta_graph=False)
        for wrap in unwrapped + refused:
            with tf.Graph().as_default():
                build(wrap)
                v1.add_to_collection("saved_model_main_op", v1.tpu.initialize_system().op)
                v1.train.Saver().export_meta_graph(f"{prefix}.meta")
            for command in ("freeze", "optimize"):
                result = result_of(sys.argv[1], command, prefix)
                if isinstance(result, str):
                    is_right = wrap in refused and "TPU cluster" in result
                else:
                    is_right = wrap in unwrapped and np.allclose(result, right, atol=1e-6)
                if not is_right:
                    failed += 1
                    print(f"{wrap.__name__}, {command}: {result}")
    print(f"TPU clusters: {2 * len(unwrapped + refused) - failed} right, {failed} wrong")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
