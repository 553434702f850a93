#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/schema/verify.hpp"

// The schema, by name.
namespace tfgraph_lite::detail {

/// A name with its length, which the core's tables do without, and its start as one word.
struct Name {
  std::string_view text;
  char start[8] = {};  ///< Padded with zeros.
};

template <std::size_t Count>
struct NameColumn {
  Name names[Count] = {};

  template <class Row>
  constexpr explicit NameColumn(const Row (&rows)[Count]) {
    for (std::size_t i = 0; i < Count; ++i) {
      names[i].text = rows[i].name;
      for (std::size_t j = 0; j < 8 && rows[i].name[j] != '\0'; ++j) names[i].start[j] = rows[i].name[j];
    }
  }
};
inline constexpr NameColumn kFieldNames(kFields);
inline constexpr NameColumn kEnumValueNames(kEnumValues);

inline const Name& name_of(const FieldInfo& field) { return kFieldNames.names[&field - kFields]; }
inline const Name& name_of(const EnumValueInfo& value) { return kEnumValueNames.names[&value - kEnumValues]; }

/// The field or enum value with this name, or null. The text that holds the name can be read up to `end`.
template <class Row>
[[gnu::always_inline]] inline const Row* find_named(Span<const Row> rows, std::string_view name, const char* end) {
  static constexpr unsigned char kMasks[16] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  const std::size_t compared = name.size() < 8 ? name.size() : 8;
  std::uint64_t start = 0;
  if (end - name.data() >= 8) {
    start = load_native<std::uint64_t>(name.data()) & load_native<std::uint64_t>(kMasks + 8 - compared);
  } else {
    char padded[8] = {};
    name.copy(padded, compared);
    start = load_native<std::uint64_t>(padded);
  }
  const Name* candidate = &name_of(*rows.data());
  for (const Row& row : rows) {
    const bool starts_alike = load_native<std::uint64_t>(candidate->start) == start;
    if (starts_alike && (compared < 8 || candidate->text == name)) return &row;
    ++candidate;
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
