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


def test_a_long_call_lets_other_threads_run():
    text = b"".join(b'node { name: "n%d" op: "NoOp" }' % number for number in range(50000))
    finished, interval = [], sys.getswitchinterval()
    thread = threading.Thread(target=lambda: finished.append(tfg.load(text)))
    sys.setswitchinterval(1000)  # So that this thread goes on only when the other lets it.
    try:
        thread.start()
        was_running = not finished
    finally:
        sys.setswitchinterval(interval)
    thread.join()
    assert was_running and len(finished[0].graph) == 50000


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/migrating.md"])
def test_the_manuals_samples_give_what_they_show(page, root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples/models", tmp_path / "examples/models")
    monkeypatch.chdir(tmp_path)
    samples = "\n".join(re.findall(r"```pycon\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL))
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(doctest.DocTestParser().get_doctest(samples, {}, page, page, 0))
    assert attempted and not failed
