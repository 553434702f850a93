#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/repeated.hpp"

// The views here are made only from verified bytes, so their accessors cannot fail.
namespace tfgraph_lite {

/// What a collection lists.
enum class CollectionKind : std::uint8_t {
  empty = 0,
  nodes = detail::pb::CollectionDef::node_list,
  strings = detail::pb::CollectionDef::bytes_list,  ///< Often encoded messages, such as `VariableDef`s.
  ints = detail::pb::CollectionDef::int64_list,
  floats = detail::pb::CollectionDef::float_list,
  anys = detail::pb::CollectionDef::any_list,
};

/// An encoded message with the name of its type.
class AnyView {
 public:
  AnyView() = default;

  std::string_view type_url() const { return any_.text(detail::pb::Any::type_url); }
  Bytes value() const { return any_.text(detail::pb::Any::value); }

 private:
  friend struct detail::Access;

  // A `google.protobuf.Any`.
  explicit AnyView(const detail::Cursor& any) : any_(any) {}

  detail::Cursor any_;
};

/// A named list in a meta graph, such as `train_op`. The ranges of the kinds that it is not are empty.
class CollectionView {
 public:
  CollectionView() = default;

  std::string_view key() const { return key_; }
  CollectionKind kind() const { return static_cast<CollectionKind>(list_.field.number()); }

  /// Names of nodes or tensors.
  Repeated<std::string_view> nodes() const { return values<std::string_view>(CollectionKind::nodes); }
  Repeated<std::string_view> strings() const { return values<std::string_view>(CollectionKind::strings); }
  Repeated<std::int64_t> ints() const { return values<std::int64_t>(CollectionKind::ints); }
  Repeated<float> floats() const { return values<float>(CollectionKind::floats); }
  Repeated<AnyView> anys() const { return values<AnyView>(CollectionKind::anys); }

 private:
  friend struct detail::Access;

  // An entry of `collection_def`.
  explicit CollectionView(const detail::Cursor& entry) : key_(entry.text(detail::MapEntry::key)) {
    detail::Cursor walk = entry.message(detail::MapEntry::value);
    for (detail::Field field; walk.next(field);) {
      const bool is_list = field.number() <= detail::pb::CollectionDef::any_list;
      if (is_list && field.type() == detail::WireType::sized) list_.take_message(walk, field);
    }
  }

  template <class T>
  Repeated<T> values(CollectionKind wanted) const {
    constexpr std::uint32_t kValue = detail::pb::CollectionDefNodeList::value;  // The same in every kind of list.
    return kind() == wanted ? detail::repeated<T>(list_.message, kValue) : Repeated<T>();
  }

  std::string_view key_;
  detail::Oneof list_;
};

}  // namespace tfgraph_lite
