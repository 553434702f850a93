#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/schema/verify.hpp"

// The schema, by name.
namespace tfgraph_lite::detail {

/// The names of a table's rows with their lengths, which the core's tables do without.
template <std::size_t Count>
struct NameColumn {
  std::string_view names[Count] = {};

  template <class Row>
  constexpr explicit NameColumn(const Row (&rows)[Count]) {
    for (std::size_t i = 0; i < Count; ++i) names[i] = rows[i].name;
  }
};
inline constexpr NameColumn kFieldNames(kFields);
inline constexpr NameColumn kEnumValueNames(kEnumValues);

inline const std::string_view& name_of(const FieldInfo& field) { return kFieldNames.names[&field - kFields]; }
inline const std::string_view& name_of(const EnumValueInfo& value) {
  return kEnumValueNames.names[&value - kEnumValues];
}

/// The field or enum value with this name, or null.
template <class Row>
const Row* find_named(Span<const Row> rows, std::string_view name) {
  for (const Row& row : rows) {
    const std::string_view candidate = name_of(row);
    if (candidate.size() == name.size() && candidate.back() == name.back() && candidate == name) return &row;
  }
  return nullptr;
}

/// "; did you mean ...?" for a name that `find_named` did not find.
template <class Row>
std::string nearest_named(Span<const Row> rows, std::string_view name) {
  Suggestions nearest(name);
  for (const Row& row : rows) nearest.offer(name_of(row));
  return nearest.hint();
}

/// Whether each message has at most 32 fields and one oneof, so that a word and a pointer can follow what is set.
constexpr bool are_messages_small() {
  for (const MessageInfo& message : kMessages) {
    for (const FieldInfo& field : message.fields) {
      if (message.fields.size() > 32 || field.oneof > 1) return false;
    }
  }
  return true;
}
static_assert(are_messages_small());

/// `NodeDef` for `tensorflow.NodeDef`.
inline std::string_view short_name(std::string_view full_name) { return tail(full_name, full_name.find('.') + 1); }

/// The message that an `Any`'s URL names, or `MessageId::none`.
inline MessageId message_at_url(std::string_view url) {
  if (!starts_with(url, "type.googleapis.com/") && !starts_with(url, "type.googleprod.com/")) return MessageId::none;
  const std::string_view name = tail(url, url.find('/') + 1);
  std::size_t id = 0;
  while (id < kMessageCount && kMessages[id].name != name) ++id;
  return static_cast<MessageId>(id);
}

}  // namespace tfgraph_lite::detail
