import ast
import doctest
import importlib.metadata
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import tfgraph_lite as tfg


def test_the_wheel_has_the_command():
    command = shutil.which("tfgraph", path=Path(sys.executable).parent)
    version = importlib.metadata.version("tfgraph_lite")
    assert subprocess.check_output([command, "--version"], text=True).split() == ["tfgraph", version]
    assert tfg.__version__ == version


def test_the_wheel_has_the_licences_of_what_it_holds():
    texts = [file.read_text() for file in importlib.metadata.files("tfgraph_lite") if "licenses" in file.parts]
    for words in ("Apache License", "Wenzel Jakob", "Thibaut Goetghebuer-Planchon"):
        assert any(words in text for text in texts)


@pytest.mark.parametrize(
    "work",
    [
        "tfg.cost(model)",
        "tfg.load(bytes(model))",
        "[weight.numpy() for weight in tfg.weights(model).values()]",
        "tfg.optimize(model, outputs='scores', passes=[lambda graph, node: time.sleep(0.001) is True])",
        "tfg.export(model, outputs='scores', converters={'Softmax': lambda to: to.set_output(0, to.input(0))})",
    ],
)
def test_the_interpreter_ends_well_while_daemon_threads_are_in_calls(models, work):
    code = f"""if True:
        import sys, threading, time, tfgraph_lite as tfg
        model, started = tfg.load(sys.argv[1]), threading.Semaphore(0)
        def work():
            while True:
                {work}
                started.release()
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)  # The threads ask for the GIL while the interpreter is finalizing.
        sys.slow = Slow()
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        assert started.acquire(timeout=60)
        """
    done = subprocess.run([sys.executable, "-c", code, models / "digits.pb"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_numpy_is_not_imported_until_it_is_needed(models):
    code = "import sys, tfgraph_lite as t; t.summarize(t.load(sys.argv[1])); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, models / "digits"], text=True).strip() == "False"


def test_stubs_and_docstrings_cover_the_api():
    package = Path(tfg.__file__).parent
    assert (package / "py.typed").exists()
    assert all(getattr(tfg, name).__doc__ for name in tfg.__all__)
    stub = ast.parse((package / "_native.pyi").read_text("utf-8"))
    for declared in (each for each in stub.body if getattr(each, "name", "") in tfg.__all__):
        if isinstance(declared, ast.ClassDef):
            stated = {getattr(member, "name", None) or member.target.id for member in declared.body}
            members = vars(getattr(tfg, declared.name))
            assert {name for name in members if not name.startswith("_")} <= stated <= members.keys()


def run_beside_this_thread(work):
    finished, interval = [], sys.getswitchinterval()
    thread = threading.Thread(target=lambda: finished.append(work()))
    sys.setswitchinterval(1000)  # So that this thread goes on only when the other lets it.
    try:
        thread.start()
        was_running = not finished
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    assert was_running
    return finished[0]


def test_a_long_call_lets_other_threads_run():
    text = b"".join(b'node { name: "n%d" op: "NoOp" }' % number for number in range(50000))
    assert len(run_beside_this_thread(lambda: tfg.load(text)).graph) == 50000


@pytest.mark.filterwarnings("ignore:the rank of")
def test_an_export_with_no_python_converter_lets_other_threads_run():
    text = b'node { name: "n0" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }'
    text += b"".join(b'node { name: "n%d" op: "Mine" input: "n%d" }' % (number + 1, number) for number in range(3000))
    model, converters = tfg.load(text, custom_ops="Mine(x: float32) -> (y: float32)"), {"Mine": tfg.pass_through("a.b")}
    exported = run_beside_this_thread(lambda: tfg.export(model, outputs="n3000", converters=converters))
    assert exported.op_counts == {"a.b::Mine": 3000}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_samples_give_what_they_show(page, root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples/models", tmp_path / "examples/models")
    monkeypatch.chdir(tmp_path)
    samples = "\n".join(re.findall(r"```pycon\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL))
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(doctest.DocTestParser().get_doctest(samples, {}, page, page, 0))
    assert attempted and not failed
