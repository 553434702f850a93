import contextlib
import gc
import random

import numpy as np
import pytest

import tfgraph_lite as tfg


def test_freeze_gives_a_model_like_any_other(models, digits_weights, tmp_path):
    frozen = tfg.freeze(tfg.load(models / "digits"), inputs={"image": (4, 28, 28, 1)})
    assert (frozen.inputs, frozen.outputs) == ({"image": "image:0"}, {"scores": "scores:0"})
    assert tfg.infer(frozen.model)["scores:0"].shape == (4, 10)
    (product,) = frozen.model.graph.nodes_with_op("MatMul")
    kernel = product.producers[1].node
    for name in ("frozen.pb", "frozen.pbtxt"):
        tfg.save(frozen.model, tmp_path / name)
        assert tfg.diff(frozen.model, tfg.load(tmp_path / name)) == []
    for tensor in (kernel.attr("value"), tfg.weights(frozen.model)[kernel.name]):
        np.testing.assert_array_equal(tensor, digits_weights["dense/kernel"])


def test_state_is_carried_into_a_saved_model(tmp_path):
    counter = tfg.load(b"""
        node { name: "v" op: "VarHandleOp" attr { key: "dtype" value { type: DT_FLOAT } }
               attr { key: "shape" value { shape {} } } }
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "add" op: "AssignAddVariableOp" input: ["v", "x"] attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "y" op: "ReadVariableOp" input: ["v", "^add"] attr { key: "dtype" value { type: DT_FLOAT } } }
    """)
    with pytest.raises(tfg.UnsupportedError, match="`state`"):
        tfg.freeze(counter, outputs="y", values={"v": 1})
    optimized = tfg.optimize(counter, outputs="y", values={"v": 1}, state=True)
    assert optimized.state == [tfg.CarriedState(name="v", input="v_in:0", output="v_out:0")]
    tfg.save(tfg.to_saved_model(optimized), tmp_path / "out")
    again = tfg.freeze(tfg.load(tmp_path / "out"))
    assert (sorted(again.inputs), sorted(again.outputs)) == (["v_in", "x"], ["v_out", "y"])


