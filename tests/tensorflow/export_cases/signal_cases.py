"""Spectra, and the decoding of a recognizer's scores."""

from typing import Any

import tensorflow as tf

from .drawing import Draw, case, raw


@case
def spectrum(d: Draw) -> Any:
    """An empty input is left out, whose result TensorFlow leaves unset."""
    count = d.one_of(d.number(1, 9), 16, 400, 512)
    x = d.input(d.one_of(tf.float32, tf.float64), [*d.shape(0, 2, may_be_empty=False), count + d.number(0, 2)])
    pairs = tf.complex64 if x.dtype == tf.float32 else tf.complex128
    y = raw.RFFT(input=x, fft_length=d.operand([count], tf.int32), Tcomplex=pairs)
    return abs(y), tf.math.real(y), tf.math.imag(y)


@case
def spectrogram(d: Draw) -> Any:
    x = d.input(tf.float32, [*d.shape(0, 1, may_be_empty=False), d.number(20, 40)])
    y = tf.signal.stft(x, d.number(6, 16), d.number(2, 5), pad_end=d.chance())
    if d.chance(0.8):
        return abs(y)
    d.refusal = "^RFFT: ONNX has no complex numbers"
    return abs(y * y)


@case
def greedy_decoding(d: Draw) -> Any:
    steps, batch, classes = d.number(1, 9), d.number(1, 3), d.number(1, 4)
    return raw.CTCGreedyDecoder(
        inputs=d.input(d.one_of(tf.float32, tf.float64), [steps, batch, classes]),
        sequence_length=d.input(tf.int32, [batch], 0, steps),
        merge_repeated=d.chance(),
        blank_index=d.axis(classes),
    )
