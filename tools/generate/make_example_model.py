"""Writes the small, untrained models that the README and the docs use. Run it with a Python that has TensorFlow.

python tools/generate/make_example_model.py
"""

from pathlib import Path

import numpy as np
import tensorflow as tf

MODELS = Path(__file__).resolve().parents[2] / "examples" / "models"
SHAPES = {
    "conv1": ([3, 3, 1, 4], [4]),
    "conv2": ([3, 3, 4, 8], [8]),
    "dense": ([7 * 7 * 8, 10], [10]),
}
Weights = dict[str, list[np.ndarray]]


def classify(image: tf.Tensor, weights: Weights) -> tf.Tensor:
    def layer(name: str) -> list[tf.Tensor]:
        return [tf.convert_to_tensor(w, name=part) for w, part in zip(weights[name], ("kernel", "bias"), strict=True)]

    features = image
    for name in ("conv1", "conv2"):
        with tf.name_scope(name):
            kernel, bias = layer(name)
            features = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(features, kernel, 1, "SAME"), bias))
            features = tf.nn.max_pool2d(features, 2, 2, "VALID", name="MaxPool")
    with tf.name_scope("dense"):
        kernel, bias = layer("dense")
        logits = tf.nn.bias_add(tf.matmul(tf.reshape(features, [-1, kernel.shape[0]]), kernel), bias)
    return tf.nn.softmax(logits, name="scores")


def main() -> None:
    random = np.random.default_rng(0)
    weights = {name: [random.normal(0, 0.2, s).astype(np.float32) for s in shapes] for name, shapes in SHAPES.items()}
    image = tf.TensorSpec([None, 28, 28, 1], tf.float32, name="image")

    with tf.Graph().as_default() as graph:
        classify(tf.compat.v1.placeholder(image.dtype, image.shape, name="image"), weights)
    (MODELS / "digits.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))

    module = tf.Module()
    module.layers = {
        name: [tf.Variable(w, name=f"{name}/{part}") for w, part in zip(pair, ("kernel", "bias"), strict=True)]
        for name, pair in weights.items()
    }
    serve = tf.function(lambda image: {"scores": classify(image, module.layers)}, input_signature=[image])
    tf.saved_model.save(module, str(MODELS / "digits"), signatures=serve)


if __name__ == "__main__":
    main()
