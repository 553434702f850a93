import errno
import os
import pickle

import pytest

import tfgraph_lite as tfg


def test_a_file_error_has_errno_and_filename(digits, models, tmp_path):
    missing, file = tmp_path / "missing.pb", tmp_path / "file"
    file.touch()
    for call, path, number in [
        (tfg.load, missing, errno.ENOENT),
        (lambda path: tfg.save(digits, path), missing / "model.pb", errno.ENOENT),
        (lambda path: tfg.save(digits, path), file / "model.pb", errno.ENOTDIR),
        (lambda path: tfg.save(tfg.load(models / "digits"), path), file / "model", errno.ENOTDIR),
    ]:
        with pytest.raises(tfg.FileError) as caught:
            call(path)
        for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
            assert (error.errno, error.strerror, error.filename) == (number, os.strerror(number), str(path))
            assert str(error).startswith(f"{path}: cannot ")
