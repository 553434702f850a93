"""Runs TensorFlow's CPU kernels on variations of the cases in tools/generate/shape_cases/, for sweep_shapes.py.

Some kernels abort on odd inputs, so the work is done in a child process, which is started again past each abort.
"""

import contextlib
import copy
import faulthandler
import mmap
import os
import pickle
import random
import resource
import signal
import struct
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.client import pywrap_tf_session as c_api
from tensorflow.python.framework import c_api_util, op_def_registry

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools/generate"))
from record_shapes import Case, Sizes, Slot, add_input, blur, each_changed, sizes_of  # noqa: E402

Slots = tuple[Slot, ...]
SKIPPED_FAMILIES = ("data", "distributed", "variables")  # No rewrite trusts them.
SKIPPED_OPS = ("Reader", "Restore", "File", "Remap", "ImmutableConst", "Writer", "Mutex")
FILLINGS = ("zeros", "ones", "count", "large", "eye")
VARIANTS_PER_ATTR = 4


@dataclass
class Trial:
    """One op with its attrs settled, and what it was seen to do."""

    op: str
    text: str
    dtypes: list[tf.DType]
    producer: int
    calls: list[Any]  # NodeDefs. Input i is the node `n{i}`, and the op is the last.
    outputs: int = 0
    # By what a graph says of the inputs: the inputs and output shapes of each run, and what the import infers,
    # which is None where it refuses them.
    runs: dict[Slots, dict[tuple[Sizes, ...], Slots]] = field(default_factory=dict)
    imported: dict[Slots, tuple[Sizes, ...] | None] = field(default_factory=dict)


def listed_cases(families: list[str]) -> Iterator[tuple[str, str]]:
    for path in [
        *sorted((ROOT / "tools/generate/shape_cases").glob("*.txt")),
        Path(__file__).with_name("kernel_cases.txt"),
    ]:
        for line in path.read_text().replace("\n  ", " ").splitlines():
            if path.stem in SKIPPED_FAMILIES or not line or line.startswith("#"):
                continue
            if "MutableDenseHashTableV2(" in line:  # The table would keep the key shape of its first run.
                continue
            ops, _, arguments = line.lstrip("!~").partition(":")
            for op in ops.split():
                if not any(part in op for part in SKIPPED_OPS) and (not families or {path.stem, op} & set(families)):
                    yield op, arguments


def settled(slot: Slot) -> Slot:
    values = slot.values and tuple(2 if value is None else value for value in slot.values)
    return Slot(tuple(2 if size is None else size for size in slot.sizes or ()), values)


def other_shapes(slot: Slot) -> Iterator[Slot]:
    sizes = slot.sizes or ()
    for shape in ((*sizes, 1), (1, *sizes), sizes[1:], sizes[:-1], (), (0,), (2,)):
        if slot.values is None or np.prod(shape) == len(slot.values):
            yield Slot(shape, slot.values)
    if slot.values is None:
        for axis, size in enumerate(sizes):
            yield from (Slot((*sizes[:axis], new, *sizes[axis + 1 :])) for new in (0, 1, (size or 0) + 1))
    elif len(sizes) == 1:
        yield from (Slot((len(values),), values) for values in ((), slot.values[1:], slot.values + slot.values[-1:]))
    for place, value in enumerate(slot.values or ()):
        for new in (-2, -1, 0, 1, value + 3) if type(value) is int and value < 99 and slot.values else ():
            yield Slot(sizes, tuple(new if i == place else old for i, old in enumerate(slot.values or ())))


def variations(slots: Slots) -> list[Slots]:
    """The inputs with one changed, and with all changed alike."""

    def each(change: Any) -> Slots:
        return tuple(Slot(change(slot.sizes)) if slot.values is None and slot.sizes else slot for slot in slots)

    found = [tuple(changed) for changed in each_changed(list(slots), other_shapes)]
    found += [each(lambda s: (2, *s)), each(lambda s: (*s, 1)), each(lambda s: s[1:]), each(lambda s: ())]
    found.append(each(lambda s: (2, *s) if len(s) > 1 else s))
    for old in sorted({size for slot in slots for size in slot.sizes or () if size}):
        for new in (0, 1, old + 1):
            found.append(each(lambda s, old=old, new=new: tuple(new if size == old else size for size in s)))
    return [changed for changed in dict.fromkeys(found) if changed != slots]


