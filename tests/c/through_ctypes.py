"""Reads the bundled model's weights through the C interface, and compares them with TensorFlow's.

python tests/c/through_ctypes.py SHARED_LIBRARY
"""

import ctypes
import hashlib
import sys
from ctypes import c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

library = ctypes.CDLL(sys.argv[1])
library.tfg_status_name.restype = ctypes.c_char_p
digest = hashlib.sha256()


def add_data(_user: int, _position: int, data: int, size: int) -> int:
    digest.update(ctypes.string_at(data, size))
    return 0


on_tensor = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda _user, _tensor: 0)
on_data = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_void_p, c_size_t)(add_data)
stream, window = (c_uint64 * 80)(), ctypes.create_string_buffer(512)
model = Path("examples/models/digits.pb").read_bytes()

library.tfg_stream_init_tensors(stream, 0, window, c_size_t(512), c_uint64(1 << 20), on_tensor, on_data, None)
library.tfg_stream_feed(stream, model, c_size_t(len(model)))
assert library.tfg_status_name(library.tfg_stream_finish(stream)) == b"ok"
assert f"weights {digest.hexdigest()}\n" in Path("examples/firmware/answers/digits.txt").read_text("utf-8")
