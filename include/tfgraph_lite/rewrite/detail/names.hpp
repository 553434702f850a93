#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/rewrite/detail/splicer.hpp"
#include "tfgraph_lite/view/detail/hosted/name_fields.hpp"

// Finds and changes the names of nodes and functions, for all rewrites.
namespace tfgraph_lite::detail {

// Where the collections of a session bundle, which came before SavedModel, name tensors. TensorFlow's schema lacks
// them.

/// A second copy of the graph, which a loader takes in place of the first. It would be out of date after any rewrite.
inline constexpr std::string_view kBundleGraphCollection = "serving_graph";

enum class ManifestPart : std::uint8_t {
  asset,
  signatures,
  named_signature,
  signature,
  roles,
  generic,
  keyed_binding,
  binding
};

struct ManifestField {
  ManifestPart owner;
  std::uint32_t number;
  ManifestPart part;
  bool is_optional = false;  ///< If a tensor in it is gone, it goes alone and its owner stays.
};

/// A binding has the tensor's name in field 1.
inline constexpr ManifestField kManifestFields[] = {
    {ManifestPart::asset, 1, ManifestPart::binding},
    {ManifestPart::signatures, 1, ManifestPart::signature, true},
    {ManifestPart::signatures, 2, ManifestPart::named_signature, true},
    {ManifestPart::named_signature, 2, ManifestPart::signature},
    {ManifestPart::signature, 1, ManifestPart::roles},  // A regression.
    {ManifestPart::signature, 2, ManifestPart::roles},  // A classification.
    {ManifestPart::signature, 3, ManifestPart::generic},
    {ManifestPart::roles, 1, ManifestPart::binding},
    {ManifestPart::roles, 2, ManifestPart::binding},
    {ManifestPart::roles, 3, ManifestPart::binding},
    {ManifestPart::generic, 1, ManifestPart::keyed_binding, true},
    {ManifestPart::keyed_binding, 2, ManifestPart::binding},
};

/// What an `Any` holds, if that is a part of a manifest.
inline std::optional<ManifestPart> packed_manifest(std::string_view type_url) {
  if (ends_with(type_url, "/tensorflow.serving.Signatures")) return ManifestPart::signatures;
  if (ends_with(type_url, "/tensorflow.serving.AssetFile")) return ManifestPart::asset;
  return std::nullopt;
}

/// The key of an entry of a map.
inline std::string_view key_of(const Cursor& entry) { return entry.text(MapEntry::key); }

/// Finds the names in a message and in all that it holds, encoded collections included, and changes them.
/// It recurses only as deep as `verify` allows.
class NameWalker {
 public:
  /// Walks a message. A name that is gone takes with it the nearest element of a list or map that holds it; where there
  /// is none, this returns false.
  bool walk(Splicer& message, MessageId type) {
    if (type == MessageId::meta_graph_def_collection_def_entry)
      collected_ = collected_message(key_of(message.stored()));
    if (type == MessageId::meta_graph_def_collection_def_entry && key_of(message.stored()) == kBundleGraphCollection)
      return false;
    if (type == MessageId::any) {
      packed_ = packed_message(message.stored().text(pb::Any::type_url));
      manifest_ = packed_manifest(message.stored().text(pb::Any::type_url));
    }
    bool is_whole = true;
    while (message.next()) {
      const FieldInfo* field = message_info(type).find(message.field().number());
      if (field == nullptr || !message.is(field->number) || walk_field(message, type, *field)) continue;
      const bool can_drop = field->is_repeated() && type != MessageId::tensor_info_composite_tensor;
      if (can_drop) message.drop();
      is_whole &= can_drop;
    }
    return is_whole;
  }

  /// The same for the field at which `message` stands. False if the caller must drop it.
  bool walk_field(Splicer& message, MessageId type) {
    const FieldInfo* field = message_info(type).find(message.field().number());
    return field == nullptr || !message.is(field->number) || walk_field(message, type, *field);
  }

 protected:
  ~NameWalker() = default;

  /// What a name becomes, or nothing if it is gone. `owner` is the kind of message that holds it.
  virtual std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId owner) = 0;

 private:
  bool walk_field(Splicer& message, MessageId type, const FieldInfo& field) {
    if (field.type == FieldType::string || field.type == FieldType::lax_string) return walk_string(message, type);
    if (type == MessageId::any && manifest_) return walk_manifest(message, *manifest_);
    const MessageId inner_type = field.type == FieldType::bytes ? encoded_type(message, type) : field.message;
    if (inner_type == MessageId::none || inner_type == MessageId::tensor_proto) return true;
    Splicer inner(message.draft(), message.field().body);
    if (!walk(inner, inner_type)) return false;
    if (inner.is_changed()) message.replace(inner.finish());
    return true;
  }

  bool walk_string(Splicer& message, MessageId type) {
    const std::string_view name = message.field().text();
    for (const NameField& row : kNameFields) {
      if (row.message != type || row.number != message.field().number() || name.empty()) continue;
      const std::optional<std::string> renamed =
          row.kind == NameKind::traced ? rename_traced(name, type) : rename(name, row.kind, type);
      if (renamed && *renamed != name) message.replace(*renamed);
      return renamed.has_value();
    }
    return true;
  }

