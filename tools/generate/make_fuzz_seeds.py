"""Writes fuzz/seeds/*.pb: every_view.pbtxt in each container, and attrs nested to either side of protobuf's limit.

Run it with a Python that has TensorFlow.
"""

from pathlib import Path

from google.protobuf import text_format
from tensorflow.core.framework import graph_pb2
from tensorflow.core.protobuf import saved_model_pb2

SEEDS = Path(__file__).resolve().parents[2] / "fuzz" / "seeds"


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


def main() -> None:
    model = text_format.Parse((SEEDS / "every_view.pbtxt").read_text(encoding="utf-8"), saved_model_pb2.SavedModel())
    seeds = {
        "saved_model": model,
        "meta_graph": model.meta_graphs[0],
        "graph_def": model.meta_graphs[0].graph_def,
        "deepest": nested_graph(with_list=False),
        "too_deep": nested_graph(with_list=True),
    }
    for name, message in seeds.items():
        (SEEDS / f"{name}.pb").write_bytes(message.SerializeToString(deterministic=True))


if __name__ == "__main__":
    main()
