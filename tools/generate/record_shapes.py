"""Records the shapes that TensorFlow infers for each case in shape_cases/, for tests/infer/ to replay.

    python tools/generate/record_shapes.py [--thorough] [--out DIR] [FAMILY...]

A case is `Op Op...: inputs, attr=value...` in Python's syntax. An input is one of:

    [2, 3]          a tensor of that shape           {a, b}       a list argument
    3, "x", (1, 2)  a constant; _ is an unknown      Op(...)[1]   another op's output

Inputs that are left out are scalars, and attrs that are left out take their simplest value. A case that starts with
`!` is one that TensorFlow rejects. Each other case is also recorded with parts of its inputs made unknown, and with
inputs bent out of shape. On a case that starts with `~`, TensorFlow claims more than the inputs prove, so its answers
there are only kept as a check on which inputs it accepts.
docs/contributing.md describes the output.
"""

import argparse
import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_library, op_def_registry

ROOT = Path(__file__).resolve().parents[2]
BENT_PER_CASE = 2
Sizes = tuple[int | None, ...] | None


@dataclass(frozen=True)
class Slot:
    """What is known of one input: its sizes and, for a constant, its elements."""

    sizes: Sizes
    values: tuple[Any, ...] | None = None

    def __str__(self) -> str:
        return show_sizes(self.sizes) + ("" if self.values is None else "=" + show_list(self.values))


@dataclass
class Call:
    """An op with every attr settled. An input is the index of a slot, or another call."""

    op: str
    inputs: list["int | Call"] = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)
    port: int = 0


def show_list(items: Any) -> str:
    return ",".join("?" if item is None else str(item).replace(" ", "~").replace(",", ";") for item in items)


def show_sizes(sizes: Sizes) -> str:
    return "*" if sizes is None else f"[{show_list(sizes)}]"


def sizes_of(shape: tf.TensorShape) -> Sizes:
    return None if shape.rank is None else tuple(shape.as_list())


def literal(tree: ast.expr) -> Any:
    if isinstance(tree, ast.Name):
        return None if tree.id == "_" else tree.id
    if isinstance(tree, ast.List | ast.Tuple):
        return [literal(item) for item in tree.elts]
    return ast.literal_eval(tree)


def simplest(attr: Any, is_index: bool = False) -> Any:
    """The value that an attr takes where the case gives none."""
    if attr.type.startswith("list"):
        return [{"list(type)": "float32", "list(shape)": [], "list(int)": 1}.get(attr.type, "a")] * attr.minimum
    if attr.type == "type":
        allowed = [tf.as_dtype(number).name for number in attr.allowed_values.list.type]
        liked = ["int32", "int64", "float32"] if is_index else ["float32", "int32", "int64", "quint8"]
        return next(name for name in liked + allowed if name in allowed or not allowed)
    if attr.type == "string":
        return next((s.decode() for s in attr.allowed_values.list.s), "a")
    return {"int": max(attr.minimum, 1), "float": 1.0, "bool": False, "shape": [], "func": "f"}[attr.type]


