import shutil
import xml.etree.ElementTree as ET

import pytest

import tfgraph_lite as tfg


def test_summary(digits, models):
    summary = tfg.summarize(digits, input_shapes={"image": (8, None, -1, 1)})
    assert [(t.name, t.shape) for t in summary.outputs] == [("scores:0", (8, 10))]
    assert summary.constants == tfg.TensorTotals(tensors=7, elements=4268, bytes=4268 * 4)
    assert next(iter(summary.op_counts.items())) == ("Const", 7)
    assert list(tfg.summarize(digits, input_shapes={"image": (1, 28, 28, 1, 1)}).mismatches) == ["conv1/Conv2D"]
    signatures = tfg.summarize(tfg.load(models / "digits")).signatures
    assert {key: [t.key for t in each.inputs] for key, each in signatures.items()} == {"serving_default": ["image"]}


def test_infer(digits):
    assert tfg.infer(digits, input_shapes={"image": [2, 28, 28, 1]})["conv2/MaxPool:0"].shape == (2, 7, 7, 8)
    for shape in ("12", (1.5,), (-2,), (2**70,)):
        with pytest.raises(tfg.Error, match="a size is"):
            tfg.infer(digits, input_shapes={"image": shape})


def test_check(digits):
    assert tfg.check(digits) == []
    problems = tfg.check(digits, input_shapes={"image": (1, 28, 28, 3)}, outputs="absent")
    assert {"missing_output", "wrong_shape"} <= {problem.kind for problem in problems}


def test_audit(digits):
    assert tfg.audit(digits).verdict == "nothing_found"
    graph = tfg.MutableGraph()
    graph.add("read", "ReadFile", [graph.add_constant("vocabulary.txt")])
    (finding,) = tfg.audit(graph.commit()).findings
    assert (finding.capability, finding.node, finding.argument) == ("read_files", "read", "vocabulary.txt")


def test_cost(digits):
    convolutions, product = 28 * 28 * 4 * 9 + 14 * 14 * 8 * 9 * 4, 392 * 10
    cost = tfg.cost(digits, input_shapes={"image": (2, 28, 28, 1)})
    assert (cost.by_op["Conv2D"].macs, cost.totals.macs) == (2 * convolutions, 2 * (convolutions + product))
    assert tfg.cost(digits, outputs="conv2/Relu").totals.macs == convolutions


def test_cost_of_a_saved_function(data):
    model = tfg.load(data / "selection/no_signature")
    with pytest.raises(tfg.Error, match="predict"):
        tfg.cost(model)
    assert tfg.cost(model, function="predict", trace=0).totals.macs == 2 * 3 * 4
    assert tfg.cost(tfg.freeze(model, function="predict", trace=0).model).totals.macs == 2 * 3 * 4


def test_diff_reads_the_weights_of_a_rewritten_model(digits, digits_weights):
    kernel = digits_weights["dense/kernel"]
    kernel[5, 5] += 2
    graph = tfg.MutableGraph(digits)
    graph["dense/kernel"].set_attr("value", kernel)
    (difference,) = tfg.diff(digits, graph.commit())
    assert (difference.kind, difference.name, difference.values.changed) == ("weight_changed", "dense/kernel", 1)
    assert difference.values.max_absolute == pytest.approx(2)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_a_notebook_gets_a_picture(digits):
    assert "scores" in "".join(ET.fromstring(digits._repr_svg_()).itertext())


def test_without_graphviz_a_notebook_gets_none(digits, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert digits._repr_svg_() is None
    assert tfg.draw(digits, depth=1).startswith("digraph")


def test_find_unsupported(digits, models):
    ops = ["Placeholder", "Const", "Conv2D float32, int8", "BiasAdd", "Relu", "MaxPool", "Reshape", "MatMul"]
    support = tfg.find_unsupported(digits, ops)
    assert [(one.op, one.example, one.count_after_optimize) for one in support.unsupported] == [
        ("Softmax", "scores", 1)
    ]
    assert (support.largest_part.inputs, support.largest_part.outputs) == (["image:0"], ["dense/BiasAdd:0"])
    saved = tfg.find_unsupported(tfg.load(models / "digits"), "\n".join(ops))
    left = {one.op: one.count_after_optimize for one in saved.unsupported}
    assert (left["ReadVariableOp"], left["Softmax"], saved.largest_part.after_optimize) == (0, 1, True)


def test_advice_names_pythons_own_options(models):
    with pytest.raises(tfg.Error, match="`force_shapes`"):
        tfg.cost(tfg.load(models / "digits"), input_shapes={"image": (1, 56, 56, 1)})
