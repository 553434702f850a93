import gc
import io
import os
import shutil

import pytest

import tfgraph_lite as tfg

ATTRS = rb"""
node { name: "split" op: "Split" attr { key: "num_split" value { i: 2 } } }
node {
  name: "all" op: "Mine" device: "/cpu:0" input: ["split:1", "absent", "^split"]
  attr { key: "text" value { s: "caf\303\251\377" } }
  attr { key: "int" value { i: -9000000000 } }
  attr { key: "float" value { f: 0.5 } }
  attr { key: "bool" value { b: true } }
  attr { key: "dtype" value { type: DT_HALF } }
  attr { key: "shape" value { shape { dim { size: -1 } dim { size: 3 } } } }
  attr { key: "no_rank" value { shape { unknown_rank: true } } }
  attr { key: "func" value { func { name: "f" attr { key: "N" value { i: 1 } } } } }
  attr { key: "outer" value { placeholder: "T" } }
  attr { key: "ints" value { list { i: [1, 2] } } }
  attr { key: "shapes" value { list { shape {} shape { unknown_rank: true } } } }
  attr { key: "empty" value { list {} } }
}
"""
VALUES = {"text": "café\udcff", "int": -9000000000, "float": 0.5, "bool": True, "dtype": "float16", "shape": (None, 3)}
VALUES |= {"no_rank": None, "func": tfg.FunctionRef("f", {"N": 1}), "outer": "T", "ints": [1, 2]}
VALUES |= {"shapes": [(), None], "empty": []}


def test_every_source_gives_the_same_model(models):
    path = models / "digits.pb"
    content = path.read_bytes()
    for source in (path, str(path), content, bytearray(content), memoryview(content), io.BytesIO(content)):
        assert bytes(tfg.load(source)) == content
    assert bytes(tfg.load(path, mmap=True)) == content
    folder = tfg.load(models / "digits", tags="serve")
    assert (folder.format, folder.tags) == ("saved_model", ["serve"])


def test_attrs_are_python_values_that_can_be_set_again():
    node = tfg.load(ATTRS).graph["all"]
    assert node.attrs == VALUES
    graph = tfg.MutableGraph(custom_ops=["Mine() -> ()"])
    graph.add("all", "Mine", attrs=node.attrs)
    copy = graph.commit().graph["all"].attrs
    assert copy == VALUES
    assert [type(copy[key]) for key in ("text", "dtype", "shape", "outer")] == [str, tfg.DType, tfg.Shape, tfg.AttrRef]


def test_attr_falls_back_on_the_op_and_then_on_the_default():
    node = tfg.load(b'node { name: "m" op: "MatMul" }').graph["m"]
    assert (node.attrs, node.attr("transpose_a"), node.attr("absent"), node.attr("absent", 7)) == ({}, False, None, 7)


def test_edges_are_seen_from_both_ends():
    graph = tfg.load(ATTRS).graph
    split, node = graph
    assert (node.inputs, node.device) == (["split:1", "absent", "^split"], "/cpu:0")
    edges = [(edge.node, edge.port, edge.slot, edge.is_control) for edge in (*node.producers, *split.consumers)]
    assert edges[:3] == [(split, 1, 0, False), (None, 0, 1, False), (split, None, 2, True)]
    assert edges[3:] == [(node, 1, 0, False), (node, None, 2, True)]
    assert (len(graph), "all" in graph, "absent" in graph, len({node, graph["all"], split})) == (2, True, False, 2)


def test_a_function_is_a_graph_with_inferred_shapes(models):
    model = tfg.load(models / "digits")
    body = next(body for body in map(model.function, model.function_names) if body.nodes_with_op("Softmax"))
    assert body["scores"].output_types == [tfg.TensorType(dtype="float32", shape=(None, 10))]
    assert body["conv1/Conv2D"].producers[0].node == body.arguments[0]
    with pytest.raises(tfg.NotFoundError, match="scores"):
        body["scorse"]


def test_custom_ops_and_limits_are_honoured(models):
    model = tfg.load(b'node { name: "a" op: "Pair" }', custom_ops="Pair() -> (x: int32, y: bool)")
    assert [output.dtype for output in model.graph["a"].output_types] == ["int32", "bool"]
    for limits, message in [
        ({"max_nodes": 5}, "too many nodes"),
        ({"nodes": 5}, "unknown"),
        ({"max_nodes": -1}, "range"),
    ]:
        with pytest.raises(tfg.Error, match=message):
            tfg.load(models / "digits.pb", limits=limits)


def test_errors_are_one_family_with_the_librarys_message(digits, models):
    with pytest.raises(tfg.FileError, match="^absent.pb: cannot open it: No such file") as caught:
        tfg.load("absent.pb")
    assert isinstance(caught.value, tfg.Error) and isinstance(caught.value, OSError)
    with pytest.raises(tfg.Error, match="truncated"):
        tfg.load(bytes(digits)[:5000])
    with pytest.raises(tfg.NotFoundError, match="'scores'"):
        digits.graph["scorse"]
    with pytest.raises(tfg.Error, match="null byte"):
        tfg.load(f"{models}/digits.pb\0.txt")
    for wrong in (io.StringIO("node {}"), 7, None):
        with pytest.raises(TypeError):
            tfg.load(wrong)


def test_what_was_left_out_is_a_warning():
    text = b'meta_info_def { any_info { [mine/Novelty] { x: 1 } } } graph_def { node { name: "a" op: "NoOp" } }'
    with pytest.warns(tfg.ModelWarning, match="Novelty"):
        assert len(tfg.load(text.replace(b"mine", b"type.googleapis.com")).graph) == 1


def test_views_outlive_their_model_and_its_file(models, tmp_path, digits_weights):
    path = shutil.copy(models / "digits.pb", tmp_path / os.fsdecode(b"mod\xc3\xa8le\xff.pb"))
    nodes, node = iter(tfg.load(path).graph), tfg.load(bytearray(path.read_bytes())).graph["scores"]
    kernel = tfg.weights(tfg.load(path))["dense/kernel"].numpy()
    path.write_bytes(b"")
    gc.collect()
    assert (next(nodes).name, node.producers[0].node.name) == ("image", "dense/BiasAdd")
    assert (kernel == digits_weights["dense/kernel"]).all()


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 100))


def test_a_stream_yields_nodes_before_its_end(digits):
    file = Trickle(bytes(digits))
    nodes = tfg.iter_nodes(file)
    first = next(nodes)
    assert file.tell() < 2000
    streamed = {node.name: node for node in (first, *nodes)}
    assert [(n.name, n.op, n.inputs) for n in streamed.values()] == [(n.name, n.op, n.inputs) for n in digits.graph]
    assert streamed["dense/kernel"].attrs["value"] == tfg.TensorType(dtype="float32", shape=(392, 10))
    with pytest.raises(tfg.Error, match="truncated"):
        list(tfg.iter_nodes(io.BytesIO(bytes(digits)[:5000])))


def test_a_stream_names_each_nodes_function(models):
    model = tfg.load(models / "digits")
    expected = [(None, node.name) for node in model.graph]
    expected += [(name, node.name) for name in model.function_names for node in model.function(name)]
    with open(models / "digits/saved_model.pb", "rb") as file:
        assert [(node.function, node.name) for node in tfg.iter_nodes(file)] == expected
