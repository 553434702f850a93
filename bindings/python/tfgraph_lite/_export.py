"""The export to ONNX."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _native
from ._errors import warn
from ._files import load
from ._native import Lowering, Model, MutableGraph, NodeRef
from ._records import Exported
from ._rewrite import check_unroll, freeze_options
from ._values import Names, Path, Shapes, as_kind, encode_path, names


class SourceNode:
    """The TensorFlow node that a converter is given. It cannot be changed."""

    def __init__(self, node: NodeRef) -> None:
        self._node = node
        self.name, self.op = node.name, node.op

    @property
    def attrs(self) -> dict[str, Any]:
        """A new dict of the attrs that it states."""
        return self._node.attrs

    def attr(self, key: str, default: Any = None) -> Any:
        """An attr, or else its op's default, or else `default`."""
        return self._node.attr(key, default)


def normal_attribute(given: Any, key: str) -> Any:
    """An attribute of an ONNX node as an int, a float or bytes, or as a list of one of those."""
    value = given.tolist() if hasattr(given, "tolist") else given
    is_list = isinstance(value, list | tuple | range)
    items = [each.tolist() if hasattr(each, "tolist") else each for each in value] if is_list else [value]
    kinds: dict[str, Any] = {"int": int, "float": int | float, "string": str | bytes}
    for kind, types in kinds.items():
        if all(isinstance(each, types) for each in items):
            return as_kind(items, f"list({kind})") if is_list else as_kind(value, kind)
    raise TypeError(f"the attribute {key!r} must be a number, a string or a list of either, not {given!r}")


def pass_through(domain: str) -> Callable[[Lowering], None]:
    """A converter that writes a node as it is, with its attrs, under a custom domain such as 'com.example'.

    An op that is not TensorFlow's must be among the `custom_ops` of `load`.
    """
    return _native.PassThrough(domain)


def export(
    model: Model | Path,
    path: Path | None = None,
    *,
    signature: str | None = None,
    outputs: Names = (),
    function: str | None = None,
    trace: int | None = None,
    inputs: Names | Shapes = (),
    force_shapes: bool = False,
    moving_averages: bool = False,
    state: bool = False,
    values: Mapping[str, Any] | None = None,
    checkpoint: Path | None = None,
    strip_checks: bool = True,
    unroll: int = 1,
    skip: Names = (),
    passes: Iterable[Callable[[MutableGraph, NodeRef], bool]] = (),
    opset: int = 18,
    channels_first: Names = (),
    layerwise: bool = False,
    converters: Mapping[str, Callable[[Lowering], None]] | None = None,
    external_data: bool = False,
) -> Exported:
    """Optimizes a model, or the one at a path, as `optimize` does, and lowers it to ONNX. It is saved to any `path`.

    The results are the original's but for rounding, or else `ExportError` lists the ops that are in the way.
    `opset` is from 13 to 21. `channels_first` names inputs and outputs to take or give as NCHW. `layerwise` makes an
    output of every tensor, under its TensorFlow name and in its layout. `converters` go from a TensorFlow op to a
    function of a `Lowering`, and take the place of the library's. `external_data` keeps the weights in PATH.data, as a
    model past 2 GiB always does. Checks are always stripped, since ONNX has no op that fails a run.
    """
    if not strip_checks:
        raise ValueError("strip_checks cannot be turned off, since ONNX has no op that fails a run")
    check_unroll(unroll)
    own = dict(converters or {})
    for op, converter in own.items():
        if not callable(converter):
            raise TypeError(f"the converter for {op!r} must be a function, not {converter!r}")
    if path is not None:
        _native.check_onnx_name(encode_path(path))
    source = model if isinstance(model, Model) else load(model)
    options = freeze_options(
        source, signature, outputs, function, trace, inputs, force_shapes, values, checkpoint, moving_averages, state
    )
    exported, warnings = _native.export(
        source,
        options,
        unroll,
        names(skip),
        tuple(passes),
        opset,
        names(channels_first),
        bool(layerwise),
        own,
        bool(external_data),
    )
    warn(warnings)
    if path is not None:
        exported.model.save(path)
    return exported
