"""Writes TensorFlow's protobuf schema as C++ tables. Run it with a Python that has TensorFlow.

python tools/generate/generate_schema.py
"""

import re
from pathlib import Path

import tensorflow as tf
from google.protobuf import descriptor_pb2
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from tensorflow.core.framework import variable_pb2
from tensorflow.core.protobuf import (
    control_flow_pb2,
    queue_runner_pb2,
    saved_model_pb2,
    tensor_bundle_pb2,
    trackable_object_graph_pb2,
)
from tensorflow.core.util import saved_tensor_slice_pb2
from tensorflow.python.training import checkpoint_state_pb2

SCHEMA_FOLDER = Path(__file__).resolve().parents[2] / "include" / "tfgraph_lite" / "schema" / "detail"

# The containers, then the messages that are stored as bytes inside them or beside them.
ROOTS = (
    saved_model_pb2.SavedModel,
    variable_pb2.VariableDef,
    control_flow_pb2.CondContextDef,
    queue_runner_pb2.QueueRunnerDef,
    checkpoint_state_pb2.CheckpointState,
    trackable_object_graph_pb2.TrackableObjectGraph,
)
# Checkpoints are never verified or written as text, so these get field numbers but no rows in the core's tables.
NUMBERED_ROOTS = (
    tensor_bundle_pb2.BundleHeaderProto,
    tensor_bundle_pb2.BundleEntryProto,
    saved_tensor_slice_pb2.SavedTensorSlices,
)
# Added to TensorFlow after the release that the tables are made from.
LATER_DTYPES = {"DT_INT2": 31, "DT_UINT2": 32, "DT_FLOAT4_E2M1FN": 33}
REF_OFFSET = 100
FIELD_TYPES = {
    FieldDescriptor.TYPE_BOOL: "boolean",
    FieldDescriptor.TYPE_BYTES: "bytes",
    FieldDescriptor.TYPE_DOUBLE: "float64",
    FieldDescriptor.TYPE_ENUM: "enumeration",
    FieldDescriptor.TYPE_FIXED32: "fixed32",
    FieldDescriptor.TYPE_FIXED64: "fixed64",
    FieldDescriptor.TYPE_FLOAT: "float32",
    FieldDescriptor.TYPE_INT32: "int32",
    FieldDescriptor.TYPE_INT64: "int64",
    FieldDescriptor.TYPE_MESSAGE: "message",
    FieldDescriptor.TYPE_SINT64: "sint64",
    FieldDescriptor.TYPE_STRING: "string",
    FieldDescriptor.TYPE_UINT32: "uint32",
    FieldDescriptor.TYPE_UINT64: "uint64",
}


def reachable_messages(roots: tuple[type[Message], ...]) -> list[Descriptor]:
    found: dict[str, Descriptor] = {}
    pending = [root.DESCRIPTOR for root in roots]
    while pending:
        message = pending.pop(0)
        if message.full_name not in found:
            found[message.full_name] = message
            pending += [field.message_type for field in message.fields if field.message_type]
    return sorted(found.values(), key=type_name)


def type_name(descriptor: Descriptor | EnumDescriptor) -> str:
    """`tensorflow.OpDef.ArgDef` becomes `OpDefArgDef`."""
    return re.sub(r"^(tensorflow|google\.protobuf)\.|\.", "", descriptor.full_name)


