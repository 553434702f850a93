"""Writes fuzz/seeds/*.pb: every_view.pbtxt in each container, and attrs nested to either side of protobuf's limit.

It also writes fuzz/seeds/export/*.pb, which between them have a graph of each case in tests/tensorflow/export_cases.
Run it with a Python that has TensorFlow.
"""

import importlib
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import graph_pb2
from tensorflow.core.protobuf import saved_model_pb2

ROOT = Path(__file__).resolve().parents[2]
SEEDS = ROOT / "fuzz" / "seeds"
CASES_IN_A_SEED, MOST_CASE_BYTES, MOST_DRAWS = 4, 6000, 8


def nested_graph(with_list: bool) -> graph_pb2.GraphDef:
    """Messages 100 deep, or 101 with the list: a node, an entry and its value, 32 times three more, and a shape."""
    graph = graph_pb2.GraphDef()
    value = graph.node.add(name="deep", op="NoOp").attr["f"]
    for _ in range(32):
        value = value.func.attr["f"]
    if with_list:
        value.list.shape.add()
    else:
        value.shape.SetInParent()
    return graph


def draw_case(case: Any, draw: Any) -> None:
    with tf.name_scope(f"c{len(tf.compat.v1.get_default_graph().get_operations())}"):
        for output in tf.nest.flatten(case.build(draw)):
            tf.identity(output, name="y")


def export_graphs() -> Iterator[tuple[str, graph_pb2.GraphDef]]:
    """A few cases share a graph, so that the files are few, and each is still quick to export."""
    folder = ROOT / "tests" / "tensorflow"
    sys.path.insert(0, str(folder))
    drawing = importlib.import_module("export_cases.drawing")
    for path in sorted(folder.glob("export_cases/*_cases.py")):
        drawing.CASES.clear()
        importlib.import_module(f"export_cases.{path.stem}")
        usable = []
        for case in drawing.CASES:
            for seed in ([number, zlib.crc32(case.name.encode())] for number in range(MOST_DRAWS)):
                try:
                    with tf.Graph().as_default() as trial:
                        draw_case(case, drawing.Draw(seed))
                except (tf.errors.OpError, ValueError, TypeError):
                    continue
                if trial.as_graph_def().ByteSize() <= MOST_CASE_BYTES:
                    usable.append((case, seed))
                    break
        for number, start in enumerate(range(0, len(usable), CASES_IN_A_SEED)):
            with tf.Graph().as_default() as graph:
                for case, seed in usable[start : start + CASES_IN_A_SEED]:
                    draw_case(case, drawing.Draw(seed))
            yield f"export/{path.stem.removesuffix('_cases')}_{number}", graph.as_graph_def()


def main() -> None:
    model = text_format.Parse((SEEDS / "every_view.pbtxt").read_text(encoding="utf-8"), saved_model_pb2.SavedModel())
    seeds = {
        "saved_model": model,
        "meta_graph": model.meta_graphs[0],
        "graph_def": model.meta_graphs[0].graph_def,
        "deepest": nested_graph(with_list=False),
        "too_deep": nested_graph(with_list=True),
    }
    seeds.update(export_graphs())
    (SEEDS / "export").mkdir(exist_ok=True)
    for old in SEEDS.glob("export/*.pb"):
        old.unlink()
    for name, message in seeds.items():
        (SEEDS / f"{name}.pb").write_bytes(message.SerializeToString(deterministic=True))


if __name__ == "__main__":
    main()
