#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/analyze/detail/canonical.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/view/detail/hosted/name_fields.hpp"

// A form of any message of the schema that does not depend on how it was encoded, or on what things are called.
namespace tfgraph_lite::detail::diffing {

/// A field that stands for something else in its model.
struct Reference {
  enum Kind : std::uint8_t { kNode, kScoped, kFunction, kObject, kAsset };

  Kind kind = kNode;
  std::string_view field;
  std::string name;      ///< Of a node or a function, or in a name scope.
  std::uint64_t id = 0;  ///< Of an object or an asset.
};

struct FieldKey {
  MessageId message;
  std::uint32_t number;
};

inline constexpr FieldKey kObjectIdFields[] = {
    {MessageId::saveable_object, pb::SaveableObject::save_function},
    {MessageId::saveable_object, pb::SaveableObject::restore_function},
    {MessageId::saved_concrete_function, pb::SavedConcreteFunction::bound_inputs},
    {MessageId::trackable_object_graph_trackable_object_object_reference,
     pb::TrackableObjectGraphTrackableObjectObjectReference::node_id},
    {MessageId::trackable_object_graph_trackable_object_slot_variable_reference,
     pb::TrackableObjectGraphTrackableObjectSlotVariableReference::original_variable_node_id},
    {MessageId::trackable_object_graph_trackable_object_slot_variable_reference,
     pb::TrackableObjectGraphTrackableObjectSlotVariableReference::slot_variable_node_id},
};

inline constexpr FieldKey kUnspelledFields[] = {
    // These are compared where things are paired, or through what reads them.
    {MessageId::op_def, pb::OpDef::name},
    {MessageId::op_def, pb::OpDef::control_output},
    {MessageId::op_def_arg_def, pb::OpDefArgDef::name},
    {MessageId::saved_object, pb::SavedObject::children},
    {MessageId::tensor_info, pb::TensorInfo::dtype},
    {MessageId::tensor_info, pb::TensorInfo::tensor_shape},
    // These are documentation, or hints like `_output_shapes`.
    {MessageId::op_def, pb::OpDef::summary},
    {MessageId::op_def, pb::OpDef::description},
    {MessageId::op_def_arg_def, pb::OpDefArgDef::description},
    {MessageId::op_def_arg_def, pb::OpDefArgDef::handle_data},
    {MessageId::op_def_arg_def, pb::OpDefArgDef::experimental_full_type},
    {MessageId::op_def_attr_def, pb::OpDefAttrDef::description},
};

/// A checked message as text, and the references that the text leaves out. Two messages mean the same if their texts
/// are equal and their references agree one by one. Fields that TensorFlow does not know are left out, as it does.
class Spelling {
 public:
  /// With `only`, just that field. `collected` is what the bytes of a collection encode.
  Spelling(const Cursor& message, MessageId type, std::uint32_t only = 0, MessageId collected = MessageId::none)
      : collected_(collected) {
    add_fields(message, type, only);
  }

  const std::string& text() const { return text_; }
  const Array<Reference>& references() const { return references_; }

 private:
  static bool is_among(Span<const FieldKey> keys, MessageId type, std::uint32_t number) {
    return any_of(keys, [&](const FieldKey& key) { return key.message == type && key.number == number; });
  }

  static bool fits(const Field& field, const FieldInfo& info) {
    return field.type() == wire_type_of(info.type) || (info.is_repeated() && field.type() == WireType::sized);
  }

  // Those that count: a member of a oneof clears the others.
  static Array<Field> stored_as(Cursor message, MessageId type, const FieldInfo& info) {
    Array<Field> found;
    for (Field field; message.next(field);) {
      if (field.number() == info.number) {
        if (fits(field, info)) found.push_back(field);
      } else if (const FieldInfo* other = info.oneof != 0 ? message_info(type).find(field.number()) : nullptr) {
        if (other->oneof == info.oneof && fits(field, *other)) found.clear();
      }
    }
    return found;
  }

  // `verify` has bounded this nesting.
  void add_fields(const Cursor& message, MessageId type, std::uint32_t only = 0) {
    if (type == MessageId::tensor_proto) {
      const auto tensor = make_view<TensorView>(message);
      text_ +=
          concat(to_string(TensorType{tensor.dtype(), Shape(tensor.shape())}), " #", digest_of_values(tensor), ' ');
      return;
    }
    for (const FieldInfo& info : message_info(type).fields) {
      if ((only != 0 && info.number != only) || is_among(kUnspelledFields, type, info.number)) continue;
      const Array<Field> fields = stored_as(message, type, info);
      if (info.type == FieldType::message) {
        add_messages(fields, info);
      } else if (wire_type_of(info.type) != WireType::sized) {
        add_numbers(message, type, info, !fields.empty());
      } else if (info.is_repeated()) {
        for (const Field& field : fields) add_string(field.text(), message, type, info);
      } else if (!fields.empty() && (info.label == Label::optional || !fields.back().body.empty())) {
        add_string(fields.back().text(), message, type, info);
      }
    }
  }

