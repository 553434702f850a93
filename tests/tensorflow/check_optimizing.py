"""Has TensorFlow confirm what optimize makes of each graph in optimize_cases.py.

python tests/tensorflow/check_optimizing.py TFGRAPH [--record]

With --record it then writes tests/data/optimize/: the graphs, and for each the ops that are left and a checksum of
the float constants that gave TensorFlow's results. The tests compare with those, and need no TensorFlow.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"  # Without it, a CPU has no NCHW convolution.

import numpy as np
import tensorflow as tf
from optimize_cases import CASES, Case

v1 = tf.compat.v1
FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "data" / "optimize"


def build(case: Case) -> tf.compat.v1.GraphDef:
    (v1.disable_control_flow_v2 if case.has_switches else v1.enable_control_flow_v2)()
    with tf.Graph().as_default() as graph:
        v1.set_random_seed(1)
        tf.identity(case.build(v1.placeholder(case.dtype, case.shape, "x")), "y")
    return graph.as_graph_def()


def results(graph_def: tf.compat.v1.GraphDef, case: Case) -> list[np.ndarray]:
    """For an input of each sign, with TensorFlow's own optimizer off."""
    shape = [] if case.shape is None else [size or 3 + axis for axis, size in enumerate(case.shape)]
    x = np.random.default_rng(0).uniform(0, 0.1, shape)
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        return [session.run("y:0", {"x:0": sign * x}) for sign in (1, -1)]


def nodes_of(graph_def: tf.compat.v1.GraphDef) -> list[tf.compat.v1.NodeDef]:
    return [*graph_def.node, *(node for function in graph_def.library.function for node in function.node_def)]


def checksum(graph_def: tf.compat.v1.GraphDef) -> float:
    """It depends on the order of a constant's values, but not on that of the constants."""
    constants = [tf.make_ndarray(node.attr["value"].tensor) for node in nodes_of(graph_def) if node.op == "Const"]
    floats = [values.ravel().astype(np.float64) for values in constants if values.dtype.kind == "f"]
    return float(sum(values @ np.sqrt(np.arange(1, values.size + 1)) for values in floats))


def confirm(tfgraph: str, case: Case, folder: Path) -> str:
    """Gives the line to record."""
    original, path = build(case), folder / f"{case.name}.pb"
    path.write_bytes(original.SerializeToString(deterministic=True))
    written = subprocess.check_output([tfgraph, "optimize", path, "--output", "y", "-o", "-"])
    optimized = tf.compat.v1.GraphDef.FromString(written)
    tolerance = 1e-2 if case.dtype == tf.float16 else 1e-5
    for ours, right in zip(results(optimized, case), results(original, case), strict=True):
        np.testing.assert_allclose(ours, right, rtol=tolerance, atol=tolerance, strict=True)
    ops = sorted(node.op for node in nodes_of(optimized) if node.op not in ("Const", "Placeholder"))
    if ops != sorted(case.ops.split()):
        raise AssertionError(f"it is left with {' '.join(ops)}")
    return f"{case.name} {checksum(optimized):.7g} {' '.join(ops)}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tfgraph")
    parser.add_argument("--record", action="store_true")
    args = parser.parse_args()
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in CASES:
            try:
                lines.append(confirm(args.tfgraph, case, FIXTURES if args.record else Path(scratch)))
            except (AssertionError, ValueError, subprocess.CalledProcessError, tf.errors.OpError) as fault:
                print(f"{case.name}: {fault}")
    print(f"optimize: {len(lines)} of {len(CASES)} cases are right")
    if args.record and len(lines) == len(CASES):
        (FIXTURES / "confirmed.txt").write_text("".join(lines), encoding="utf-8")
    return 0 if len(lines) == len(CASES) else 1


if __name__ == "__main__":
    sys.exit(main())
