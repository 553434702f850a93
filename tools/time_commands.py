"""Times tfgraph's commands as whole processes, beside TensorFlow or a plain copy doing the same.

python tools/time_commands.py TFGRAPH BENCH MODELS

Run it with the Python of conda-forge's TensorFlow. BENCH is the benchmark program, and MODELS holds train_lstm.pb,
train_lstm.meta, resnet50.pb and resnet50/. Each figure is the least of several runs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import make_deep_model

IMPORT = """
import sys, tensorflow as tf
graph = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read())
with tf.Graph().as_default():
    tf.import_graph_def(graph, name="")
"""
FREEZE = """
import sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
loaded = tf.saved_model.load(sys.argv[1])
frozen = convert_variables_to_constants_v2(loaded.signatures["serving_default"])
open(sys.argv[2], "wb").write(frozen.graph.as_graph_def().SerializeToString())
"""
OPTIMIZE = """
import sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.grappler import tf_optimizer
loaded = tf.saved_model.load(sys.argv[1])
frozen = convert_variables_to_constants_v2(loaded.signatures["serving_default"])
meta_graph = tf.compat.v1.train.export_meta_graph(graph_def=frozen.graph.as_graph_def(), graph=frozen.graph)
meta_graph.collection_def["train_op"].node_list.value.extend(t.op.name for t in frozen.inputs + frozen.outputs)
config = tf.compat.v1.ConfigProto()
passes = ["pruning", "constfold", "shape", "arithmetic", "loop", "dependency"]
config.graph_options.rewrite_options.optimizers.extend(passes)
open(sys.argv[2], "wb").write(tf_optimizer.OptimizeGraph(config, meta_graph).SerializeToString())
"""
GRAPH_ANALYZER = """
#include <string>
namespace tensorflow::grappler::graph_analyzer { void GraphAnalyzerTool(const std::string& path, int size); }
int main(int, char** argv) { tensorflow::grappler::graph_analyzer::GraphAnalyzerTool(argv[1], 3); }
"""
LAYERS = (20_000, 200_000)
Command = list[str | Path]


def seconds(command: Command, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def json_from(command: Command) -> dict:
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def link_graph_analyzer(program: Path) -> Path:
    libraries = Path(sys.prefix) / "lib"
    flags = [f"-L{libraries}", f"-Wl,-rpath,{libraries},--allow-shlib-undefined", "-ltensorflow_cc"]
    subprocess.run(
        ["c++", "-std=c++17", "-xc++", "-", "-o", program, *flags], input=GRAPH_ANALYZER.encode(), check=True
    )
    return program


def compare(tfgraph: Path, models: Path, out: Path) -> None:
    dense, heavy, saved = models / "train_lstm.pb", models / "resnet50.pb", models / "resnet50"
    meta, analyzer = models / "train_lstm.meta", link_graph_analyzer(out.with_name("graph_analyzer"))
    output = json_from([tfgraph, "inspect", heavy, "--json"])["outputs"][0]["name"]
    copy: Command = ["dd", f"if={heavy}", f"of={out}", "bs=1M", "conv=fsync"]
    jobs: list[tuple[Command, str, Command]] = [
        (["inspect", dense], "TensorFlow's import", [sys.executable, "-c", IMPORT, dense]),
        (["inspect", heavy], "TensorFlow's import", [sys.executable, "-c", IMPORT, heavy]),
        (["freeze", saved, "-o", out], "TensorFlow's freezer", [sys.executable, "-c", FREEZE, saved, out]),
        (["optimize", saved, "-o", out], "freezer and Grappler", [sys.executable, "-c", OPTIMIZE, saved, out]),
        (["prune", heavy, "--output", output, "-o", out], "copy and sync", copy),
        (["scope", heavy, "--prefix", "left", "-o", out], "copy and sync", copy),
        (["subgraphs", meta, "--size", "3"], "graph_analyzer", [analyzer, meta]),
    ]
    for ours, peer_name, peer in jobs:
        our_time = seconds([tfgraph, *ours], 9)
        peer_time = seconds(peer, 9 if peer is copy else 2)
        line = f"{ours[0]:10}{Path(ours[1]).name:18}{our_time:8.3f} s   {peer_name:22}{peer_time:8.3f} s"
        print(f"{line}{peer_time / our_time:8.1f}x", flush=True)


def index_seconds(bench: Path, graph: Path, report: Path) -> float:
    flags = [f"--benchmark_filter=^index/tfgraph_lite/{graph.stem}$", f"--benchmark_out={report}"]
    subprocess.run([bench, *flags, graph], check=True, capture_output=True)
    rows = json.loads(report.read_text(encoding="utf-8"))["benchmarks"]
    return min(row["cpu_time"] for row in rows if row["run_type"] == "iteration") / 1000


def scale(tfgraph: Path, bench: Path, out: Path) -> None:
    graphs = [out.with_name(f"layers_{layers}.pb") for layers in LAYERS]
    for graph, layers in zip(graphs, LAYERS, strict=True):
        graph.write_bytes(b"".join(make_deep_model.nodes(layers, width=2)))
    times = {"index": [index_seconds(bench, graph, out) for graph in graphs]}
    cut: Command = ["--output", "scores", "-o", out]
    for job, flags in {"inspect": [], "prune": cut, "freeze": cut, "optimize": cut}.items():
        times[job] = [seconds([tfgraph, job, graph, *flags], 5) for graph in graphs]
    print(f"\nA chain of {2 * LAYERS[0]:,} nodes, and of {2 * LAYERS[1]:,}")
    for job, (small, large) in times.items():
        print(f"{job:10}{small:8.4f} s{large:8.4f} s{large / small:8.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tfgraph", "bench", "models"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(args.tfgraph, args.models, Path(scratch) / "out.pb")
        scale(args.tfgraph, args.bench, Path(scratch) / "out.pb")


if __name__ == "__main__":
    main()