  void add_message(std::string_view bytes, const FieldInfo& info, MessageId type) {
    text_ += concat(info.name, " { ");
    add_fields(Cursor(bytes), type);
    text_ += "} ";
  }

  void add_messages(const Array<Field>& fields, const FieldInfo& info) {
    if (info.label == Label::map) {
      Table<std::string_view> entries;
      for (const Field& field : fields) {
        const Cursor entry(field.body);
        entries[concat(entry.text(MapEntry::key), ' ', entry.varint(MapEntry::key))] = field.text();
      }
      for (const std::size_t i : entries.keys().sorted()) add_message(entries.value(i), info, info.message);
    } else if (info.is_repeated() || fields.size() == 1) {
      for (const Field& field : fields) add_message(field.text(), info, info.message);
    } else if (!fields.empty()) {
      std::string merged;
      for (const Field& field : fields) merged += field.text();
      add_message(merged, info, info.message);
    }
  }

  void add_reference(Reference reference) {
    text_ += concat(reference.field, ": * ");
    references_.push_back(std::move(reference));
  }

  void add_string(std::string_view value, const Cursor& owner, MessageId type, const FieldInfo& info) {
    for (const NameField& row : kNameFields) {
      if (row.message != type || row.number != info.number) continue;
      const Reference::Kind kind = row.kind == NameKind::node       ? Reference::kNode
                                   : row.kind == NameKind::function ? Reference::kFunction
                                                                    : Reference::kScoped;
      return add_reference({kind, info.name, std::string(value)});
    }
    const bool is_packed = type == MessageId::any && info.number == pb::Any::value;
    const MessageId encoded = type == MessageId::collection_def_bytes_list ? collected_
                              : is_packed ? packed_message(owner.text(pb::Any::type_url))
                                          : MessageId::none;
    if (encoded != MessageId::none && verify_message(Cursor(value), encoded)) return add_message(value, info, encoded);
    text_ += concat(info.name, ": \"");
    for (const char c : value) text_.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
    text_ += "\" ";
  }

  template <class T, class Add>
  static void for_each_number(const Cursor& message, const FieldInfo& info, const Add& add) {
    T last{};
    for (const T value : repeated<T>(message, info.number)) {
      if (info.is_repeated()) add(value);
      last = value;
    }
    if (!info.is_repeated()) add(last);
  }

  void add_numbers(const Cursor& message, MessageId type, const FieldInfo& info, bool is_there) {
    if (info.label == Label::optional && !is_there) return;
    const auto add = [&](auto value) {
      char digits[32];
      const std::string_view text(digits, distance(digits, std::to_chars(digits, digits + sizeof digits, value).ptr));
      if (info.label != Label::implicit || text != "0") text_ += concat(info.name, ": ", text, ' ');
    };
    if (type == MessageId::saved_asset || is_among(kObjectIdFields, type, info.number)) {
      const Reference::Kind kind = type == MessageId::saved_asset ? Reference::kAsset : Reference::kObject;
      for_each_number<std::uint32_t>(message, info, [&](std::uint32_t id) {
        add_reference({kind, info.name, {}, id});
      });
    } else if (info.type == FieldType::float32) {
      for_each_number<float>(message, info, add);
    } else if (info.type == FieldType::float64) {
      for_each_number<double>(message, info, add);
    } else {
      for_each_number<std::uint64_t>(message, info, [&](std::uint64_t bits) { add(integer_of(bits, info.type)); });
    }
  }

  static std::int64_t integer_of(std::uint64_t bits, FieldType type) {
    if (type == FieldType::boolean) return bits != 0 ? 1 : 0;
    if (type == FieldType::sint64) return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    const bool is_wide = type == FieldType::int64 || type == FieldType::uint64;
    return is_wide ? static_cast<std::int64_t>(bits) : static_cast<std::int32_t>(bits);
  }

  MessageId collected_;
  std::string text_;
  Array<Reference> references_;
};

/// Where two texts part, with a little of what comes before. Empty if they are equal.
inline std::string first_change(std::string_view before, std::string_view after) {
  constexpr std::size_t kBefore = 40, kShown = 120;
  if (before == after) return {};
  const auto same = static_cast<std::size_t>(
      std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin());
  std::size_t start = same > kBefore ? same - kBefore : 0;
  if (const std::size_t space = before.find(' ', start); start != 0 && space < same) start = space + 1;
  const auto shown = [&](std::string_view text) {
    const std::string_view rest = tail(head(text, text.size() - 1), start);  // Each field ends in a space.
    return rest.empty() ? "none"
                        : concat(start != 0 ? "..." : "", head(rest, kShown), rest.size() > kShown ? "..." : "");
  };
  return concat(shown(before), " -> ", shown(after));
}

}  // namespace tfgraph_lite::detail::diffing
