"""Small graphs for each pass of optimize, and the ops that each must be left with. check_optimizing.py runs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from tensorflow import Tensor

v1, raw = tf.compat.v1, tf.raw_ops
IMAGE, ROWS, TOKENS = [2, 3, 3, 2], [None, 2], [None, None, 2]


@dataclass
class Case:
    """`ops` are those left at the top level and in functions, in any order, without constants and the input."""

    name: str
    ops: str
    shape: Sequence[int | None] | None
    build: Callable[[Tensor], Tensor]
    dtype: tf.DType = tf.float32
    has_switches: bool = False


def weights(*shape: int, dtype: type = np.float32) -> Tensor:
    """From 0.5 to 1.5, and others for each constant of a graph."""
    return tf.constant(np.random.default_rng(v1.get_default_graph().version).uniform(0.5, 1.5, shape).astype(dtype))


def conv(x: Tensor, kernel: Tensor | None = None, layout: str = "NHWC") -> Tensor:
    kernel = weights(2, 2, 2, 3, dtype=x.dtype.as_numpy_dtype) if kernel is None else kernel
    return raw.Conv2D(input=x, filter=kernel, strides=[1] * 4, padding="SAME", data_format=layout)


def norms(x: Tensor, channels: int = 3, layout: str = "NHWC", training: bool = False) -> Sequence[Tensor]:
    scale, offset, mean, variance = (weights(channels) for _ in range(4))
    return raw.FusedBatchNormV3(
        x=x, scale=scale, offset=offset, mean=mean, variance=variance, data_format=layout, is_training=training
    )


def norm(x: Tensor, channels: int = 3, layout: str = "NHWC") -> Tensor:
    return norms(x, channels, layout)[0]


def spelled_norm(x: Tensor, *shape: int) -> Tensor:
    return tf.nn.batch_normalization(x, weights(*shape), weights(*shape), weights(*shape), weights(*shape), 0.01)


def twice(build: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return build(x) - 2 * build(x)


def both(first: Callable[[Tensor], Tensor], second: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return first(x) + second(x)


def after(awaited: object, build: Callable[[], Tensor]) -> Tensor:
    with tf.control_dependencies([awaited]):
        return build()


def check(x: Tensor) -> tf.Operation:
    return raw.Assert(condition=tf.reduce_all(x > -9), data=[x])


def shared_kernel(x: Tensor) -> Tensor:
    kernel = weights(2, 2, 2, 3)
    return tf.add_n([norm(conv(x, kernel)), norm(conv(-x, kernel)), conv(tf.abs(x), kernel)])


def mean_is_read(x: Tensor) -> Tensor:
    outputs = norms(conv(x))
    return outputs[0] + outputs[1]


def dense_twice(x: Tensor) -> Tensor:
    values = np.linspace(0, 1, 200, dtype=np.float32).reshape(2, 100)
    last_differs = np.where(values == 1, np.float32(2), values)
    return tf.add_n([x @ tf.constant(kernel) for kernel in (values, last_differs, values)])


def stacked_in_loop(x: Tensor) -> Tensor:
    rows = raw.TensorListReserve(element_shape=[-1, 2], num_elements=3, element_dtype=tf.float32)

    def step(i: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        return i + 1, raw.TensorListSetItem(input_handle=rows, index=i, item=x)

    rows = tf.while_loop(lambda i, _: i < 2, step, (0, rows))[1]
    return raw.TensorListStack(input_handle=rows, element_shape=[-1, 2], element_dtype=tf.float32)


def loop(x: Tensor) -> Tensor:
    def step(i: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        return i + 1, tf.tanh((h @ weights(2, 2)) * tf.sqrt(weights(2)) * 1.0)

    return tf.while_loop(lambda i, _: i < 3, step, (0, x))[1]


def gated_loop(x: Tensor) -> Tensor:
    def step(i: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        return i + 1, 1 - tf.tanh(tf.nn.bias_add(h @ weights(2, 2) + h, weights(2)))

    return tf.while_loop(lambda i, _: i < 2, step, (0, x))[1]


def uniform(x: Tensor) -> Tensor:
    return tf.random.uniform(tf.shape(x))


def depthwise(x: Tensor) -> Tensor:
    return v1.nn.depthwise_conv2d_native(x, weights(2, 2, 2, 3), [1] * 4, "SAME")


def padded_conv(x: Tensor, rows: list[int], columns: list[int]) -> Tensor:
    return tf.nn.conv2d(tf.pad(x, [[0, 0], rows, columns, [0, 0]]), weights(3, 3, 2, 1), 2, "VALID")


def transposed(x: Tensor) -> Tensor:
    return tf.nn.conv2d_transpose(x, weights(2, 2, 3, 2), [2, 6, 6, 3], 2)


def transposed_3d(x: Tensor) -> Tensor:
    return tf.nn.conv3d_transpose(x, weights(1, 2, 2, 3, 2), [1, 2, 3, 3, 3], 1)


def is_positive(x: Tensor) -> Tensor:
    return tf.reduce_sum(x) > 0


def checked(x: Tensor) -> Tensor:
    return tf.debugging.check_numerics(x, "checked")


def is_narrow(x: Tensor) -> Tensor:
    return raw.Shape(input=x)[1] < 3


def labels() -> Tensor:
    """They are never fed."""
    return checked(v1.placeholder(tf.float32, ROWS, "labels"))


def loop_with_loss(x: Tensor) -> Tensor:
    given = labels()
    return tf.while_loop(lambda i, *_: i < 2, lambda i, h, loss: (i + 1, tf.tanh(h), loss + given), (0, x, x))[1]


def branch_with_loss(x: Tensor) -> Tensor:
    given = labels()
    return tf.cond(is_narrow(x), lambda: (tf.tanh(x), x * given), lambda: (-x, x + given))[0]


def check_of_dead_side(x: Tensor) -> Tensor:
    other = checked(x)
    return tf.cond(is_narrow(x), lambda: tf.tanh(x), lambda: -other)


def check_of_a_size(x: Tensor) -> Tensor:
    other = checked(x)
    return tf.cond(is_positive(x), lambda: x * tf.cast(raw.Shape(input=other)[1], tf.float32), lambda: x * 3)


def shared_branches(x: Tensor, first: float, second: float) -> Tensor:
    spec = (tf.TensorSpec(ROWS), tf.TensorSpec([]))
    then, otherwise = (tf.function(each).get_concrete_function(*spec) for each in (lambda h, k: h * -k, tf.subtract))
    for k in (first, second):
        (x,) = raw.StatelessIf(
            cond=is_positive(x), input=[x, k], Tout=[x.dtype], then_branch=then, else_branch=otherwise
        )
    return x


def shared_generator(x: Tensor) -> Tensor:
    """The second If goes on from the first one's draws."""
    draw = tf.function(lambda k: raw.RandomUniform(shape=[2], dtype=tf.float32, seed=1) * k).get_concrete_function(x)
    first = raw.If(cond=is_positive(x), input=[x], Tout=[x.dtype], then_branch=draw, else_branch=draw)[0]
    return first - after(
        first, lambda: raw.If(cond=True, input=[x], Tout=[x.dtype], then_branch=draw, else_branch=draw)[0]
    )


