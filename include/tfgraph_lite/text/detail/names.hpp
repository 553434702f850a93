#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/text/detail/characters.hpp"

// The schema, by name.
namespace tfgraph_lite::detail {

/// A name with its length, which the core's tables do without, and its start as one word.
struct Name {
  std::string_view text;
  char start[8] = {};          ///< Padded with zeros.
  unsigned char mask[8] = {};  ///< All ones where `start` is not padding.
};

template <std::size_t Count>
struct NameColumn {
  Name names[Count] = {};

  template <class Row>
  constexpr explicit NameColumn(const Row (&rows)[Count]) {
    for (std::size_t i = 0; i < Count; ++i) {
      names[i].text = rows[i].name;
      for (std::size_t j = 0; j < 8 && rows[i].name[j] != '\0'; ++j) {
        names[i].start[j] = rows[i].name[j];
        names[i].mask[j] = 0xff;
      }
    }
  }
};
inline constexpr NameColumn kFieldNames(kFields);
inline constexpr NameColumn kEnumValueNames(kEnumValues);

inline const Name& name_of(const FieldInfo& field) { return kFieldNames.names[&field - kFields]; }
inline const Name& name_of(const EnumValueInfo& value) { return kEnumValueNames.names[&value - kEnumValues]; }

/// The field or enum value whose name is the first word of `text`, or null.
template <class Row>
[[gnu::always_inline]] inline const Row* find_named(Span<const Row> rows, std::string_view text) {
  std::uint64_t start = 0;
  if (text.size() >= sizeof start) {
    start = load_native<std::uint64_t>(text.data());
  } else {
    char padded[sizeof start] = {};
    text.copy(padded, text.size());
    start = load_native<std::uint64_t>(padded);
  }
  const Name* name = &name_of(*rows.data());
  for (const Row* row = rows.begin(); row != rows.end(); ++row, ++name) {
    if ((start & load_native<std::uint64_t>(name->mask)) != load_native<std::uint64_t>(name->start)) continue;
    const std::size_t size = name->text.size();
    if (size > sizeof start && !starts_with(text, name->text)) continue;
    if (size == text.size() || text[size] == ':' || text[size] == ' ' || !is_one_of<WordCharacters>(text[size]))
      return row;
  }
  return nullptr;
}

/// "; did you mean ...?" for a name that `find_named` did not find.
template <class Row>
std::string nearest_named(Span<const Row> rows, std::string_view name) {
  Suggestions nearest(name);
  for (const Row& row : rows) nearest.offer(row.name);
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
inline std::string_view short_name(std::string_view full_name) {
  return tail(full_name, starts_with(full_name, "google.") ? full_name.rfind('.') + 1 : full_name.find('.') + 1);
}

/// The message that an `Any`'s URL names, or `MessageId::none`.
inline MessageId message_at_url(std::string_view url) {
  if (!starts_with(url, "type.googleapis.com/") && !starts_with(url, "type.googleprod.com/")) return MessageId::none;
  const std::string_view name = tail(url, url.find('/') + 1);
  std::size_t id = 0;
  while (id < kMessageCount && kMessages[id].name != name) ++id;
  return static_cast<MessageId>(id);
}

}  // namespace tfgraph_lite::detail
