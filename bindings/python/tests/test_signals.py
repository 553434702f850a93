import os
import signal

import pytest

import tfgraph_lite as tfg

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs timers and named pipes")


@pytest.fixture
def press_ctrl_c_soon():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield lambda seconds=0.15: signal.setitimer(signal.ITIMER_REAL, seconds)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


def test_ctrl_c_stops_a_save_and_leaves_the_old_file(press_ctrl_c_soon, tmp_path):
    tensor = b"dtype: DT_FLOAT float_val: [1, 2] tensor_shape { dim { size: 500000000 } }"
    model = tfg.load(b'node { name: "c" op: "Const" attr { key: "value" value { tensor { %s } } } }' % tensor)
    graph = tfg.MutableGraph()
    graph.add_constant(tfg.weights(model)["c"])
    large, path = graph.commit(), tmp_path / "model.pb"
    path.write_bytes(b"old")
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        tfg.save(large, path)
    assert (os.listdir(tmp_path), path.stat().st_size) == (["model.pb"], 3)


def test_ctrl_c_stops_a_load_that_waits_for_a_pipe(press_ctrl_c_soon, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        tfg.load(tmp_path / "pipe")
    with open(tmp_path / "pipe", "r+b", buffering=0), pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        tfg.load(tmp_path / "pipe")


def test_ctrl_c_stops_an_export(press_ctrl_c_soon, tmp_path):
    nodes = [b'node { name: "n0" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }']
    sine = b'node { name: "n%d" op: "Sin" input: "n%d" attr { key: "T" value { type: DT_FLOAT } } }'
    model = tfg.load(b"".join(nodes + [sine % (number + 1, number) for number in range(30000)]))
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon(0.01)
        tfg.export(model, tmp_path / "model.onnx", outputs="n30000")
    assert not os.listdir(tmp_path)
