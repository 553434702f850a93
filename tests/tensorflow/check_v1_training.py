"""Trains a batch-norm network, saves it as a V1 checkpoint, and has TensorFlow confirm what `optimize --set` makes.

python tests/tensorflow/check_v1_training.py TFGRAPH
"""

import subprocess
import sys
import tempfile

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
CHANNELS = 4
IMAGES = np.random.default_rng(0).normal(1, 2, (2, 8, 8, 3))


def batch_norm(x: tf.Tensor, is_training: tf.Tensor) -> tf.Tensor:
    """As TF-Slim builds it: a cond, whose training branch moves the statistics."""
    scale, offset = (v1.get_variable(name, [CHANNELS]) for name in ("gamma", "beta"))
    mean = v1.get_variable("moving_mean", initializer=tf.zeros(CHANNELS), trainable=False)
    variance = v1.get_variable("moving_variance", initializer=tf.ones(CHANNELS), trainable=False)

    def train() -> tf.Tensor:
        y, new_mean, new_variance = v1.nn.fused_batch_norm(x, scale, offset)
        updates = [v1.assign_sub(old, 0.5 * (old - new)) for old, new in ((mean, new_mean), (variance, new_variance))]
        with tf.control_dependencies(updates):
            return tf.identity(y)

    def infer() -> tf.Tensor:
        return v1.nn.fused_batch_norm(x, scale, offset, mean, variance, is_training=False)[0]

    return v1.cond(is_training, train, infer)


def train_and_save(prefix: str, is_sharded: bool) -> np.ndarray:
    """Gives the trained network's results."""
    with tf.Graph().as_default(), v1.Session() as session:
        v1.set_random_seed(1)
        x, is_training = v1.placeholder(tf.float32, [None, 8, 8, 3], "x"), v1.placeholder(tf.bool, [], "is_training")
        features = tf.nn.conv2d(x, v1.get_variable("kernel", [3, 3, 3, CHANNELS]), 1, "SAME")
        y = tf.nn.relu(batch_norm(features, is_training), "y")
        step = v1.train.MomentumOptimizer(0.1, 0.9).minimize(tf.reduce_mean(tf.square(y - 1)))
        session.run(v1.global_variables_initializer())
        for _ in range(3):
            session.run(step, {x: IMAGES, is_training: True})
        v1.train.Saver(write_version=v1.train.SaverDef.V1, sharded=is_sharded).save(session, prefix)
        return np.asarray(session.run(y, {x: IMAGES, is_training: False}))


def confirm(tfgraph: str, prefix: str, is_sharded: bool) -> None:
    right = train_and_save(prefix, is_sharded)
    command = [tfgraph, "optimize", f"{prefix}.meta", "--output", "y", "--set", "is_training=false", "-o", "-"]
    optimized = v1.GraphDef.FromString(subprocess.check_output(command))
    ops = [node.op for node in optimized.node if node.op != "Const"]
    np.testing.assert_equal(sorted(ops), ["BiasAdd", "Conv2D", "Placeholder", "Relu"])
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(optimized, name="")
        np.testing.assert_allclose(session.run("y:0", {"x:0": IMAGES}), right, rtol=1e-5, atol=1e-5)


def main() -> None:
    v1.disable_v2_behavior()
    for is_sharded in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            confirm(sys.argv[1], f"{folder}/model.ckpt", is_sharded)
    print("optimize: V1 checkpoints of a batch-norm network give TensorFlow's results")


if __name__ == "__main__":
    main()
