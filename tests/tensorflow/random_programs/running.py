"""Has TensorFlow run a model as it is written, without Grappler's arithmetic, and ONNX Runtime an export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from export_cases.running import run_onnx

v1 = tf.compat.v1
Values = dict[str, np.ndarray]
Runner = Callable[[Values], Values]


def configure_tensorflow() -> None:
    tf.get_logger().setLevel("CRITICAL")  # A check that nothing waits for is logged as an error.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.debugging.disable_traceback_filtering()


def set_grappler(inlines: bool) -> None:
    """Turns Grappler off, or lets it only inline and prune. A call that is traced from now on records this choice.

    It is Grappler that prunes the stateful nodes which a function does not list as control outputs.
    """
    rewrites = ("constant_folding", "arithmetic_optimization", "shape_optimization", "loop_optimization", "remapping")
    options = dict.fromkeys((*rewrites, "layout_optimizer"), False) | {"disable_meta_optimizer": not inlines}
    tf.config.optimizer.set_experimental_options(options)


def plain_session(graph: tf.Graph | None = None) -> tf.compat.v1.Session:
    config = v1.ConfigProto(operation_timeout_in_ms=60_000, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return v1.Session(graph=graph, config=config)


def session_runner(session: tf.compat.v1.Session, inputs: dict[str, str], outputs: dict[str, str]) -> Runner:
    """An input that the original does not need is left unfed."""
    return lambda feeds: session.run(outputs, {tensor: feeds[key] for key, tensor in inputs.items() if key in feeds})


@contextmanager
def tf1_loaded(path: Path) -> Iterator[Runner]:
    """Runs a SavedModel's top-level graph, as TensorFlow Serving does."""
    session = plain_session(tf.Graph())
    try:
        with session.graph.as_default():
            signature = v1.saved_model.load(session, ["serve"], str(path)).signature_def["serving_default"]
        sides = ({key: info.name for key, info in side.items()} for side in (signature.inputs, signature.outputs))
        yield session_runner(session, *sides)
    finally:
        session.close()


@contextmanager
def tf2_loaded(path: Path) -> Iterator[Runner]:
    """Runs a SavedModel's functions. Only this loader restores an anonymous table."""
    loaded = tf.saved_model.load(str(path))

    def run(feeds: Values) -> Values:
        results = loaded.signatures["serving_default"](**{key: tf.constant(value) for key, value in feeds.items()})
        return {key: value.numpy() for key, value in results.items()}

    yield run


@contextmanager
def frozen_loaded(path: Path, report: Any) -> Iterator[Runner]:
    """Runs a GraphDef by the names in the command's JSON report, and feeds each call's state to the next."""
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
    session, state = plain_session(graph), dict[str, np.ndarray]()

    def run(feeds: Values) -> Values:
        given = {tensor: feeds[key] for key, tensor in report["inputs"].items() if key in feeds}
        carried = {each["input"]: each["output"] for each in report.get("state", ())}
        results, new_state = session.run((report["outputs"], carried), given | state)
        state.update(new_state)
        return dict(results)

    try:
        session.run(report["initializers"], report["assets"])
        yield run
    finally:
        session.close()


@contextmanager
def exported_loaded(path: Path, report: Any) -> Iterator[Runner]:
    """The same for an ONNX model. The first call feeds no state, and so has the saved values."""
    state: Values = {}

    def run(feeds: Values) -> Values:
        # ONNX has every input fed, even one that only unused steps read. Those are like x.
        given = {name: feeds.get(key, feeds["x"] * np.nan) for key, name in report["inputs"].items()}
        carried = {each["input"]: each["output"] for each in report["state"]}
        results = run_onnx(path, [*report["outputs"].values(), *carried.values()], given | state)
        state.update(zip(carried, results[len(report["outputs"]) :], strict=True))
        return dict(zip(report["outputs"], results, strict=False))

    yield run
