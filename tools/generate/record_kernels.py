"""Runs each op that `evaluate` covers on seeded random inputs, and records what TensorFlow gives.

The result is a GraphDef with a node for each case. Its attrs `_inputs` and `_outputs` list the tensors; a case that
TensorFlow refuses has no `_outputs`. Run it with a Python that has TensorFlow.
"""

import argparse
import inspect
import os
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

DEFAULT = Path(__file__).resolve().parents[2] / "tests" / "data" / "kernels.pb"
FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int32", "int64", "int8", "int16", "uint8", "uint16", "uint32", "uint64"]
REALS = FLOATS + INTEGERS
MOVED = ["float32", "int64", "int8", "float16", "bool", "string", "complex128"]
ODD_FLOATS = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, -2.5, 1.0, 6e4, 3e38, 1e-7, 1e-30]

Array: TypeAlias = np.ndarray
Case = dict[str, Any]
chance = random.Random()
pick, between = chance.choice, chance.randint


def rarely() -> bool:
    return chance.random() < 0.08


def flip() -> bool:
    return chance.random() < 0.5


def shape(least: int = 0, most: int = 3) -> list[int]:
    return [0 if rarely() else between(1, 3) for _ in range(between(least, most))]


def element(dtype: tf.DType, is_odd: bool) -> Any:
    if dtype == tf.string:
        return pick([b"", b"a", b"bc", b"\xff\0d"])
    if dtype == tf.bool:
        return flip()
    if dtype.is_integer:
        return pick([dtype.min, dtype.max, 0, max(-1, dtype.min)]) if is_odd else between(max(-9, dtype.min), 9) or 1
    return pick(ODD_FLOATS) if is_odd else chance.uniform(-3, 3)


def tensor(name: str, sizes: list[int], odd: float = 0.15) -> Array:
    dtype = tf.as_dtype(name)
    values = [element(dtype, chance.random() < odd) for _ in range(int(np.prod(sizes)))]
    return np.array(values, dtype.as_numpy_dtype).reshape(sizes)


def moved(sizes: list[int]) -> Array:
    return tensor(pick(MOVED), sizes)


def like(x: Array, sizes: list[int], odd: float = 0.15) -> Array:
    return tensor(tf.as_dtype(x.dtype).name, shape() if chance.random() < 0.03 else sizes, odd)


def ints(values: Any, dtype: str = "int32") -> Array:
    """Now and then with one of them spoiled."""
    array = np.array(values, dtype)
    if array.size and rarely():
        array.flat[chance.randrange(array.size)] += pick([-4, -1, 1, 4])
    return array


def indices(sizes: list[int], bound: int) -> Array:
    return ints(np.reshape([chance.randrange(max(bound, 1)) for _ in range(int(np.prod(sizes)))], sizes))


def axis(rank: int) -> int:
    return between(-rank, rank - 1) if rank else 0


def part_of(sizes: list[int]) -> list[int]:
    """A shape that broadcasts to `sizes`."""
    return [pick([1, size, size]) for size in sizes[pick([0, between(0, len(sizes))]) :]]


def changed(sizes: list[int], place: int, size: int) -> list[int]:
    return [size if i == place % len(sizes) else old for i, old in enumerate(sizes)]


def dtype_for(op: str, dtypes: list[str] = REALS) -> str:
    attr = next(attr for attr in op_def_registry.get(op).attr if attr.name == "T")
    allowed = [tf.as_dtype(dtype).name for dtype in attr.allowed_values.list.type]
    return pick([dtype for dtype in dtypes if dtype in allowed or not allowed])


def input_names(op: str) -> list[str]:
    """As Python spells them."""
    names = list(inspect.signature(getattr(tf.raw_ops, op)).parameters)
    return names[: len(op_def_registry.get(op).input_arg)]


def named(op: str, *inputs: Any, **attrs: Any) -> Case:
    """Inputs that the op does not take are dropped, so that related ops can share a family."""
    return dict(zip(input_names(op), inputs, strict=False)) | attrs


