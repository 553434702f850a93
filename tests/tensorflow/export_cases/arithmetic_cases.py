"""Arithmetic, activations, comparison and logic."""

from typing import Any

import numpy as np
import tensorflow as tf

from .drawing import ANY, FLOATS, INDICES, INTEGERS, NUMBERS, SIGNED, Draw, case, for_each, raw
from .operands import broadcasting, extremes, fed, may_refuse, tensor


def apply(ops: str, *operands: tf.Tensor) -> list[tf.Tensor]:
    return [getattr(raw, op).__wrapped__(*operands) for op in ops.split()]


def wide(d: Draw, dtype: tf.DType) -> tf.Tensor:
    return fed(d, extremes(d, dtype, d.one_of(d.shape(), [40])), dtype)


def pair(d: Draw, dtype: tf.DType, divides: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
    shape = d.one_of(d.shape(), [60])
    a, b = extremes(d, dtype, shape), extremes(d, dtype, broadcasting(d, shape))
    if divides and dtype.is_integer:
        b = np.where(b == 0, 3, b)
    if d.chance(0.2):
        return tensor(d, dtype, shape), d.operand(b, dtype)
    return (d.operand(a, dtype), fed(d, b, dtype)) if d.chance(0.3) else (fed(d, a, dtype), d.operand(b, dtype))


@case
def roundings(d: Draw) -> Any:
    x = wide(d, d.one_of(*FLOATS))
    return apply("Ceil Floor Rint Round IsNan IsInf IsFinite", x) + apply("Rint Round", tf.round(x * 2) / 2)


@case
def powers_and_logarithms(d: Draw) -> Any:
    return apply("Exp Expm1 Log Log1p Sqrt Rsqrt Inv Reciprocal", wide(d, d.one_of(*FLOATS)))


@case
def circular_functions(d: Draw) -> Any:
    d.tolerance = 10  # Tan is steep.
    return apply("Sin Cos Tan", wide(d, d.one_of(*FLOATS)))


@case
def hyperbolic_functions(d: Draw) -> Any:
    return apply("Sinh Cosh Tanh Asinh Acosh Atanh", wide(d, d.one_of(tf.float32, tf.float64)))


@case
def functions_of_float32(d: Draw) -> Any:
    """The Erf of NaN is left out, which in ONNX Runtime is 1."""
    x = wide(d, tf.float32)
    number = tf.where(tf.math.is_nan(x), 0.0, x)
    return apply("Asin Acos Atan", x), apply("Erf Erfc", number), apply("Atan2", *pair(d, tf.float32))


@case
def far_from_one(d: Draw) -> Any:
    """Each result is scaled, so that all of its digits count."""
    dtype = d.one_of(tf.float32, tf.float64)
    x, far = d.input(dtype, [20]), d.input(tf.float32, [20], 1, 8)
    huge, steep = (1e30, 20) if dtype == tf.float32 else (1e300, 177.6)
    return (
        [y * 1e9 for y in apply("Expm1 Log1p Sinh Asinh Atanh", x * 1e-9)],
        apply("Log1p Asinh Acosh", x * huge),
        [tf.math.log(abs(y) + 1) for y in apply("Sinh Cosh Expm1", x * steep)],
        tf.math.log(raw.Erfc(x=far)),
    )


@case
def signs(d: Draw) -> Any:
    return apply("Abs Neg Sign Square", wide(d, d.one_of(*FLOATS, *SIGNED)))


@case
def activations(d: Draw) -> Any:
    dtype = d.one_of(*FLOATS)
    x = wide(d, dtype) if d.chance() else tensor(d, dtype, d.shape(0, 4))
    leaky = raw.LeakyRelu(features=x, alpha=d.one_of(0.2, -1.5, 3.0))
    return [*apply("Relu Relu6 Elu Selu Sigmoid Softplus Softsign", x), leaky]


@case
def activations_of_integers(d: Draw) -> Any:
    return apply("Relu Relu6", wide(d, d.one_of(*INTEGERS)))


@case
def gradients(d: Draw) -> Any:
    dtype, shape = d.one_of(*FLOATS), d.shape()
    return apply("ReluGrad SigmoidGrad TanhGrad", tensor(d, dtype, shape), tensor(d, dtype, shape))


@case
def sums_and_products(d: Draw) -> Any:
    return apply("AddV2 Sub Mul Maximum Minimum", *pair(d, d.one_of(*NUMBERS)))


@case
def older_sums(d: Draw) -> Any:
    return apply("Add SquaredDifference", *pair(d, d.one_of(*FLOATS, *INDICES)))


@case
def joined_strings(d: Draw) -> Any:
    return apply("Add", *pair(d, tf.string))


@case
def many_terms(d: Draw) -> Any:
    dtype, shape = d.one_of(*NUMBERS), d.shape()
    terms = [tensor(d, dtype, shape) for _ in range(d.number(1, 4))]
    return raw.AddN(inputs=terms), raw.AccumulateNV2(inputs=terms, shape=shape)


@for_each("Div FloorDiv FloorMod TruncateDiv Mod TruncateMod")
def division_of_integers(d: Draw, op: str) -> Any:
    return apply(op, *pair(d, d.one_of(*(INDICES if op in ("Mod", "TruncateMod") else INTEGERS)), divides=True))


@case
def division_of_floats(d: Draw) -> Any:
    return apply(
        "Div RealDiv FloorDiv FloorMod TruncateDiv Mod TruncateMod", *pair(d, d.one_of(tf.float32, tf.float64))
    )


@case
def guarded_by_zero(d: Draw) -> Any:
    return apply("DivNoNan MulNoNan Xdivy Xlogy Xlog1py", *pair(d, d.one_of(*FLOATS)))


@case
def arithmetic_on_sizes(d: Draw) -> Any:
    sizes = tf.shape(d.input(tf.float32, d.shape(1, 4))) * d.number(-3, 3) - d.number(0, 5)
    other = d.operand(d.one_of(-3, -1, 1, 2, 2**31 - 1), tf.int32)
    results = apply("AddV2 Mul Div FloorDiv FloorMod TruncateMod Maximum Less Equal", sizes, other)
    return [tf.cast(y, tf.int64) for y in (*results, -sizes, abs(sizes), tf.reduce_prod(sizes))]


@case
def power_of_floats(d: Draw) -> Any:
    a, b = pair(d, d.one_of(*FLOATS))
    return a**b, a ** d.one_of(2.0, 3.0, 0.5, -1.0, 0.0)


@case
def power_of_integers(d: Draw) -> Any:
    dtype, shape = d.one_of(*SIGNED), d.shape()
    return tensor(d, dtype, shape) ** d.operand(d.values(dtype, broadcasting(d, shape), 0, d.one_of(3, 70)))


@case
def clipping(d: Draw) -> Any:
    dtype, shape = d.one_of(*NUMBERS), d.shape()
    bounds = d.one_of([], shape)
    low, high = d.values(dtype, bounds, -4, 1), d.values(dtype, bounds, 1, 4)
    return apply("ClipByValue", fed(d, extremes(d, dtype, shape), dtype), d.operand(low), d.operand(high))


@case
def cross_product(d: Draw) -> Any:
    dtype, shape = d.one_of(*NUMBERS), [*d.shape(), 3]
    return apply("Cross", tensor(d, dtype, shape), tensor(d, dtype, shape))


@case
def casts(d: Draw) -> Any:
    """A float that the integer dtype cannot hold is left out: TensorFlow does not define the result."""
    dtype = d.one_of(*NUMBERS, tf.bool)
    x = wide(d, dtype)
    fitting = d.input(dtype, d.shape(), -0.9, 100) if dtype.is_floating else x
    short = tf.cast(tf.cast(x, tf.bfloat16), tf.float32)
    return [tf.cast(x, to) for to in (*FLOATS, tf.bool)], [tf.cast(fitting, to) for to in INTEGERS], short


@case
def bitcasts(d: Draw) -> Any:
    source, target = d.one_of(*INTEGERS), d.one_of(*INTEGERS)
    shape = d.shape() + ([target.size // source.size] if target.size > source.size else [])
    return tf.bitcast(d.feed(extremes(d, source, shape), fixed=[-1]), target)


@case
def bits(d: Draw) -> Any:
    return apply("BitwiseAnd BitwiseOr BitwiseXor", *pair(d, d.one_of(*INTEGERS)))


@case
def shifts(d: Draw) -> Any:
    dtype = d.one_of(*INTEGERS)
    x, by = d.feed(extremes(d, dtype, [30])), d.operand(d.values(dtype, d.one_of([], [30]), -3, 70))
    if dtype == tf.int64:
        by = by + d.feed(d.values(dtype, [30], -2, 2) * 2**31)
    return apply("LeftShift RightShift", x, by) + apply("Invert", x)


@case
def orderings(d: Draw) -> Any:
    return apply("Less LessEqual Greater GreaterEqual", *pair(d, d.one_of(*NUMBERS)))


@case
def equality(d: Draw) -> Any:
    return apply("Equal NotEqual", *pair(d, d.one_of(*ANY, tf.string, tf.string)))


@case
def near_equality(d: Draw) -> Any:
    a, b = (d.feed(extremes(d, tf.float32, [30])) for _ in range(2))
    return raw.ApproximateEqual(x=a, y=b, tolerance=d.one_of(1e-5, 1.0))


@case
def logic(d: Draw) -> Any:
    a, b = pair(d, tf.bool)
    return apply("LogicalAnd LogicalOr", a, b) + apply("LogicalNot", a)


@case
def selection(d: Draw) -> Any:
    dtype, shape = d.one_of(*ANY), d.shape()
    a, b = fed(d, extremes(d, dtype, shape), dtype), tensor(d, dtype, shape)
    rows, each = tensor(d, tf.bool, d.one_of([], shape[:1], shape)), tensor(d, tf.bool, broadcasting(d, shape))
    return apply("Select", rows, a, b) + apply("SelectV2", each, a, d.operand(d.values(dtype, []), dtype))


@case
def truncating_cast(d: Draw) -> Any:
    dtype = d.one_of(*FLOATS)
    if dtype == tf.float16:
        may_refuse(d, "truncates")
    return raw.Cast(x=wide(d, tf.float32), DstT=dtype, Truncate=True)
