"""Reading and writing models and their weights."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Protocol

from . import _native
from ._errors import warn
from ._native import Model, OnnxModel, Tensor
from ._records import StreamedNode
from ._values import Names, Path, encode_path, names

CHUNK_BYTES = 1 << 16


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


def as_bytes(data: bytes | bytearray | memoryview) -> bytes:
    if isinstance(data, str):
        raise TypeError("open the file in binary mode")
    return data if isinstance(data, bytes) else bytes(memoryview(data))


def load(
    source: Path | bytes | bytearray | memoryview | Readable,
    *,
    tags: Names | None = None,
    mmap: bool = False,
    custom_ops: Names = (),
    limits: Mapping[str, int] | None = None,
) -> Model:
    """Reads a GraphDef, MetaGraphDef or SavedModel, binary or text, from a path, bytes or a binary file object.

    `tags` picks a meta graph; by default it is 'serve', or else the first. With `mmap` a file is mapped and its weights
    are not read, but it must then not be overwritten in place or truncated while anything from the model is in use.
    `custom_ops` are declarations such as 'Scale(x: T) -> (y: T) {T: type}'. `limits` has keys such as 'max_nodes'.
    """
    if isinstance(source, str | os.PathLike):
        data, is_path = encode_path(source), True
    else:
        data, is_path = as_bytes(source.read() if hasattr(source, "read") else source), False
    chosen = None if tags is None else names(tags)
    model, warnings = _native.load(data, is_path, bool(mmap), chosen, names(custom_ops), dict(limits or {}))
    warn(warnings)
    return model


def save(model: Model | OnnxModel, path: Path) -> None:
    """Writes a model whole or not at all: as text if `path` ends in .pbtxt or .txt, and otherwise in binary form.

    A SavedModel is written as a folder, with its variables and assets, unless `path` ends as a model's file does.
    The extension of another format is refused: only the model that `export` gives is written as .onnx.
    """
    if isinstance(model, OnnxModel):
        model.save(path)
    else:
        warn(_native.save(model, encode_path(path)))


def iter_nodes(file: Readable) -> Iterator[StreamedNode]:
    """Yields the nodes of a binary model of any size, and of its functions, as it is read. It holds no weights."""
    nodes: list[StreamedNode] = []
    stream = _native.NodeStream(nodes)
    while chunk := as_bytes(file.read(CHUNK_BYTES)):
        stream.feed(chunk)
        yield from nodes
        nodes.clear()
    stream.finish()
    yield from nodes


def weights(
    source: Model | Path, *, by_variable_name: bool = False, only_parameters: bool = False
) -> dict[str, Tensor]:
    """A model's constants and the variables that were saved with it, or the variables of the checkpoint at a path.

    A constant has its node's name, or 'FUNCTION:NODE'. A variable has its checkpoint key or, with `by_variable_name`,
    the name that the program gave it. `only_parameters` leaves out constants, optimizer state and counters.
    """
    if isinstance(source, Model):
        return _native.model_weights(source, bool(by_variable_name), bool(only_parameters))
    return _native.checkpoint_weights(encode_path(source), bool(by_variable_name), bool(only_parameters))
