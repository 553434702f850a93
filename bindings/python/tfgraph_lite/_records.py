"""What the calls return. Each is a plain object that prints, compares by value and gives its fields to `vars`.

They are not dataclasses, since importing those would take longer than importing this package.
"""

from __future__ import annotations

from types import SimpleNamespace as Record
from typing import Any

from ._native import Model, Node, NodeRef, OnnxModel
from ._values import DType, Shape


class TensorType(Record):
    """What is known of a tensor. Each part is None where it is unknown."""

    dtype: DType | None
    shape: Shape | None


class Edge(Record):
    """An edge, seen from one end.

    `node` is the other end, or None for an input that names no node. `port` is the producer's output: None for a
    control edge, and in a function where the op is unknown. `slot` is its place among the consumer's inputs.
    """

    node: Node | None
    port: int | None
    slot: int
    is_control: bool


class Use(Record):
    """One reading of a `TensorRef`. `node` is None where the tensor is a root, or a result of its function."""

    node: NodeRef | None
    slot: int


class StreamedNode(Record):
    """A node from `iter_nodes`. A tensor among its attrs is only a `TensorType`."""

    name: str
    op: str
    device: str
    inputs: list[str]
    attrs: dict[str, Any]
    function: str | None


class NamedTensor(Record):
    """An input or output. `key` is what its signature calls it. A sparse or composite one has only `components`."""

    name: str | None
    key: str | None
    dtype: DType | None
    shape: Shape | None
    components: list[NamedTensor]


class Signature(Record):
    """A signature's tensors, sorted by key."""

    method_name: str
    inputs: list[NamedTensor]
    outputs: list[NamedTensor]


class TensorTotals(Record):
    """A number of tensors, and what those of known size hold."""

    tensors: int
    elements: int
    bytes: int


class Summary(Record):
    """What `summarize` found.

    `inputs` and `outputs` are guessed from the graph by Polygraphy's rule. The counts include functions, and the most
    frequent op is first. `mismatches` says, by node, which shapes its op cannot take.
    """

    signatures: dict[str, Signature]
    inputs: list[NamedTensor]
    outputs: list[NamedTensor]
    op_counts: dict[str, int]
    constants: TensorTotals
    variables: TensorTotals
    mismatches: dict[str, str]


class Problem(Record):
    """A fault that `check` found. `kind` is a word such as 'missing_input'."""

    kind: str
    function: str | None
    node: str | None
    message: str


class Finding(Record):
    """Something that a model can do besides compute, such as 'read_files'. `argument` is a constant path or address."""

    capability: str
    op: str
    node: str
    function: str | None
    tags: list[str]
    argument: str | None


class Doubt(Record):
    """Something that loaders may read in different ways, or that `audit` could not look at, and where it is."""

    reason: str
    place: str


class Audit(Record):
    """What `audit` found. `verdict` is 'nothing_found', 'findings' or 'inconclusive'; none of them means safe.

    `dormant` has the ops of a spare saver or initializer, which no loader runs.
    `doubts` says why the rest may be incomplete.
    """

    verdict: str
    findings: list[Finding]
    dormant: list[Finding]
    unknown_ops: list[str]
    doubts: list[Doubt]


class CostTotals(Record):
    """What some nodes cost in one run. `macs` are the multiply-accumulates of convolutions and matrix products."""

    nodes: int
    macs: int
    flops: int
    parameters: int
    weight_bytes: int
    activation_bytes: int


class Uncounted(Record):
    """A node that `cost` did not count in full. `reason` is a word such as 'unknown_size'."""

    reason: str
    op: str
    node: str
    function: str | None


class Cost(Record):
    """What `cost` found, the costliest group first.

    `peak_bytes` is the most that activations take at once. `batch_of_one` has the inputs whose unknown first size was
    taken to be 1.
    """

    totals: CostTotals
    by_op: dict[str, CostTotals]
    by_scope: dict[str, CostTotals]
    peak_bytes: int
    peak_node: str | None
    outputs: list[str]
    batch_of_one: list[str]
    uncounted: list[Uncounted]


class ValueChange(Record):
    """How many numbers of a weight differ, and by how much at most."""

    changed: int
    max_absolute: float
    max_relative: float


class UnsupportedOp(Record):
    """An op that a runtime lacks, or lacks for `dtypes`. `count_after_optimize` is None if `optimize` refuses."""

    op: str
    dtypes: list[DType]
    count: int
    example: str
    function: str | None
    count_after_optimize: int | None


class SupportedPart(Record):
    """Tensors between which every op is supported: of the model or, with `after_optimize`, of the optimized graph."""

    inputs: list[str]
    outputs: list[str]
    node_count: int
    after_optimize: bool


class Support(Record):
    """What `find_unsupported` found, the most frequent op first. Only the optimized graph has `added_by_optimize`."""

    unsupported: list[UnsupportedOp]
    added_by_optimize: list[str]
    largest_part: SupportedPart | None
    optimize_refusal: str | None


class Difference(Record):
    """One thing that `diff` found. `kind` is a word such as 'attr_changed'."""

    kind: str
    name: str
    new_name: str | None
    function: str | None
    message: str
    values: ValueChange | None


class CarriedState(Record):
    """A variable that you carry. Feed `input` what `output` was in the last run; unfed, it has the saved value."""

    name: str
    input: str
    output: str


class Frozen(Record):
    """A self-contained GraphDef, and how to run it.

    `inputs` and `outputs` go from a signature's key to a tensor. Run the `initializers` once, and in every run feed
    each tensor of `assets` the path that it gives. `signature` is the key that `to_saved_model` uses.
    """

    model: Model
    inputs: dict[str, str]
    outputs: dict[str, str]
    initializers: list[str]
    assets: dict[str, str]
    state: list[CarriedState]
    signature: str


class Optimized(Frozen):
    """The same, with how often each pass changed a node, and the number of nodes other than constants."""

    changes: dict[str, int]
    ops_before: int
    ops_after: int


class Exported(Record):
    """An ONNX model, and how to run it.

    `inputs` and `outputs` go from a signature's key to a name in the ONNX graph, and `types` from that to text such as
    'float32[batch, 10]'. `op_counts` is by ONNX op, and includes loops and branches.
    """

    model: OnnxModel
    inputs: dict[str, str]
    outputs: dict[str, str]
    state: list[CarriedState]
    types: dict[str, str]
    opset: int
    op_counts: dict[str, int]


class Obstacle(Record):
    """Nodes of one op that have no exact form in ONNX. `opset` is the lowest that would do, if any would."""

    op: str
    count: int
    example: str
    reason: str
    opset: int | None
