#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/analyze/detail/audit/report.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/schema/verify.hpp"

namespace tfgraph_lite::detail::audit {

/// Doubts each encoding that no exporter writes and that protobuf's parsers need not agree on.
class EncodingCheck {
 public:
  explicit EncodingCheck(Audit& report) : report_(report) {}

  /// The message must be verified, which bounds the recursion.
  void run(Bytes message, MessageId type, bool is_map_entry = false) {
    const MessageInfo& info = message_info(type);
    const std::size_t first_key = keys_.size();
    std::uint64_t seen = 0;  // A bit for each field, and from the top down for each oneof.
    Cursor cursor(message);
    for (Field stored; cursor.next(stored);) {
      const FieldInfo* const field = info.find(stored.number());
      if (field == nullptr || stored.type() != wire_type_of(field->type)) {
        if (is_map_entry) fail("a map entry has an unknown field", {});
        continue;
      }
      const std::size_t place = field->oneof != 0 ? 64U - field->oneof : distance(info.fields.begin(), field);
      if (!field->is_repeated() && (seen >> place & 1) != 0) fail("a singular field is given twice", field->name);
      seen |= std::uint64_t{1} << place;
      if (field->type != FieldType::message) continue;
      path_.push_back({field, stored.body});
      run(stored.body, field->message, field->label == Label::map);
      path_.pop_back();
      if (field->label == Label::map) keys_.push_back(key_of(*field, stored.body));
    }
    if (keys_.size() > first_key) check_keys(first_key);
  }

 private:
  struct Key {
    const FieldInfo* map;
    std::string_view text;
    std::uint64_t number;

    bool operator<(const Key& other) const {
      if (map != other.map) return map < other.map;
      return text != other.text ? text < other.text : number < other.number;
    }
  };
  struct Step {
    const FieldInfo* field;
    Bytes body;
  };

  static Key key_of(const FieldInfo& map, Bytes entry) {
    const FieldType type = message_info(map.message).find(MapEntry::key)->type;
    const Field key = Cursor(entry).last(make_tag(MapEntry::key, wire_type_of(type)));
    return {&map, key.text(), type == FieldType::uint32 ? key.value & 0xffffffffU : key.value};
  }

  void check_keys(std::size_t first) {
    const Span<Key> keys = Span<Key>(keys_).subspan(first);
    sort_ascending(keys);
    const Key* twin = std::adjacent_find(keys.begin(), keys.end(), [](const Key& a, const Key& b) { return !(a < b); });
    if (twin != keys.end()) {
      const auto& [map, text, number] = *twin;
      fail(concat("a map has the key ", text.empty() ? concat(number) : in_quotes(text), " twice"), map->name);
    }
    keys_.resize(first);
  }

  void fail(std::string_view reason, std::string_view field) {
    if (report_.doubts.size() >= kMostDoubts) return;
    std::string place;
    for (const Step& step : path_) {
      place += concat(place.empty() ? "" : ".", step.field->name);
      if (step.field->message == MessageId::node_def || step.field->label == Label::map)
        place += concat('[', head(Cursor(step.body).text(MapEntry::key), 256), ']');  // A node's name is field 1 too.
    }
    doubt(report_, reason, place, place.empty() || field.empty() ? "" : ".", field);
  }

  Audit& report_;
  Array<Step> path_;
  Array<Key> keys_;  // Of the maps in each message on the path.
};

}  // namespace tfgraph_lite::detail::audit
