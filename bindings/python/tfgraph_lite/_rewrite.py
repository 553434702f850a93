"""Rewrites. Each gives a new model with the original's results, or raises. No weight is copied until it is saved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _native
from ._errors import warn
from ._native import Model, MutableGraph, NodeRef
from ._records import Frozen, Optimized
from ._values import Names, Path, Shapes, encode_path, names


def prune(
    model: Model, *, outputs: Names = (), inputs: Names = (), signatures: Names = (), keep_saver: bool | None = None
) -> Model:
    """Keeps what `outputs` and `signatures` need, with a Placeholder in the place of each tensor of `inputs`.

    `keep_saver` keeps what restores the variables. By default a SavedModel does, since it cannot be loaded without.
    """
    keeps_saver = model.format == "saved_model" if keep_saver is None else bool(keep_saver)
    return _native.prune(model, names(outputs), names(inputs), names(signatures), keeps_saver)


def freeze_options(
    model: Model,
    signature: str | None,
    outputs: Names,
    function: str | None,
    trace: int | None,
    inputs: Names | Shapes,
    force_shapes: bool,
    values: Mapping[str, Any] | None,
    checkpoint: Path | None,
    moving_averages: bool,
    state: bool,
) -> _native.FreezeOptions:
    import json

    shapes = dict(inputs) if isinstance(inputs, Mapping) else dict.fromkeys(names(inputs))
    texts = {
        name: json.dumps(value.tolist() if hasattr(value, "tolist") else value, ensure_ascii=False)
        for name, value in (values or {}).items()
    }
    path = None if checkpoint is None else encode_path(checkpoint)
    return _native.freeze_options(
        model,
        signature or "",
        names(outputs),
        function or "",
        trace,
        shapes,
        bool(force_shapes),
        texts,
        path,
        bool(moving_averages),
        bool(state),
    )


def check_unroll(unroll: int) -> None:
    if unroll < 1:
        raise ValueError(f"unroll must be at least 1, not {unroll}")


def to_saved_model(frozen: Frozen) -> Model:
    """A SavedModel of what `freeze` or `optimize` gave, with its signature, init op and assets, for `save`."""
    return _native.to_saved_model(frozen, {tensor: encode_path(path) for tensor, path in frozen.assets.items()})


def freeze(
    model: Model,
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
) -> Frozen:
    """Makes one GraphDef, with no variables and no calls, of a signature, named `outputs` or a saved `function`.

    By default that is 'serving_default', or the only signature. `trace` picks one of a function's traces.
    `inputs` names the tensors to feed, or maps them to shapes. A size that the model rules out is refused where the
    graph may have been built for the old one; `force_shapes` takes it, and the results may then be wrong.
    `values` fixes inputs, tensors or variables, as in {'is_training': False}. `checkpoint` is by default the one that
    was saved with the model; `moving_averages` takes each variable's ExponentialMovingAverage shadow from it.
    `state` makes an input and an output of each variable that the outputs read and write.
    """
    options = freeze_options(
        model, signature, outputs, function, trace, inputs, force_shapes, values, checkpoint, moving_averages, state
    )
    frozen, warnings = _native.freeze(model, options)
    warn(warnings)
    return frozen


def optimize(
    model: Model,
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
    strip_checks: bool = False,
    unroll: int = 1,
    skip: Names = (),
    passes: Iterable[Callable[[MutableGraph, NodeRef], bool]] = (),
) -> Optimized:
    """Freezes a model as `freeze` does, and simplifies it for inference until no pass changes anything.

    `strip_checks` removes Assert, CheckNumerics and printing. `unroll` unrolls loops of at most that many known rounds.
    `skip` names passes of the library to leave out. Each of your own `passes` is offered every node, and returns
    whether it changed the graph; it must keep the shape of each tensor that stays.
    """
    options = freeze_options(
        model, signature, outputs, function, trace, inputs, force_shapes, values, checkpoint, moving_averages, state
    )
    check_unroll(unroll)
    optimized, warnings = _native.optimize(model, options, bool(strip_checks), unroll, names(skip), tuple(passes))
    warn(warnings)
    return optimized