  std::optional<std::string> rename_traced(std::string_view key, MessageId owner) {
    const std::string_view node = head(key, key.find('@')), function = tail(key, node.size() + 1);
    const std::optional<std::string> name =
        function.empty() ? rename(node, NameKind::node, owner) : rename(function, NameKind::function, owner);
    if (!name) return std::nullopt;
    return function.empty() ? concat(*name, tail(key, node.size())) : concat(node, '@', *name);
  }

  // The field at which `owner` stands is this part of a session bundle's manifest.
  bool walk_manifest(Splicer& owner, ManifestPart part) {
    Splicer message(owner.draft(), owner.field().body);
    bool is_whole = true;
    while (message.next()) {
      if (part == ManifestPart::binding && message.is(1)) {
        const std::optional<std::string> renamed =
            rename(message.field().text(), NameKind::node, MessageId::tensor_info);
        if (renamed && *renamed != message.field().text()) message.replace(*renamed);
        is_whole = is_whole && renamed;
      }
      for (const ManifestField& field : kManifestFields) {
        if (field.owner != part || !message.is(field.number) || walk_manifest(message, field.part)) continue;
        if (field.is_optional) message.drop();
        is_whole = is_whole && field.is_optional;
      }
    }
    if (is_whole && message.is_changed()) owner.replace(message.finish());
    return is_whole;
  }

  MessageId encoded_type(const Splicer& message, MessageId type) const {
    const MessageId encoded = type == MessageId::collection_def_bytes_list ? collected_
                              : type == MessageId::any                     ? packed_
                                                                           : MessageId::none;
    return encoded != MessageId::none && verify_message(message.element(), encoded) ? encoded : MessageId::none;
  }

  MessageId collected_ = MessageId::none, packed_ = MessageId::none;  // Of the collection and the `Any` being walked.
  std::optional<ManifestPart> manifest_;
};

/// Gathers the names of one kind.
class NameList final : public NameWalker {
 public:
  /// Those in a message of a draft, which may be stored in pieces.
  static std::vector<std::string_view> of(const Draft& draft, Cursor message, MessageId type, NameKind kind) {
    NameList list(kind);
    for (Field field; message.next(field);) {
      Splicer piece(draft, field.whole());
      list.walk(piece, type);
    }
    return std::move(list.names_);
  }
  /// Those in a field of the meta graph; for a map, in the entry with this key.
  static std::vector<std::string_view> in_meta_graph(const Draft& draft, std::uint32_t number, NameKind kind,
                                                     std::optional<std::string_view> key = {}) {
    NameList list(kind);
    for (Splicer meta(draft, message_of(draft.skeleton().meta_graph()).rest()); meta.next(number);) {
      if (key && key_of(meta.element()) != *key) continue;
      if (key) list.names_.clear();  // The last entry counts.
      list.walk_field(meta, MessageId::meta_graph_def);
    }
    return std::move(list.names_);
  }

 private:
  explicit NameList(NameKind kind) : kind_(kind) {}

  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId /*owner*/) override {
    if (kind == kind_) names_.push_back(name);
    return std::string(name);
  }

  NameKind kind_;
  std::vector<std::string_view> names_;
};

/// The `OpDef`s that a meta graph lists.
inline Repeated<Cursor> op_list_of(const Model& model) {
  return repeated<Cursor>(meta_info_of(model.meta_graph()).message(pb::MetaGraphDefMetaInfoDef::stripped_op_list),
                          pb::OpList::op);
}

inline bool are_defaults_stripped(const Model& model) {
  return meta_info_of(model.meta_graph()).varint(pb::MetaGraphDefMetaInfoDef::stripped_default_attrs) != 0;
}

/// What a loader runs once the variables are restored.
inline std::vector<std::string_view> init_op_names(const Model& model) {
  std::vector<std::string_view> names;
  for (const SignatureView& signature : model.signatures()) {
    if (signature.key() != kInitOpSignature) continue;
    for (const SignatureTensorView& output : unique_entries(signature.outputs())) names.push_back(output.name());
  }
  for (const std::string_view key : kInitCollections) {
    for (const std::string_view name : model.meta_graph().collection(key).nodes()) names.push_back(name);
  }
  return names;
}

inline std::string_view shared_name_of(const NodeView& node) {
  return node.attr("shared_name").as_string().value_or("");
}

/// Whether TensorFlow takes this as the name of a node or a name scope.
constexpr bool is_valid_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.';
  };
  bool is_valid = !name.empty() && is_plain(name.front());
  for (const char c : name) is_valid = is_valid && (is_plain(c) || contains("_-/>", {&c, 1}));
  return is_valid;
}

/// Whether a `shared_name` lets nodes share a resource. TensorFlow reserves one value to mean that it does not.
inline bool is_shared(std::string_view name) { return !name.empty() && name != "cd2c89b7-88b7-44c8-ad83-06c2a9158347"; }

}  // namespace tfgraph_lite::detail