class Case:
    """One line of a case list, for one op."""

    def __init__(self, op: str, arguments: str) -> None:
        self.slots: list[Slot] = []
        self.dtypes: list[tf.DType] = []
        self.producer = tf.version.GRAPH_DEF_VERSION
        self.can_run = True
        self.complaint = ""
        self.call = self.read_call(ast.parse(f"{op}({arguments})", mode="eval").body)

    def read_call(self, tree: Any) -> Call:
        if isinstance(tree, ast.Subscript):
            return replace(self.read_call(tree.value), port=literal(tree.slice))
        definition = op_def_registry.get(tree.func.id)
        if definition.HasField("deprecation"):
            self.producer = min(self.producer, definition.deprecation.version - 1)
        self.can_run &= not definition.is_stateful or definition.name.startswith("TensorArray")
        call = Call(definition.name, attrs={word.arg: literal(word.value) for word in tree.keywords})
        attrs = {attr.name: attr for attr in definition.attr}
        for index, arg in enumerate(definition.input_arg):
            given = tree.args[index] if index < len(tree.args) else None
            self.read_argument(call, arg, attrs, given)
        for name, attr in attrs.items():
            if name not in call.attrs and not attr.HasField("default_value"):
                call.attrs[name] = simplest(attr)
        return call

    def read_argument(self, call: Call, arg: Any, attrs: dict[str, Any], given: ast.expr | None) -> None:
        items = given.elts if isinstance(given, ast.Set) else [given or ast.List([])]
        if (list_attr := arg.number_attr or arg.type_list_attr) and (given is None or ast.unparse(given) == "{}"):
            items = [ast.List([])] * attrs[list_attr].minimum
        if arg.number_attr:
            call.attrs[arg.number_attr] = len(items)
        if arg.type_list_attr:
            names = call.attrs.setdefault(arg.type_list_attr, ["float32"] * len(items))
        elif arg.type_attr:
            is_index = items and isinstance(items[0], ast.Tuple | ast.Constant | ast.UnaryOp)
            is_index = is_index and not any(mark in ast.unparse(items[0]) for mark in ".'")
            names = [call.attrs.setdefault(arg.type_attr, simplest(attrs[arg.type_attr], bool(is_index)))] * len(items)
        else:
            names = [arg.type] * len(items)
        for item, name in zip(items, names, strict=True):
            is_call = isinstance(item, ast.Call | ast.Subscript)
            call.inputs.append(self.read_call(item) if is_call else self.add_slot(item, tf.as_dtype(name), arg.is_ref))

    def add_slot(self, tree: ast.expr, dtype: tf.DType, is_ref: bool) -> int:
        if isinstance(tree, ast.List):
            self.slots.append(Slot(tuple(literal(tree))))
            self.can_run &= dtype.is_numeric or dtype.is_bool
        else:
            array = np.array(literal(tree), dtype=object)
            self.slots.append(Slot(array.shape, tuple(array.flat)))
        self.dtypes.append(dtype._as_ref if is_ref else dtype)
        return len(self.slots) - 1

    def show(self, call: Call) -> str:
        words = [self.dtypes[i].name if isinstance(i, int) else f"{i.op}:{i.port}{self.show(i)}" for i in call.inputs]
        for attr in op_def_registry.get(call.op).attr:
            if attr.name in call.attrs:
                is_list = attr.type.startswith("list")
                kind = attr.type.removeprefix("list(").removesuffix(")")
                values = call.attrs[attr.name] if is_list else [call.attrs[attr.name]]
                text = "".join(map(show_sizes, values)) if kind == "shape" else show_list(values)
                words.append(f"{attr.name}={kind}{'s' * is_list}:{text}")
        return " ".join(["(", *words, ")"])

    def graph(self, slots: list[Slot]) -> Any:
        graph = tf.compat.v1.GraphDef(versions={"producer": self.producer})
        names = [add_input(graph, slot, dtype) for slot, dtype in zip(slots, self.dtypes, strict=True)]

        def add_call(call: Call) -> str:
            inputs = [names[i] if isinstance(i, int) else f"{add_call(i)}:{i.port}" for i in call.inputs]
            return add_node(graph, call.op, inputs, **call.attrs)

        add_call(self.call)
        return graph

    def imported(self, slots: list[Slot]) -> tf.Operation | None:
        graph_def = self.graph(slots)
        with tf.Graph().as_default() as graph:
            try:
                tf.import_graph_def(graph_def, name="")
            except ValueError as error:
                self.complaint = str(error)
                return None
        return graph.get_operation_by_name(graph_def.node[-1].name)

    def answer(self, slots: list[Slot]) -> str:
        op = self.imported(slots)
        return " ".join(show_sizes(sizes_of(t.shape)) for t in op.outputs) if op else "rejected"

    def run(self, op: tf.Operation) -> str | None:
        """The shapes of the real outputs, where inference leaves any open and the op runs on zeros."""
        inputs = [node.outputs[0] for node in op.graph.get_operations() if node.type == "Placeholder"]
        if not self.can_run or all(t.shape.is_fully_defined() for t in op.outputs):
            return None
        if not all(t.shape.is_fully_defined() for t in inputs):
            return None
        feeds = {t: np.zeros(t.shape, t.dtype.as_numpy_dtype) for t in inputs}
        with op.graph.as_default(), tf.compat.v1.Session() as session:
            try:
                shapes = session.run([tf.raw_ops.Shape(input=t) for t in op.outputs], feeds)
            except tf.errors.OpError:
                return None
        return " ".join(show_sizes(tuple(shape)) for shape in shapes)


def add_node(graph: Any, op: str, inputs: list[str], /, **attrs: Any) -> str:
    node = graph.node.add(name=f"n{len(graph.node)}", op=op, input=inputs)
    for attr in op_def_registry.get(op).attr:
        if attr.name in attrs:
            node.attr[attr.name].CopyFrom(op_def_library.value_to_attr_value(attrs[attr.name], attr.type, attr.name))
    return str(node.name)


def add_input(graph: Any, slot: Slot, dtype: tf.DType) -> str:
    if slot.values is None:
        op = "Placeholder" if dtype == dtype.base_dtype else "VariableV2"
        return add_node(graph, op, [], dtype=dtype.base_dtype, shape=slot.sizes)
    if None in slot.values:
        parts = [add_input(graph, Slot((), None if value is None else (value,)), dtype) for value in slot.values]
        return add_node(graph, "Pack", parts, T=dtype, N=len(parts))
    value = tf.make_tensor_proto(np.array(slot.values, dtype.as_numpy_dtype), dtype, slot.sizes)
    return add_node(graph, "Const", [], dtype=dtype, value=value)


