"""The Python forms of attrs, and of the arguments that many calls share."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from ._errors import Error

Path = str | os.PathLike[str]
Names = str | Iterable[str]
Shapes = Mapping[str, Sequence[int | None] | None]


class DType(str):
    """TensorFlow's name for a dtype, such as 'float32'."""

    __slots__ = ()


class Shape(tuple[int | None, ...]):
    """Sizes, of which an unknown one is None. A shape of unknown rank is None, and not a `Shape`."""

    __slots__ = ()


class AttrRef(str):
    """In a function's body, an attr that takes the value of the function's own attr of this name."""

    __slots__ = ()


class FunctionRef(SimpleNamespace):
    """An attr that names a function, with attrs to call it with."""

    name: str
    attrs: dict[str, Any]

    def __init__(self, name: str = "", attrs: Mapping[str, Any] | None = None) -> None:
        super().__init__(name=name, attrs=dict(attrs or {}))


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def encode_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error("a path cannot hold a null byte")
    return encoded


def encode_text(value: str | bytes) -> bytes:
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else bytes(memoryview(value))


def kind_of(value: Any) -> str:
    """The type for an attr that no op declares."""
    kinds: dict[Any, str] = {bool: "bool", int: "int", float: "float", DType: "type", str | bytes: "string"}
    kinds |= {Shape | None: "shape", FunctionRef: "func", list | tuple: "list()"}
    return next((kind for types, kind in kinds.items() if isinstance(value, types)), "tensor")


def as_kind(value: Any, kind: str) -> Any:
    if isinstance(value, AttrRef):
        return value
    kind = kind or kind_of(value)
    is_text = isinstance(value, str | bytes)
    if kind.startswith("list(") and not is_text:
        items = [as_kind(item, kind[5:-1]) for item in value]
        if len({kind_of(item) for item in items}) > 1 or any(isinstance(item, list) for item in items):
            raise TypeError("a list holds values of one kind, and no lists")
        return items
    match kind:
        case "string":
            return encode_text(value)
        case "int" if -(2**63) <= operator.index(value) < 2**63:
            return int(value)
        case "float" if not is_text:
            return float(value)
        case "bool" if value in (False, True):
            return bool(value)
        case "shape" if not is_text:
            return None if value is None else Shape(value)
        case "type" if isinstance(value, str):
            return DType(value)
        case "type" | "tensor" if value is not None:
            from . import _arrays

            return _arrays.to_dtype(value) if kind == "type" else _arrays.to_tensor(value)
        case "func" if isinstance(value, str):
            return FunctionRef(value)
        case "func" if isinstance(value, FunctionRef):
            return FunctionRef(value.name, {key: as_kind(each, "") for key, each in value.attrs.items()})
    raise TypeError(f"{value!r} is no {kind}")


def normal_attr(value: Any, key: str, declared: str) -> Any:
    """`value` in the one form that the extension takes for an attr of its type."""
    try:
        return as_kind(value, declared)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"attr {key!r}{f' takes {declared}' if declared else ''}: {error}") from None
