"""Has OpenCV, TFLite and OpenVINO run what optimize and export make of Keras models, and compares with Keras.

python tests/tensorflow/check_consumers.py TFGRAPH OPENCV_PYTHON RUNTIMES [--small]

Run it with a Python that has TensorFlow. OPENCV_PYTHON is one that has cv2. RUNTIMES is a conda prefix
with OpenVINO and a recent cv2, for the ONNX models. --small leaves out the classifiers.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

RUN_OPENCV = """
import sys, cv2, numpy as np
net = cv2.dnn.readNet(sys.argv[1])
x = np.load(sys.argv[2])
net.setInput(np.ascontiguousarray(x.transpose(0, 3, 1, 2)) if x.ndim == 4 else x)
y = net.forward()
np.save(sys.argv[2], y.transpose(0, 2, 3, 1) if y.ndim == 4 else y)
"""
CLASSIFIERS = ("ResNet50", "EfficientNetB0", "MobileNetV2", "MobileNetV3Small")


def classifier(name: str, rng: np.random.Generator) -> keras.Model:
    """Its biases are not zero and its norms have real statistics, so that a wrong fold shows."""
    make = getattr(keras.applications, name)
    model = make(weights=None, input_shape=(96, 96, 3), classes=10, classifier_activation=None)
    for weight in model.weights:
        if weight.name in ("bias", "beta", "gamma"):
            weight.assign(weight + rng.normal(0, 0.1, weight.shape))
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(rng.random((8, 96, 96, 3), dtype=np.float32), training=True)
    return model


def recurrent() -> keras.Model:
    layers = keras.layers
    both_ways = layers.Bidirectional(layers.LSTM(8, return_sequences=True))
    return keras.Sequential([keras.Input((20, 8), name="x"), layers.Conv1D(16, 3), both_ways, layers.GRU(8)])


def small_models(rng: np.random.Generator) -> Iterator[tuple[str, keras.Model, list[str]]]:
    """Each with the flags that OpenCV needs. No weight is zero, and no variance negative."""
    layers, image = keras.layers, (9, 12, 3)
    dilated = [layers.Conv2D(4, 3, dilation_rate=2, padding="same"), layers.BatchNormalization()]
    unrolled = ["--input", "x=1x15", "--unroll", "5"]  # Flat, as cv2 takes a third axis for an image's channels.
    for name, shape, stack, flags in (
        ("upsampling", image, [layers.Conv2D(4, 3), layers.UpSampling2D((2, 3)), layers.Conv2D(2, 3)], []),
        ("dilated", image, dilated, ["--skip", "fold_dilations"]),
        ("LSTM", (15,), [layers.Reshape((5, 3)), layers.LSTM(4), layers.Dense(2)], unrolled),
        ("GRU", (15,), [layers.Reshape((5, 3)), layers.GRU(4)], unrolled),
    ):
        model = keras.Sequential([keras.Input(shape, name="x"), *stack])
        for weight in model.weights:
            weight.assign(rng.uniform(0.5 if "variance" in weight.name else -1, 1, weight.shape))
        yield name, model, flags


def optimize(tfgraph: str, model: keras.Model, graph: Path, *flags: str) -> dict:
    model.export(str(graph.with_suffix("")), verbose=False)
    return json.loads(
        subprocess.check_output([tfgraph, "optimize", graph.with_suffix(""), *flags, "--json", "-o", graph])
    )


def result_of(runner: list[str], graph: Path, x: np.ndarray) -> np.ndarray:
    np.save(graph.with_suffix(".npy"), x)
    subprocess.run([*runner, graph, graph.with_suffix(".npy")], check=True)
    return np.load(graph.with_suffix(".npy"))


def export(tfgraph: str, folder: Path, *flags: str) -> Path:
    subprocess.run([tfgraph, "export", folder, *flags, "-o", f"{folder}.onnx"], check=True, stdout=subprocess.DEVNULL)
    return Path(f"{folder}.onnx")


def tflite_result(graph: Path, names: dict, x: np.ndarray) -> np.ndarray:
    """With builtin ops only."""
    inputs, outputs = ([name.split(":")[0] for name in names[side].values()] for side in ("inputs", "outputs"))
    converted = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(str(graph), inputs, outputs).convert()
    interpreter = tf.lite.Interpreter(model_content=converted)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def agrees(label: str, ours: np.ndarray, right: np.ndarray) -> bool:
    error = float(np.abs(ours - right).max() / np.abs(right).max())
    print(f"{label}: off by {error:.1e} of the largest value", flush=True)
    return ours.shape == right.shape and error < 1e-3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tfgraph")
    parser.add_argument("opencv_python")
    parser.add_argument("runtimes")
    parser.add_argument("--small", action="store_true")
    args = parser.parse_args()
    opencv = [args.opencv_python, "-c", RUN_OPENCV]
    recent_opencv = [f"{args.runtimes}/bin/python", "-c", RUN_OPENCV]
    openvino = [sys.executable, str(Path(__file__).with_name("run_openvino.py")), args.runtimes]
    keras.utils.set_random_seed(0)
    rng, verdicts = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as scratch:
        model, graph, x = recurrent(), Path(scratch) / "recurrent.pb", rng.random((1, 20, 8), dtype=np.float32)
        names = optimize(args.tfgraph, model, graph, "--input", "x=1x20x8")
        verdicts.append(agrees("TFLite, LSTM and GRU", tflite_result(graph, names, x), model(x).numpy()))
        models = list(small_models(rng))
        if not args.small:
            models += [(name, classifier(name, rng), []) for name in CLASSIFIERS]
        for name, model, flags in models:
            graph, x = Path(scratch) / f"{name}.pb", rng.random((1, *model.input_shape[1:]), dtype=np.float32)
            (key,), right = optimize(args.tfgraph, model, graph, *flags)["inputs"], model(x).numpy()
            verdicts.append(agrees(f"OpenCV, {name}", result_of(opencv, graph, x), right))
            exported = export(args.tfgraph, graph.with_suffix(""))
            verdicts.append(agrees(f"OpenVINO, {name} as ONNX", result_of(openvino, exported, x), right))
            if name in CLASSIFIERS:  # OpenCV takes NCHW, and no open size.
                exported = export(
                    args.tfgraph, graph.with_suffix(""), f"--channels-first={key}", f"--input={key}=1x96x96x3"
                )
                verdicts.append(agrees(f"OpenCV, {name} as ONNX", result_of(recent_opencv, exported, x), right))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
