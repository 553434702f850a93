"""Times tfgraph's commands beside TensorFlow or a plain tool doing the same, and on a graph ten times as large.

python bench/time_commands.py TFGRAPH BENCH MODELS

Run it with the Python of conda-forge's TensorFlow. BENCH is the benchmark program, and MODELS holds train_lstm.pb,
train_lstm.meta, resnet50.pb and resnet50/.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import RUNS, Command, Timed, self_timed, time_script, whole_process

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools/generate"))
import make_deep_model  # noqa: E402

IMPORT = """
import sys, tensorflow as tf
def imported():
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read()), name="")
    return graph
job = imported
"""
PROFILE = f"""{IMPORT}
def job():
    options = tf.compat.v1.profiler.ProfileOptionBuilder.float_operation() | {{"output": "none"}}
    return tf.compat.v1.profiler.profile(imported(), options=options).total_float_ops
"""
FREEZE = """
import sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
def freeze():
    loaded = tf.saved_model.load(sys.argv[1])
    return convert_variables_to_constants_v2(loaded.signatures["serving_default"])
def job():
    open(sys.argv[2], "wb").write(freeze().graph.as_graph_def().SerializeToString())
"""
OPTIMIZE = f"""{FREEZE}
from tensorflow.python.grappler import tf_optimizer
def job():
    frozen = freeze()
    meta_graph = tf.compat.v1.train.export_meta_graph(graph_def=frozen.graph.as_graph_def(), graph=frozen.graph)
    meta_graph.collection_def["train_op"].node_list.value.extend(t.op.name for t in frozen.inputs + frozen.outputs)
    config = tf.compat.v1.ConfigProto()
    passes = ["pruning", "constfold", "shape", "arithmetic", "loop", "dependency"]
    config.graph_options.rewrite_options.optimizers.extend(passes)
    open(sys.argv[2], "wb").write(tf_optimizer.OptimizeGraph(config, meta_graph).SerializeToString())
