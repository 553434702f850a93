"""Writes the graphs in tests/data/analyze, and what TensorFlow's profiler counts in products.pb."""

from collections.abc import Callable
from pathlib import Path

import tensorflow as tf

v1 = tf.compat.v1
FOLDER = Path(__file__).resolve().parents[2] / "tests/data/analyze"


def fed(*shape: int | None, name: str | None = None) -> tf.Tensor:
    return v1.placeholder(tf.float32, shape, name)


def dense(x: tf.Tensor, units: int, name: str) -> tf.Tensor:
    kernel = v1.get_variable(f"{name}/kernel", [x.shape[-1], units], initializer=v1.zeros_initializer())
    bias = v1.get_variable(f"{name}/bias", [units], initializer=v1.zeros_initializer())
    return tf.add(tf.matmul(x, kernel), bias, name)


def products() -> None:
    image = fed(2, 9, 8, 4)
    tf.nn.conv2d(image, fed(3, 2, 4, 5), 2, "SAME", name="strided")
    tf.nn.conv2d(image, fed(3, 3, 2, 6), 1, "VALID", dilations=2, name="grouped")
    tf.nn.conv2d(fed(1, 4, 7, 7), fed(3, 3, 4, 2), 1, "VALID", "NCHW", name="channels_first")
    v1.nn.depthwise_conv2d_native(image, fed(3, 3, 4, 2), [1] * 4, "SAME", name="depthwise")
    tf.nn.conv3d(fed(1, 4, 5, 6, 2), fed(2, 2, 3, 2, 3), [1] * 5, "VALID", name="volume")
    tf.nn.conv2d_transpose(image, fed(3, 3, 5, 4), [2, 18, 16, 5], 2, name="transposed")
    v1.nn.conv2d_backprop_filter(image, [3, 3, 4, 5], fed(2, 9, 8, 5), [1] * 4, "SAME", name="filter_gradient")
    tf.matmul(fed(3, 7), fed(3, 5), transpose_a=True, name="product")
    tf.matmul(fed(2, 3, 4, 7), fed(2, 3, 5, 7), adjoint_b=True, name="batched")
    tf.nn.softmax(tf.nn.bias_add(fed(3, 7), fed(7), name="bias"), name="softmax")
    tf.reduce_mean(tf.nn.max_pool2d(image, 3, 2, "SAME", name="pool"), [1, 2], name="mean")


def loops() -> None:
    x, w = fed(None, 4, name="x"), tf.constant(1.0, shape=[4, 4], name="w")

    def repeat(times: int | tf.Tensor, step: Callable[[tf.Tensor], tf.Tensor], start: tf.Tensor) -> tf.Tensor:
        return tf.while_loop(lambda i, _: i < times, lambda i, h: (i + 2, step(h)), (1, start))[1]

    for version, switch in (("1", v1.disable_control_flow_v2), ("2", v1.enable_control_flow_v2)):
        switch()
        tf.identity(repeat(10, lambda h: repeat(6, lambda g: g @ w, h), x), "nested" + version)
        tf.identity(repeat(v1.placeholder(tf.int32, []), lambda h: h @ w, x), "open" + version)
    tf.identity(tf.cond(v1.placeholder(tf.bool, []), lambda: x @ w, lambda: x @ w @ w), "branches")
    project = tf.function(lambda a: a @ tf.constant(1.0, shape=[4, 2]), input_signature=[tf.TensorSpec([None, 4])])
    tf.concat([project(x), project(w)], 0, "calls")


def classifier() -> None:
    features, labels = tf.queue.FIFOQueue(8, [tf.float32, tf.int64], [[3], []]).dequeue_many(2, "batch")
    hidden = tf.nn.dropout(dense(features, 4, "hidden"), 1 - fed(name="keep"))
    hidden = tf.cond(v1.placeholder_with_default(True, [], "training"), lambda: hidden * 2, lambda: hidden)
    logits = dense(hidden, 2, "logits")
    loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(tf.one_hot(labels, 2), logits))
    tf.equal(tf.argmax(logits, 1, name="classes"), labels)
    tf.gradients(loss + tf.nn.l2_loss(v1.trainable_variables()[0]), v1.trainable_variables(), name="derived")


def autoencoder() -> None:
    x = fed(None, 3, name="x")
    copy = tf.sigmoid(dense(tf.nn.dropout(x, fed(name="rate")), 3, "decoded"), "copy")
    tf.gradients(-tf.reduce_sum(x * tf.math.log(copy + 1e-6)), v1.trainable_variables())


def main() -> None:
    for build in (products, loops, classifier, autoencoder):
        with tf.Graph().as_default() as graph:
            build()
        (FOLDER / f"{build.__name__}.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))
        if build is products:
            options = {**v1.profiler.ProfileOptionBuilder.float_operation(), "output": "none"}
            nodes = v1.profiler.profile(graph, options=options).children
            (FOLDER / "products.txt").write_text("".join(f"{node.name} {node.total_float_ops}\n" for node in nodes))


if __name__ == "__main__":
    main()
