"""Holds the command to the right results of reported faults and gaps. TensorFlow runs what the command writes.

    check_cases.py TFGRAPH CASES WORK

CASES is the folder of the scripts that write the inputs, and WORK keeps what they write between runs.
"""

import json
import runpy
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
W = [0.8234, 0.9926]
PRODUCT = [2.8313, 2.6033]
FLOW = ("Switch", "Merge", "RandomUniform", "AssignSub", "AssignAddVariableOp")


@dataclass
class Right:
    """A command that succeeds, and its first output for a feed, which is all ones by default."""

    command: str
    result: Any
    feed: Any = None
    without: tuple[str, ...] = ()
    says: str = ""
    inputs: dict[str, list[int | None]] = field(default_factory=dict)


@dataclass
class Refused:
    command: str
    says: str


def semantic(name: str, feed: object, result: object, can_inline: bool = True) -> list[Right]:
    return [Right(f"{command} {name}", result, feed) for command in ("freeze", "inline")[: 1 + can_inline]]


CASES: list[Right | Refused] = [
    *semantic("dense_hash_table", [1, 2, 3], [10, 20, -1]),
    *semantic("anonymous_table", [1, 2, 3], [10, 20, -1], can_inline=False),
    *semantic("tf1_cond_in_function", -2, -3),
    *semantic("tf1_assert_in_function", 2, 4),
    *semantic("tf1_loop_in_function", [1, 2, 3], [2, 4, 6]),
    *semantic("unlisted_write", 1, 1),
    *semantic("unlisted_check", 1, 2),
    *semantic("init_op_reads_then_writes", 1, 6),
    *semantic("init_op_updates", 1, 6),
    *semantic("must_compile", None, 1),
    Right("freeze string_variable", [b"cde", b"ab"], [2, 0]),
    Right("freeze keras_saved_directly", [4.85, 3.477]),
    Right("freeze lstm_dropout", [-0.3482, -0.1342], says="is left out"),
    Refused("freeze stateful_lstm", "rnn_state"),
    Right("freeze untagged_second_graph --tags=", W),
    Right("freeze iterator_initializer.meta --output y", PRODUCT),
    Right("freeze iterator_in_init_op", [1.3234, 1.4926]),
    Right("freeze stale_shapes_relaxed.pb --output y", [5, 3], np.ones([5, 3])),
    Right("freeze queue_input.pb --input batch --output y", PRODUCT, inputs={"batch": [2, 3]}),
    Right("freeze iterator_input.pb --input batch --output y", PRODUCT, inputs={"batch": [None, 3]}),
    Refused("prune cut_in_loop.pb --input loop/inner --output y", "inside the loop 'loop/"),
    Refused("freeze cut_in_loop.pb --input loop/inner --output y", "inside the loop 'loop/"),
    Refused("prune output_in_loop.pb --output loop/inner", "inside the loop 'loop/"),
    Refused("freeze output_in_loop.pb --output loop/inner", "inside the loop 'loop/"),
    Refused("freeze missing_port.meta --output y", "'y': its input 'product:1'"),
    Refused("prune missing_port.meta --output y", "'y': its input 'product:1'"),
    Right("prune cut_after_unknown_op.pb --input decoded --output y", PRODUCT, np.ones([1, 3])),
    Right("prune colocated_with_cut.pb --input features --output y", 1, inputs={"features": [2]}),
    Refused("freeze training_switch.meta --output y", "--set is_training=false"),
    Right("freeze training_switch.meta --output y --set is_training=false", [-0.4571, -0.1477, -0.0597], without=FLOW),
    Right("freeze learning_phase.pb --output y --set keras_learning_phase=False", [*W, 1.2415], without=FLOW),
    Right("freeze keep_prob.pb --output y --set keep_prob=1", [*W, 1.2415], inputs={"x": [None, 3]}),
    Right("freeze constant_predicate.pb --output y", 2, without=FLOW),
    Right("freeze flag_variable.meta --output y", [-0.3789, 0.3905, -0.167], without=FLOW),
    Right("freeze flag_variable.meta --output y --set accumulate=true", [*W, 1.2415], says="'total' is left out"),
    Right("freeze moving_average.meta --output y", [6.1876, 6.2688], says="--moving-averages"),
    Right("freeze moving_average.meta --output y --moving-averages", [3.1876, 3.2688]),
    Right("convert pinned_devices --clear-devices --strip-default-attrs", W),
    Right("freeze v1_checkpoint.pb --checkpoint v1_checkpoint.ckpt --output y", PRODUCT),
    Right("freeze open_input_shape.pb --input x=1x6x6x1 --output y", None, inputs={"x": [1, 6, 6, 1]}),
    Refused("freeze open_input_shape.pb --input x=1x6x6 --output y", "node 'conv'"),
    Right("freeze dequeue_training_graph.meta --input batch=-1x3 --output y", PRODUCT, inputs={"batch": [None, 3]}),
    Refused("freeze no_signature --function __call__", "pick with --trace: 0 for (float32[?, 3], True), 1 for"),
    Right("freeze no_signature --function __call__ --trace 0", [1.4157, 1.3017]),
    Right("freeze no_signature --function __call__ --trace 1", PRODUCT, inputs={"x": [None, 3]}),
    Right("freeze loop_pivot.meta --output y", [0.3623, 0.313, 0.3713]),
    Right("freeze gather_name_clash.meta --output y", [2.0062, 1.8913, 1.5642], [0, 4, 2]),
    Right("freeze keras_lookup", [[0.0045, -0.0484], [-0.0241, 0.0362]], [[4, 9]]),
    Right("freeze keras_normalization", [0.0402, 0.0245]),
    Right("freeze old_gradient_shapes.meta --output y", None),
    Right("freeze surplus_shapes.meta --output y", W),
    Right("freeze guarded_identity.meta --output y", 0.1841),
    Right("freeze packed_weights.meta --output y", [0.753, 1.122]),
    Right("freeze target_as_output.meta --output y --output verify", W),
]