def two_reshapes(x: Tensor) -> Tensor:
    """The batch is empty where x is negative."""
    batch = tf.cast(is_positive(x), tf.int32)
    return tf.reshape(tf.reshape(x[:batch], [-1, 3, 2]), [batch, -1])


def copied_reference(x: Tensor) -> Tensor:
    variable = raw.Assign(ref=raw.TemporaryVariable(shape=[2], dtype=x.dtype, var_name="v"), value=-x)
    copy = raw.Mul(x=variable, y=1.0)
    return copy - after(
        copy, lambda: raw.DestroyTemporaryVariable(ref=raw.AssignAdd(ref=variable, value=x), var_name="v")
    )


def far_norm(x: Tensor) -> Tensor:
    ones = [1.0] * 3
    return raw.FusedBatchNormV3(x=conv(x), scale=ones, offset=ones, mean=[1e6] * 3, variance=ones, is_training=False)[0]


def widened(build: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return tf.cast(build(tf.cast(x, tf.float32)), x.dtype)


def einsum(equation: str, x: Tensor, *kernel: int) -> Tensor:
    return tf.einsum(equation, x, weights(*kernel))


def heads(x: Tensor) -> Tensor:
    return einsum("abc,cde->abde", x, 2, 2, 3) + weights(2, 3)


def scores(queries: Tensor, keys: Tensor) -> Tensor:
    return tf.einsum("btnh,bsnh->bnts", queries, keys)


def dilated(x: Tensor, padding: str, *rates: int) -> Tensor:
    kernel = weights(*(3, 2)[-len(rates) :], 2, 4)
    return v1.nn.with_space_to_batch(x, rates, padding, lambda h, *_, **__: tf.nn.convolution(h, kernel), kernel.shape)


def lopsided_dilation(x: Tensor) -> Tensor:
    blocks = tf.nn.conv2d(tf.space_to_batch(x, [2, 2], [[3, 0], [3, 0]]), weights(2, 2, 2, 3), 1, "VALID")
    return tf.batch_to_space(blocks, [2, 2], [[1, 0], [1, 0]])


def repeat(x: Tensor, axis: int, times: int) -> Tensor:
    tiled = tf.tile(tf.expand_dims(x, axis + 1), [times if each == axis + 1 else 1 for each in range(5)])
    return tf.reshape(tiled, [(size or -1) * (times if each == axis else 1) for each, size in enumerate(x.shape)])


def dense_rows(x: Tensor, first: int, second: int) -> Tensor:
    rows, sizes = tf.matmul(tf.reshape(x, [-1, 2]), weights(3, 2), transpose_b=True), tf.shape(x)
    return tf.reshape(rows, [sizes[first], sizes[second], 3])


def fused_in_branch(x: Tensor) -> Tensor:
    return tf.cond(is_positive(x), lambda: repeat(dilated(x, "SAME", 2, 2), 1, 2), lambda: -x)


CASES = [
    Case(
        "fused_in_branch",
        "Sum Greater Switch Switch Identity Identity Conv2D ResizeNearestNeighbor Neg Merge",
        IMAGE,
        fused_in_branch,
        has_switches=True,
    ),
    Case("loop_with_loss", "StatelessWhile Less AddV2 Tanh Identity", ROWS, loop_with_loss),
    Case("branch_with_loss", "Tanh", ROWS, branch_with_loss),
    Case("check_of_dead_branch", "CheckNumerics Tanh", ROWS, check_of_dead_side),
    Case("check_of_dead_side", "CheckNumerics Tanh", ROWS, check_of_dead_side, has_switches=True),
    Case(
        "guarded_check",
        "Sum Greater If Assert Tanh",
        ROWS,
        lambda x: after(tf.Assert(tf.reduce_sum(x) > -9, [x]), lambda: tf.tanh(x)),
    ),
    Case("check_of_a_size", "CheckNumerics Sum Greater StatelessIf Mul Mul Identity", ROWS, check_of_a_size),
    Case("check_of_unused_argument", "CheckNumerics Neg", ROWS, lambda x: tf.function(lambda h, _: -h)(x, checked(x))),
    Case("shared_generator", "Sum Greater If If RandomUniform Mul Sub", [2], shared_generator),
    Case(
        "callers_agree",
        "Sum Greater StatelessIf " * 2 + "Mul Sub Identity",
        ROWS,
        lambda x: shared_branches(x, 2.0, 2.0),
    ),
    Case(
        "callers_differ",
        "Sum Greater StatelessIf " * 2 + "Neg Mul Sub Identity",
        ROWS,
        lambda x: shared_branches(x, 2.0, 3.0),
    ),
    Case(
        "reshapes_of_empty_batch",
        "Sum Greater Cast Pack StridedSlice Reshape Pack Reshape",
        [1, 6],
        two_reshapes,
    ),
    Case(
        "slice_from_unknown",
        "Sum Cast Reshape Slice",
        [2],
        lambda x: tf.slice(x, tf.reshape(tf.cast(tf.reduce_sum(x), tf.int32), [1]), [2]),
    ),
    Case(
        "half_would_underflow", "MatMul RealDiv", ROWS, lambda x: x @ np.float16([[1, 1], [1e-3, 1]]) / 200, tf.float16
    ),
    Case("scales_would_underflow", "MatMul Mul", ROWS, lambda x: (x @ weights(2, 2)) * 1e-15 * 1e-15 * 1e-15),
    Case("norm_of_far_mean", "Conv2D FusedBatchNormV3", IMAGE, far_norm),
    Case("scale_after_far_shift", "Conv2D BiasAdd Mul", IMAGE, lambda x: (conv(x) - 1e6) * 3),
    Case("scale_flips_zero", "MatMul Mul Atan2", ROWS, lambda x: tf.atan2(-1 * (x @ np.zeros((2, 2), np.float32)), -1)),
    Case("scale_decides_integer", "MatMul RealDiv Floor", ROWS, lambda x: tf.floor((x @ weights(2, 2)) / 3)),
    Case("log_decides_integer", "Log Floor Mul", ROWS, lambda x: x * tf.floor(tf.math.log([2.0, 8192.0]))),
    Case("log_decides_with_input", "Log RealDiv Floor", ROWS, lambda x: tf.floor(x / tf.math.log(2.0))),
    Case("log_decides_nothing", "Floor Mul", ROWS, lambda x: tf.floor(x) * tf.math.log(2.0)),
    Case("zero_of_open_sign", "Relu RealDiv", ROWS, lambda x: x / tf.nn.relu([-0.0, 1.0])),
    Case(
        "copied_reference",
        "TemporaryVariable Neg Assign Mul AssignAdd DestroyTemporaryVariable Sub Identity",
        [2],
        copied_reference,
    ),
    Case("norm", "Conv2D BiasAdd", IMAGE, lambda x: norm(tf.nn.bias_add(conv(x), weights(3)))),
    Case("norm_spelled_out", "Conv2D BiasAdd", IMAGE, lambda x: spelled_norm(conv(x), 1, 1, 1, 3)),
    Case("norm_channels_first", "Conv2D BiasAdd", [2, 2, 3, 3], lambda x: norm(conv(x, layout="NCHW"), 3, "NCHW")),
    Case(
        "scale_channels_first", "Conv2D BiasAdd", [2, 2, 3, 3], lambda x: spelled_norm(conv(x, layout="NCHW"), 3, 1, 1)
    ),
    Case("norm_depthwise", "DepthwiseConv2dNative BiasAdd", IMAGE, lambda x: norm(depthwise(x), 6)),
    Case("norm_transposed", "Conv2DBackpropInput BiasAdd", IMAGE, lambda x: norm(transposed(x))),
    Case(
        "norm_3d",
        "Conv3D BiasAdd",
        [1, *IMAGE],
        lambda x: norm(tf.nn.conv3d(x, weights(2, 1, 2, 2, 3), [1] * 5, "SAME"), 3, "NDHWC"),
    ),
    Case(
        "norm_3d_transposed", "Conv3DBackpropInputV2 BiasAdd", [1, *IMAGE], lambda x: spelled_norm(transposed_3d(x), 3)
    ),
    Case(
        "norm_1d",
        "ExpandDims Conv2D Squeeze BiasAdd",
        [None, 4, 2],
        lambda x: spelled_norm(tf.nn.conv1d(x, weights(2, 2, 3), 1, "SAME"), 3),
    ),
    Case(
        "norm_atrous",
        "Conv2D BiasAdd",
        IMAGE,
        lambda x: norm(tf.nn.atrous_conv2d(x, weights(2, 2, 2, 3), 2, "SAME")),
    ),
    Case(
        "norm_atrous_depthwise",
        "SpaceToBatchND DepthwiseConv2dNative BatchToSpaceND BiasAdd",
        IMAGE,
        lambda x: norm(tf.nn.depthwise_conv2d(x, weights(2, 2, 2, 3), [1] * 4, "SAME", dilations=[2, 2]), 6),
    ),
    Case("norm_mixed", "Conv2D BiasAdd", IMAGE, lambda x: widened(lambda h: spelled_norm(h, 3), conv(x)), tf.float16),
    Case("norm_mixed_fused", "Conv2D BiasAdd", IMAGE, lambda x: widened(norm, conv(x) + np.float16(1)), tf.float16),
    Case(
        "norm_mixed_far_shift",
        "Conv2D Cast Mul Sub Cast",
        IMAGE,
        lambda x: widened(lambda h: h * 900 - 500, conv(x)),
        tf.float16,
    ),
    Case(
        "norm_mixed_two_axes",
        "Conv2D Cast Mul AddV2 Cast",
        IMAGE,
        lambda x: widened(lambda h: h * weights(3) + weights(3, 1), conv(x)),
        tf.float16,
    ),
    Case("norm_stays_wide", "Conv2D Cast Mul", IMAGE, lambda x: tf.cast(conv(x), tf.float32) * 3, tf.float16),
    Case("norm_einsum", "Einsum BiasAdd", TOKENS, lambda x: spelled_norm(einsum("abc,dce->abed", x, 3, 2, 3), 3)),
    Case("scale_of_shared_label", "Einsum Mul", TOKENS, lambda x: einsum("abc,dc->abdc", x, 3, 2) * weights(2)),
    Case("input_scale_einsum", "Einsum", TOKENS, lambda x: einsum("...c,cd->...d", x / 3, 2, 3)),
    Case("input_scales_einsum", "Mul Einsum", TOKENS, lambda x: einsum("abc,dc->abd", x * weights(2), 2, 2)),
    Case("scale_of_queries", "Einsum AddV2", TOKENS, lambda x: heads(x) * 0.3),
    Case("scale_of_scores", "Einsum AddV2 " * 2 + "Einsum", TOKENS, lambda x: scores(heads(x), heads(x)) / 3),
    Case(
        "scale_of_reshaped_heads",
        "BatchMatMulV2 Reshape AddV2 Einsum AddV2 Neg Einsum",
        [2, 4, 2],
        lambda x: scores(tf.reshape(x @ weights(2, 6), [2, 4, 2, 3]) + weights(2, 3), -heads(x)) * 0.3,
    ),
    Case("scale_of_squares", "Einsum AddV2 Einsum Mul", TOKENS, lambda x: scores(*[heads(x)] * 2) * 0.3),
    Case("dilated_same", "Conv2D", [None, 7, 8, 2], lambda x: dilated(x, "SAME", 2, 3)),
    Case("dilated_valid", "Conv2D", [None, 7, 8, 2], lambda x: dilated(x, "VALID", 3, 2)),
    Case("dilated_groups", "Conv2D", [1, 7, 8, 4], lambda x: dilated(x, "SAME", 2, 3)),
    Case("dilated_open_sizes", "Conv2D", [None, None, None, 2], lambda x: dilated(x, "SAME", 2, 3)),
    Case("dilated_1d", "ExpandDims Conv2D Squeeze", [None, 9, 2], lambda x: dilated(x, "VALID", 2)),
    Case("dilated_1d_open", "ExpandDims Conv2D Squeeze", TOKENS, lambda x: dilated(x, "SAME", 3)),
    Case("dilated_checked", "CheckNumerics Conv2D", IMAGE, lambda x: dilated(checked(x), "SAME", 2, 2)),
    Case("dilated_other_padding", "SpaceToBatchND Conv2D BatchToSpaceND", IMAGE, lopsided_dilation),
    Case("upsampling", "ResizeNearestNeighbor", [None, 3, 4, 2], lambda x: repeat(repeat(x, 1, 2), 2, 41)),
    Case("upsampling_checked", "CheckNumerics ResizeNearestNeighbor", IMAGE, lambda x: repeat(checked(x), 2, 3)),
    Case(
        "upsampling_at_once",
        "ResizeNearestNeighbor",
        IMAGE,
        lambda x: tf.reshape(tf.tile(tf.reshape(x, [2, 3, 1, 3, 1, 2]), [1, 1, 2, 1, 3, 1]), [2, 6, 9, 2]),
    ),
    Case("repeated_channels", "ExpandDims Tile Reshape", IMAGE, lambda x: repeat(x, 3, 2)),
    Case("repeated_images", "ExpandDims Tile Reshape", IMAGE, lambda x: repeat(x, 0, 2)),
    Case("repeated_open_height", "ExpandDims Tile Reshape", [1, None, 3, 2], lambda x: repeat(x, 2, 2)),
    Case(
        "tiled_rows",
        "ExpandDims Tile Reshape",
        IMAGE,
        lambda x: tf.reshape(tf.tile(tf.expand_dims(x, 1), [1, 2, 1, 1, 1]), [2, 6, 3, 2]),
    ),
    Case("tensordot", "BatchMatMulV2 BiasAdd", TOKENS, lambda x: spelled_norm(tf.tensordot(x, weights(2, 3), 1), 3)),
    Case("tensordot_checked", "CheckNumerics BatchMatMulV2", TOKENS, lambda x: dense_rows(checked(x), 0, 1)),
    Case("tensordot_fixed", "Reshape MatMul Reshape", [None, 4, 2], lambda x: tf.tensordot(x, weights(2, 3), 1)),
    Case(
        "tensordot_swaps_sizes",
        "Shape StridedSlice StridedSlice Pack Reshape MatMul Reshape",
        TOKENS,
        lambda x: dense_rows(x, 1, 0),
    ),
    Case("norm_half", "Conv2D BiasAdd", IMAGE, lambda x: norm(conv(x)), tf.float16),
    Case("half_would_overflow", "Conv2D Mul", IMAGE, lambda x: conv(x) * 60000, tf.float16),
    Case("norm_shared_kernel", "Neg Abs Conv2D Conv2D Conv2D BiasAdd BiasAdd AddN", IMAGE, shared_kernel),
    Case("norm_other_axis", "Conv2D FusedBatchNormV3", IMAGE, lambda x: norm(conv(x), 3, "NCHW")),
    Case("norm_training", "Conv2D FusedBatchNormV3", IMAGE, lambda x: norms(conv(x), training=True)[0]),
    Case("norm_mean_is_read", "Conv2D FusedBatchNormV3 AddV2", IMAGE, mean_is_read),
    Case("norm_second_reader", "Conv2D FusedBatchNormV3 AddV2", IMAGE, lambda x: both(norm, tf.identity, conv(x))),
    Case("scale_by_row", "Conv2D Mul", IMAGE, lambda x: conv(x) * weights(3, 1)),
    Case("scale_adds_axis", "MatMul Mul", ROWS, lambda x: (x @ weights(2, 3)) * weights(1, 1, 3)),
    Case("scale_adds_channels", "MatMul Mul", ROWS, lambda x: (x @ weights(2, 1)) * weights(3)),
    Case("scale_is_infinite", "MatMul RealDiv", ROWS, lambda x: (x @ weights(2, 2)) / [0.0, 2.0]),
    Case(
        "scale_transpose_b",
        "MatMul BiasAdd",
        ROWS,
        lambda x: weights(2) - tf.matmul(x, weights(2, 2), transpose_b=True) / weights(2),
    ),
    Case(
        "scale_batch_matmul",
        "BatchMatMulV2 BiasAdd",
        [None, 3, 2],
        lambda x: (raw.BatchMatMulV2(x=x, y=weights(2, 3)) - 2) * weights(3),
    ),
    Case("input_scale", "Conv2D", IMAGE, lambda x: conv(x * weights(2) / 255)),
    Case(
        "input_scale_transpose_b", "MatMul", ROWS, lambda x: tf.matmul(x * weights(2), weights(2, 2), transpose_b=True)
    ),
    Case(
        "input_scale_transpose_a",
        "Mul MatMul",
        [2, 2],
        lambda x: tf.matmul(x * weights(2), weights(2, 2), transpose_a=True),
    ),
    Case("input_scale_broadcasts", "Mul MatMul", [None, 1], lambda x: (x * weights(2)) @ weights(2, 2)),
    Case("padding_same", "Conv2D", [1, 4, 5, 2], lambda x: padded_conv(x, [0, 1], [1, 1])),
    Case("padding_other", "Pad Conv2D", [1, 4, 5, 2], lambda x: padded_conv(x, [1, 1], [1, 1])),
    Case("padding_size_unknown", "Pad Conv2D", [1, None, 5, 2], lambda x: padded_conv(x, [0, 1], [1, 1])),
    Case("reduced_axes", "Mean", [None, 3, 3, 2], lambda x: tf.reshape(tf.reduce_mean(x, [1, -2]), [-1, 1, 1, 2])),
    Case("reduced_axes_moved", "Sum ExpandDims", [None, 2, 2], lambda x: tf.expand_dims(tf.reduce_sum(x, 1), 2)),
    Case("constants", "Mul", ROWS, lambda x: x * tf.sqrt(tf.add_n(tf.unstack(weights(3, 2))))),
    Case("constant_too_large", "Fill Mul Sum", [], lambda x: tf.reduce_sum(x * tf.fill([400, 400], 2.0))),
    Case("constant_packed", "Cast Mul", ROWS, lambda x: x * tf.cast(tf.constant([1, 2], tf.int8), tf.float32)),
    Case(
        "constant_quantized",
        "FakeQuantWithMinMaxArgs Mul",
        ROWS,
        lambda x: x * raw.FakeQuantWithMinMaxArgs(inputs=weights(2)),
    ),
    Case("constant_checked", "CheckNumerics Mul", ROWS, lambda x: x * tf.debugging.check_numerics(weights(2), "w")),
    Case(
        "constant_random",
        "RandomUniform Mul",
        ROWS,
        lambda x: x * raw.RandomUniform(shape=[2], dtype=tf.float32, seed=1),
    ),
    Case("shape_partly_known", "Mul", ROWS, lambda x: x * tf.cast(tf.shape(x)[1], tf.float32)),
    Case("shape_of_reshape", "Reshape", [None, 4], lambda x: tf.reshape(x, [tf.shape(x)[0], 2, 2])),
    Case(
        "shape_twice_unknown",
        "Shape StridedSlice Pack Reshape",
        [None, None, 2],
        lambda x: tf.reshape(x, [tf.shape(x)[0], -1]),
    ),
    Case(
        "shape_after_check",
        "CheckNumerics Mul",
        [2],
        lambda x: x * tf.cast(raw.Size(input=tf.debugging.check_numerics(x, "x")), tf.float32),
    ),
    Case("ones_like", "Sub", [2], lambda x: raw.OnesLike(x=x) - x),
    Case("neutral", "Tanh", ROWS, lambda x: tf.tanh(tf.negative(-(((1 * x + tf.zeros(2)) / 1 - 0) ** 1)))),
    Case("idempotent", "Relu", ROWS, lambda x: tf.nn.relu(tf.nn.relu(tf.where(is_positive(x), tf.maximum(x, x), x)))),
    Case("either_of_one", "Greater", ROWS, lambda x: (x > 0) | (x > 0)),
    Case("either_of_two", "Greater Greater LogicalOr", ROWS, lambda x: (x > 0) | (x > 0.05)),
    Case("select_alike_broadcasts", "SelectV2", [None, 1], lambda x: tf.where([True, False], x, x)),
    Case("neutral_broadcasts", "Mul", [None, 1], lambda x: x * [1.0, 1.0]),
    Case("neutral_rank_unknown", "Mul", None, lambda x: x * [1.0]),
    Case("times_zero", "Mul", ROWS, lambda x: x * 0),
    Case("sign_of_zero", "Mul AddV2 Reciprocal", ROWS, lambda x: tf.math.reciprocal(x * -0.0 + 0)),
    Case("select", "Tanh", ROWS, lambda x: tf.where(False, 3.0, tf.tanh(x))),
    Case("select_broadcasts", "SelectV2", ROWS, lambda x: tf.where(True, 3.0, x)),
    Case(
        "no_ops",
        "Tanh",
        ROWS,
        lambda x: tf.tanh(tf.tile(tf.pad(tf.reshape(tf.transpose(x, [0, 1]), [-1, 2]), [[0, 0]] * 2), [1, 1])),
    ),
    Case("whole_slices", "Tanh", [3, 2], lambda x: tf.tanh(tf.slice(tf.reduce_sum(x[:, 0:2], []), [0, 0], [3, -1]))),
    Case("reversed_slice", "StridedSlice", [3, 2], lambda x: x[::-1]),
    Case(
        "reshape_swaps_unknowns",
        "Transpose Shape Reshape",
        [None, None],
        lambda x: tf.reshape(x, tf.shape(tf.transpose(x))),
    ),
    Case("reshapes", "Reshape", [None, 4], lambda x: tf.expand_dims(tf.reshape(tf.expand_dims(x, 0), [-1, 2]), 1)),
    Case("transposes", "Transpose", IMAGE, lambda x: tf.transpose(tf.transpose(x, [1, 2, 3, 0]), [0, 2, 1, 3])),
    Case(
        "transposes_undo", "Tanh", IMAGE, lambda x: tf.tanh(tf.transpose(tf.transpose(x, [0, 3, 1, 2]), [0, 2, 3, 1]))
    ),
    Case("identities", "Tanh", ROWS, lambda x: tf.identity_n([-x, tf.stop_gradient(tf.tanh(tf.identity(x)))])[1]),
    Case("idle_wait", "Tanh", ROWS, lambda x: after(tf.group(-x, uniform(x)), lambda: tf.tanh(x))),
    Case(
        "wait_for_check",
        "Greater All Assert Tanh",
        ROWS,
        lambda x: tf.tanh(after(tf.group(check(x), x), lambda: tf.identity(x * 1))),
    ),
    Case("dropout_floor", "Tanh", ROWS, lambda x: tf.tanh(x / 1 * tf.floor(1 + (uniform(x) * 1 + 0)))),
    Case("dropout_cast", "Tanh", ROWS, lambda x: tf.tanh(x * tf.cast(uniform(x) >= 0, tf.float32))),
    Case("dropout_select", "Tanh", ROWS, lambda x: tf.tanh(tf.nn.dropout(x, tf.constant(0.0)))),
    Case("dropout_drops", "Shape RandomUniform AddV2 Floor Mul", ROWS, lambda x: x * tf.floor(0.5 + uniform(x))),
    Case("equal_nodes", "Mul Tanh Mul Sub", ROWS, lambda x: twice(lambda h: tf.tanh(h * 3), x)),
    Case(
        "equal_but_for_attr",
        "LeakyRelu LeakyRelu Sub",
        ROWS,
        lambda x: tf.nn.leaky_relu(x, 0.1) - tf.nn.leaky_relu(x, 0.2),
    ),
    Case("equal_but_for_order", "Sub Sub Mul", ROWS, lambda x: (x - 3) * (3 - x)),
    Case("equal_but_random", "Shape RandomUniform RandomUniform Mul Sub", ROWS, lambda x: twice(uniform, x)),
    Case("equal_weights", "MatMul MatMul AddN", ROWS, dense_twice),
    Case("known_branch", "Tanh", ROWS, lambda x: tf.cond(tf.shape(x)[1] > 1, lambda: tf.tanh(x), lambda: -x)),
    Case(
        "known_switch",
        "Tanh",
        ROWS,
        lambda x: tf.cond(tf.shape(x)[1] > 1, lambda: tf.tanh(x), lambda: -x),
        has_switches=True,
    ),
    Case("gated_loop", "StatelessWhile Less AddV2 MatMul AddV2 BiasAdd Tanh Sub Identity", [1, 2], gated_loop),
    Case("loop_body", "StatelessWhile Less AddV2 MatMul Tanh Identity", ROWS, loop),
    Case(
        "list_shape",
        "TensorListReserve StatelessWhile Less AddV2 TensorListSetItem TensorListStack",
        [1, 2],
        stacked_in_loop,
    ),
    Case(
        "constant_in_branch",
        "Sum Greater Switch Switch Identity Neg Merge",
        [2],
        lambda x: tf.cond(is_positive(x), lambda: tf.sqrt(weights(2)), lambda: -x),
        has_switches=True,
    ),
    Case(
        "constant_in_frame",
        "Enter Enter Merge Merge Less LoopCond Switch Switch Identity AddV2 MatMul Tanh "
        "NextIteration NextIteration Exit",
        ROWS,
        loop,
        has_switches=True,
    ),
]
