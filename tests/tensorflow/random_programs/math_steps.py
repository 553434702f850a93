"""Steps that an optimizer may simplify, beside look-alikes that it must leave."""

from collections.abc import Callable

import tensorflow as tf

from .program import WIDTH, Place, Settings, Step, kind, to_float

raw = tf.raw_ops
Function = Callable[[tf.Tensor], tf.Tensor]


def one_of(place: Place, functions: dict[str, Function]) -> Step:
    function = functions[place.option(*functions)]
    return lambda x, _: function(x)


def rows(tensor: tf.Tensor) -> tf.Tensor:
    return tf.reshape(tensor, [-1, WIDTH])


@kind(3)
def constant_expression(place: Place) -> Step:
    start = place.weight((WIDTH,), -3, 3)
    operations: dict[str, Function] = {
        "unary": lambda c: tf.math.rsqrt(tf.abs(c) + 0.5) - tf.exp(-tf.square(c)),
        "floor_div": lambda c: to_float(tf.cast(c * 7.3, tf.int32) // -3 + tf.cast(c * 7.3, tf.int32) % 4) / 4,
        "wrap": lambda c: to_float(tf.cast(tf.cast(c * 91.7, tf.int32), tf.int8)) / 64,
        "half": lambda c: to_float(tf.cast(c, tf.float16) + 1024) - 1024,
        "round": lambda c: tf.round(tf.floor(c * 2.1) / 2),
        "select": lambda c: tf.where(tf.logical_or(c > 0.31, c < -1.3), c, 0.5),
        "reduce": lambda c: c - tf.reduce_mean(c) * tf.reduce_max(c[:3], keepdims=True),
        "reverse": lambda c: c[::-1],
        "concat": lambda c: tf.concat(tf.split(c, 2)[::-1], -1),
        "transpose": lambda c: tf.reshape(tf.transpose(tf.reshape(c, [2, -1])), [-1]),
        "tile_pad": lambda c: tf.pad(tf.tile(c[1:4], [2]), [[1, 1]]),
        "gather": lambda c: tf.gather(c, tf.range(WIDTH) * 3 % WIDTH),
        "stack": lambda c: tf.stack(tf.unstack(tf.reshape(c, [2, 4])), 1)[:, 1][2] + c,
        "matmul": lambda c: tf.matmul(tf.fill([1, WIDTH], 0.1), c[:, None] * c, transpose_b=True)[0],
        "no_nan": lambda c: tf.math.divide_no_nan(c, tf.floor(c * 1.1)),
    }
    chosen = [operations[place.option(*operations)] for _ in range(place.pick(1, 2, 3))]
    tap = place.tap(0.15)

    def run(x: tf.Tensor, _: Settings) -> tf.Tensor:
        constant = start()
        for operation in chosen:
            constant = operation(constant)
        return x + tap(constant)

    return run


@kind(3)
def shape_arithmetic(place: Place) -> Step:
    tap = place.tap(0.3)

    def shape(x: tf.Tensor) -> tf.Tensor:
        return tap(raw.Shape(input=x))

    functions: dict[str, Function] = {
        "flatten": lambda x: rows(tf.reshape(x, [shape(x)[0] * 2, shape(x)[1] // 2])[:, ::-1]),
        "size": lambda x: x * to_float(raw.Size(input=x) + raw.Rank(input=x)) / 16,
        "fill": lambda x: x + tf.fill(shape(x), 0.5),
        "zeros_like": lambda x: x + raw.OnesLike(x=x) - raw.ZerosLike(x=x),
        "range": lambda x: x + to_float(tf.range(shape(x)[0]))[:, None],
        "product": lambda x: x + to_float(tf.reduce_prod(raw.Shape(input=x, out_type=tf.int64)[1:])) / 8,
        "shape_n": lambda x: x + to_float(tf.concat(raw.ShapeN(input=[x, tf.transpose(x)]), 0)[3]),
        "doubled": lambda x: tf.concat([x, -x], 0)[1 : shape(x)[0] + 1],
    }
    return one_of(place, functions)


@kind(3)
def neutral_arithmetic(place: Place) -> Step:
    functions: dict[str, Function] = {
        "plus_zero": lambda x: 0.0 + (x + tf.zeros([WIDTH])) - 0.0,
        "times_one": lambda x: 1.0 * (x * tf.ones([1, WIDTH])) / 1.0,
        "power_one": lambda x: x**1.0,
        "zero_minus": lambda x: 0.0 - x,
        "one_over": lambda x: 1.0 / (tf.abs(x) + 1.0),
        "zero_bias": lambda x: tf.nn.bias_add(x, tf.zeros([WIDTH])),
        "nearly_ones": lambda x: x * ([1.0] * (WIDTH - 1) + [2.0]),
        "zeros_widen": lambda x: tf.reduce_sum(x + tf.zeros([2, 1, 1]), 0),
        "ones_widen": lambda x: x + tf.reduce_sum(x[:, :1] * tf.ones([WIDTH]), 1, keepdims=True) / 4,
        "ones_add_rank": lambda x: x + to_float(raw.Rank(input=x * tf.ones([1, 1, 1]))),
        "infinity_times_zero": lambda x: x + to_float(tf.math.is_nan((x + float("inf")) * 0.0)),
    }
    return one_of(place, functions)


@kind(3)
def idle_op(place: Place) -> Step:
    def cube(x: tf.Tensor) -> tf.Tensor:
        return tf.reshape(x, [-1, 2, 2, 2])

    def cast(x: tf.Tensor, *dtypes: tf.DType) -> tf.Tensor:
        for dtype in dtypes:
            x = raw.Cast(x=x, DstT=dtype)
        return x

    turn = [0, 2, 3, 1]
    functions: dict[str, Function] = {
        "identities": lambda x: tf.stop_gradient(tf.identity_n([tf.identity(x), -x])[1]),
        "reshape": lambda x: rows(tf.reshape(x, raw.Shape(input=x))),
        "reshapes": lambda x: rows(cube(x)),
        "transpose": lambda x: tf.transpose(x, [0, 1]),
        "transposes_cancel": lambda x: rows(tf.transpose(tf.transpose(cube(x), turn), [0, 3, 1, 2])),
        "transposes_add": lambda x: rows(tf.transpose(tf.transpose(cube(x), turn), turn)),
        "square_transpose": lambda x: rows(tf.transpose(cube(x), [0, 2, 1, 3])),
        "cast": lambda x: cast(x, tf.float32, tf.float64, tf.float32),
        "lossy_cast": lambda x: cast(x * 3.31, tf.int32, tf.float32) / 3,
        "squeeze": lambda x: tf.squeeze(x[:, None], 1),
        "whole_slice": lambda x: tf.slice(x[:, :], [0, 0], [-1, WIDTH]),
        "reversed_slice": lambda x: x[::-1, ::-1],
        "tile_pad": lambda x: tf.pad(tf.tile(x, [1, 1]), [[0, 0], [0, 0]]),
        "one_input": lambda x: raw.AddN(inputs=[tf.split(x, 1)[0]]),
        "default": lambda x: raw.PlaceholderWithDefault(input=x, shape=[None, WIDTH]),
    }
    return one_of(place, functions)


@kind(2)
def duplicates(place: Place) -> Step:
    numbers = place.numbers((WIDTH,))

    def differ(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
        return to_float(tf.reduce_any(tf.not_equal(a, b)))

    functions: dict[str, Function] = {
        "equal": lambda x: tf.tanh(x * numbers) + tf.tanh(x * numbers),
        "commuted": lambda x: (x + numbers) * tf.add(numbers, x) / 4,
        "swapped": lambda x: (x - numbers) + 2 * tf.subtract(numbers, x),
        "other_attr": lambda x: tf.nn.leaky_relu(x, 0.1) + tf.nn.leaky_relu(x, 0.7),
        "other_shape": lambda x: x + tf.reduce_sum(tf.constant(numbers.reshape(2, 4)) * 2, 0)[1] * numbers,
        "other_port": lambda x: tf.concat([tf.tanh(half) for half in tf.split(x, 2, 1)], 1),
        "signed_zeros": lambda x: x + tf.sign(1 / tf.constant(0.0)) - tf.sign(1 / tf.constant(-0.0)),
        "random": lambda x: x + differ(tf.random.uniform([WIDTH]), tf.random.uniform([WIDTH])),
    }
    return one_of(place, functions)


@kind(1.5)
def dropout(place: Place) -> Step:
    """Spelled out, since tf.nn.dropout adds nothing to the graph for a rate of 0."""
    how = place.option("rate_0", "keep_1", "select", "keeps_nothing", "has_second_reader")

    def run(x: tf.Tensor, _: Settings) -> tf.Tensor:
        noise, zero, one = tf.random.uniform(tf.shape(x)), tf.constant(0.0), tf.constant(1.0)
        if how == "keep_1":
            return x / one * tf.floor(one + noise)
        if how == "select":
            return tf.where(noise >= zero, x / (one - zero), zero)
        if how == "keeps_nothing":
            return x + x * to_float(noise >= one)
        kept = x * (1 / (one - zero)) * to_float(noise >= zero)
        return kept + to_float(noise < 2) if how == "has_second_reader" else kept

    return run


def linear_layer(place: Place) -> tuple[Function, int, int]:
    """The layer, and its result's rank and channels. Sizes are mostly equal, so that a wrong axis still fits."""
    name = place.option("conv", "conv", "depthwise", "depthwise_2", "transposed", "conv3d", "matmul", "matmul_b")
    if name.startswith("matmul"):
        matrix = place.weight((WIDTH, WIDTH), -0.5, 0.5)
        return lambda x: tf.matmul(x, matrix(), transpose_b=name == "matmul_b"), 2, WIDTH
    if name == "conv3d":
        block = place.weight((1, 2, 2, 2, 2))
        return lambda x: tf.nn.conv3d(tf.reshape(x, [-1, 1, 2, 2, 2]), block(), [1] * 5, "SAME"), 5, 2
    kernel = place.weight((2, 2, 2, 1 if name == "depthwise" else 2))

    def convolve(x: tf.Tensor) -> tf.Tensor:
        image = tf.reshape(x, [-1, 2, 2, 2])
        if name == "conv":
            return tf.nn.conv2d(image, kernel(), 1, "SAME")
        if name == "transposed":
            return tf.nn.conv2d_transpose(image, kernel(), tf.shape(image), 1)
        return tf.nn.depthwise_conv2d(image, kernel(), [1] * 4, "SAME")

    return convolve, 4, 4 if name == "depthwise_2" else 2


def fused_norm(place: Place, channels: int) -> Function:
    how = place.option("plain", "plain", "training", "statistic_read", "channels_first")
    op, epsilon = place.pick(raw.FusedBatchNorm, raw.FusedBatchNormV3), place.pick(1e-4, 0.1)
    layout, size = ("NCHW", 2) if how == "channels_first" else ("NHWC", channels)
    parts = {name: place.weight((size,), 0.5, 1.5) for name in ("scale", "offset", "mean", "variance")}
    attrs = {"epsilon": 0.1 if how == "training" else epsilon, "is_training": how == "training", "data_format": layout}

    def normalize(h: tf.Tensor) -> tf.Tensor:
        results = op(x=h, **{name: part() for name, part in parts.items()}, **attrs)
        return results[0] + results[1] if how == "statistic_read" else results[0]

    return normalize


def scale_or_shift(place: Place, rank: int, channels: int) -> Function:
    name = place.option("bias", "times", "divide", "plus", "minus", "norm", "relu", *["fused"] * 3 * (rank == 4))
    if name == "fused":
        return fused_norm(place, channels)
    if name == "norm":
        parts = [place.weight((channels,), 0.5, 1.5) for _ in range(4)]
        return lambda h: tf.nn.batch_normalization(h, *(part() for part in parts), 0.01)
    if name == "bias":
        bias = place.weight((channels,))
        return lambda h: tf.nn.bias_add(h, bias())
    if name == "relu":
        return tf.nn.relu
    shapes = {"channels": (channels,), "full_rank": (1,) * (rank - 1) + (channels,), "scalar": ()}
    if rank > 2:
        shapes |= {"columns": (2, 1), "pixels": (2, 2, channels)}
    operand = place.weight(shapes[place.option("channels", *shapes)], 0.5, 1.5)
    op = {"times": tf.multiply, "divide": tf.divide, "plus": place.pick(raw.Add, raw.AddV2), "minus": tf.subtract}[name]
    if name != "divide" and place.option("right", "left") == "left":
        return lambda h: op(x=operand(), y=h)
    return lambda h: op(x=h, y=operand())


@kind(7)
def scaled_layer(place: Place) -> Step:
    layer, rank, channels = linear_layer(place)
    followers = [(place.tap(0.1), scale_or_shift(place, rank, channels)) for _ in range(place.pick(1, 2, 3))]
    sharing = place.option("alone", "alone", "alone", "second_reader", "shared_kernel")
    read_again = place.program.rng.randrange(len(followers))

    def run(x: tf.Tensor, _: Settings) -> tf.Tensor:
        stages = [layer(x)]
        for tap, follower in followers:
            stages.append(follower(tap(stages[-1])))
        y = stages[-1]
        if sharing != "alone":
            y += stages[read_again] if sharing == "second_reader" else layer(-x)
        return tf.tanh(rows(y[..., :2] - y[..., 2:] if channels == 4 else y) / 4)

    return run
