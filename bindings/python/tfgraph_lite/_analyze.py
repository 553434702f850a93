"""Questions about a model. `input_shapes` gives shapes to assume, by the name of a node, tensor or signature input."""

from __future__ import annotations

import os
from collections.abc import Mapping

from . import _native
from ._errors import Error, warn
from ._native import Model
from ._records import Audit, Cost, Difference, Problem, Summary, Support, TensorType
from ._values import Names, Path, Shapes, encode_path, names

LAYOUT_SECONDS = 20


def summarize(model: Model, *, input_shapes: Shapes | None = None, layerwise: bool = False) -> Summary:
    """Signatures, inputs, outputs and counts, with inferred shapes. `layerwise` makes an output of every node."""
    return _native.summarize(model, dict(input_shapes or {}), bool(layerwise))


def infer(model: Model, *, input_shapes: Shapes | None = None) -> dict[str, TensorType]:
    """The dtype and shape of each tensor of the top-level graph, by names such as 'conv1/Relu:0'."""
    return _native.infer(model, dict(input_shapes or {}))


def check(model: Model, *, input_shapes: Shapes | None = None, outputs: Names = ()) -> list[Problem]:
    """Every problem with the graph, its shapes and its functions, and with these shapes and outputs for an import."""
    return _native.check(model, dict(input_shapes or {}), names(outputs))


def audit(model: Model | Path, *, custom_ops: Names = (), limits: Mapping[str, int] | None = None) -> Audit:
    """What a model could do besides compute, such as touch files or call Python. Nothing in it is run.

    Give an untrusted model by its path: all of its files are then looked at, and a pipe or device is refused.
    `custom_ops` and `limits` are those of `load`, for a path.
    """
    if isinstance(model, Model):
        if custom_ops or limits:
            raise TypeError("a Model keeps the custom_ops and limits that it was loaded with")
        return _native.audit(model)
    if not isinstance(model, str | os.PathLike):
        raise TypeError("audit takes a Model or a path; use load for a model's bytes")
    path = encode_path(model)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise Error(f"{os.fspath(model)!a}: it is a pipe or a device, and not a file or a folder")
    loaded, _ = _native.load(path, True, False, None, names(custom_ops), dict(limits or {}))
    return _native.audit(loaded)


def cost(
    model: Model,
    *,
    signature: str | None = None,
    outputs: Names = (),
    function: str | None = None,
    trace: int | None = None,
    input_shapes: Shapes | None = None,
    force_shapes: bool = False,
    depth: int | None = None,
) -> Cost:
    """The arithmetic and memory of one run of what `freeze` would select. `depth` parts of a name make a scope."""
    shapes = dict(input_shapes or {})
    found, warnings = _native.cost(
        model, signature or "", names(outputs), function or "", trace, shapes, bool(force_shapes), depth
    )
    warn(warnings)
    return found


def find_unsupported(
    model: Model,
    supported: Names,
    *,
    signature: str | None = None,
    outputs: Names = (),
    function: str | None = None,
    trace: int | None = None,
    input_shapes: Shapes | None = None,
    force_shapes: bool = False,
) -> Support:
    """The ops that a runtime lacks for what `freeze` would select, and which of them `optimize` would remove.

    `supported` has lines such as 'Relu' and 'Conv2D float32, int8', as a list or as one text.
    """
    lines, shapes = "\n".join(names(supported)), dict(input_shapes or {})
    found, warnings = _native.find_unsupported(
        model, lines, signature or "", names(outputs), function or "", trace, shapes, bool(force_shapes)
    )
    warn(warnings)
    return found


def diff(first: Model, second: Model, *, graph_only: bool = False) -> list[Difference]:
    """What differs between two models and, unless `graph_only`, between their checkpoints and asset files."""
    return _native.diff(first, second, bool(graph_only))


def draw(
    model: Model, *, depth: int | None = None, function: str | None = None, input_shapes: Shapes | None = None
) -> str:
    """A picture in Graphviz's language. Nodes whose names share `depth` parts make one box; 0 folds nothing."""
    return _native.draw(model, depth, function or "", dict(input_shapes or {}))


def picture(model: Model) -> str | None:
    """SVG for a notebook, which shows the model's repr instead if Graphviz is missing or gives up."""
    import subprocess

    try:
        source = draw(model).encode()
        done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True, timeout=LAYOUT_SECONDS)
    except (Error, OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode()
