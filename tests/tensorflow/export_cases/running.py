"""Runs one drawn graph in TensorFlow, exports it, and runs that in ONNX Runtime."""

import json
import re
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf

from .drawing import Case, Draw, v1

LOWEST_OPSET, HIGHEST_OPSET = 13, 21


class Differs(Exception):
    pass


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    ops: set[str] = field(default_factory=set)  # Those of the graphs that were compared.


def each_string(array: np.ndarray, change: Any) -> np.ndarray:
    return np.asarray(np.frompyfunc(change, 1, 1)(array), dtype=object) if array.dtype == object else array


def run_onnx(path: Path, outputs: list[str], feeds: dict[str, np.ndarray], optimizes: bool = False) -> list[np.ndarray]:
    model = onnx.load(path, load_external_data=False)
    if all(end.type.tensor_type.HasField("shape") for end in (*model.graph.input, *model.graph.output)):
        onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    if not optimizes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    results = session.run(outputs, {name: each_string(value, bytes.decode) for name, value in feeds.items()})
    return [each_string(result, str.encode) for result in results]


def is_close(ours: np.ndarray, right: np.ndarray, factor: float = 1) -> bool:
    if (ours.shape, ours.dtype) != (right.shape, right.dtype):
        return False
    if right.dtype.kind != "f":
        return bool(np.array_equal(ours, right))
    tolerance = factor * {2: 1e-2, 4: 2e-5, 8: 1e-11}[right.dtype.itemsize]
    scale = float(np.abs(right[np.isfinite(right)]).max(initial=1))
    return bool(np.allclose(ours, right, rtol=tolerance, atol=tolerance * scale, equal_nan=True))


def run_tensorflow(case: Case, draw: Draw) -> tuple[Any, list[str], list[np.ndarray]]:
    """Gives the GraphDef, its outputs' names and their values."""
    with tf.Graph().as_default() as graph:
        outputs = [tf.identity(each, name=f"y{place}") for place, each in enumerate(tf.nest.flatten(case.build(draw)))]
    config = v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with v1.Session(graph=graph, config=config) as session:
        values = draw.right or session.run(outputs, {f"{name}:0": value for name, value in draw.feeds.items()})
    right = [np.asarray(value, dtype=object if isinstance(value, bytes) else None) for value in values]
    return graph.as_graph_def(), [output.op.name for output in outputs], right


def export(tfgraph: str, path: Path, flags: list[str], opset: int) -> dict[str, Any]:
    """The report, or the refusal. One that names an opset is followed."""
    command = [tfgraph, "export", str(path), *flags, f"--opset={opset}", "--json", "-o", str(path.with_suffix(".onnx"))]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=False)
    if done.returncode not in (0, 2) or not done.stdout:
        raise Differs(f"export exits {done.returncode}: {done.stderr}")
    report: dict[str, Any] = json.loads(done.stdout)
    opsets = [each["opset"] or 0 for each in report.get("unsupported", [])]
    return export(tfgraph, path, flags, max(opsets)) if opsets and min(opsets) > opset else report


def compare(draw: Draw, report: dict[str, Any], path: Path, right: dict[str, np.ndarray], optimizes: bool) -> str:
    reasons = "; ".join(f"{each['op']}: {each['reason']}" for each in report.get("unsupported", []))
    if reasons and draw.refusal and re.search(draw.refusal, reasons):
        return "refused as expected"
    if reasons:
        raise Differs(f"refused: {reasons}")
    counts = {op: report["op_counts"].get(op, 0) for op in draw.ops}
    if report["opset"] == HIGHEST_OPSET and counts != draw.ops:
        raise Differs(f"it has {report['op_counts']}, and should have {draw.ops}")
    feeds = {name: draw.feeds[key] for key, name in report["inputs"].items() if key in draw.feeds}
    try:
        results = run_onnx(path, [report["outputs"][key] for key in right], feeds, optimizes)
    except Exception as fault:
        if "NOT_IMPLEMENTED" in str(fault) and any("cannot run" in warning for warning in report["warnings"]):
            return "valid, but ONNX Runtime has no kernel"
        raise Differs(str(fault)) from fault
    for (key, expected), ours in zip(right.items(), results, strict=True):
        if (ours.shape, ours.dtype) != (expected.shape, expected.dtype) or not (
            draw.check(results) if draw.check else is_close(ours, expected, draw.tolerance)
        ):
            raise Differs(f"{key} is {ours!r}, and should be {expected!r}")
    return "right"


def try_case(tfgraph: str, case: Case, seed: int, folder: Path, tally: Tally, optimizes: bool) -> None:
    draw = Draw([seed, zlib.crc32(case.name.encode())])
    try:
        graph_def, names, values = run_tensorflow(case, draw)
    except (tf.errors.OpError, ValueError, TypeError):
        tally.counts["rejected by TensorFlow"] += 1
        return
    path = folder / "graph.pb"
    path.write_bytes(graph_def.SerializeToString())
    has_empty = any(value.size == 0 for value in (*draw.feeds.values(), *values))  # Opset 13 cannot reshape to those.
    for opset in (LOWEST_OPSET + has_empty, HIGHEST_OPSET):
        report = export(tfgraph, path, [*(f"--output={name}" for name in names), *draw.flags], opset)
        try:
            verdict = compare(draw, report, path.with_suffix(".onnx"), dict(zip(names, values, strict=True)), optimizes)
        except Differs as fault:
            raise Differs(f"in opset {report.get('opset', opset)}, {fault}") from fault
        tally.counts[verdict] += 1
        if verdict == "right":
            bodies = (graph_def.node, *(function.node_def for function in graph_def.library.function))
            tally.ops.update(node.op for body in bodies for node in body)
