"""Matrix products and diagonals."""

from typing import Any

import tensorflow as tf

from .drawing import FLOATS, INDICES, NUMBERS, Draw, case, for_each, raw
from .operands import broadcasting, indices, may_refuse, tensor


@for_each("MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3")
def product(d: Draw, op: str) -> Any:
    """ONNX Runtime cannot broadcast a batch of 1 to one of 0, so that is left out."""
    (rows, inner, columns), dtype = d.shape(3, 3), d.one_of(*FLOATS, *INDICES)
    flips_a, flips_b, batch = d.chance(), d.chance(), [] if op == "MatMul" else d.shape(0, 2)
    leads = [broadcasting(d, batch) if "V" in op and 0 not in batch else batch for _ in range(2)]
    a = tensor(d, dtype, leads[0] + ([inner, rows] if flips_a else [rows, inner]), needs_rank=flips_a)
    shape = leads[1] + ([columns, inner] if flips_b else [inner, columns])
    b = tensor(d, dtype, shape, needs_rank=flips_b) if d.chance() else tf.constant(d.values(dtype, shape))
    if op == "MatMul":
        return raw.MatMul(a=a, b=b, transpose_a=flips_a, transpose_b=flips_b)
    return getattr(raw, op)(x=a, y=b, adj_x=flips_a, adj_y=flips_b, **({"Tout": dtype} if "V3" in op else {}))


@case
def product_of_bytes(d: Draw) -> Any:
    a, b = d.input(tf.int8, [2, 3, 4], -128, 127), d.input(tf.int8, [4, 2], -128, 127)
    return raw.BatchMatMulV3(x=a, y=b, Tout=tf.int32)


@case
def dense_after_convolution(d: Draw) -> Any:
    x = tf.nn.conv2d(d.input(tf.float32, [2, 4, 5, 3], fixed=[1, 2, 3]), d.weights(2, 2, 3, 2), 1, "VALID")
    d.ops = {"Transpose": 1, "Gemm": 1}  # That of the input.
    rows = tf.reshape(tf.nn.relu(x), d.one_of([-1, 24], [tf.shape(x)[0], -1]))
    return tf.matmul(rows, d.weights(24, 3)) + d.weights(3)


def shapes_for(d: Draw, equation: str, may_be_empty: bool = True) -> list[list[int]]:
    labels = sorted(set(equation) - set(".,->"))
    sizes = dict(zip(labels, d.shape(len(labels), len(labels), may_be_empty), strict=True))
    batch, shapes = d.shape(0, 2, may_be_empty), []
    for term in equation.split("->")[0].replace("...", ".").split(","):
        shapes.append([size for label in term for size in (broadcasting(d, batch) if label == "." else [sizes[label]])])
    return shapes


@case
def einsum_with_a_kernel(d: Draw) -> Any:
    equations = "abc,cd->abd abc,cde->abde abcd,cde->abe ...b,bc->...c aB,cB->ca a,ab->b ab,b->a a,b->ab abc,dbe->eacd"
    equation = d.one_of(*equations.split())
    shape, kernel = shapes_for(d, equation, may_be_empty=False)
    inputs, d.ops = [d.input(tf.float32, shape), d.weights(*kernel)], {"Einsum": 0, "MatMul": 1}
    if d.chance(0.3):
        first, second, result = equation.replace("->", ",").split(",")
        inputs, equation = inputs[::-1], f"{second},{first}->{result}"
    return raw.Einsum(inputs=inputs, equation=equation)


@case
def einsum(d: Draw) -> Any:
    equations = (
        "aecd,abcd->acbe acbe,aecd->abcd ...ij,...jk->...ik i...,i...->... ij,ij-> ii->i ii-> ijk->kj ,a->a iij,jK->K "
        "a...b->b... ab,cd->ad i->ii"
    )
    equation, dtype = d.one_of(*equations.split()), d.one_of(*FLOATS, *INDICES)
    if equation == "i->ii":
        may_refuse(d, "repeats a label")
    inputs = [tensor(d, dtype, shape, equation.count("...") > 2) for shape in shapes_for(d, equation)]
    return raw.Einsum(inputs=inputs, equation=equation)


@case
def determinant(d: Draw) -> Any:
    size, d.tolerance = d.number(1, 4), 10
    return raw.MatrixDeterminant(input=tensor(d, tf.float32, [*d.shape(0, 2), size, size]))


@case
def band(d: Draw) -> Any:
    shape, dtype = d.shape(2, 4), d.one_of(*INDICES)
    lower, upper = (indices(d, d.number(-1, size), dtype) for size in shape[-2:])
    return raw.MatrixBandPart(input=tensor(d, d.one_of(*NUMBERS, tf.bool), shape), num_lower=lower, num_upper=upper)


@case
def diagonals_of_tensors(d: Draw) -> Any:
    shape, dtype = d.shape(1, 2), d.one_of(*FLOATS, *INDICES)
    x, square = tensor(d, dtype, shape), tensor(d, dtype, shape * 2, needs_rank=True)
    return raw.Diag(diagonal=x), raw.DiagPart(input=square)


@case
def making_diagonals(d: Draw) -> Any:
    shape, dtype, k = d.shape(1, 3), d.one_of(*NUMBERS, tf.bool), d.number(-2, 2)
    shape[-1] = max(shape[-1], 1)
    x = tensor(d, dtype, shape)
    rows, columns = (d.one_of(-1, shape[-1] + max(away, 0) + d.number(0, 1)) for away in (-k, k))
    given = {"k": d.one_of(k, [k, k]), "num_rows": rows, "num_cols": columns, "padding_value": d.input(dtype, [])}
    return raw.MatrixDiag(diagonal=x), raw.MatrixDiagV2(diagonal=x, **given), raw.MatrixDiagV3(diagonal=x, **given)


@case
def taking_and_setting_diagonals(d: Draw) -> Any:
    shape, dtype = d.shape(2, 4), d.one_of(*NUMBERS, tf.bool)
    rows, columns = shape[-2:]
    x, k = tensor(d, dtype, shape, needs_rank=True), d.number(1 - rows, columns - 1) if rows * columns else 0
    main, other = (tensor(d, dtype, [*shape[:-2], min(rows + min(n, 0), columns - max(n, 0))]) for n in (0, k))
    return (
        raw.MatrixDiagPart(input=x),
        [op(input=x, k=k, padding_value=tf.zeros([], dtype)) for op in (raw.MatrixDiagPartV2, raw.MatrixDiagPartV3)],
        raw.MatrixSetDiag(input=x, diagonal=main),
        [op(input=x, diagonal=other, k=k) for op in (raw.MatrixSetDiagV2, raw.MatrixSetDiagV3)],
    )