def other_attrs(case: Case) -> Iterator[tuple[str, Any]]:
    definition = op_def_registry.get(case.call.op)
    counts = {arg.number_attr for arg in [*definition.input_arg, *definition.output_arg]}
    for attr in definition.attr:
        value = case.call.attrs.get(attr.name)
        if attr.type == "bool":
            yield attr.name, not (attr.default_value.b if value is None else value)
        elif attr.type == "string":
            value = value or attr.default_value.s.decode()
            yield from ((attr.name, s.decode()) for s in attr.allowed_values.list.s if s.decode() != value)
        elif attr.type == "int" and attr.name not in counts and "seed" not in attr.name:
            value = attr.default_value.i if value is None else value
            yield from ((attr.name, new) for new in sorted({-1, 0, value + 1} - {value}))
        elif attr.type == "shape":
            yield attr.name, [7]
        elif attr.type == "list(int)" and value:
            yield from ((attr.name, [*value[:i], value[i] + 1, *value[i + 1 :]]) for i in {0, len(value) - 1})


def views(slots: Slots, rng: random.Random) -> Iterator[Slots]:
    """Some of what a graph might say of these inputs."""
    yield slots
    yield tuple(Slot(slot.sizes) for slot in slots)
    yield tuple(blur(slot, range(9)) for slot in slots)
    yield tuple(slot if slot.values is not None else Slot(None) for slot in slots)
    yield tuple(Slot(None) for _ in slots)
    for index in range(min(len(slots), 5)):
        yield (*slots[:index], Slot(None), *slots[index + 1 :])
    start = rng.randrange(3)
    yield tuple(rng.choice([slot, blur(Slot(slot.sizes), range(start, start + 2)), Slot(None)]) for slot in slots)


def filled(slot: Slot, dtype: tf.DType, filling: str) -> Any:
    sizes: Any = slot.sizes
    count = int(np.prod(sizes))
    if slot.values is not None:
        array = np.array(slot.values, object).reshape(sizes)
    elif filling == "eye" and len(sizes) > 1:
        array = np.broadcast_to(np.eye(*sizes[-2:], dtype=int), sizes)
    elif filling == "count":
        array = np.arange(count).reshape(sizes)
    else:
        array = np.full(sizes, {"zeros": 0, "large": 9}.get(filling, 1))
    if dtype == tf.string:
        words = [b"" if slot.values is None and item == 0 else str(item).encode() for item in array.flat]
        return np.array(words, object).reshape(sizes)
    return np.array(array.astype(dtype.as_numpy_dtype), order="C")


@cache
def input_nodes(slot: Slot, dtype: tf.DType) -> Any:
    graph = tf.compat.v1.GraphDef()
    add_input(graph, slot, dtype)
    return graph.node[0]


def imported_shapes(trial: Trial, view: Slots) -> tuple[Sizes, ...] | None:
    graph_def = tf.compat.v1.GraphDef(versions={"producer": trial.producer})
    for index, pair in enumerate(zip(view, trial.dtypes, strict=True)):
        graph_def.node.append(input_nodes(*pair))
        graph_def.node[-1].name = f"n{index}"
    graph_def.node.extend(trial.calls)
    graph, options = tf.Graph(), c_api_util.ScopedTFImportGraphDefOptions()
    c_api.TF_ImportGraphDefOptionsAddReturnOperation(options.options, trial.calls[-1].name)
    with c_api_util.tf_buffer(graph_def.SerializeToString()) as data:
        try:  # `import_graph_def` takes several times as long.
            results = c_api.TF_GraphImportGraphDefWithResults(graph, data, options.options)
        except tf.errors.OpError:
            return None
    op = graph._create_op_from_tf_operation(c_api.TF_ImportGraphDefResultsReturnOperations(results)[0], False)
    c_api.TF_DeleteImportGraphDefResults(results)
    try:
        return tuple(sizes_of(output.shape) for output in op.outputs)
    except ValueError:  # A negative size.
        return None


