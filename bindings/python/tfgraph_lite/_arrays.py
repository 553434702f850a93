"""Tensors as NumPy arrays, and back. It is imported on first use, since NumPy takes longer to import than all else."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import UnsupportedError
from ._values import DType, encode_text

# NumPy has none of these dtypes, so each is given as one that holds its values exactly.
QUANTIZED = {"qint8": "int8", "quint8": "uint8", "qint16": "int16", "quint16": "uint16", "qint32": "int32"}
SMALL_FLOATS = {"bfloat16", *(f"float8_{kind}" for kind in ("e5m2", "e4m3fn", "e4m3fnuz", "e4m3b11fnuz", "e5m2fnuz"))}
SMALL_INTS = {"int4", "uint4"}


def flat_values(tensor: _native.Tensor) -> NDArray[Any]:
    dtype = str(tensor.dtype)
    if dtype == "string":
        return np.array(_native.strings(tensor), dtype=object)
    if dtype in SMALL_FLOATS:
        return np.frombuffer(_native.floats(tensor), np.float32)
    if dtype in SMALL_INTS:
        return np.frombuffer(_native.small_ints(tensor), np.int8 if dtype == "int4" else np.uint8)
    content = _native.content(tensor)
    return np.frombuffer(content, np.dtype(QUANTIZED.get(dtype, dtype)).newbyteorder("<").str)


def to_array(tensor: _native.Tensor) -> NDArray[Any]:
    values = flat_values(tensor)
    sizes: Any = tensor.shape
    try:
        array = values.reshape(sizes)
    except ValueError as error:
        raise UnsupportedError(f"NumPy cannot hold {tensor!r}: {error}") from None
    array.flags.writeable = False
    return array


def convert(tensor: _native.Tensor, dtype: Any, copy: bool | None) -> NDArray[Any]:
    forbids_copy = copy is not None and not copy
    if forbids_copy and (tensor.dtype in {"string", *SMALL_FLOATS, *SMALL_INTS} or not _native.is_in_memory(tensor)):
        raise ValueError(f"{tensor!r} does not lie in memory as an array, so it cannot be given without a copy")
    array = to_array(tensor)
    if forbids_copy and dtype is not None and np.dtype(dtype) != array.dtype:
        raise ValueError(f"{tensor!r} cannot be given as {np.dtype(dtype)} without a copy")
    return np.array(array, dtype) if copy else np.asarray(array, dtype)


def to_dtype(value: Any) -> DType:
    dtype = np.dtype(value)
    return DType("string" if dtype.kind in "OSUT" else dtype.name)


def to_tensor(value: Any) -> _native.Tensor:
    if isinstance(value, _native.Tensor):
        return value
    array = np.asarray(value)
    if to_dtype(array.dtype) == "string":
        texts = np.asarray(value, dtype=object)  # NumPy's own strings lose trailing null bytes.
        return _native.from_strings(array.shape, [encode_text(text) for text in texts.flat])
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return _native.from_content(to_dtype(array.dtype), array.shape, content)
