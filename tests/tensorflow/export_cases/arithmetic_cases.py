"""Arithmetic, activations, comparison and logic."""

from typing import Any

from .drawing import FLOATS, Draw, for_each, raw


@for_each("Ceil Cos Exp Expm1 Floor Sin Tanh")
def of_floats(d: Draw, op: str) -> Any:
    return getattr(raw, op)(x=d.input(d.one_of(*FLOATS), d.shape()))
