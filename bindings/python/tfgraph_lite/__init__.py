"""Reads, analyses and rewrites TensorFlow models without TensorFlow.

import tfgraph_lite as tfg

model = tfg.load("my_model/")
print(tfg.summarize(model).signatures)
tfg.save(tfg.freeze(model).model, "frozen.pb")
"""

from ._analyze import audit, check, cost, diff, draw, find_unsupported, infer, summarize
from ._errors import Error, ExportError, FileError, ModelWarning, NotFoundError, UnsupportedError
from ._export import SourceNode, export, pass_through
from ._files import iter_nodes, load, save, weights
from ._native import Graph, Lowering, Model, MutableGraph, Node, NodeRef, OnnxModel, Tensor, TensorRef, Value
from ._native import version as _version
from ._records import (
    Audit,
    CarriedState,
    Cost,
    CostTotals,
    Difference,
    Doubt,
    Edge,
    Exported,
    Finding,
    Frozen,
    NamedTensor,
    Obstacle,
    Optimized,
    Problem,
    Signature,
    StreamedNode,
    Summary,
    Support,
    SupportedPart,
    TensorTotals,
    TensorType,
    Uncounted,
    UnsupportedOp,
    Use,
    ValueChange,
)
from ._rewrite import freeze, optimize, prune, to_saved_model
from ._values import AttrRef, DType, FunctionRef, Shape

__version__ = _version
__all__ = [
    "AttrRef",
    "Audit",
    "Cost",
    "CostTotals",
    "DType",
    "Difference",
    "Doubt",
    "Edge",
    "Error",
    "ExportError",
    "Exported",
    "FileError",
    "Finding",
    "CarriedState",
    "Frozen",
    "FunctionRef",
    "Graph",
    "Lowering",
    "Model",
    "ModelWarning",
    "MutableGraph",
    "NamedTensor",
    "Node",
    "NodeRef",
    "NotFoundError",
    "Obstacle",
    "OnnxModel",
    "Optimized",
    "Problem",
    "Shape",
    "Signature",
    "SourceNode",
    "StreamedNode",
    "Summary",
    "Support",
    "SupportedPart",
    "Tensor",
    "TensorRef",
    "TensorTotals",
    "TensorType",
    "Uncounted",
    "UnsupportedError",
    "UnsupportedOp",
    "Use",
    "Value",
    "ValueChange",
    "audit",
    "check",
    "cost",
    "diff",
    "draw",
    "export",
    "find_unsupported",
    "freeze",
    "infer",
    "iter_nodes",
    "load",
    "optimize",
    "pass_through",
    "prune",
    "save",
    "summarize",
    "to_saved_model",
    "weights",
]
