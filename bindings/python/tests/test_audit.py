import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tfgraph_lite as tfg

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes and links")


@pytest.fixture
def uploads(models, tmp_path):
    """Models by name, each with its verdict, or None if it cannot be read."""
    graph = (models / "digits.pb").read_bytes()
    shutil.copytree(models / "digits", tmp_path / "plain")
    shutil.copytree(models / "digits", tmp_path / "damaged_metadata")
    (tmp_path / "damaged_metadata/keras_metadata.pb").write_bytes(b"\x0a\x7fLambda")
    (tmp_path / "reads.pbtxt").write_text('node { name: "read" op: "ReadFile" }')
    (tmp_path / "custom.pbtxt").write_text('node { name: "a" op: "Custom" }')
    (tmp_path / "cut.pb").write_bytes(graph[: len(graph) // 2])
    (tmp_path / "private.txt").write_text('private_words: "x"')
    for name in ("empty", "pipe_inside", "link_inside"):
        (tmp_path / name).mkdir()
    os.mkfifo(tmp_path / "pipe_inside/saved_model.pb")
    (tmp_path / "link_inside/saved_model.pb").symlink_to("../private.txt")
    verdicts = {"plain": "nothing_found", "reads.pbtxt": "findings"}
    verdicts |= dict.fromkeys(["damaged_metadata", "custom.pbtxt"], "inconclusive")
    verdicts |= dict.fromkeys(["cut.pb", "empty", "absent", "pipe_inside", "link_inside"])
    return {tmp_path / name: verdict for name, verdict in verdicts.items()}


@needs_posix
def test_a_path_gets_the_commands_report(uploads):
    command = [shutil.which("tfgraph", path=Path(sys.executable).parent), "audit", "--json", *uploads]
    lines = subprocess.run(command, capture_output=True, check=False, timeout=60).stdout.splitlines()
    for (path, verdict), line in zip(uploads.items(), lines, strict=True):
        printed = json.loads(line)
        if verdict is None:
            with pytest.raises(tfg.Error) as caught:
                tfg.audit(path)
            assert str(caught.value) == printed["error"] and "private_words" not in printed["error"]
            continue
        report = tfg.audit(path)
        assert report.verdict == verdict
        assert json.loads(json.dumps(report, default=vars)) | {"path": str(path)} == printed


@needs_posix
def test_a_doubt_has_its_place(uploads, tmp_path):
    (doubt,) = tfg.audit(tmp_path / "damaged_metadata").doubts
    assert isinstance(doubt, tfg.Doubt) and doubt.reason and "keras_metadata.pb" in doubt.place


def test_options_are_for_a_path(models, digits):
    with pytest.raises(tfg.Error, match="max_nodes"):
        tfg.audit(models / "digits.pb", limits={"max_nodes": 3})
    with pytest.raises(TypeError, match="loaded with"):
        tfg.audit(digits, limits={"max_nodes": 3})
    with pytest.raises(TypeError, match="use load"):
        tfg.audit(bytes(digits))


@needs_posix
def test_the_dask_example_survives_bad_files(uploads, root, tmp_path):
    os.mkfifo(tmp_path / "pipe.pb")
    uploads[tmp_path / "pipe.pb"] = None
    command = [sys.executable, root / "examples/audit_many.py", *uploads]
    environment = os.environ | {"DASK_NUM_WORKERS": "2"}
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120, env=environment)
    *lines, total = done.stdout.splitlines()
    assert (done.returncode, done.stderr, total) == (1, "", "nothing found in 1 of 10 models")
    for (path, verdict), line in zip(uploads.items(), lines, strict=True):
        assert line.startswith(f"{str(path)!a}: {verdict or 'unreadable'}")
