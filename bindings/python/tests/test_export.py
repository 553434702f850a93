import os
import pickle
import struct
from collections import defaultdict

import numpy as np
import pytest

import tfgraph_lite as tfg

X = b"""node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
               attr { key: "shape" value { shape { dim { size: -1 } dim { size: 3 } } } } }"""
FLOAT = b'attr { key: "T" value { type: DT_FLOAT } }'


def fields(message):
    """A protobuf message as lists by field number. The numbers in this file are those of onnx.proto."""
    found, data = defaultdict(list), iter(message)

    def varint(first):
        return first if first < 128 else first - 128 + (varint(next(data)) << 7)

    for first in data:
        number, kind = divmod(varint(first), 8)
        value = 4 if kind == 5 else varint(next(data))
        found[number].append(value if kind == 0 else bytes(next(data) for _ in range(value)))
    return found


def graph_of(model):
    return fields(fields(bytes(model))[7][0])


def constants_of(model):
    tensors = map(fields, graph_of(model)[5])
    return {
        each[8][0]: np.frombuffer(each[9][0], {1: "<f4", 7: "<i8"}[each[2][0]]).reshape(each[1]) for each in tensors
    }


def run(exported, x):
    ops = {b"Mul": np.multiply, b"Add": np.add, b"Sigmoid": lambda x: 1 / (1 + np.exp(-x))}
    values = constants_of(exported.model) | {b"x": np.float32(x)}
    for node in map(fields, graph_of(exported.model)[1]):
        values[node[2][0]] = ops[node[4][0]](*(values[name] for name in node[1]))
    return values[b"y"]


@pytest.fixture
def custom():
    text = X + b'node { name: "y" op: "Swish" input: "x" %s attr { key: "gain" value { f: 2 } } }' % FLOAT
    return tfg.load(text, custom_ops="Swish(x: T) -> (y: T) {T: type, gain: float, bias: float = 0.5}")


def convert(model, converter):
    return tfg.export(model, outputs="y", converters={"Swish": converter})


def swish(to):
    to.set_output(0, to.add("Mul", [to.input(0), to.add("Sigmoid", [to.input(0)])]))


def test_a_saved_model_goes_from_one_path_to_another(models, digits_weights, tmp_path):
    exported = tfg.export(models / "digits", tmp_path / "digits.onnx")
    assert (exported.inputs, exported.outputs, exported.state) == ({"image": "image"}, {"scores": "scores"}, [])
    assert exported.types == {"image": "float32[batch, 28, 28, 1]", "scores": "float32[batch, 10]"}
    assert (exported.opset, exported.op_counts["Conv"], exported.op_counts["Softmax"]) == (18, 2, 1)
    written = (tmp_path / "digits.onnx").read_bytes()
    assert written == exported.model.to_bytes() and len(written) == exported.model.size
    kernel = digits_weights["conv2/kernel"].transpose(3, 2, 0, 1)
    assert any(np.array_equal(each, kernel) for each in constants_of(written).values())


def test_options(digits):
    exported = tfg.export(digits, outputs="scores", inputs={"image": (8, 28, 28, 1)}, opset=13, channels_first="image")
    assert exported.types["image"] == "float32[8, 1, 28, 28]"
    assert fields(fields(bytes(exported.model))[8][0])[2] == [13]
    layers = tfg.export(digits, outputs="scores", layerwise=True)
    assert layers.types["conv1/BiasAdd:0"] == "float32[batch, 28, 28, 4]"


def test_passes_run_before_the_lowering(custom):
    def replace_swish(graph, node):
        if node.op != "Swish":
            return False
        node.replace_with("Sigmoid", node.inputs)
        return True

    assert tfg.export(custom, outputs="y", passes=[replace_swish]).op_counts == {"Sigmoid": 1}


