"""Fused recurrent cells. check_exporting.py has cuDNN's layers, which TensorFlow cannot run on a CPU."""

from typing import Any

import tensorflow as tf

from .drawing import Draw, case, for_each, raw


def lstm_operands(d: Draw, batch: int, width: int, units: int) -> dict[str, Any]:
    operands = {name: d.input(tf.float32, [batch, units], -1, 1) for name in ("cs_prev", "h_prev")}
    operands |= {name: d.weights(units) for name in ("wci", "wcf", "wco")}
    operands |= {"w": d.weights(width + units, 4 * units), "b": d.weights(4 * units)}
    return operands | {"cell_clip": d.one_of(-1.0, 0.0, 0.4), "use_peephole": d.chance()}


@case
def lstm_cell(d: Draw) -> Any:
    batch, width, units = (d.number(1, 4) for _ in range(3))
    x = d.input(tf.float32, [batch, width])
    return raw.LSTMBlockCell(x=x, forget_bias=d.one_of(0.0, 1.0), **lstm_operands(d, batch, width, units))


@for_each("BlockLSTM BlockLSTMV2")
def lstm_block(d: Draw, op: str) -> Any:
    steps, batch, width, units = (d.number(1, 4) for _ in range(4))
    operands = lstm_operands(d, batch, width, units) | ({"forget_bias": 0.5} if op == "BlockLSTM" else {})
    count = d.number(0, steps)
    made = getattr(raw, op)(
        seq_len_max=d.operand(count, tf.int64), x=d.input(tf.float32, [steps, batch, width]), **operands
    )
    return [made.cs, made.h, *(each[:count] for each in made)]  # TensorFlow leaves the gates' other steps unset.


@case
def gru_cell(d: Draw) -> Any:
    batch, width, units = (d.number(1, 4) for _ in range(3))
    weights = {"w_ru": d.weights(width + units, 2 * units), "w_c": d.weights(width + units, units)}
    x, state = d.input(tf.float32, [batch, width]), d.input(tf.float32, [batch, units])
    return raw.GRUBlockCell(x=x, h_prev=state, b_ru=d.weights(2 * units), b_c=d.weights(units), **weights)
