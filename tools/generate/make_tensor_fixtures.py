"""Writes tests/data/tensors and tests/data/checkpoints. Run it with a Python that has TensorFlow.

python tools/generate/make_tensor_fixtures.py
"""

import itertools
import random
import shutil
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import ml_dtypes
import numpy as np
import tensorflow as tf
from google.protobuf.internal import decoder
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow.core.protobuf.tensor_bundle_pb2 import BundleEntryProto, BundleHeaderProto

DATA = Path(__file__).resolve().parents[2] / "tests" / "data"
TYPED_FIELDS = {
    "float_val": "float32",
    "double_val": "float64",
    "int_val": "int4 uint4 int8 uint8 int16 uint16 int32 qint8 quint8 qint16 quint16 qint32",
    "string_val": "string",
    "scomplex_val": "complex64",
    "int64_val": "int64",
    "bool_val": "bool",
    "dcomplex_val": "complex128",
    "half_val": "float16 bfloat16",
    "uint32_val": "uint32",
    "uint64_val": "uint64",
    "float8_val": "float8_e5m2 float8_e4m3fn",
}
SMALL_FLOATS = {"float8_e5m2": 24, "float8_e4m3fn": 25, "float8_e4m3fnuz": 26, "float8_e4m3b11fnuz": 27}
SMALL_FLOATS |= {"float8_e5m2fnuz": 28, "float16": 19, "bfloat16": 14}
Arrays = dict[str, np.ndarray]


def typed_value(field: str, chance: random.Random) -> Any:
    if field == "string_val":
        return chance.randbytes(chance.choice([0, 3, 130]))
    if field in ("int_val", "int64_val"):
        return chance.randrange(-(2**31), 2**31) << (32 if field == "int64_val" else 0)
    bits = {"bool_val": 1, "half_val": 14, "float8_val": 8, "uint32_val": 32, "uint64_val": 64}.get(field)
    return chance.getrandbits(bits) if bits else chance.uniform(-9, 9)


def encodings(field: str, dtype: tf.DType, chance: random.Random) -> Iterator[tuple[str, TensorProto]]:
    def tensor(sizes: list[int], count: int = 0, content: bytes = b"") -> TensorProto:
        values = [typed_value(field, chance) for _ in range(count)]
        typed = {field: bytes(values) if field == "float8_val" else values}
        shape = {"dim": [{"size": size} for size in sizes]}
        return TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape, tensor_content=content, **typed)

    for count in (0, 1, 3, 4, 9):
        yield f"{count}_values", tensor([2, 2], count)
    content = b"\1\0\2abc" if dtype == tf.string else bytes(chance.getrandbits(1) for _ in range(3 * dtype.size))
    yield "content_wins", tensor([3], 2, content)
    yield "content_short", tensor([3], 0, content[:-1])
    yield "content_long", tensor([3], 0, content + b"\0")
    yield "empty", tensor([0, 3], 2, content)
    if dtype == tf.int32:
        yield "unknown_size", tensor([-1], 1)
        yield "rank_254", tensor([1] * 254, 1)
        yield "rank_255", tensor([1] * 255, 1)
        unknown_rank = tensor([2], 1)
        unknown_rank.tensor_shape.unknown_rank = True
        yield "unknown_rank", unknown_rank


def add_case(graph: Any, name: str, value: TensorProto, expected: bytes | None) -> None:
    node = graph.node.add(name=name, op="Const")
    node.attr["value"].tensor.CopyFrom(value)
    if expected is not None:
        node.attr["expected"].s = expected


def content_of(value: TensorProto) -> bytes | None:
    try:
        parsed = tf.io.parse_tensor(value.SerializeToString(), value.dtype)
    except tf.errors.InvalidArgumentError:
        return None
    array = tf.reshape(parsed, [-1]).numpy() if parsed.shape.rank > 2 else parsed.numpy()
    if parsed.dtype == tf.string:
        return b"".join([*(varint(len(text)) for text in array.flat), *array.flat])
    mask = 15 if parsed.dtype.name in ("int4", "uint4") else 255  # The other bits of their bytes mean nothing.
    return bytes(byte & mask for byte in array.tobytes())


def write_encodings() -> None:
    """Each node's `expected` is the tensor_content that TensorFlow makes of its `value`, unless it refuses that."""
    graph, chance = tf.compat.v1.GraphDef(), random.Random(0)
    for field, names in TYPED_FIELDS.items():
        for dtype in map(tf.as_dtype, names.split()):
            for form, value in encodings(field, dtype, chance):
                add_case(graph, f"{dtype.name}/{form}", value, content_of(value))
    (DATA / "tensors" / "encodings.pb").write_bytes(graph.SerializeToString(deterministic=True))