def test_state_is_an_input_and_an_output():
    counter = tfg.load(b"""
        versions { producer: 27 }
        node { name: "v" op: "VarHandleOp" attr { key: "dtype" value { type: DT_FLOAT } }
               attr { key: "shape" value { shape {} } } }
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
               attr { key: "shape" value { shape {} } } }
        node { name: "add" op: "AssignAddVariableOp" input: ["v", "x"] attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "y" op: "ReadVariableOp" input: ["v", "^add"] attr { key: "dtype" value { type: DT_FLOAT } } }
    """)
    exported = tfg.export(counter, outputs="y", values={"v": 7}, state=True)
    assert exported.state == [tfg.CarriedState(name="v", input="v", output="v/next")]
    assert constants_of(exported.model)[b"v"] == 7


def test_external_data(digits, digits_weights, tmp_path):
    model = tfg.export(digits, outputs="conv2/kernel", external_data=True).model
    assert model.has_external_data
    with pytest.raises(tfg.Error, match="second file"):
        model.to_bytes()
    tfg.save(model, tmp_path / "kernel.onnx")
    assert (tmp_path / "kernel.onnx.data").read_bytes() == digits_weights["conv2/kernel"].tobytes()


@pytest.mark.parametrize(
    ("name", "options", "error", "words"),
    [
        ("out.pb", {}, tfg.Error, "ONNX model"),
        ("missing/out.onnx", {}, tfg.FileError, "missing"),
        ("out.onnx", {"opset": 12}, tfg.Error, "`opset` must be from 13 to 21"),
        ("out.onnx", {"channels_first": "imag"}, tfg.NotFoundError, "`channels_first`.*'image'"),
        ("out.onnx", {"strip_checks": False}, ValueError, "strip_checks"),
        ("out.onnx", {"converters": {"Relu": "com.example"}}, TypeError, "Relu"),
        ("out.onnx", {"converters": {"Softmax": lambda to: to.input(0)}}, TypeError, "set_output"),
    ],
)
def test_a_mistake_writes_nothing(digits, tmp_path, name, options, error, words):
    with pytest.raises(error, match=words):
        tfg.export(digits, tmp_path / name, outputs="scores", **options)
    assert not os.listdir(tmp_path)


def test_save_points_to_export(digits, tmp_path):
    with pytest.raises(tfg.Error, match="use `tfg.export`"):
        tfg.save(digits, tmp_path / "digits.onnx")


def test_a_refusal_has_its_facts_and_pickles():
    ops = {b"a": (b"Relu", b"x"), b"b": (b"Tanh", b"a"), b"c": (b"Mine", b"b"), b"y": (b"Mine", b"c")}
    text = X + b"".join(b'node { name: "%s" op: "%s" input: "%s" %s }' % (name, *ops[name], FLOAT) for name in ops)
    with pytest.raises(tfg.UnsupportedError, match="Mine") as raised:
        tfg.export(tfg.load(text, custom_ops="Mine(x: T) -> (y: T) {T: type}"), outputs="y")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.obstacles == [tfg.Obstacle(op="Mine", count=2, example="c", reason="it is a custom op", opset=None)]
    assert (error.largest_part.inputs, error.largest_part.outputs) == (["x:0"], ["b:0"])


def test_a_refusal_names_the_opset_that_would_do():
    text = X.replace(b"FLOAT", b"INT32") + b'node { name: "y" op: "Invert" input: "x" %s }' % FLOAT
    bitwise = {"Invert": lambda to: to.set_output(0, to.add("BitwiseAnd", [to.input(0), np.int32(5)]))}
    with pytest.raises(tfg.ExportError, match="set `opset` to 18") as raised:
        tfg.export(tfg.load(text.replace(b"FLOAT", b"INT32")), outputs="y", opset=13, converters=bitwise)
    assert raised.value.obstacles[0].opset == 18


def test_a_converter(custom):
    np.testing.assert_allclose(run(convert(custom, swish), [[0, 1, -2]]), [[0, 0.7310586, -0.2384058]], rtol=1e-6)


def test_a_converter_reads_its_node_and_makes_constants(custom):
    def affine(to):
        (x,), node = to.inputs, to.node
        assert (node.name, node.op, node.attrs["gain"], node.attr("other", 1), to.opset) == ("y", "Swish", 2, 1, 18)
        assert (x.dtype, x.shape, x.constant, to.output_type().dtype) == ("float32", (None, 3), None, "float32")
        with pytest.raises(tfg.NotFoundError, match="no input 1"):
            to.input(1)
        bias = to.constant(node.attr("bias"), x.dtype)
        assert bias.constant.numpy() == 0.5
        same = to.transpose(to.transpose(to.cast(x, np.float32), [1, 0]), [1, 0])
        to.set_output(0, to.add("Add", [to.add("Mul", [same, np.float32([1, 2, 3])]), bias]))

    assert run(convert(custom, affine), [[1, 1, -1]]).tolist() == [[1.5, 2.5, -2.5]]