class Runner:
    """Runs cases. Each step that may abort has a number, which is left where the parent can read it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.place = mmap.mmap(-1, 16)
        self.aborted: set[tuple[int, int]] = set()
        self.job = self.step = 0

    def may_try(self) -> bool:
        self.step += 1
        self.place[:] = struct.pack("qq", self.job, self.step)
        signal.alarm(20)
        return (self.job, self.step) not in self.aborted

    @contextlib.contextmanager
    def kernel(self, case: Case) -> Iterator[Any]:
        """A function from inputs to the shapes of the outputs, or to None."""
        config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1)
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
        unknown = [Slot(None)] * len(case.slots)  # Feeds are not checked, so any shapes that import will do.
        graph_def = case.graph(unknown if case.imported(unknown) else [Slot(slot.sizes) for slot in case.slots])
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(graph_def, name="")
            outputs = graph.get_operation_by_name(graph_def.node[-1].name).outputs
            fetches = [tf.raw_ops.Shape(input=output)._as_tf_output() for output in outputs]
        inputs = [graph.get_tensor_by_name(f"n{index}:0")._as_tf_output() for index in range(len(case.slots))]

        def run(slots: Slots, fillings: list[str]) -> tuple[Sizes, ...] | None:
            if not self.may_try() or not fetches:
                return None
            try:  # `Session.run` would spend far longer on wording each error.
                feeds = dict(zip(inputs, map(filled, slots, case.dtypes, fillings), strict=True))
                return tuple(tuple(s.tolist()) for s in session._call_tf_sessionrun(None, feeds, fetches, [], None))
            except (tf.errors.OpError, OverflowError, UnicodeDecodeError):
                return None

        with tf.compat.v1.Session(graph=graph, config=config) as session:
            yield run

    def trial(self, case: Case, text: str, inputs: list[Slots], fillings: list[str], rng: random.Random) -> Trial:
        """Where `fillings` is empty, it looks for values that the kernel takes, and leaves them there."""
        calls = list(case.graph([Slot(None)] * len(case.slots)).node[len(case.slots) :])
        trial = Trial(case.call.op, text, case.dtypes, case.producer, calls)
        with contextlib.suppress(ValueError, tf.errors.OpError), self.kernel(case) as run:
            if not fillings:
                guesses = [[filling] * len(case.slots) for filling in FILLINGS]
                guesses += [[rng.choice(FILLINGS[: 2 + i % 3]) for _ in case.slots] for i in range(40)]
                fillings += next((guess for guess in guesses if run(inputs[0], guess)), guesses[0])
            for slots in inputs:
                trial.runs.setdefault(slots, {})
                if shapes := run(slots, fillings):
                    trial.outputs = len(shapes)
                    for view in views(slots, random.Random(f"{self.seed} {slots}")):
                        trial.runs.setdefault(view, {}).setdefault(shapes, slots)
        if trial.outputs:
            trial.imported = {view: imported_shapes(trial, view) for view in trial.runs if self.may_try()}
        return trial

    def trials(self, op: str, arguments: str) -> list[Trial]:
        case, rng = Case(op, arguments), random.Random(f"{self.seed} {op} {arguments}")
        if any(dtype != dtype.base_dtype or dtype in (tf.resource, tf.variant) for dtype in case.dtypes):
            return []
        slots = tuple(map(settled, case.slots))
        others, fillings = variations(slots), list[str]()
        found = [self.trial(case, f"{op}:{arguments}", [slots, *others], fillings, rng)]
        for name, value in other_attrs(case) if found[0].outputs else ():
            changed = copy.copy(case)
            changed.call = copy.deepcopy(case.call)
            changed.call.attrs[name] = value
            inputs = [slots, *rng.sample(others, min(VARIANTS_PER_ATTR, len(others)))]
            if self.may_try():
                found.append(self.trial(changed, f"{op}:{arguments} with {name}={value}", inputs, fillings, rng))
        return [trial for trial in found if trial.outputs]

    def work(self, jobs: list[tuple[str, str]], first: int, results: Any) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        faulthandler.disable()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        for self.job in range(first, len(jobs)):
            self.step = 0
            results.write(pickle.dumps(self.trials(*jobs[self.job]) if self.may_try() else []))
            results.flush()

    def run_all(self, jobs: list[tuple[str, str]]) -> list[Trial]:
        first = 0
        with tempfile.TemporaryFile() as results:
            while True:
                if (child := os.fork()) == 0:
                    try:
                        self.work(jobs, first, results)
                    except Exception as error:
                        print(f"{':'.join(jobs[self.job])}: {error!r}", flush=True)
                        os._exit(1)
                    os._exit(0)
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                if status > 0:
                    raise SystemExit("a case could not be built")
                if status == 0:
                    results.seek(0)
                    return [trial for _ in jobs for trial in pickle.load(results)]
                first, step = struct.unpack("qq", self.place)
                self.aborted.add((first, step))
