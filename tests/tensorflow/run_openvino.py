"""Runs an ONNX model of one float32 input and output in OpenVINO, through its C interface.

python tests/tensorflow/run_openvino.py OPENVINO_PREFIX MODEL.onnx VALUES.npy

The output replaces the input in VALUES.npy.
"""

import ctypes
import sys
from pathlib import Path
from typing import Any

import numpy as np


class Shape(ctypes.Structure):
    _fields_ = (("rank", ctypes.c_int64), ("sizes", ctypes.POINTER(ctypes.c_int64)))


def main(prefix: str, model: str, values: str) -> None:
    library = ctypes.CDLL(str(min(Path(prefix, "lib").glob("libopenvino_c.so*"))))
    library.ov_get_last_err_msg.restype = ctypes.c_char_p

    def call(name: str, *arguments: Any) -> None:
        if getattr(library, f"ov_{name}")(*arguments) != 0:
            raise RuntimeError(library.ov_get_last_err_msg())

    def get(name: str, *arguments: Any, after: tuple[bytes, ...] = ()) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        call(name, *arguments, ctypes.byref(handle), *after)
        return handle

    def elements(tensor: ctypes.c_void_p) -> np.ndarray:
        shape = Shape()
        call("tensor_get_shape", tensor, ctypes.byref(shape))
        start = ctypes.cast(get("tensor_data", tensor), ctypes.POINTER(ctypes.c_float))
        return np.ctypeslib.as_array(start, tuple(shape.sizes[: shape.rank]))

    in_float32 = (b"INFERENCE_PRECISION_HINT", b"f32")  # Its default is bfloat16 on a processor that has that.
    compiled = get(
        "core_compile_model_from_file", get("core_create"), model.encode(), b"CPU", ctypes.c_size_t(2), after=in_float32
    )
    request, x = get("compiled_model_create_infer_request", compiled), np.load(values)
    given = get("infer_request_get_input_tensor", request)
    call("tensor_set_shape", given, Shape(x.ndim, (ctypes.c_int64 * x.ndim)(*x.shape)))
    elements(given)[...] = x
    call("infer_request_infer", request)
    np.save(values, elements(get("infer_request_get_output_tensor", request)))


if __name__ == "__main__":
    main(*sys.argv[1:])