def value_name(descriptor: Descriptor | EnumDescriptor) -> str:
    """`tensorflow.OpDef.ArgDef` becomes `op_def_arg_def`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type_name(descriptor)).lower()


def sorted_fields(message: Descriptor) -> list[FieldDescriptor]:
    return sorted(message.fields, key=lambda field: field.number)


def is_proto3(message: Descriptor) -> bool:
    return bool(descriptor_pb2.FileDescriptorProto.FromString(message.file.serialized_pb).syntax == "proto3")


def label(field: FieldDescriptor) -> str:
    if field.label != FieldDescriptor.LABEL_REPEATED:
        return "optional" if field.has_presence else "implicit"
    if field.message_type and field.message_type.GetOptions().map_entry:
        return "map"
    return "packed" if field.is_packed else "repeated"


def field_row(field: FieldDescriptor) -> str:
    kind = FIELD_TYPES[field.type]
    if kind == "string" and not is_proto3(field.containing_type):
        kind = "lax_string"
    oneof = field.containing_type.oneofs.index(field.containing_oneof) + 1 if field.containing_oneof else 0
    message = value_name(field.message_type) if field.message_type else "none"
    enum = f", EnumId::{value_name(field.enum_type)}" if field.enum_type else ""
    target = f", MessageId::{message}{enum}" if field.message_type or enum else ""
    return f'    {{"{field.name}", {field.number}, FieldType::{kind}, Label::{label(field)}, {oneof}{target}}},'


def enumeration(name: str, comment: str, members: list[str]) -> list[str]:
    rows = [f"  {member}," for member in [*members, "none"]]
    return [f"/// {comment}", f"enum class {name} : std::uint8_t {{", *rows, "};", ""]


def numbers(messages: list[Descriptor], enums: list[EnumDescriptor]) -> list[str]:
    lines = enumeration("MessageId", "A row of `kMessages`.", [value_name(message) for message in messages])
    lines += enumeration("EnumId", "A row of `kEnums`.", [value_name(enum) for enum in enums])
    lines += ["/// Field numbers, as in `pb::NodeDef::input`.", "namespace pb {"]
    for message in reachable_messages(ROOTS + NUMBERED_ROOTS):
        if message.fields and not message.GetOptions().map_entry:
            members = ", ".join(f"{field.name} = {field.number}" for field in sorted_fields(message))
            lines.append(f"struct {type_name(message)} {{ enum : std::uint32_t {{ {members} }}; }};")
    return [*lines, "}  // namespace pb"]


def array(declaration: str, rows: list[str]) -> list[str]:
    return [f"inline constexpr {declaration}[] = {{", *rows, "};", ""]


def enum_values(enum: EnumDescriptor) -> dict[str, int]:
    values = {value.name: value.number for value in enum.values}
    if enum.name != "DataType":
        return values
    values |= LATER_DTYPES | {f"{name}_REF": number + REF_OFFSET for name, number in LATER_DTYPES.items()}
    return dict(sorted(values.items(), key=lambda item: item[1]))


def tables(messages: list[Descriptor], enums: list[EnumDescriptor]) -> list[str]:
    fields, message_rows, first = [], [], 0
    for message in messages:
        fields += [f"    // {message.full_name}", *map(field_row, sorted_fields(message))]
        message_rows.append(f'    {{"{message.full_name}", {{kFields + {first}, {len(message.fields)}}}}},')
        first += len(message.fields)
    values, enum_rows, first = [], [], 0
    for enum in enums:
        named = enum_values(enum)
        values += [f"    // {enum.full_name}", *(f'    {{"{name}", {number}}},' for name, number in named.items())]
        enum_rows.append(f'    {{"{enum.full_name}", {{kEnumValues + {first}, {len(named)}}}}},')
        first += len(named)
    return [
        *array("FieldInfo kFields", fields),
        *array("MessageInfo kMessages", message_rows),
        *array("EnumValueInfo kEnumValues", values),
        *array("EnumInfo kEnums", enum_rows)[:-1],
    ]


def write_header(name: str, include: str, body: list[str]) -> None:
    lines = [
        f"// Generated by tools/generate/generate_schema.py from TensorFlow {tf.__version__}. Do not edit.",
        "// clang-format off",
        "#pragma once",
        "",
        f"#include {include}",
        "",
        "namespace tfgraph_lite::detail {",
        "",
        *body,
        "",
        "}  // namespace tfgraph_lite::detail",
    ]
    (SCHEMA_FOLDER / name).write_text("\n".join(lines) + "\n")


def main() -> None:
    messages = reachable_messages(ROOTS)
    used = {f.enum_type.full_name: f.enum_type for message in messages for f in message.fields if f.enum_type}
    enums = sorted(used.values(), key=type_name)
    write_header("numbers.hpp", "<cstdint>", numbers(messages, enums))
    write_header("tables.hpp", '"tfgraph_lite/schema/detail/info.hpp"', tables(messages, enums))


if __name__ == "__main__":
    main()