def blur(slot: Slot, axes: range) -> Slot:
    if slot.values is not None or slot.sizes is None:
        return slot
    return Slot(tuple(None if axis in axes else size for axis, size in enumerate(slot.sizes)))


def each_changed(slots: list[Slot], changes: Any) -> Iterator[list[Slot]]:
    for index, slot in enumerate(slots):
        for changed in changes(slot):
            yield [*slots[:index], changed, *slots[index + 1 :]]


def vaguer(slots: list[Slot], thorough: bool) -> Iterator[list[Slot]]:
    """The same inputs with less known about them."""

    def changes(slot: Slot) -> Iterator[Slot]:
        sizes = slot.sizes or ()
        if slot.values is not None:
            yield Slot(sizes)
        if thorough or (sizes and slot.values is None):
            yield Slot(None)
        if thorough:
            yield from (blur(Slot(sizes), range(axis, axis + 1)) for axis in range(len(sizes)))
            if slot.values and len(sizes) == 1:
                yield Slot(sizes, (None, *slot.values[1:]))

    yield [blur(slot, range(1)) for slot in slots]
    yield [blur(slot, range(1, 9)) for slot in slots]
    yield from each_changed(slots, changes)
    yield [Slot(None)] * len(slots)


def bent(slots: list[Slot]) -> list[list[Slot]]:
    """The inputs with one rank, size or value changed, which TensorFlow may or may not accept."""

    def changes(slot: Slot) -> Iterator[Slot]:
        sizes = slot.sizes or ()
        yield Slot((*sizes, 1))
        if sizes and slot.values is None:
            yield Slot(sizes[1:])
        for axis, size in enumerate(sizes):
            yield Slot((*sizes[:axis], (size or 0) + 1, *sizes[axis + 1 :]))
        if slot.values and type(slot.values[-1]) is int and slot.values[-1] < 99:
            yield Slot(sizes, (*slot.values[:-1], slot.values[-1] + 3))

    return list(each_changed(slots, changes))


def record(op: str, arguments: str, mark: str, thorough: bool) -> str:
    """The text of one case, without the op's name."""
    case = Case(op, arguments)
    imported = case.imported(case.slots)
    if (mark == "!") == bool(imported):
        raise ValueError("TensorFlow accepts it" if imported else case.complaint)
    lines = [f"{case.show(case.call)} {case.producer}"]

    def add(kind: str, slots: list[Slot], answer: str) -> None:
        line = " ".join([f"  {kind}", *map(str, slots), "->", answer])
        if line not in lines:
            lines.append(line)

    if not imported:
        add("bad ", case.slots, "rejected")
        return "\n".join(lines)
    if shapes := case.run(imported):
        add("runs", case.slots, shapes)
    add("good", case.slots, case.answer(case.slots))
    for slots in vaguer(case.slots, thorough):
        add("weak" if mark == "~" else "good", slots, case.answer(slots))
    others = bent(case.slots) if mark != "~" else []
    for slots in others if thorough else random.Random(arguments).sample(others, min(BENT_PER_CASE, len(others))):
        add("bent", slots, case.answer(slots))
    return "\n".join(lines)


def record_family(cases: Path, out: Path, thorough: bool) -> bool:
    blocks, is_complete = (
        [f"# Generated by tools/generate/record_shapes.py with TensorFlow {tf.__version__}. Do not edit."],
        True,
    )
    for line in cases.read_text().replace("\n  ", " ").splitlines():
        if not line or line.startswith("#"):
            continue
        ops, _, arguments = line.lstrip("!~").partition(":")
        alike: dict[str, list[str]] = {}
        for op in ops.split():
            try:
                alike.setdefault(record(op, arguments, line[0], thorough), []).append(op)
            except (ValueError, TypeError, AttributeError) as error:
                print(f"{cases.name}: {op}:{arguments}: {str(error)[:300]}", flush=True)
                is_complete = False
        blocks += [" ".join([*names, text]) for text, names in alike.items()]
    (out / cases.name).write_text("\n".join(blocks) + "\n")
    return is_complete


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--out", type=Path, default=ROOT / "tests/infer/recorded")
    parser.add_argument("--thorough", action="store_true", help="record every variant, several times as many")
    args = parser.parse_args()
    lists = [
        p for p in sorted((ROOT / "tools/generate/shape_cases").glob("*.txt")) if p.stem in (args.families or [p.stem])
    ]
    results = [record_family(cases, args.out, args.thorough) for cases in lists]
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
