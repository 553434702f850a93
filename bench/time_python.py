"""Times the Python package beside TensorFlow and protobuf. Run it with a Python that has the package.

python bench/time_python.py TENSORFLOW_PYTHON MODELS

MODELS holds resnet50.pb and train_lstm.pb.
"""

import argparse
import sys
from pathlib import Path

from timing import RUNS, Timed, time_script

OUR_INPUTS = """
import sys, tfgraph_lite as tfg
def job():
    return [tensor.name for tensor in tfg.summarize(tfg.load(sys.argv[1], mmap={mmap})).inputs]
"""
THEIR_INPUTS = """
import sys, tensorflow as tf
def job():
    graph = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read())
    return [node.name + ":0" for node in graph.node if node.op == "Placeholder"]
"""
WALK = """
import sys
{imports}
content = open(sys.argv[1], "rb").read()
def job():
    total = 0
    for node in {nodes}:
        total += len(node.name) + len(node.op)
        for name in node.{inputs}:
            total += len(name)
    return total
"""
OUR_WALK = WALK.format(imports="import tfgraph_lite as tfg", nodes="tfg.load(content).graph", inputs="inputs")
THEIR_WALK = WALK.format(
    imports="from tensorflow.core.framework.graph_pb2 import GraphDef",
    nodes="GraphDef.FromString(content).node",
    inputs="input",
)


def report(job: str, ours: tuple[Timed, float], theirs: tuple[Timed, float]) -> None:
    if ours[0].output != theirs[0].output:
        sys.exit(f"{job}: the answers differ: {ours[0].output!r} and {theirs[0].output!r}")
    pairs = ((ours[0].seconds, theirs[0].seconds), (ours[1], theirs[1]))
    print(f"{job:32}" + "".join(f"{our:9.3f} s{their:8.3f} s{their / our:7.1f}x" for our, their in pairs), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensorflow_python")
    parser.add_argument("models", type=Path)
    args = parser.parse_args()
    heavy, dense = args.models / "resnet50.pb", args.models / "train_lstm.pb"
    print(f"The median of {RUNS} runs: ours, TensorFlow's and the ratio, as whole processes and then the work alone.")
    theirs = time_script(args.tensorflow_python, THEIR_INPUTS, heavy)
    for mmap in (False, True):
        report(f"load, inputs (mmap={mmap})", time_script(sys.executable, OUR_INPUTS.format(mmap=mmap), heavy), theirs)
    theirs = time_script(args.tensorflow_python, THEIR_WALK, dense)
    report("parse; names, ops and inputs", time_script(sys.executable, OUR_WALK, dense), theirs)


if __name__ == "__main__":
    main()
