"""Records what the firmware examples should print for each model. Run it with a Python that has TensorFlow.

python tools/generate/record_firmware_answers.py GRAPH.pb|SAVED_MODEL_FOLDER...
"""

import argparse
import hashlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf
from google.protobuf import empty_pb2, unknown_fields
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2

ANSWERS = Path(__file__).resolve().parents[2] / "examples" / "firmware" / "answers"
# Polygraphy's rules, which look for these words inside ops and names.
INPUT_OPS = ("Placeholder", "FIFOQueue")
NON_OUTPUT_OPS = (
    *("Assert", "Assign", "Const", "Enter", "Exit", "FusedBatchNorm", "LoopCond", "NextIteration", "NoOp", "Print"),
    *("ReadVariableOp", "Switch", "VarIsInitializedOp"),
)
NON_OUTPUT_NAMES = ("Assert", "while")


def type_text(tensor: tf.Tensor) -> str:
    sizes = ["..."] if tensor.shape.rank is None else ["?" if size is None else str(size) for size in tensor.shape]
    return f"{tensor.dtype.name}[{', '.join(sizes)}]"


def weight_answers(constants: list[tf.Operation]) -> Iterator[str]:
    """Digests of all the constants' bytes, and of those in the last of the largest and under its name."""
    values = {}
    for op in constants:
        values[op.name] = (
            tf.io.parse_tensor(op.get_attr("value").SerializeToString(), op.outputs[0].dtype).numpy().tobytes()
        )
    layer = max(reversed(values), key=lambda name: len(values[name]), default="none")
    named = [data for name, data in values.items() if f"{name}/".startswith(f"{layer}/")]
    yield f"weights {hashlib.sha256(b''.join(values.values())).hexdigest()}"
    yield f"layer {hashlib.sha256(b''.join(named)).hexdigest()} {layer}"


def graph_answers(path: Path) -> Iterator[str]:
    graph_def = tf.compat.v1.GraphDef.FromString(path.read_bytes())
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    ops = [graph.get_operation_by_name(node.name) for node in graph_def.node]
    producers = {op: [tensor.op for tensor in op.inputs] + op.control_inputs for op in ops}
    used = {producer for inputs in producers.values() for producer in inputs}
    counts = Counter(op.type for op in ops)

    yield f"nodes {len(ops)}"
    yield f"edges {sum(len(node.input) for node in graph_def.node)}"
    yield f"convolutions {counts['Conv2D']}"
    for op in ops:
        if any(word in op.type for word in INPUT_OPS):
            yield f"input {op.outputs[0].name} {type_text(op.outputs[0])}"
    for op in ops:
        is_left_out = any(word in op.type for word in NON_OUTPUT_OPS) or any(w in op.name for w in NON_OUTPUT_NAMES)
        if producers[op] and op.outputs and op not in used and not is_left_out:
            yield f"output {op.outputs[0].name}"
    for name, count in sorted(counts.items()):
        yield f"op {name} {count}"
    yield from weight_answers([op for op in ops if op.type == "Const" and op.outputs[0].dtype != tf.string])


def stored(message: bytes, number: int) -> list[bytes]:
    """The sized fields with this number, in the order of the file, which a parsed map forgets."""
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]


def signature_answers(encoded: bytes) -> Iterator[str]:
    entry = meta_graph_pb2.MetaGraphDef.SignatureDefEntry.FromString(encoded)
    yield f"signature {entry.key}"
    (signature,) = stored(encoded, entry.VALUE_FIELD_NUMBER)
    for role, number in ("takes", entry.value.INPUTS_FIELD_NUMBER), ("gives", entry.value.OUTPUTS_FIELD_NUMBER):
        for tensor in map(meta_graph_pb2.SignatureDef.InputsEntry.FromString, stored(signature, number)):
            yield f"{role} {tensor.key} {tensor.value.name} {tensor.value.dtype}"


def saved_model_answers(folder: Path) -> Iterator[str]:
    nodes = []
    for encoded in stored(
        (folder / "saved_model.pb").read_bytes(), saved_model_pb2.SavedModel.META_GRAPHS_FIELD_NUMBER
    ):
        meta_graph = meta_graph_pb2.MetaGraphDef.FromString(encoded)
        nodes.extend(meta_graph.graph_def.node)
        for signature in stored(encoded, meta_graph.SIGNATURE_DEF_FIELD_NUMBER):
            yield from signature_answers(signature)
    yield f"nodes {len(nodes)}"
    yield f"edges {sum(len(node.input) for node in nodes)}"
    yield f"convolutions {sum(node.op == 'Conv2D' for node in nodes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    for path in parser.parse_args().models:
        answers, folder = (saved_model_answers, ANSWERS / "signatures") if path.is_dir() else (graph_answers, ANSWERS)
        try:
            text = "".join(f"{line}\n" for line in answers(path))
        except (ValueError, tf.errors.OpError) as error:
            print(f"{path}: no answers, as TensorFlow does not import it: {error}")
            continue
        (folder / f"{path.stem}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
