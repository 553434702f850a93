"""Writes a SavedModel in ways that parsers may read differently: some as the model, and some as its harmless decoy."""

import random
from typing import Any

from google.protobuf import text_format

BINARY_HABITS = [
    "repeated_field",
    "repeated_key",
    "unknown_field_in_entry",
    "two_keys_in_entry",
    "two_values_in_entry",
    "split_message",
    "shuffled_fields",
    "padded_varints",
    "high_bits_in_tag",
    "decoy_in_group",
]
TEXT_HABITS = ["text", "text_escapes", "text_escapes", "text_that_is_binary"]


def varint(number: int, padding: int = 0) -> bytes:
    size = max(1, -(-number.bit_length() // 7)) + padding
    return bytes(number >> 7 * place & 127 | (128 if place < size - 1 else 0) for place in range(size))


def delimited(number: int, body: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(body)) + body


class Binary:
    """Applies one habit, at random, to the parts in which a message differs from its decoy."""

    def __init__(self, habit: str, chance: random.Random) -> None:
        self.habit, self.chance = habit, chance

    def does(self, habit: str) -> bool:
        return habit == self.habit and self.chance.random() < 0.7

    def either_order(self, one: bytes, other: bytes) -> bytes:
        return one + other if self.chance.random() < 0.7 else other + one

    def field(self, number: int, body: bytes, decoy: bytes | None = None) -> bytes:
        if self.does("padded_varints"):
            return varint(number << 3 | 2, 1) + varint(len(body), 2) + body
        if decoy is not None and self.does("high_bits_in_tag"):
            return delimited(number, body) + delimited(number | 1 << 29, decoy)
        if decoy is not None and self.does("decoy_in_group"):
            return (
                delimited(number, body) + varint(number << 3 | 3) + delimited(number, decoy) + varint(number << 3 | 4)
            )
        if decoy is not None and self.does("repeated_field"):
            return self.either_order(delimited(number, decoy), delimited(number, body))
        return delimited(number, body)

    def entry(self, number: int, key: str, value: Any, decoy: Any) -> bytes:
        name, real = delimited(1, key.encode()), delimited(2, b"".join(self.parts(value, decoy)))
        fake = delimited(2, decoy.SerializeToString(deterministic=True))
        if value != decoy:
            if self.does("repeated_key"):
                return self.either_order(delimited(number, name + fake), delimited(number, name + real))
            if self.does("unknown_field_in_entry"):
                marked = self.chance.choice([real, fake])
                entries = [delimited(number, name + each + b"\x18\x01" * (each is marked)) for each in (real, fake)]
                return self.either_order(*entries)
            if self.does("two_keys_in_entry"):
                return delimited(number, self.either_order(delimited(1, b"_other"), name) + real)
            if self.does("two_values_in_entry"):
                return delimited(number, name + self.either_order(fake, real))
        return self.field(number, name + real)

    def part(self, field: Any, value: Any, decoy: Any) -> bytes | None:
        """None for a kind of field that has only its plain encoding here."""
        number, inner = field.number, field.message_type
        if isinstance(value, str | bytes):
            return self.field(number, *(each.encode() if isinstance(each, str) else each for each in (value, decoy)))
        if inner is None:
            return None
        if inner.GetOptions().map_entry:
            if inner.fields_by_name["value"].message_type is None:
                return None
            twins = {key: decoy[key] if key in decoy else type(value[key])() for key in sorted(value)}  # noqa: SIM401
            return b"".join(self.entry(number, key, value[key], twin) for key, twin in twins.items())
        if not hasattr(value, "ListFields"):
            others = [*decoy, *value[len(decoy) :]]
            return b"".join(
                self.field(number, b"".join(self.parts(*pair))) for pair in zip(value, others, strict=False)
            )
        parts = self.parts(value, decoy)
        if self.does("split_message"):
            return b"".join(delimited(number, each) for each in [b"", *parts])
        return self.field(number, b"".join(parts))

    def parts(self, message: Any, decoy: Any) -> list[bytes]:
        if message == decoy:
            return [message.SerializeToString(deterministic=True)]
        parts = []
        for field, value in message.ListFields():
            twin = getattr(decoy, field.name)
            part = None if value == twin else self.part(field, value, twin)
            parts.append(part or type(message)(**{field.name: value}).SerializeToString(deterministic=True))
        if self.does("shuffled_fields"):
            self.chance.shuffle(parts)
        return parts


def escaped(text: str, chance: random.Random) -> str:
    """Respells the first letter of some strings. Python alone takes an escaped backslash for the start of an escape."""
    spelling = chance.choice(["\\u005c{:03o}", "\\u005cx{:02x}", "\\U0000005c{:03o}", "\\u{:04x}", '\\{:03o}" "'])
    for word in chance.choice([["file://"], ["file://", "^"], ["legacy_init_op", "saved_model_main_op", "table_init"]]):
        text = text.replace(f'"{word}', f'"{spelling.format(ord(word[0]))}{word[1:]}')
    return text


def also_a_graph(text: bytes) -> bytes:
    """In binary, a NoOp and an unknown field. In text, white space and a comment, and then the field's contents."""
    node = delimited(2, b"NoOp") + delimited(3, b"d" * 16) + delimited(1, b"#" + b"n" * 8)
    size = 0x42 + ((len(text) >> 14) + 1 << 14)  # Its varint is valid UTF-8.
    return delimited(1, node) + delimited(15, (b"\n" + text).ljust(size))


def encode(model: Any, decoy: Any, chance: random.Random) -> tuple[str, dict[str, bytes]]:
    """The name of an encoding, and the files of the model's folder. Most are plain, or they would hide the wiring."""
    (habits,) = chance.choices([["plain"], BINARY_HABITS, TEXT_HABITS, ["beside_decoy_text"]], [55, 35, 8, 2])
    habit = chance.choice(habits)
    if habit in TEXT_HABITS:
        text = text_format.MessageToString(model, as_one_line=True)
        data = (escaped(text, chance) if habit == "text_escapes" else text).encode()
        return habit, {"saved_model.pbtxt": also_a_graph(data) if habit == "text_that_is_binary" else data}
    files = {"saved_model.pb": b"".join(Binary(habit, chance).parts(model, decoy if habit in BINARY_HABITS else model))}
    if habit == "beside_decoy_text":
        files["saved_model.pbtxt"] = text_format.MessageToString(decoy).encode()
    return habit, files
