#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/verify.hpp"

// The fields of verified wire bytes, matched with the schema.
namespace tfgraph_lite::detail {

/// One stored field, or one stretch of a list of numbers.
struct StoredItem {
  const FieldInfo* field;
  Bytes body;            ///< For a list of numbers, whole fields.
  std::uint64_t bits;    ///< A number's value, or a map entry's numeric key.
  std::string_view key;  ///< A map entry's key.
};

/// By field number, then by key, then as stored.
struct PrintOrder {
  bool operator()(const StoredItem& a, const StoredItem& b) const {
    if (a.field != b.field) return a.field < b.field;
    if (a.field->label == Label::map) {
      if (const int order = a.key.compare(b.key); order != 0) return order < 0;
      if (a.bits != b.bits) return a.bits < b.bits;
    }
    return a.body.data() < b.body.data();
  }
};

[[gnu::noinline]] inline Field first_field(Bytes fields) {
  Field stored;
  Cursor(fields).next(stored);
  return stored;
}

/// Reads the field at `at`, and moves past it.
[[gnu::always_inline]] inline Field take_field(const std::byte*& at, const std::byte* end) {
  Field stored;
  stored.start = at;
  stored.tag = to_unsigned(*at);
  if (stored.tag < 0x80) {
    if (stored.type() == WireType::sized && take_short_field(at, end, stored.tag, stored.body)) return stored;
    if (stored.type() == WireType::varint && to_unsigned(at[1]) < 0x80) {
      stored.value = to_unsigned(at[1]);
      stored.body = Bytes(at += 2, 0);
      return stored;
    }
  }
  stored = first_field({at, distance(at, end)});
  at = stored.body.end();
  return stored;
}

inline bool is_number_list(const FieldInfo& field) { return field.is_repeated() && field.type < FieldType::bytes; }

/// What the schema says of a stored field; or null if it is unknown, by its number or its wire type.
[[gnu::always_inline]] inline const FieldInfo* field_for(const MessageInfo& message, const Field& stored) {
  const std::uint32_t number = stored.number();
  const bool is_in_place = number <= message.fields.size() && message.fields[number - 1].number == number;
  const FieldInfo* const field = is_in_place ? &message.fields[number - 1] : message.find(number);
  if (field == nullptr) return nullptr;
  if (stored.type() == WireType::sized)
    return field->type >= FieldType::bytes || field->is_repeated() ? field : nullptr;
  return stored.type() == wire_type_of(field->type) ? field : nullptr;
}

/// The bits that count of a field that holds one number.
inline std::uint64_t number_in(const FieldInfo& field, const Field& stored) {
  if (stored.type() == WireType::fixed32) return load_little_endian<std::uint32_t>(stored.body.data());
  if (stored.type() == WireType::fixed64) return load_little_endian<std::uint64_t>(stored.body.data());
  const bool is_narrow =
      field.type == FieldType::int32 || field.type == FieldType::uint32 || field.type == FieldType::enumeration;
  return is_narrow ? stored.value & UINT32_MAX : stored.value;
}

/// Without a map entry's key, which `read_key` adds.
[[gnu::always_inline]] inline StoredItem item_for(const FieldInfo& field, const Field& stored) {
  if (field.type >= FieldType::bytes) return {&field, stored.body, 0, {}};
  if (field.is_repeated()) return {&field, stored.whole(), 0, {}};
  return {&field, stored.body, number_in(field, stored), {}};
}

[[gnu::always_inline]] inline void read_key(StoredItem& entry) {
  const FieldInfo& key = message_info(entry.field->message).fields[0];
  const std::uint32_t tag = make_tag(MapEntry::key, wire_type_of(key.type));
  for (const std::byte* at = entry.body.begin(); at != entry.body.end();) {
    const Field stored = take_field(at, entry.body.end());
    if (stored.tag != tag) continue;
    if (stored.type() == WireType::sized) {
      entry.key = stored.text();
    } else {
      entry.bits = number_in(key, stored);
    }
  }
}

}  // namespace tfgraph_lite::detail