class Wrong(Exception):
    pass


def expect(holds: bool, what: object) -> None:
    if not holds:
        raise Wrong(what)


def run_graph(case: Right, path: Path, report: str) -> object:
    graph_def = v1.GraphDef.FromString(path.read_bytes())
    expect(not (left := [node.name for node in graph_def.node if node.op in case.without]), f"{left} stay")
    for node in graph_def.node:
        if node.op == "Const":
            tf.make_ndarray(node.attr["value"].tensor)
    tf.import_graph_def(graph_def, name="")
    fed = {node.name: f"{node.name}:0" for node in graph_def.node if node.op == "Placeholder"}
    plain = {"inputs": fed, "outputs": {"y": "y:0"}, "initializers": []}
    names: dict[str, Any] = json.loads(report) if report else plain
    with v1.Session() as session:
        feeds = feeds_for(case, names["inputs"])
        session.run(names["initializers"], feeds)
        results = session.run(names["outputs"], feeds)
        return results.get("y", next(iter(results.values())))


def run_saved_model(case: Right, path: Path) -> object:
    with v1.Session() as session:
        signature = v1.saved_model.loader.load(session, ["serve"], str(path)).signature_def["serving_default"]
        return session.run(signature.outputs["y"].name, feeds_for(case, {"x": signature.inputs["x"].name}))


def feeds_for(case: Right, names: dict[str, str]) -> dict[tf.Tensor, Any]:
    tensors = {key: v1.get_default_graph().get_tensor_by_name(name) for key, name in names.items()}
    if case.inputs:
        expect((shapes := {key: t.shape.as_list() for key, t in tensors.items()}) == case.inputs, f"inputs {shapes}")
    return {t: np.ones([size or 1 for size in t.shape]) if case.feed is None else case.feed for t in tensors.values()}


def check(tfgraph: Path, work: Path, case: Right | Refused) -> None:
    words = case.command.split()
    out = work / ("result" if words[0] in ("inline", "convert") else "result.pb")
    flags = ["-o", str(out), *(["--json"] if words[0] == "freeze" else [])]
    done = subprocess.run([tfgraph, *words, *flags], cwd=work, capture_output=True, text=True, check=False)
    expect(done.returncode == (0 if isinstance(case, Right) else 2) and case.says in done.stderr, done.stderr)
    if isinstance(case, Refused):
        return
    with tf.Graph().as_default():
        report = done.stdout if words[0] == "freeze" else ""
        result = np.asarray(run_saved_model(case, out) if out.is_dir() else run_graph(case, out, report))
    if result.dtype == object:
        expect(result.tolist() == case.result, result)
    elif case.result is not None:
        expect(bool(np.allclose(result, case.result, atol=1e-3)), result)


def write_inputs(scripts: Path, work: Path) -> None:
    """Has each script write the inputs that are missing."""
    names = {Path(case.command.split()[1]).stem for case in CASES}
    missing = {name for name in names if not any(work.glob(f"{name}.*")) and not (work / name).exists()}
    if not missing:
        return
    reports, semantics = (runpy.run_path(str(scripts / name)) for name in ("reports.py", "semantics.py"))
    if reported := sorted(missing & reports["CASES"].keys()):
        reports["main"]([str(work), *reported])
    for name in sorted(missing - reports["CASES"].keys()):
        semantics[name](work / name)


def main() -> int:
    tfgraph, scripts, work = (Path(argument).resolve() for argument in sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    tf.get_logger().setLevel("ERROR")
    write_inputs(scripts, work)
    failed = 0
    for case in CASES:
        try:
            check(tfgraph, work, case)
        except (Wrong, ValueError, tf.errors.OpError) as fault:
            failed += 1
            print(f"{case.command}: {str(fault).strip()[:400]}")
    print(f"cases: {len(CASES) - failed} right, {failed} wrong")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
