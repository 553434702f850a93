"""Holds the shape rules to what TensorFlow's CPU kernels give, and to what its import accepts.

    python tests/tensorflow/sweep_shapes.py TFGRAPH [--seed N] [--sample N] [--missed] [FAMILY or OP...]

Each case of tools/generate/shape_cases/ and kernel_cases.txt runs with other ranks, sizes, values and attrs. Each
run is then put to `tfgraph` several times, with more or less of its inputs known. It is a fault if

    unsound   a shape that a rewrite would trust is not the kernel's
    untrue    a shape that is recorded is not the kernel's, unless the import believes the same
    refused   a shape that is recorded contradicts the import's, so that the graph would not import
    false     a mismatch is reported where the import accepts the inputs and the kernel runs
    untried   a rewrite trusts the rule of an op that was never seen to run

`--missed` also lists where the import refuses the inputs and no mismatch is reported, which is no fault.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from kernel_runs import ROOT, Runner, Sizes, Slots, Trial, input_nodes, listed_cases

INFER = ROOT / "include/tfgraph_lite/infer/detail"
# These pass tensors on, or say what may be fed. The comparisons of whole graphs cover them.
PLUMBING = """Case Const Enter Exit For If NextIteration PartitionedCall Placeholder PlaceholderV2
    StatefulPartitionedCall StatelessCase StatelessIf StatelessWhile Switch While _If _SwitchN _While"""
LISTS = ("TensorArray", "TensorList")  # What is recorded takes each element to have been written.
Question = tuple[Trial, Slots, str]  # The last is the node's name.


def graph_of(trials: list[Trial]) -> tuple[Any, list[Question]]:
    """One graph with every view of every trial."""
    graph, questions = tf.compat.v1.GraphDef(versions={"producer": tf.version.GRAPH_DEF_VERSION}), []
    shared: dict[Any, str] = {}
    for trial in trials:
        for view in trial.runs:
            names = {}
            for index, pair in enumerate(zip(view, trial.dtypes, strict=True)):
                if pair not in shared:
                    graph.node.append(input_nodes(*pair))
                    graph.node[-1].name = shared[pair] = f"i{len(shared)}"
                names[f"n{index}"] = shared[pair]
            for call in trial.calls:
                graph.node.append(call)
                node = graph.node[-1]
                node.name = names[call.name] = f"c{len(graph.node)}"
                node.input[:] = [
                    names[name] + colon + port for name, colon, port in (i.partition(":") for i in call.input)
                ]
            questions.append((trial, view, node.name))
    return graph, questions


def sizes_in(shape: Any) -> Sizes:
    return None if shape is None else tuple(None if size < 0 else size for size in shape)


def agree(ours: Any, theirs: Any) -> bool:
    def fit(a: Sizes, b: Sizes) -> bool:
        if a is None or b is None:
            return True
        return len(a) == len(b) and all(x == y or None in (x, y) for x, y in zip(a, b, strict=True))

    return all(map(fit, ours, theirs))


class Answers:
    """What the command says of each node."""

    def __init__(self, tfgraph: str, graph: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "source.pb"), Path(folder, "result.pb")
            source.write_bytes(graph.SerializeToString())

            def run(*words: Any) -> str:
                done = subprocess.run([tfgraph, *words], capture_output=True, text=True, check=False)
                if done.returncode > 1:
                    raise SystemExit(done.stderr)
                return done.stdout

            nodes = map(json.loads, run("nodes", source, "--sound", "--json").splitlines())
            self.sound = {node["name"]: [sizes_in(output["shape"]) for output in node["outputs"]] for node in nodes}
            problems = json.loads(run("check", source, "--json"))["problems"]
            self.mismatches = {p["node"]: p["message"] for p in problems if p["kind"] == "shape_mismatch"}
            run("convert", source, "--add-shapes", "-o", result)
            self.nodes = {node.name: node for node in tf.compat.v1.GraphDef.FromString(result.read_bytes()).node}

    def recorded(self, name: str) -> list[Sizes]:
        shapes = self.nodes[name].attr["_output_shapes"].list.shape
        return [None if shape.unknown_rank else sizes_in([dim.size for dim in shape.dim]) for shape in shapes]


def faults_in(question: Question, answers: Answers) -> Iterator[tuple[str, str]]:
    trial, view, name = question
    sound, recorded, imported = answers.sound[name], answers.recorded(name), trial.imported.get(view)
    for real, slots in trial.runs[view].items():
        if not agree(sound, real):
            yield "unsound", f"{sound}, but {' '.join(map(str, slots))} gives {real}"
        if imported and agree(imported, real) and not agree(recorded, real) and not trial.op.startswith(LISTS):
            yield "untrue", f"{recorded}, but {' '.join(map(str, slots))} gives {real}"
    if imported and not agree(recorded, imported):
        yield "refused", f"{recorded}, but the import has {imported}"
    if imported and trial.runs[view] and name in answers.mismatches:
        yield "false", answers.mismatches[name]
    if view in trial.imported and not imported and len(trial.calls) == 1 and name not in answers.mismatches:
        yield "missed", "the import refuses it" + (", though it runs" if trial.runs[view] else "")


def ops_of_family(family: str) -> set[str]:
    table = (INFER / f"rules/{family}.hpp").read_text().partition("inline constexpr Rule")[2]
    rows = re.findall(r'^ {4}\{((?:"[^"]*"\s*)+),', table, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(rows)))


def untrusted_ops() -> set[str]:
    listed = (INFER / "untrusted_ops.hpp").read_text()
    named = " ".join(re.findall(r'^ {4}"(.*)"', listed, re.MULTILINE)).split()
    return set(named).union(*map(ops_of_family, re.findall(r"rules/(\w+)\.hpp", listed)))


def report(trials: list[Trial], tfgraph: str, is_whole: bool, lists_missed: bool) -> int:
    graph, questions = graph_of(trials)
    answers = Answers(tfgraph, graph)
    faults: dict[tuple[str, str], list[str]] = {}
    for question in questions:
        for kind, message in faults_in(question, answers):
            trial, view, _ = question
            faults.setdefault((kind, trial.op), []).append(f"{trial.text} on {' '.join(map(str, view))}: {message}")
    ruled = {op for header in INFER.glob("rules/*.hpp") for op in ops_of_family(header.stem)}
    tried = ruled & {call.op for trial in trials for call in trial.calls}
    trusted = ruled - untrusted_ops()
    for op in sorted(trusted - tried - set(PLUMBING.split())) if is_whole else ():
        faults["untried", op] = [f"{op}: give it a case that runs, or list it in infer/detail/untrusted_ops.hpp"]
    for (kind, _), messages in sorted(faults.items()):
        if kind != "missed" or lists_missed:
            print(f"{kind} ({len(messages)}) {messages[0]}")
    count = sum(kind != "missed" for kind, _ in faults)
    print(f"{len(tried)} of {len(ruled)} ops with a rule ran; {len(questions)} questions; {count} faults")
    return 1 if count else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tfgraph")
    parser.add_argument("only", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, metavar="N", help="run only this many cases, which the seed picks")
    parser.add_argument("--missed", action="store_true")
    args = parser.parse_args()
    cases = list(listed_cases(args.only))
    if not cases:
        parser.error("no case is of these families or ops")
    if args.sample:
        cases = random.Random(args.seed).sample(cases, min(args.sample, len(cases)))
    return report(Runner(args.seed).run_all(cases), args.tfgraph, not (args.only or args.sample), args.missed)


if __name__ == "__main__":
    raise SystemExit(main())
