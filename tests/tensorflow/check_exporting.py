"""Exports whole Keras models to ONNX, and checks their results in ONNX Runtime and the graphs that they become.

python tests/tensorflow/check_exporting.py TFGRAPH

Run it with a Python that has TensorFlow, ONNX and ONNX Runtime.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import keras
import numpy as np
import onnx
import tensorflow as tf
from export_cases.running import is_close, run_onnx

layers = keras.layers


class Trial:
    def __init__(self, tfgraph: str, folder: Path) -> None:
        self.tfgraph, self.source, self.out = tfgraph, folder / "model", folder / "model.onnx"
        self.rng = np.random.default_rng(0)

    def save(self, model: keras.Model) -> keras.Model:
        """No weight is zero, and no variance negative."""
        for weight in model.weights:
            weight.assign(self.rng.uniform(0.2 if "variance" in weight.name else -0.5, 0.5, weight.shape))
        model.export(str(self.source), verbose=False)
        return model

    def export(self, *flags: str) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(
            subprocess.check_output([self.tfgraph, "export", self.source, *flags, "--json", "-o", self.out])
        )
        return report

    def values(self, *shape: int) -> np.ndarray:
        return self.rng.uniform(-1, 1, shape).astype(np.float32)

    def expect(self, feeds: dict[str, np.ndarray], *right: Any) -> None:
        """With and without the runtime's own optimizations."""
        for optimizes in (False, True):
            results = run_onnx(self.out, [f"output_{place}" for place in range(len(right))], feeds, optimizes)
            assert all(is_close(ours, np.asarray(value), 10) for ours, value in zip(results, right, strict=True))


def classifier() -> keras.Model:
    x = image = keras.Input((12, 12, 3), name="image")
    x = layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(4, 3, name="stem")(layers.ZeroPadding2D(2)(x))))
    x = layers.Concatenate()([x + layers.DepthwiseConv2D(3, padding="same", activation="hard_swish")(x), x])
    x = layers.Flatten()(layers.MaxPooling2D()(x))
    return keras.Model(image, layers.Dense(5, activation="softmax", name="head")(x))


def a_cnn_has_one_transpose(t: Trial) -> None:
    model, x = t.save(classifier()), t.values(3, 12, 12, 3)
    report = t.export()
    ops = dict.fromkeys(["Add", "Concat", "Gemm", "HardSwish", "MaxPool", "Relu", "Reshape", "Softmax"], 1)
    assert report["op_counts"] == ops | {"Conv": 2, "Transpose": 1}, report
    assert report["types"] == {"image": "float32[batch, 12, 12, 3]", "output_0": "float32[batch, 5]"}
    names = {node.op_type: node.name for node in reversed(onnx.load(t.out).graph.node)}
    assert "/stem_1/" in names["Conv"] and "/head_1/" in names["Gemm"], names
    t.expect({"image": x}, model(x))
    assert t.export("--channels-first", "image")["op_counts"] == ops | {"Conv": 2}
    t.expect({"image": x.transpose(0, 3, 1, 2)}, model(x))


def weights_can_lie_in_a_second_file(t: Trial) -> None:
    model, x = t.save(classifier()), t.values(1, 12, 12, 3)
    t.export("--external-data")
    assert t.out.stat().st_size < 7 * 7 * 8 * 5 * 4 <= t.out.with_name("model.onnx.data").stat().st_size
    t.expect({"image": x}, model(x))


def layerwise_outputs_are_the_frozen_graphs(t: Trial) -> None:
    t.save(classifier())
    x, frozen = t.values(2, 12, 12, 3), t.out.with_name("frozen.pb")
    names = [name for name in t.export("--layerwise")["outputs"] if ":" in name]
    subprocess.run([t.tfgraph, "freeze", t.source, "-o", frozen], check=True, capture_output=True)
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(frozen.read_bytes()), name="")
        right = session.run(names, {"image:0": x})
    assert any("batchnorm" in name for name in names) and any("convolution" in name for name in names)
    for name, ours, value in zip(names, run_onnx(t.out, names, {"image": x}), right, strict=True):
        assert is_close(ours, np.asarray(value)), name


def equal_sizes_have_one_name(t: Trial) -> None:
    image, extra = keras.Input((None, None, 2), name="image"), keras.Input((3,), name="extra")
    free = keras.Input((3,), name="free")
    same = layers.Conv2D(2, 3, padding="same")(image)
    joined = layers.Concatenate()([layers.GlobalAveragePooling2D()(same), extra])
    model = t.save(keras.Model([image, extra, free], [same, layers.MaxPooling2D()(same), joined, free * 2]))
    assert t.export("--channels-first", "output_0")["types"] == {
        "extra": "float32[batch, 3]",
        "free": "float32[free_0, 3]",
        "image": "float32[batch, image_1, image_2, 2]",
        "output_0": "float32[batch, 2, image_1, image_2]",
        "output_1": "float32[batch, output_1_1, output_1_2, 2]",
        "output_2": "float32[batch, 5]",
        "output_3": "float32[free_0, 3]",
    }
    feeds = {"image": t.values(2, 5, 8, 2), "extra": t.values(2, 3), "free": t.values(4, 3)}
    first, *rest = model(list(feeds.values()))
    t.expect(feeds, np.transpose(first, (0, 3, 1, 2)), *rest)


def a_transformer_has_its_fused_layers(t: Trial) -> None:
    x = tokens = keras.Input((None, 8), name="tokens")
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    model = t.save(keras.Model(tokens, layers.Dense(8)(layers.Dense(16, activation="gelu")(x))))
    for opset, fused in (("13", {}), ("18", {"LayerNormalization": 1}), ("20", {"LayerNormalization": 1, "Gelu": 1})):
        report, value = t.export("--opset", opset), t.values(2, 5, 8)
        assert fused.items() <= report["op_counts"].items() and report["op_counts"]["MatMul"] == 6, report
        assert report["types"]["output_0"] == "float32[batch, tokens_1, 8]", report
        t.expect({"tokens": value}, model(value))


def cudnn_layers_match_the_cpu(t: Trial) -> None:
    """Keras is told that it has a GPU while it exports, and runs the same layer on the CPU."""
    for kind in (layers.LSTM, layers.GRU):
        sound = keras.Input((6, 3), name="sound")
        x = layers.Bidirectional(kind(4, return_sequences=True))(sound)
        model = keras.Model(sound, [x, *kind(5, return_state=True)(x, mask=keras.ops.any(sound != 0, axis=-1))])
        with (
            mock.patch("keras.src.backend.tensorflow.rnn._is_gpu_available", return_value=True),
            mock.patch.object(
                tf.sysconfig, "get_build_info", return_value={"is_cuda_build": True, "is_rocm_build": False}
            ),
        ):
            t.save(model)
        value = t.values(3, 6, 3)
        value[1, 4:] = 0
        for opset in ("13", "21"):
            report = t.export("--opset", opset)
            assert report["op_counts"][kind.__name__] == 3 and "Loop" not in report["op_counts"], report
            t.expect({"sound": value}, *model(value))


CHECKS = (
    a_cnn_has_one_transpose,
    weights_can_lie_in_a_second_file,
    layerwise_outputs_are_the_frozen_graphs,
    equal_sizes_have_one_name,
    a_transformer_has_its_fused_layers,
    cudnn_layers_match_the_cpu,
)


def main() -> None:
    for check in CHECKS:
        with tempfile.TemporaryDirectory() as folder:
            keras.backend.clear_session()
            check(Trial(sys.argv[1], Path(folder)))
        print(f"{check.__name__.replace('_', ' ')}: right", flush=True)


if __name__ == "__main__":
    main()