def write_small_floats() -> None:
    """Each node's `expected` is its `value` as float32: every float8, and the edges and a sample of 16-bit floats."""
    graph = tf.compat.v1.GraphDef()
    edges = [0x1, 0x3FF, 0x400, 0x7BFF, 0x7C00, 0x7C01, 0x7F80, 0x8000, 0x8001, 0xFC00]
    for name, number in SMALL_FLOATS.items():
        is_byte = name.startswith("float8")
        bits = np.arange(256, dtype="u1") if is_byte else np.array([*edges, *range(0, 2**16, 251)], dtype="<u2")
        value = TensorProto(dtype=number, tensor_shape={"dim": [{"size": bits.size}]}, tensor_content=bits.tobytes())
        add_case(graph, name, value, bits.view(getattr(ml_dtypes, name, np.float16)).astype("<f4").tobytes())
    (DATA / "tensors" / "small_floats.pb").write_bytes(graph.SerializeToString(deterministic=True))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def masked_crc(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def snappy(data: bytes) -> bytes:
    """Borrows the real compressor from the op that tf.data uses, whose first field is the result."""
    element = tf.raw_ops.CompressElement(components=[np.frombuffer(data, np.uint8)])
    fields = TensorProto.FromString(tf.io.serialize_tensor(element).numpy()).tensor_content
    expected_start = varint(len(data))
    for size in range(len(data) * 2, 0, -1):
        _, found, rest = fields.partition(b"\x0a" + varint(size) + expected_start)
        if found:
            return bytes((expected_start + rest)[:size])
    raise ValueError("CompressElement's encoding has changed")


def table(rows: list[tuple[bytes, bytes]], compresses: bool) -> bytes:
    file = bytearray()

    def add_block(block: list[tuple[bytes, bytes]]) -> bytes:
        body = b"".join(b"\0" + varint(len(key)) + varint(len(value)) + key + value for key, value in block)
        body += struct.pack("<II", 0, 1)
        body = snappy(body) + b"\1" if compresses else body + b"\0"
        handle = varint(len(file)) + varint(len(body) - 1)
        file.extend(body + struct.pack("<I", masked_crc(body)))
        return handle

    blocks = [rows[start : start + 6] for start in range(0, len(rows), 6)]
    directory = [(block[-1][0], add_block(block)) for block in blocks]
    footer = add_block([]) + add_block(directory)
    return bytes(file + footer.ljust(40, b"\0") + struct.pack("<Q", 0xDB4775248B80FB57))


def write_unusual_bundle(prefix: Path, arrays: Arrays, order: str, compresses: bool) -> None:
    """Writes what TensorFlow reads but does not write here, and checks that it reads the same values."""
    header = BundleHeaderProto(num_shards=1, endianness=int(order == ">"), version={"producer": 1})
    rows, shard = [(b"", header.SerializeToString())], b""
    for key, array in sorted(arrays.items()):
        if array.dtype == object:
            lengths = struct.pack(f"{order}{array.size}I", *map(len, array.flat))
            rest = struct.pack(f"{order}I", masked_crc(lengths)) + b"".join(array.flat)
            stored, checked = b"".join(varint(len(text)) for text in array.flat) + rest, lengths + rest
        else:
            stored = checked = (array.byteswap() if order == ">" else array).tobytes()
        entry = BundleEntryProto(offset=len(shard), size=len(stored), crc32c=masked_crc(checked))
        entry.dtype = tf.as_dtype(array.dtype).as_datatype_enum
        entry.shape.CopyFrom(tf.TensorShape(array.shape).as_proto())
        rows.append((key.encode(), entry.SerializeToString()))
        shard += stored
    Path(f"{prefix}.index").write_bytes(table(rows, compresses))
    Path(f"{prefix}.data-00000-of-00001").write_bytes(shard)
    reader = tf.train.load_checkpoint(str(prefix))
    for key, array in arrays.items():
        np.testing.assert_array_equal(reader.get_tensor(key), array)


def write_sliced(prefix: Path) -> None:
    """Element i of each is i, i modulo 251, or i letters."""
    cuts: dict[str, tuple[np.ndarray, list[Any]]] = {
        "boxes": (np.arange(60, dtype=np.int32).reshape(3, 4, 5), [[0, 1, 3], None, [0, 2, 3, 5]]),
        "long": ((np.arange(9000) % 251).astype(np.uint8), [[0, 63, 64, 8191, 8192, 9000]]),
        "words": (np.array([b"x" * i for i in range(6)], object).reshape(2, 3), [None, [0, 1, 3]]),
    }
    names, specs, tensors = [], [], []
    for name, (array, edges) in cuts.items():
        for box in itertools.product(*(list(itertools.pairwise(axis)) if axis else [()] for axis in edges)):
            extents = ":".join(f"{span[0]},{span[1] - span[0]}" if span else "-" for span in box)
            names.append(name)
            specs.append(" ".join([*map(str, array.shape), extents]))
            tensors.append(array[tuple(slice(*span or [None]) for span in box)])
    tf.raw_ops.SaveV2(prefix=str(prefix), tensor_names=names, shape_and_slices=specs, tensors=tensors)
    pattern = str(prefix.with_name("v1_sliced.ckpt-?????-of-00002"))
    for shard in range(2):
        file = pattern.replace("?????", f"{shard:05}")
        part = slice(shard, None, 2)
        tf.raw_ops.SaveSlices(
            filename=file, tensor_names=names[part], shapes_and_slices=specs[part], data=tensors[part]
        )
    for name, (array, _) in cuts.items():
        np.testing.assert_array_equal(tf.raw_ops.Restore(file_pattern=pattern, tensor_name=name, dt=array.dtype), array)


def read_rows(path: Path) -> list[tuple[bytes, bytes]]:
    """The rows of a table that has one plain block of them."""
    data, at, key, rows = path.read_bytes(), 0, b"", []
    while data[at : at + 4] != bytes(4):
        sizes = []
        for _ in range(3):
            size, at = decoder._DecodeVarint(data, at)
            sizes.append(size)
        key = key[: sizes[0]] + data[at : at + sizes[1]]
        at += sizes[1] + sizes[2]
        rows.append((key, data[at - sizes[2] : at]))
    return rows


def write_v1(folder: Path, arrays: Arrays) -> None:
    """The same variables as `plain`, but for the two dtypes that V1 lacks, and with the quantized ones."""
    tensors = {key: tf.constant(array) for key, array in arrays.items() if array.dtype not in ("uint32", "uint64")}
    for dtype in (tf.qint8, tf.quint8, tf.qint32):
        tensors[f"layer/{dtype.name}"] = tf.constant([[0, 1, 2], [3, 4, 100]], dtype)
    tensors["negative"] = tf.constant([-1, -128], tf.int8)
    tf.raw_ops.Save(filename=str(folder / "v1_plain.ckpt"), tensor_names=list(tensors), data=list(tensors.values()))
    (folder / "v1_snappy.ckpt").write_bytes(table(read_rows(folder / "v1_plain.ckpt"), compresses=True))
    for name, (key, tensor) in itertools.product(("v1_plain.ckpt", "v1_snappy.ckpt"), tensors.items()):
        restored = tf.raw_ops.Restore(file_pattern=str(folder / name), tensor_name=key, dt=tensor.dtype)
        np.testing.assert_array_equal(restored, tensor)


def write_keras(folder: Path) -> None:
    """A trained model of 44 parameters, as an export stores it and as a checkpoint with its optimizer does."""
    layers = keras.layers
    stack = [layers.Normalization(), layers.Dense(3, name="d1"), layers.BatchNormalization(), layers.Dropout(0.1)]
    model = keras.Sequential([keras.Input((4,)), *stack, layers.Dense(2)], name="net")
    model.compile("adam", "mse", metrics=["mae"])
    model.fit(np.ones((4, 4)), np.ones((4, 2)), verbose=0)
    assert model.count_params() == 44
    tf.train.Checkpoint(model=model, optimizer=model.optimizer).write(str(folder / "keras_training"))
    with tempfile.TemporaryDirectory() as export:
        model.export(export, verbose=False)
        for file in Path(export, "variables").iterdir():
            shutil.copy(file, folder / f"keras_export{file.suffix}")


def write_checkpoints(folder: Path) -> None:
    numbers = np.array([[0, 1, 2], [3, 4, 100]])
    names = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128"
    arrays = {f"layer/{name}": numbers.astype(name) for name in names.split()}
    arrays["empty"] = np.zeros([0, 4], np.float32)
    arrays["step"] = np.array(7, np.int64)
    arrays["words"] = np.array([b"one", b"", b"x" * 200], object)
    keys, tensors = list(arrays), list(arrays.values())
    tf.raw_ops.SaveV2(
        prefix=str(folder / "plain"), tensor_names=keys, shape_and_slices=[""] * len(keys), tensors=tensors
    )
    write_unusual_bundle(folder / "snappy", arrays, "<", compresses=True)
    write_unusual_bundle(folder / "big_endian", arrays, ">", compresses=False)
    write_sliced(folder / "sliced")
    tf.raw_ops.Save(filename=str(folder / "v1.ckpt"), tensor_names=["step"], data=[arrays["step"]])
    write_v1(folder, arrays)
    write_keras(folder)


def main() -> None:
    for name in ("tensors", "checkpoints"):
        (DATA / name).mkdir(exist_ok=True)
    write_encodings()
    write_small_floats()
    write_checkpoints(DATA / "checkpoints")


if __name__ == "__main__":
    main()
