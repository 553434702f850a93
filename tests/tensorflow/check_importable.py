"""Rewrites graphs with a node that cannot run, in a branch or loop that does not. Each result must import and agree.

python tests/tensorflow/check_importable.py TFGRAPH
"""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import function_def_to_graph

v1 = tf.compat.v1
Work = Callable[[Any], Any]

# None of these takes a vector of two elements.
MISFITS: dict[str, Work] = {
    "top": lambda x: tf.math.top_k(x, 3).values,
    "reshape": lambda x: tf.reshape(x, [3]),
    "pad": lambda x: tf.pad(x, [[0, 1 - tf.raw_ops.Size(input=x)]]),
    "later": lambda x: tf.reshape(x, [3]) + stored(tf.ones([4])),
    "scatter": lambda x: tf.scatter_nd([[0], [1], [2]], x, [4]),
}


def stored(x: Any) -> Any:
    """`x`, of a shape that the import does not know."""
    return tf.TensorArray(tf.float32, 1, infer_shape=False).write(0, x).read(0)


def called(work: Work) -> Work:
    return tf.function(work, input_signature=[tf.TensorSpec(None)], autograph=False).get_concrete_function()


def in_branch(x: Any, runs: Any, work: Work) -> Any:
    return tf.cond(runs, lambda: tf.reduce_sum(work(x)), lambda: tf.reduce_max(x))


def in_loop(x: Any, runs: Any, work: Work) -> Any:
    return tf.while_loop(lambda _: runs, lambda _: [tf.reshape(tf.reduce_sum(work(x)), [])], [1.0])[0]


def outcome(graph_def: Any) -> Any:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        for function in graph_def.library.function:  # As `tf.saved_model.load` does.
            function_def_to_graph.function_def_to_graph(function)
        fed = {f"{node.name}:0": [1, 2] for node in graph_def.node if node.op == "Placeholder"}
        return session.run("y:0", fed | {"runs:0": False})


def main(tfgraph: str) -> int:
    tf.get_logger().setLevel("ERROR")
    commands = ["convert --add-shapes", "inline", "freeze --output y", "optimize --output y"]
    commands.append("prune --output y --input cut")
    faults = total = 0
    for name, place, is_v2, is_call in itertools.product(MISFITS, (in_branch, in_loop), (False, True), (False, True)):
        (v1.enable_control_flow_v2 if is_v2 else v1.disable_control_flow_v2)()
        with tf.Graph().as_default() as graph:
            x, runs = v1.placeholder(tf.float32, [2], "x"), v1.placeholder(tf.bool, [], "runs")
            tf.identity(
                place(tf.identity(stored(x), "cut"), runs, called(MISFITS[name]) if is_call else MISFITS[name]), "y"
            )
        expected = outcome(graph.as_graph_def())
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "source.pb"), Path(folder, "result.pb")
            source.write_bytes(graph.as_graph_def().SerializeToString())
            for command, *flags in map(str.split, commands):
                total += 1
                try:
                    subprocess.run([tfgraph, command, source, *flags, "-o", result], capture_output=True, check=True)
                    np.testing.assert_equal(outcome(v1.GraphDef.FromString(result.read_bytes())), expected)
                except (subprocess.CalledProcessError, ValueError, AssertionError, tf.errors.OpError) as error:
                    print(f"{command} {name} {place.__name__} {is_v2=} {is_call=}: {str(error)[:200]}")
                    faults += 1
    print(f"{faults} of {total} wrong")
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1]))
