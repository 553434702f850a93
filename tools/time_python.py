"""Times the Python package beside TensorFlow and protobuf. Run it with a Python that has the package.

python tools/time_python.py TENSORFLOW_PYTHON MODELS

MODELS holds resnet50.pb and train_lstm.pb. Each figure is the least of several runs.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

OUR_INPUTS = """
import sys, tfgraph_lite as tfg
print([tensor.name for tensor in tfg.summarize(tfg.load(sys.argv[1], mmap={mmap})).inputs])
"""
THEIR_INPUTS = """
import sys, tensorflow as tf
graph = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read())
print([node.name + ":0" for node in graph.node if node.op == "Placeholder"])
"""
WALK = """
import sys, timeit
{imports}
content = open(sys.argv[1], "rb").read()
def walk():
    total = 0
    for node in {nodes}:
        total += len(node.name) + len(node.op)
        for name in node.{inputs}:
            total += len(name)
    return total
print(walk(), min(timeit.repeat(walk, number=1, repeat=15)))
"""
OUR_WALK = WALK.format(imports="import tfgraph_lite as tfg", nodes="tfg.load(content).graph", inputs="inputs")
THEIR_WALK = WALK.format(
    imports="from tensorflow.core.framework.graph_pb2 import GraphDef",
    nodes="GraphDef.FromString(content).node",
    inputs="input",
)
Timed = tuple[str, float]  # The answer, and the seconds that it took.


def run(python: str, code: str, model: Path) -> str:
    return subprocess.run([python, "-c", code, model], check=True, capture_output=True, text=True).stdout


def whole_process(python: str, code: str, model: Path, runs: int) -> Timed:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = run(python, code, model)
        times.append(time.perf_counter() - start)
    return answer, min(times)


def in_process(python: str, code: str, model: Path) -> Timed:
    answer, seconds = run(python, code, model).split()
    return answer, float(seconds)


def report(job: str, ours: Timed, peer: str, theirs: Timed) -> None:
    if ours[0] != theirs[0]:
        sys.exit(f"{job}: the answers differ: {ours[0]} and {theirs[0]}")
    print(f"{job:36}{ours[1]:8.3f} s   {peer:12}{theirs[1]:8.3f} s{theirs[1] / ours[1]:8.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensorflow_python")
    parser.add_argument("models", type=Path)
    args = parser.parse_args()
    heavy, dense = args.models / "resnet50.pb", args.models / "train_lstm.pb"
    theirs = whole_process(args.tensorflow_python, THEIR_INPUTS, heavy, 3)
    for mmap in (False, True):
        ours = whole_process(sys.executable, OUR_INPUTS.format(mmap=mmap), heavy, 15)
        report(f"import, load, inputs (mmap={mmap})", ours, "TensorFlow", theirs)
    ours = in_process(sys.executable, OUR_WALK, dense)
    report("parse; names, ops and inputs", ours, "protobuf", in_process(args.tensorflow_python, THEIR_WALK, dense))


if __name__ == "__main__":
    main()