def test_attributes_omitted_inputs_and_several_outputs(custom):
    def warp(to):
        attributes = {"op": "a", "flag": True, "gain": np.float32(2), "sizes": np.arange(2), "scales": (1, 0.5)}
        _, second = to.add_many("com.example::Warp", 2, [to.input(0), None, [7]], words=["b", b"c"], **attributes)
        to.set_output(0, to.with_type(second, tfg.TensorType(dtype="float32", shape=(None, 3))))
        for wrong in (None, [1, "a"], [[1]], {}):
            with pytest.raises(TypeError, match="'axes'"):
                to.add("Squeeze", [second], axes=wrong)

    exported = convert(custom, warp)
    (node,) = map(fields, graph_of(exported.model)[1])
    assert (node[7], node[4], node[1][:2], node[2][1]) == ([b"com.example"], [b"Warp"], [b"x", b""], b"y")
    assert constants_of(exported.model)[node[1][2]].tolist() == [7]
    stated = {each.pop(1)[0]: each for each in map(fields, node[5])}
    assert stated == {
        b"op": {20: [3], 4: [b"a"]},
        b"flag": {20: [2], 3: [1]},
        b"gain": {20: [1], 2: [struct.pack("<f", 2)]},
        b"sizes": {20: [7], 8: [0, 1]},
        b"scales": {20: [6], 7: [struct.pack("<f", 1), struct.pack("<f", 0.5)]},
        b"words": {20: [8], 9: [b"b", b"c"]},
    }
    assert exported.types["y"].endswith(", 3]")


@pytest.mark.filterwarnings("ignore:the rank of")
def test_pass_through(custom):
    exported = convert(custom, tfg.pass_through("com.example"))
    (node,) = map(fields, graph_of(exported.model)[1])
    assert (node[7], node[4]) == ([b"com.example"], [b"Swish"])
    assert {each[1][0]: struct.unpack("<f", each[2][0])[0] for each in map(fields, node[5])} == {
        b"gain": 2,
        b"bias": 0.5,
    }
    assert bytes(convert(custom, lambda to: tfg.pass_through("com.example")(to)).model) == bytes(exported.model)


def test_a_converter_may_refuse_or_raise(custom):
    with pytest.raises(tfg.ExportError) as raised:
        convert(custom, lambda to: to.refuse("its gain is not 1"))
    assert raised.value.obstacles[0].reason == "its gain is not 1"
    with pytest.raises(tfg.ExportError, match="gives Transpose no operands"):
        convert(custom, lambda to: to.set_output(0, to.add("Transpose", [])))
    with pytest.raises(ZeroDivisionError):
        convert(custom, lambda to: 1 / 0)


@pytest.mark.parametrize("raises", [False, True])
def test_what_is_kept_from_a_converter_raises(custom, raises):
    kept = []

    def keep(to):
        kept.extend([to, to.input(0), to.node])
        to.refuse(1 / 0 if raises else "no")

    with pytest.raises((ZeroDivisionError, tfg.ExportError)):
        convert(custom, keep)
    to, x, node = kept
    assert node.attr("gain") == 2
    for use in (
        lambda: to.inputs,
        lambda: to.node,
        lambda: to.add("Relu", [x]),
        lambda: to.constant(1),
        lambda: x.shape,
        lambda: tfg.pass_through("a")(to),
        lambda: convert(custom, lambda other: other.set_output(0, x)),
    ):
        with pytest.raises(tfg.Error, match="until its converter returns"):
            use()


def test_a_value_of_another_export_raises(custom):
    with pytest.raises(tfg.Error, match="another call"):
        convert(custom, lambda outer: convert(custom, lambda inner: inner.add("Relu", [outer.input(0)])))
