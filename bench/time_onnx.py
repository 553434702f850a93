"""Times exported Keras models in ONNX Runtime, beside the same networks written directly in NCHW with onnx.helper.

python bench/time_onnx.py TFGRAPH

Run it with a Python that has TensorFlow, ONNX and ONNX Runtime.
"""

import subprocess
import sys
import tempfile
import time
from typing import Any

import keras
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

MODELS = ("ResNet50", "MobileNetV2", "EfficientNetB0", "MobileNetV3Small")
SIZE, ROUNDS = 224, 60
layers = keras.layers


class ByHand:
    """Writes each Keras layer as the ONNX op that means the same, and leaves the fusing to the runtime."""

    def __init__(self, model: keras.Model) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        names = {id(model.inputs[0]): "image"}
        for layer in model.operations[1:]:
            names[id(layer.output)] = self.convert(layer, [names[id(x)] for x in keras.tree.flatten(layer.input)])
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, SIZE, SIZE])
        scores = helper.make_tensor_value_info(names[id(model.outputs[0])], TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, model.name, [image], [scores], self.constants)
        self.model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)

    def add(self, op: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
        return f"v{len(self.nodes) - 1}"

    def constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"c{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(np.float32 if array.dtype.kind == "f" else np.int64), name)
        )
        return name

    def convolve(self, layer: Any, x: str) -> str:
        kernel, *bias = layer.get_weights()
        is_depthwise = isinstance(layer, layers.DepthwiseConv2D)
        size, stride, reach = layer.input.shape[1], layer.strides[0], kernel.shape[0]
        total = max(reach - (size - 1) % stride - 1, 0) if layer.padding == "same" else 0
        pads = [total // 2] * 2 + [total - total // 2] * 2
        moved = kernel.transpose((2, 3, 0, 1) if is_depthwise else (3, 2, 0, 1))
        return self.add(
            "Conv", x, moved, *bias, strides=layer.strides, pads=pads, group=len(moved) if is_depthwise else 1
        )

    def activate(self, name: str, x: str) -> str:
        if name == "silu":
            return self.add("Mul", x, self.add("Sigmoid", x))
        return (
            x
            if name == "linear"
            else self.add({"relu": "Relu", "sigmoid": "Sigmoid", "hard_silu": "HardSwish"}[name], x)
        )

    def convert(self, layer: Any, inputs: list[str]) -> str:
        x, kind = inputs[0], type(layer).__name__
        if kind in ("Conv2D", "DepthwiseConv2D"):
            return self.activate(layer.activation.__name__, self.convolve(layer, x))
        if kind == "Activation":
            return self.activate(layer.activation.__name__, x)
        if kind in ("Add", "Multiply"):
            numbers = [float(each) for each in layer._inbound_nodes[0].arguments.args if isinstance(each, float)]
            return self.add(kind[:3], *inputs, *numbers)
        if kind == "BatchNormalization":
            return self.add(kind, x, *layer.get_weights(), epsilon=layer.epsilon)
        if kind == "ReLU":
            return self.add("Clip", x, 0.0, float(layer.max_value)) if layer.max_value else self.add("Relu", x)
        if kind == "ZeroPadding2D":
            (top, bottom), (left, right) = layer.padding
            return self.add("Pad", x, [0, 0, top, left, 0, 0, bottom, right])
        if kind == "MaxPooling2D":
            return self.add("MaxPool", x, kernel_shape=layer.pool_size, strides=layer.strides)
        if kind == "GlobalAveragePooling2D":
            return self.add("GlobalAveragePool", x)
        if kind == "Dense":
            return self.add("Gemm", self.add("Flatten", x), *layer.get_weights())
        if kind == "Rescaling":
            return self.add("Add", self.add("Mul", x, float(layer.scale)), float(layer.offset))
        if kind == "Flatten":
            return self.add(kind, x)
        assert kind in ("Dropout", "Normalization", "Reshape"), kind  # Untrained, or only adding axes of size 1.
        return x


def make_model(name: str, rng: np.random.Generator) -> keras.Model:
    """Its norms have real statistics, so that no activation dies away to subnormal numbers."""
    make = getattr(keras.applications, name)
    model = make(weights=None, input_shape=(SIZE, SIZE, 3), classifier_activation=None)
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    model(rng.uniform(0, 255, (2, SIZE, SIZE, 3)).astype(np.float32), training=True)
    return model


def least_milliseconds(models: list[Any], images: list[np.ndarray]) -> list[float]:
    """They take turns, on one thread, and must agree."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = [onnxruntime.InferenceSession(model, options) for model in models]
    least, results = [np.inf] * len(models), []
    for _ in range(ROUNDS):
        for place, (session, image) in enumerate(zip(sessions, images, strict=True)):
            start = time.perf_counter()
            results.append(session.run(None, {session.get_inputs()[0].name: image})[0])
            least[place] = min(least[place], 1000 * (time.perf_counter() - start))
    assert all(np.abs(result - results[0]).max() < 1e-2 * np.abs(results[0]).max() for result in results)
    return least


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"The least of {ROUNDS} runs of one image, in ms, and each export's time over the handwritten model's.")
    print(f"{'':18}{'by hand':>9}{'--channels-first':>20}{'NHWC input':>20}")
    for name in MODELS:
        model, image = make_model(name, rng), rng.uniform(0, 255, (1, SIZE, SIZE, 3)).astype(np.float32)
        with tempfile.TemporaryDirectory() as scratch:
            model.export(scratch, verbose=False)
            command = [sys.argv[1], "export", scratch, "-o", "-"]
            exports = [
                subprocess.check_output([*command, *flags])
                for flags in ([f"--channels-first={model.inputs[0].name}"], [])
            ]
        planes = np.ascontiguousarray(image.transpose(0, 3, 1, 2))
        by_hand, *ours = least_milliseconds(
            [ByHand(model).model.SerializeToString(), *exports], [planes, planes, image]
        )
        print(f"{name:18}{by_hand:9.2f}" + "".join(f"{each:13.2f}{each / by_hand:7.2f}" for each in ours), flush=True)


if __name__ == "__main__":
    main()
