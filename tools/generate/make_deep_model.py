"""Writes a GraphDef of many layers, with the two things that do not fit a small window: weights, and a NoOp that
waits for every layer. It needs no TensorFlow, and gives the same bytes every time.

python tools/generate/make_deep_model.py LAYERS OUTPUT.pb
"""

import argparse
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

FLOAT32 = 1


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def sized(field: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return varint(field << 3 | 2) + varint(len(body)) + body


def node(name: str, op: str, inputs: Iterable[str] = (), **attrs: bytes) -> bytes:
    fields = [sized(1, name.encode()), sized(2, op.encode())]
    fields += [sized(3, text.encode()) for text in inputs]
    fields += [sized(5, sized(1, key.encode()), sized(2, value)) for key, value in attrs.items()]
    return sized(1, *fields)


def nodes(layers: int, width: int = 64, has_own_weights: bool = False) -> Iterator[bytes]:
    """The weights are zeros, or with `has_own_weights` each layer's number."""
    dtype = number(6, FLOAT32)
    square = sized(2, number(1, width)) * 2
    names = [f"network/residual_tower/dense_layer_{layer}" for layer in range(layers)]
    # The graph states no version, so this empty shape is an unknown rank.
    yield node("features", "Placeholder", dtype=dtype, shape=sized(7))
    for layer, (name, previous) in enumerate(zip(names, ["features", *names], strict=False)):
        content = struct.pack("<f", layer if has_own_weights else 0) * (width * width)
        weights = sized(8, number(1, FLOAT32), sized(2, square), sized(4, content))
        yield node(f"{name}/kernel", "Const", dtype=dtype, value=weights)
        yield node(name, "MatMul", [previous, f"{name}/kernel"], T=dtype)
    yield node("ready", "NoOp", [f"^{name}/kernel" for name in names])
    yield node("scores", "Softmax", [names[-1], "^ready"], T=dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", type=int)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    with args.output.open("wb") as output:
        output.writelines(nodes(args.layers))


if __name__ == "__main__":
    main()
