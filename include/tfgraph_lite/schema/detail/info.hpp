#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

// The rows of the generated schema tables.
namespace tfgraph_lite::detail {

enum class FieldType : std::uint8_t {
  boolean,
  enumeration,
  int32,
  int64,
  uint32,
  uint64,
  sint64,
  fixed32,
  fixed64,
  float32,
  float64,
  bytes,
  string,
  lax_string,  ///< A proto2 string, which need not be UTF-8.
  message,
};

enum class Label : std::uint8_t {
  implicit,  ///< At most one, and zero is the same as absent.
  optional,  ///< At most one, present or absent.
  repeated,
  packed,  ///< Repeated numbers that writers pack. Readers take both forms for either label.
  map,
};

/// How one value of this type is encoded.
constexpr WireType wire_type_of(FieldType type) {
  if (type == FieldType::fixed32 || type == FieldType::float32) return WireType::fixed32;
  if (type == FieldType::fixed64 || type == FieldType::float64) return WireType::fixed64;
  return type >= FieldType::bytes ? WireType::sized : WireType::varint;
}

struct FieldInfo {
  const char* name;
  std::uint16_t number;
  FieldType type;
  Label label;
  std::uint8_t oneof;  ///< The same for the members of one oneof, and 0 for other fields.
  MessageId message = MessageId::none;
  EnumId enumeration = EnumId::none;

  constexpr bool is_repeated() const { return label >= Label::repeated; }
};

struct MessageInfo {
  const char* name;
  Span<const FieldInfo> fields;  ///< In order of number.

  /// The field with this number, or null.
  constexpr const FieldInfo* find(std::uint32_t number) const {
    for (const FieldInfo& field : fields) {
      if (field.number == number) return &field;
    }
    return nullptr;
  }
};

struct EnumValueInfo {
  const char* name;
  std::int32_t number;
};

struct EnumInfo {
  const char* name;
  Span<const EnumValueInfo> values;
};

}  // namespace tfgraph_lite::detail