def test_save_refuses_the_extension_of_another_format(digits, tmp_path):
    for name in ("model.tflite", "model.onnx", "model.h5"):
        with pytest.raises(tfg.Error, match=name):
            tfg.save(digits, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_freeze_takes_values_and_a_checkpoint(models):
    alone = tfg.load((models / "digits/saved_model.pb").read_bytes())
    with pytest.raises(tfg.Error, match="checkpoint"):
        tfg.freeze(alone)
    frozen = tfg.freeze(alone, checkpoint=models / "digits", values={"image": np.ones((1, 28, 28, 1), np.float32)})
    assert frozen.inputs == {} and not frozen.model.graph.nodes_with_op("Placeholder")


def test_a_size_that_the_graph_may_be_built_for_needs_force():
    graph = tfg.MutableGraph()
    x = graph.add("x", "Placeholder", attrs={"dtype": "float32", "shape": [2, 3]}).output()
    graph.add("y", "Reshape", [x, graph.add_constant([-1, 3])])
    model, wider = graph.commit(), {"x": (2, 6)}
    for rewrite in (tfg.freeze, tfg.optimize):
        with pytest.raises(tfg.Error, match="force"):
            rewrite(model, outputs="y", inputs=wider)
        assert tfg.infer(rewrite(model, outputs="y", inputs=wider, force_shapes=True).model)["y:0"].shape == (4, 3)
    with pytest.raises(tfg.Error, match="force"):
        tfg.cost(model, input_shapes=wider)
    assert tfg.cost(model, input_shapes=wider, force_shapes=True).outputs == ["y:0"]


def test_a_rewrite_that_would_change_results_refuses(data):
    with pytest.raises(tfg.UnsupportedError):
        tfg.freeze(tfg.load(data / "odd/saved_model/writes_a_variable"))


def test_prune_cuts_and_keeps_a_saved_model_loadable(digits, models, tmp_path):
    back = tfg.prune(digits, inputs="conv2/MaxPool", outputs="scores")
    assert [(t.name, t.shape) for t in tfg.summarize(back).inputs] == [("conv2/MaxPool:0", (None, 7, 7, 8))]
    model = tfg.load(models / "digits")
    tfg.save(tfg.prune(model, signatures="serving_default"), tmp_path / "pruned")
    assert tfg.diff(tfg.freeze(model).model, tfg.freeze(tfg.load(tmp_path / "pruned")).model) == []


def test_optimize_runs_passes_written_in_python(digits):
    def cap_relu(graph, node):
        if node.op != "Relu":
            return False
        node.become("Relu6", node.inputs)
        return True

    optimized = tfg.optimize(digits, outputs="scores", passes=[cap_relu])
    assert (optimized.changes["cap_relu"], len(optimized.model.graph.nodes_with_op("Relu6"))) == (2, 2)
    with pytest.raises(ZeroDivisionError):
        tfg.optimize(digits, outputs="scores", passes=[lambda graph, node: 1 / 0])
    with pytest.raises(TypeError, match="must return"):
        tfg.optimize(digits, outputs="scores", passes=[lambda graph, node: None])


def test_a_pass_that_breaks_the_graph_is_refused(digits):
    def misspell(graph, node):
        return node.op == "Relu" and node.become("Rellu", node.inputs) is None

    with pytest.raises(tfg.Error, match="the op 'Rellu' is not known"):
        tfg.optimize(digits, outputs="scores", passes=[misspell])


@pytest.mark.parametrize(
    ("edit", "op"),
    [
        (lambda y, x: y.replace_with(x), "Identity"),
        (lambda y, x: y.replace_with("Abs", [x]), "Abs"),
        (lambda y, x: y.replace_with(np.float32(1)), "Const"),
        (lambda y, x: y.replace_input(1, x), "Mul"),
        (lambda y, x: y.replace_input(1, np.float32(1)), "Mul"),
    ],
)
def test_a_replacement_keeps_the_check_before_an_input(edit, op):
    graph = tfg.MutableGraph()
    x = graph.add("x", "Placeholder", attrs={"dtype": "float32"}).output()
    y = graph.add("y", "Mul", [x, graph.add("check", "CheckNumerics", [x], {"message": ""}).output()])
    graph.keep(y)
    assert (y.follows_effect, x.node.follows_effect, x.node.is_fed) == (True, False, True)
    edit(y, x)
    graph.remove_unused()
    edited = graph.commit().graph
    assert (edited["y"].op, "check" in edited) == (op, True)


def test_a_function_is_built_and_called():
    graph = tfg.MutableGraph()
    body = graph.add_function("negate")
    body.add_result("y", body.add("neg", "Neg", [body.add_argument("x", "int64")]).output())
    graph.add(
        "call",
        "PartitionedCall",
        [graph.add_constant([1, 2])],
        {"f": tfg.FunctionRef(body.name, {}), "Tout": ["int64"]},
    )
    folded = tfg.optimize(graph.commit(), outputs="call").model
    assert [w.numpy().tolist() for w in tfg.weights(folded).values()] == [[-1, -2]]
    with pytest.raises(tfg.Error, match="only a function"):
        graph.add_argument("x", "int64")


def test_optimize_folds_unless_told_not_to():
    graph = tfg.MutableGraph()
    graph.add("sum", "AddV2", [graph.add_constant([1, 2]), graph.add_constant([10, 20])], {"T": "int64"})
    model = graph.commit()
    assert [w.numpy().tolist() for w in tfg.weights(tfg.optimize(model, outputs="sum").model).values()] == [[11, 22]]
    assert tfg.optimize(model, outputs="sum", skip="fold_constants").model.graph["sum"].op == "AddV2"


def test_optimize_strips_checks_on_request():
    graph = tfg.MutableGraph()
    x = graph.add("x", "Placeholder", attrs={"dtype": "float32"}).output()
    graph.add("y", "CheckNumerics", [x], {"message": "bad"})
    model = graph.commit()
    assert tfg.optimize(model, outputs="y", unroll=2).model.graph["y"].op == "CheckNumerics"
    assert tfg.optimize(model, outputs="y", strip_checks=True).model.graph["y"].op == "Identity"
    with pytest.raises(ValueError, match="at least 1"):
        tfg.optimize(model, outputs="y", unroll=0)


@pytest.mark.parametrize(
    "array",
    [np.arange(3000, dtype=">f4").reshape(3, -1).T, np.array([b"a\0", b""], object), np.array(True), np.zeros((0, 2))],
)
def test_an_array_survives_as_a_constant(array):
    graph = tfg.MutableGraph()
    constant = graph.add_constant(array, "c")
    tensors = [constant.constant, constant.node.attr("value"), tfg.weights(tfg.load(bytes(graph.commit())))["c"]]
    del graph, constant
    gc.collect()
    for tensor in tensors:
        assert (tensor.shape, tensor.numpy().tolist()) == (array.shape, array.tolist())


def test_an_attr_takes_the_type_that_its_op_declares():
    graph = tfg.MutableGraph()
    feed = graph.add("x", "Placeholder", attrs={"dtype": np.float32, "shape": [None, 3]})
    node = graph.add("y", "LeakyRelu", [feed.output()], {"T": "float32", "alpha": 1})
    assert tfg.check(graph.commit()) == []
    for key, value in [("alpha", "1"), ("T", None), ("_mine", [1, "a"]), ("_mine", 2**64)]:
        with pytest.raises(TypeError, match=key):
            node.set_attr(key, value)
    with pytest.raises(tfg.Error, match="no dtype 'real'"):
        node.set_attr("T", "real")


def test_a_declared_op_can_be_added():
    graph = tfg.MutableGraph(custom_ops=["Scale(x: T) -> (y: T) {T: type}"])
    graph.add("y", "Scale", [graph.add_constant(np.int8(1))])
    assert graph.commit().graph["y"].attr("T") == "int8"


def test_an_edit_to_a_function_is_committed(models):
    graph = tfg.MutableGraph(tfg.load(models / "digits"))
    for body in graph.bodies():
        for node in body.nodes_with_op("MaxPool"):
            node.set_attr("padding", "SAME")
    assert [n.attr("padding") for n in tfg.freeze(graph.commit()).model.graph.nodes_with_op("MaxPool")] == ["SAME"] * 2


def test_mistakes_raise(digits):
    graph, other = tfg.MutableGraph(digits), tfg.MutableGraph(digits)
    relu, pool = graph["conv1/Relu"], graph["conv1/MaxPool"]
    output = relu.output()
    assert (output.uses, output.shape) == ([tfg.Use(node=pool, slot=0)], (None, 28, 28, 4))
    graph.erase(relu)
    assert not relu and not output and "conv1/Relu" not in graph
    mistakes = [lambda: relu.name, lambda: relu.set_attr("T", "int8"), lambda: output.uses, lambda: graph.erase(relu)]
    mistakes += [lambda: pool.output(1), lambda: pool.set_input(0, other["image"].output()), graph.commit]
    for mistake in mistakes:
        with pytest.raises(tfg.Error):
            mistake()
    pool.set_input(0, graph["conv1/BiasAdd"].output())
    assert graph.commit().graph["conv1/MaxPool"].inputs == ["conv1/BiasAdd"]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_raise_or_commit_a_valid_graph(models, seed):
    chance, model, commits = random.Random(seed), tfg.load(models / ("digits" if seed % 2 else "digits.pb")), 0
    pick = chance.choice
    edits = [
        lambda body, a, b: body.erase(a),
        lambda body, a, b: body.replace_uses(a.output(), b.output(pick([0, 0, 1]))),
        lambda body, a, b: body.keep(body.add(b.name, pick(["Switch", "Mine", "IdentityN"]), [a.output()])),
        lambda body, a, b: body.remove_unused(),
        lambda body, a, b: a.set_input(0, b.output()),
        lambda body, a, b: a.add_control(b),
        lambda body, a, b: a.become(b.op, b.inputs),
        lambda body, a, b: a.rename(b.name),
        lambda body, a, b: a.set_attr(pick(["T", "value", "_class"]), pick([*b.attrs.values(), 1])),
        lambda body, a, b: (a.output().shape, a.output().constant, a.attrs),
    ]
    for _ in range(100):
        graph = tfg.MutableGraph(model)
        body = pick(graph.bodies())
        nodes = list(body)
        for _ in range(chance.randrange(12)):
            with contextlib.suppress(tfg.Error, TypeError):
                pick(edits)(body, pick(nodes), pick(nodes))
        with contextlib.suppress(tfg.Error):
            edited = graph.commit()
            commits += 1
            assert tfg.check(edited) == []
    assert commits > 10