def elementwise(op: str, s: list[int]) -> Case:
    dtypes = (
        REALS + ["bool", "string"] if op in ("Equal", "NotEqual") else FLOATS if op in ONLY_FLOATS.split() else REALS
    )
    x = tensor("bool" if op.startswith("Logical") else dtype_for(op, dtypes), part_of(s) if flip() else [5])
    return named(op, x, like(x, part_of(s) if x.shape != (5,) else [5]))


def cast(op: str, s: list[int]) -> Case:
    source, target = pick(REALS + FLOATS + ["bool"]), pick(REALS + FLOATS + ["bool"])
    x = tensor(source, [4])
    return named(op, abs(x) if source in FLOATS and target[0] == "u" else x, DstT=tf.as_dtype(target))


def reduction(op: str, s: list[int]) -> Case:
    x = tensor("bool" if op in ("All", "Any") else pick(REALS), s, 0.03)
    axes = [pick([i, i - len(s)]) for i in range(len(s)) if flip()]
    return named(op, x, ints(axes[0] if len(axes) == 1 and flip() else axes), keep_dims=flip())


def strided_slice(op: str, s: list[int]) -> Case:
    count = between(1, max(len(s), 1))
    begin, end = ([between(-4, 4) for _ in range(count)] for _ in range(2))
    masks = {f"{name}_mask": chance.getrandbits(count) for name in ("begin", "end")}
    masks |= {
        f"{name}_mask": pick([0, 0, 1 << between(0, count - 1)]) for name in ("ellipsis", "new_axis", "shrink_axis")
    }
    return named(op, moved(s), ints(begin) // 2, ints(end), ints([pick([1, 1, 2, -1, -2]) for _ in begin]), **masks)


def slice_(op: str, s: list[int]) -> Case:
    begin = [between(0, size // 2) for size in s]
    return named(
        op, moved(s), ints(begin), ints([pick([-1, between(0, n - b)]) for n, b in zip(s, begin, strict=True)])
    )


def concat(op: str, s: list[int]) -> Case:
    x, along = moved(s + [2]), axis(len(s) + 1)
    parts = [x] + [like(x, changed(s + [2], along, between(0, 2))) for _ in range(between(1, 2))]
    if op == "ConcatOffset":
        return named(op, ints(along), [ints(part.shape) for part in parts])
    return named(op, ints(along), parts) if op == "Concat" else named(op, parts, ints(along))


def split(op: str, s: list[int]) -> Case:
    along = axis(len(s) + 1)
    x = moved(changed(s + [1], along, 4))
    if op == "Split":
        return named(op, ints(along), x, num_split=pick([1, 2, 2, 4, 3]))
    if op == "Unpack":
        return named(op, x, num=3 if rarely() else 4, axis=along)
    return named(op, x, ints(pick([[1, 0, 3], [1, -1, 1], [2, 2, -1]]), "int64"), ints(along), num_split=3)


def gather(op: str, s: list[int]) -> Case:
    s = s + [3]
    along = between(0, len(s) - 1) if op == "GatherV2" else 0
    batch = pick([0, between(0, along)])
    attrs = {"batch_dims": batch} if op == "GatherV2" else {}
    return named(op, moved(s), indices(s[:batch] + shape(0, 2), s[along]), ints(along), **attrs)


def gather_nd(op: str, s: list[int]) -> Case:
    s, depth = s + [2], between(0, len(s) + 1)
    return named(op, moved(s), indices(shape(0, 2) + [depth], min(s[:depth], default=1)))


def stitch(op: str, s: list[int]) -> Case:
    order, x = chance.sample(range(5), 5), moved(s[:1])
    return named(op, [ints(order[0]), np.int32(order[1:]).reshape(2, 2)], [x, like(x, [2, 2] + s[:1])])


def sparse_to_dense(op: str, s: list[int]) -> Case:
    places, x = sorted(chance.sample(range(6), 3)), tensor(pick(MOVED[:-1]), pick([[], [3]]))
    return named(op, ints([divmod(i, 3) for i in places]), ints([2, 3]), x, like(x, []), validate_indices=flip())


def pad(op: str, s: list[int]) -> Case:
    x, attrs = moved(s), {"mode": pick(["REFLECT", "SYMMETRIC"])} if op == "MirrorPad" else {}
    return named(
        op, x, ints(np.reshape([between(0, min(n, 1)) for n in s for _ in "ab"], [-1, 2])), like(x, []), **attrs
    )


def blocks(op: str, s: list[int]) -> Case:
    block, amounts = pick([[2], [1, 2], [2, 2]]), pick([[0, 0], [1, 1], [0, 2]])
    sizes = [1 if op == "SpaceToBatchND" else 4] + [2] * len(block) + s[:1]
    return named(op, tensor(pick(["float32", "int8"]), sizes), ints(block), ints([amounts] * len(block)))


def select(op: str, s: list[int]) -> Case:
    if op == "Select":
        return named(op, tensor("bool", pick([[], s[:1], s])), x := moved(s), like(x, s))
    return named(op, tensor("bool", part_of(s)), x := moved(part_of(s)), like(x, part_of(s)))


def mat_mul(op: str, s: list[int]) -> Case:
    (m, k, n), first, second = shape(3, 3), flip(), flip()
    batches = [[] if op == "MatMul" else s[:2] if op == "BatchMatMul" else part_of(s[:2]) for _ in "ab"]
    x = tensor(pick(FLOATS + ["int32", "int64"]), batches[0] + ([k, m] if first else [m, k]), 0)
    keys = ("transpose_a", "transpose_b") if op == "MatMul" else ("adj_x", "adj_y")
    return named(op, x, like(x, batches[1] + ([n, k] if second else [k, n]), 0), **{keys[0]: first, keys[1]: second})


def range_(op: str, s: list[int]) -> Case:
    dtype = pick(["float32", "float64"] + (["int32", "int64"] if op == "Range" else []))
    start, limit = tensor(dtype, [], 0), tensor(dtype, [], 0)
    if op == "LinSpace":
        return named(op, start, limit, ints(between(1, 7)))
    step = pick([1, 2, 3] if dtype[0] == "i" else [0.3, 0.7, 1]) * (0 if rarely() else -1 if limit < start else 1)
    return named(op, start, limit, np.array(-step if rarely() else step, dtype))


def repeating(dtypes: list[str], sizes: list[int]) -> Array:
    return np.random.default_rng(between(0, 999)).choice(tensor(pick(dtypes), [4], 0.05), sizes)


def clip(op: str, s: list[int]) -> Case:
    x = tensor(pick(FLOATS + ["int32", "uint8"]), s, 0.03)
    return named(op, x, np.full(pick([[], s]), 1, x.dtype), np.full(pick([[], s]), 2, x.dtype))


def bias_add(op: str, s: list[int]) -> Case:
    x, layout = tensor(pick(REALS), s + [2]), pick(["NHWC", "NCHW"])
    return named(op, x, like(x, [x.shape[1 if layout == "NCHW" and s else -1]]), data_format=layout)


def index_dtype() -> tf.DType:
    return pick([tf.int32, tf.int64])


ONLY_FLOATS = """Acos Acosh Asin Asinh Atan Atan2 Atanh Ceil Cos Cosh DivNoNan Elu Erf Erfc Exp Expm1 Floor Inv IsFinite
    IsInf IsNan Log Log1p MulNoNan RealDiv Reciprocal Rint Round Rsqrt Selu Sigmoid Sin Sinh Softplus Softsign Sqrt
    Tan Tanh Xdivy Xlog1py Xlogy"""
FAMILIES: dict[str, Callable[[str, list[int]], Case]] = {
    ONLY_FLOATS: elementwise,
    """Abs Add AddV2 BitwiseAnd BitwiseOr BitwiseXor Div Equal FloorDiv FloorMod Greater GreaterEqual Invert LeftShift
    Less LessEqual LogicalAnd LogicalNot LogicalOr Maximum Minimum Mod Mul Neg NotEqual Pow Relu Relu6 RightShift
    Sign Square SquaredDifference Sub TruncateDiv TruncateMod""": elementwise,
    "Cast " * 8: cast,
    "LeakyRelu": lambda op, s: named(op, tensor(pick(FLOATS), s), alpha=pick([0.2, 1.5])),
    "AddN": lambda op, s: named(op, [x := tensor(pick(REALS), s)] + [like(x, s) for _ in range(between(0, 2))]),
    "BiasAdd": bias_add,
    "ClipByValue": clip,
    "Select SelectV2": select,
    "Identity Rank Snapshot StopGradient ZerosLike": lambda op, s: named(op, moved(s)),
    "OnesLike Where": lambda op, s: named(op, tensor(pick(REALS + ["bool"]), s, 0.4)),
    "Shape Size": lambda op, s: named(op, moved(s), out_type=index_dtype()),
    "IdentityN ShapeN": lambda op, s: named(op, [x := moved(s), like(x, shape())]),
    "EnsureShape": lambda op, s: named(op, moved(s), shape=[pick([n, n, n, None, 2]) for n in s]),
    "Reshape": lambda op, s: named(op, moved(s), ints(pick([s[::-1], [-1], s[1:] + [-1], [1] + s]))),
    "ExpandDims": lambda op, s: named(op, moved(s), ints(axis(len(s) + 1))),
    "Squeeze": lambda op, s: named(op, moved([1] + s + [1]), axis=pick([[], [0], [-1, 0], [1]])),
    "Bitcast": lambda op, s: named(op, tensor(pick(INTEGERS), s[:1] + [2]), type=tf.as_dtype(pick(INTEGERS))),
    "BroadcastArgs BroadcastGradientArgs": lambda op, s: named(op, ints(part_of(s)), ints(part_of(s))),
    "InvertPermutation": lambda op, s: named(op, ints(chance.sample(range(4), 4))),
    "Fill": lambda op, s: named(op, ints(s), moved([])),
    "BroadcastTo": lambda op, s: named(op, moved(part_of(s)), ints(s)),
    "Transpose " * 2: lambda op, s: named(op, moved(s), ints(chance.sample(range(len(s)), len(s)))),
    "Concat ConcatOffset ConcatV2": concat,
    "Pack": lambda op, s: named(op, [x := moved(s), like(x, s)], axis=axis(len(s) + 1)),
    "Tile": lambda op, s: named(op, moved(s[:2]), ints([between(1, 2) for _ in s[:2]])),
    "MirrorPad Pad PadV2": pad,
    "ReverseV2": lambda op, s: named(op, moved(s), ints([i - len(s) for i in range(len(s)) if flip()])),
    "Roll": lambda op, s: named(op, moved(s), ints([between(-5, 5), 1]), ints([axis(len(s)), axis(len(s))])),
    "BatchToSpaceND SpaceToBatchND": blocks,
    "Slice": slice_,
    "StridedSlice " * 4: strided_slice,
    "Split SplitV Unpack": split,
    "Gather GatherV2 GatherV2": gather,
    "GatherNd": gather_nd,
    "DynamicStitch ParallelDynamicStitch": stitch,
    "DynamicPartition": lambda op, s: named(op, moved(s), indices(s[: between(0, 2)], 3), num_partitions=3),
    "SparseToDense": sparse_to_dense,
    "OneHot": lambda op, s: named(op, indices(s[:2], 4), ints(3), x := moved([]), like(x, []), axis=between(-1, 1)),
    "All Any Max Mean Min Prod Sum": reduction,
    "ArgMax ArgMin": lambda op, s: named(op, repeating(REALS, s + [3]), ints(axis(len(s))), output_type=index_dtype()),
    "Cumprod Cumsum": lambda op, s: named(
        op, tensor(pick(REALS), s + [2]), ints(axis(len(s))), exclusive=flip(), reverse=flip()
    ),
    "UnsortedSegmentSum": lambda op, s: named(op, tensor(pick(REALS), s + [2]), indices((s + [2])[:1], 3), ints(3)),
    "LogSoftmax Softmax": lambda op, s: named(op, tensor(pick(FLOATS), s, 0)),
    "LinSpace Range Range": range_,
    "Unique UniqueWithCounts": lambda op, s: named(op, repeating(MOVED[:-1], [between(0, 6)]), out_idx=index_dtype()),
    "ListDiff": lambda op, s: named(op, x := repeating(["int32", "float32", "string"], [5]), x[: between(0, 2)]),
    "TopKV2": lambda op, s: named(op, repeating(REALS, s[:1] + [5]), ints(between(0, 5))),
    "BatchMatMul BatchMatMulV2 MatMul": mat_mul,
    "MatrixBandPart": lambda op, s: named(
        op, tensor(pick(REALS), shape(2)), ints(between(-1, 1)), ints(between(-1, 1))
    ),
    "MatrixDiag MatrixDiagV2 MatrixDiagV3": lambda op, s: named(
        op, x := tensor(pick(REALS), s[:2]), *np.int32([0, -1, -1]), like(x, [])
    ),
    "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3": lambda op, s: named(
        op,
        x := tensor(pick(REALS), s[:1] + [between(2, 3), between(2, 3)]),
        like(x, s[:1] + [min(x.shape[-2:])]),
        np.int32(0),
    ),
    "AsString": lambda op, s: named(op, tensor(pick(["int8", "int32", "int64", "bool"]), s)),
    "StringJoin": lambda op, s: named(
        op, [tensor("string", pick([[], s])) for _ in range(3)], separator=pick(["", ", "])
    ),
}


def add_tensor(tensors: Any, value: Any) -> None:
    array = np.asarray(value, object) if isinstance(value, bytes) else np.asarray(value)
    proto = tensors.add(
        dtype=tf.as_dtype(array.dtype).as_datatype_enum, tensor_shape=tf.TensorShape(array.shape).as_proto()
    )
    if array.dtype == object:
        proto.string_val.extend(array.flat)
    else:
        proto.tensor_content = array.tobytes()


def set_attr(attr: Any, key: str, value: Any) -> None:
    if key == "shape":
        attr.shape.CopyFrom(tf.TensorShape(value).as_proto())
    elif isinstance(value, list):
        attr.list.i.extend(value)
    elif isinstance(value, tf.DType):
        attr.type = value.as_datatype_enum
    elif isinstance(value, str):
        attr.s = value.encode()
    else:
        setattr(attr, {bool: "b", int: "i", float: "f"}[type(value)], value)


def record(graph: tf.compat.v1.GraphDef, op: str, case: Case) -> None:
    node = graph.node.add(name=str(len(graph.node)), op=op)
    inputs = input_names(op)
    for key, value in case.items():
        if key in inputs:
            for each in value if isinstance(value, list) else [value]:
                add_tensor(node.attr["_inputs"].list.tensor, each)
            case[key] = [tf.constant(each) for each in value] if isinstance(value, list) else tf.constant(value)
        else:
            name = "squeeze_dims" if op == "Squeeze" else key
            set_attr(node.attr[name], name, value)
    try:
        outputs = getattr(tf.raw_ops, op)(**case)
    except tf.errors.OpError:
        return
    for output in tf.nest.flatten(outputs):
        add_tensor(node.attr["_outputs"].list.tensor, output.numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=10, help="for each op")
    parser.add_argument("--out", type=Path, default=DEFAULT)
    arguments = parser.parse_args()
    np.seterr(all="ignore")
    graph = tf.compat.v1.GraphDef()
    for ops, family in FAMILIES.items():
        for place, op in enumerate(ops.split()):
            chance.seed(f"{op} {ops.split()[:place].count(op)}")
            for _ in range(arguments.cases):
                record(graph, op, family(op, shape()))
    arguments.out.write_bytes(graph.SerializeToString(deterministic=True))


if __name__ == "__main__":
    main()
