import io
import pickle

import pytest

import tfgraph_lite as tfg

pytestmark = pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))


def test_reports(digits, digits_weights, models, protocol):
    graph = tfg.MutableGraph(digits)
    graph["dense/bias"].set_attr("value", digits_weights["dense/bias"] + 1)
    graph.add("read", "ReadFile", [graph.add_constant(b"\xff.txt")])
    edited = graph.commit()
    for report in (
        tfg.audit(edited),
        tfg.Doubt(reason="a key is repeated", place="node"),
        tfg.summarize(tfg.load(models / "digits")),
        tfg.infer(digits),
        tfg.check(digits, outputs="absent"),
        tfg.cost(edited, outputs=["scores", "read"]),
        tfg.diff(digits, edited),
        list(tfg.iter_nodes(io.BytesIO(bytes(digits)))),
        tfg.FunctionRef("f", {"T": tfg.AttrRef("T")}),
    ):
        assert report and pickle.loads(pickle.dumps(report, protocol)) == report
    copy = pickle.loads(pickle.dumps(tfg.infer(digits)["scores:0"], protocol))
    assert (type(copy), type(copy.dtype), type(copy.shape)) == (tfg.TensorType, tfg.DType, tfg.Shape)


def test_errors(digits, tmp_path, protocol):
    for kind, call in {
        tfg.Error: lambda: tfg.load(b"\xff\xff"),
        tfg.NotFoundError: lambda: digits.graph["absent"],
        tfg.FileError: lambda: tfg.audit(tmp_path / "absent"),
    }.items():
        with pytest.raises(kind) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value, protocol))
        assert (type(copy), str(copy)) == (kind, str(caught.value))
    assert (copy.errno, copy.filename) == (2, str(tmp_path / "absent"))
    for kind in (tfg.UnsupportedError, tfg.ModelWarning):
        assert repr(pickle.loads(pickle.dumps(kind("why"), protocol))) == f"{kind.__name__}('why')"


def test_a_model_refuses(digits, protocol):
    for handle in (
        digits,
        digits.graph["image"],
        tfg.weights(digits)["dense/bias"],
        tfg.freeze(digits, outputs="scores"),
    ):
        with pytest.raises(TypeError, match="pickle"):
            pickle.dumps(handle, protocol)
