import os
import shutil

import numpy as np
import pytest

import tfgraph_lite as tfg


def expected_bytes(node):
    return node.attr("expected").encode("utf-8", "surrogateescape")


def test_constants_are_read_only_views_of_the_model(models, digits_weights):
    content = (models / "digits.pb").read_bytes()
    weights = tfg.weights(tfg.load(content))
    for name, expected in digits_weights.items():
        array = weights[name].numpy()
        np.testing.assert_array_equal(array, expected, strict=True)
        assert np.shares_memory(array, np.frombuffer(content, np.uint8))
        with pytest.raises(ValueError):
            array.flags.writeable = True
    assert np.array(weights["conv1/bias"]).flags.writeable
    assert np.asarray(weights["conv1/bias"], np.float64).dtype == np.float64


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 has no copy=False")
def test_copy_false_shares_memory_or_raises(digits, models, data):
    bias = tfg.weights(digits)["conv1/bias"]
    assert np.shares_memory(np.asarray(bias, np.float32, copy=False), np.asarray(bias, copy=False))
    assert not np.shares_memory(np.asarray(bias, copy=True), bias.numpy())
    variable = tfg.weights(models / "digits/variables/variables", by_variable_name=True)["conv1/bias"]
    widened = tfg.load(data / "tensors/small_floats.pb").graph["bfloat16"].attr("value")
    for tensor, dtype in [(bias, np.float64), (variable, None), (widened, None)]:
        assert tensor.__array__(dtype).shape == tensor.shape
        with pytest.raises(ValueError, match="without a copy"):
            tensor.__array__(dtype, copy=False)


def test_variables_come_from_a_model_or_a_checkpoint(models, digits_weights):
    for source in (tfg.load(models / "digits"), models / "digits/variables/variables"):
        weights = tfg.weights(source, by_variable_name=True, only_parameters=True)
        assert weights.keys() == digits_weights.keys()
        for name, expected in digits_weights.items():
            np.testing.assert_array_equal(weights[name].numpy(), expected, strict=True)


def test_a_model_keeps_its_variables_when_its_path_names_another(models, digits_weights, tmp_path, monkeypatch):
    shutil.copytree(models / "digits", tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    model = tfg.load("model")
    shutil.rmtree("model")
    shutil.copytree(models.parents[1] / "tests/data/odd/saved_model/writes_a_variable", "model")
    for folder in (tmp_path, models):
        monkeypatch.chdir(folder)
        kernel = tfg.weights(model, by_variable_name=True)["dense/kernel"]
        np.testing.assert_array_equal(kernel, digits_weights["dense/kernel"])
        assert tfg.diff(tfg.freeze(model).model, tfg.freeze(tfg.load(models / "digits")).model) == []


def test_a_checkpoint_that_is_cut_short_raises(models, tmp_path):
    shutil.copytree(models / "digits", tmp_path / "model")
    shard = tmp_path / "model/variables/variables.data-00000-of-00001"
    os.truncate(shard, 1 << 26)  # A small file would be read at once.
    model = tfg.load(tmp_path / "model")
    kernel, frozen = tfg.weights(model, by_variable_name=True)["dense/kernel"], tfg.freeze(model).model
    os.truncate(shard, 0)
    for read in (kernel.numpy, lambda: bytes(frozen), lambda: tfg.save(frozen, tmp_path / "frozen.pb")):
        with pytest.raises(tfg.Error, match=r"variables\.data"):
            read()
    assert os.listdir(tmp_path) == ["model"]


def test_every_encoding_gives_tensorflows_values(data):
    graph = tfg.load(data / "tensors/encodings.pb").graph
    assert len(graph) > 200
    for node in graph:
        tensor = node.attr("value")
        if "expected" not in node.attrs or "rank_254" in node.name:
            with pytest.raises(tfg.Error):
                tensor.numpy()
            continue
        array, expected = tensor.numpy(), expected_bytes(node)
        if tensor.dtype == "string":
            assert expected.endswith(b"".join(array.flat)) and array.shape == tensor.shape
        elif tensor.dtype in ("int4", "uint4"):
            assert (array & 15).tobytes() == expected
        elif not tensor.dtype.startswith(("bfloat", "float8")):
            assert (array.tobytes(), array.dtype) == (expected, np.dtype(tensor.dtype.removeprefix("q"))), node.name


def test_floats_that_numpy_lacks_become_float32(data):
    for node in tfg.load(data / "tensors/small_floats.pb").graph:
        array = node.attr("value").numpy()
        assert array.dtype == (np.float16 if node.name == "float16" else np.float32)
        np.testing.assert_array_equal(array, np.frombuffer(expected_bytes(node), "<f4"))


def test_a_tensor_is_not_expanded_until_it_is_read():
    tensor = b"dtype: DT_FLOAT float_val: 1 tensor_shape { dim { size: 100000000000 } }"
    model = tfg.load(b'node { name: "c" op: "Const" attr { key: "value" value { tensor { %s } } } }' % tensor)
    assert tfg.weights(model)["c"].shape == (100000000000,)
    with pytest.raises(tfg.Error, match="limit"):
        tfg.weights(model)["c"].numpy()