"""
GRAPH_ANALYZER = """
#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
namespace tensorflow::grappler::graph_analyzer { void GraphAnalyzerTool(const std::string& path, int size); }
int main(int argc, char** argv) {
  tensorflow::grappler::graph_analyzer::GraphAnalyzerTool(argv[1], 3);
  if (argc == 2) return 0;
  double times[RUNS];
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    tensorflow::grappler::graph_analyzer::GraphAnalyzerTool(argv[1], 3);
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times, times + RUNS);
  std::ofstream(argv[2]) << times[RUNS / 2];
}
"""
LAYERS = (20_000, 200_000)
Peer = tuple[Timed, float]  # As a whole process, and the seconds of its work alone.


def time_graph_analyzer(program: Path, meta: Path) -> Peer:
    libraries = Path(sys.prefix) / "lib"
    flags = [f"-DRUNS={RUNS}", f"-L{libraries}", f"-Wl,-rpath,{libraries},--allow-shlib-undefined", "-ltensorflow_cc"]
    subprocess.run(
        ["c++", "-std=c++17", "-xc++", "-", "-o", program, *flags], input=GRAPH_ANALYZER.encode(), check=True
    )
    return whole_process([program, meta]), self_timed([program, meta])


def time_tool(command: Command) -> Peer:
    """For a tool whose start-up is nothing beside its work."""
    whole = whole_process(command)
    return whole, whole.seconds


def compare(tfgraph: Path, models: Path, out: Path) -> None:
    def row(job: str, ours: Command, peer_name: str, peer: Peer) -> None:
        timed, (whole, work) = whole_process(ours), peer
        line = (
            f"{job:28}{timed.seconds:7.3f} s{timed.cores:6.1f}   {peer_name:22}{whole.seconds:7.3f} s{whole.cores:6.1f}"
        )
        print(f"{line}{whole.seconds / timed.seconds:7.1f}x{work:9.3f} s{work / timed.seconds:7.1f}x", flush=True)

    dense, heavy, saved = models / "train_lstm.pb", models / "resnet50.pb", models / "resnet50"
    print(f"The median of {RUNS} runs. Ours is always a whole process; cores are CPU time over wall time.")
    print(f"{'':33}Ours cores   {'Against':26}whole cores   ratio work alone   ratio")
    for model in (dense, heavy):
        row(f"inspect {model.name}", [tfgraph, "inspect", model], "import", time_script(sys.executable, IMPORT, model))
    for job, name, script in (("freeze", "freezer", FREEZE), ("optimize", "freezer and Grappler", OPTIMIZE)):
        row(f"{job} resnet50", [tfgraph, job, saved, "-o", out], name, time_script(sys.executable, script, saved, out))
    optimized = time_tool([tfgraph, "optimize", saved, "-o", out])
    row("export resnet50", [tfgraph, "export", saved, "-o", out.with_suffix(".onnx")], "our optimize", optimized)
    row(
        "cost resnet50.pb", [tfgraph, "cost", heavy], "import and profiler", time_script(sys.executable, PROFILE, heavy)
    )

    meta = models / "train_lstm.meta"
    analyzer = time_graph_analyzer(out.with_name("graph_analyzer"), meta)
    census: Command = [tfgraph, "subgraphs", meta, "--size", "3"]
    row(
        "subgraphs, one core", ["taskset", "-c", str(min(os.sched_getaffinity(0))), *census], "graph_analyzer", analyzer
    )
    row("subgraphs, every core", census, "graph_analyzer", analyzer)

    summary = json.loads(subprocess.run([tfgraph, "inspect", heavy, "--json"], check=True, capture_output=True).stdout)
    copy = time_tool(["dd", f"if={heavy}", f"of={out}", "bs=1M", "conv=fsync"])
    cut: Command = ["--output", summary["outputs"][0]["name"], "-o", out]
    row("prune resnet50.pb", [tfgraph, "prune", heavy, *cut], "copy and sync", copy)
    row("scope resnet50.pb", [tfgraph, "scope", heavy, "--prefix", "left", "-o", out], "copy and sync", copy)
    shutil.copyfile(heavy, out)
    row("diff resnet50.pb and a copy", [tfgraph, "diff", heavy, out], "cmp", time_tool(["cmp", heavy, out]))


def index_seconds(bench: Path, graph: Path, report: Path) -> float:
    flags = [f"--benchmark_filter=^index/tfgraph_lite/{graph.stem}$", f"--benchmark_out={report}"]
    subprocess.run([bench, *flags, graph], check=True, capture_output=True)
    rows = json.loads(report.read_text(encoding="utf-8"))["benchmarks"]
    return statistics.median(row["cpu_time"] for row in rows if row["run_type"] == "iteration") / 1000


def peak_heap(command: Command, folder: Path) -> float:
    subprocess.run(["heaptrack", "-o", folder / "heap", *command], check=True, capture_output=True)
    (trace,) = folder.glob("heap.*")
    report = subprocess.run(["heaptrack_print", trace], check=True, capture_output=True, text=True).stdout
    trace.unlink()
    ((number, unit),) = re.findall(r"peak heap memory consumption: ([\d.]+)([KMG]?)", report)
    return float(number) * {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[unit]


def scale(tfgraph: Path, bench: Path, out: Path) -> None:
    def chain(layers: int, width: int, has_own_weights: bool) -> Path:
        path = out.with_name(f"layers_{layers}_{width}_{has_own_weights}.pb")
        path.write_bytes(b"".join(make_deep_model.nodes(layers, width, has_own_weights)))
        return path

    graphs = [chain(layers, 2, False) for layers in LAYERS]
    graphs += [chain(LAYERS[1], width, True) for width in (4, 2)]
    print(f"\nChains of {2 * LAYERS[0]:,} and {2 * LAYERS[1]:,} nodes, and their ratio. Then for the larger: CPU time,")
    print("peak heap in bytes a node, and the CPU time if each layer has weights of its own, of 4x4 and of 2x2.")
    small, large = (index_seconds(bench, graph, out) for graph in graphs[:2])
    print(f"{'index':10}{small:8.4f} s{large:8.4f} s{large / small:8.1f}x")
    cut: Command = ["--output", "scores", "-o", out]
    to_onnx: Command = ["--output", "scores", "-o", out.with_suffix(".onnx")]
    for job, flags in {"inspect": [], "prune": cut, "freeze": cut, "optimize": cut, "export": to_onnx}.items():
        timed = [whole_process([tfgraph, job, graph, *flags]) for graph in graphs]
        small, large = (each.seconds for each in timed[:2])
        others = (each.seconds * each.cores for each in timed[2:])
        heap = peak_heap([tfgraph, job, graphs[1], *flags], out.parent) / (2 * LAYERS[1])
        line = f"{job:10}{small:8.4f} s{large:8.4f} s{large / small:8.1f}x{large * timed[1].cores:8.3f} s{heap:8.0f}"
        print(line + "".join(f"{seconds:8.3f} s" for seconds in others), flush=True)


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
