#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/schema/dtype.hpp"
#include "tfgraph_lite/view/tensor.hpp"
#include "tfgraph_lite/wire/repeated.hpp"

namespace tfgraph_lite {

/// What an attr holds.
enum class AttrKind : std::uint8_t {
  empty = 0,  ///< The attr is there, but has no value.
  list = detail::pb::AttrValue::list,
  string = detail::pb::AttrValue::s,
  integer = detail::pb::AttrValue::i,
  floating = detail::pb::AttrValue::f,
  boolean = detail::pb::AttrValue::b,
  dtype = detail::pb::AttrValue::type,
  shape = detail::pb::AttrValue::shape,
  tensor = detail::pb::AttrValue::tensor,
  placeholder = detail::pb::AttrValue::placeholder,  ///< In a function: the name of one of the function's own attrs.
  func = detail::pb::AttrValue::func,
  missing,    ///< There is no attr with the key asked for.
  malformed,  ///< Its bytes are corrupt. Never in a verified model.
};

namespace detail {

[[gnu::always_inline]] constexpr WireType attr_wire_type(AttrKind member) {
  if (member == AttrKind::floating) return WireType::fixed32;
  const bool is_number = member == AttrKind::integer || member == AttrKind::boolean || member == AttrKind::dtype;
  return is_number ? WireType::varint : WireType::sized;
}

/// Whether a field of an `AttrValue` is a member of its oneof.
constexpr bool is_attr_member(std::uint32_t tag) {
  const std::uint32_t number = tag >> 3;
  return number <= pb::AttrValue::func && tag == make_tag(number, attr_wire_type(static_cast<AttrKind>(number)));
}

}  // namespace detail

class FuncRefView;

/// One attr. Each `as_` call gives the value, or `Errc::not_found`, `Errc::wrong_kind` or the fault in its bytes.
class AttrView {
 public:
  /// A missing attr.
  AttrView() = default;

  std::string_view key() const { return key_; }
  AttrKind kind() const { return kind_; }
  /// For a list, the kind of its first element, or `empty`. For anything else, `kind()`.
  AttrKind element_kind() const;
  /// Whether the attr is there and well formed. `status` tells why not.
  bool exists() const { return kind_ < AttrKind::missing; }
  Status status() const { return kind_ == AttrKind::missing ? Error(Errc::not_found) : inner_.status(); }

  /// Arbitrary bytes, often text.
  Result<std::string_view> as_string() const { return scalar(AttrKind::string, body_.text()); }
  Result<std::int64_t> as_int() const { return scalar(AttrKind::integer, static_cast<std::int64_t>(number_)); }
  Result<float> as_float() const {
    return scalar(AttrKind::floating,
                  kind_ == AttrKind::floating ? detail::load_little_endian<float>(body_.data()) : 0);
  }
  Result<bool> as_bool() const { return scalar(AttrKind::boolean, number_ != 0); }
  Result<DType> as_dtype() const { return scalar(AttrKind::dtype, static_cast<DType>(number_)); }
  Result<ShapeView> as_shape() const {
    return kind_ == AttrKind::shape ? detail::Access::parse<ShapeView>(inner_) : mismatch();
  }
  Result<TensorView> as_tensor() const {
    return kind_ == AttrKind::tensor ? detail::Access::parse<TensorView>(inner_) : mismatch();
  }
  Result<FuncRefView> as_func() const;
  Result<std::string_view> as_placeholder() const { return scalar(AttrKind::placeholder, body_.text()); }

  /// Lists. An empty list, or an attr with no value, is a list of every kind.
  Result<Repeated<std::string_view>> as_strings() const { return list<std::string_view>(List::s); }
  Result<Repeated<std::int64_t>> as_ints() const { return list<std::int64_t>(List::i); }
  Result<Repeated<float>> as_floats() const { return list<float>(List::f); }
  Result<Repeated<bool>> as_bools() const { return list<bool>(List::b); }
  Result<Repeated<DType>> as_dtypes() const { return list<DType>(List::type); }
  Result<Repeated<ShapeView>> as_shapes() const { return list<ShapeView>(List::shape); }
  Result<Repeated<TensorView>> as_tensors() const { return list<TensorView>(List::tensor); }
  Result<Repeated<FuncRefView>> as_funcs() const;

 private:
  friend struct detail::Access;

  using List = detail::pb::AttrValueListValue;

  // An entry of a map from strings to `AttrValue`s.
  explicit AttrView(detail::Cursor entry) {
    detail::Oneof value;
    for (detail::Field field; entry.next(field);) {
      if (field.tag == detail::sized_tag(detail::MapEntry::key)) key_ = field.text();
      if (field.tag == detail::sized_tag(detail::MapEntry::value)) value.take_message(entry, field);
    }
    read_value(entry.failed() ? entry : value.message);
  }
  // A bare `AttrValue`.
  AttrView(std::string_view attr_key, const detail::Cursor& value) : key_(attr_key) { read_value(value); }
  // The `AttrValue`.
  const detail::Cursor& message() const { return value_; }

  void read_value(detail::Cursor value) {
    value_ = value;
    detail::Oneof member;
    for (detail::Field field; value.next(field);) {
      if (!detail::is_attr_member(field.tag)) continue;
      if (field.type() == detail::WireType::sized) {
        member.take_message(value, field);
      } else {
        member.take(field);
      }
    }
    kind_ = value.failed() ? AttrKind::malformed : static_cast<AttrKind>(member.field.number());
    inner_ = value.failed() ? value : member.message;
    number_ = member.field.value;
    body_ = member.field.body;
  }

  Error mismatch() const { return exists() ? Error(Errc::wrong_kind) : status().error(); }

  template <class T>
  Result<T> scalar(AttrKind wanted, T value) const {
    if (kind_ != wanted) return mismatch();
    return value;
  }

  // Walks the list once, so that the range which is returned cannot meet a fault.
  template <class T>
  Result<Repeated<T>> list(std::uint32_t number) const {
    if (kind_ != AttrKind::list && kind_ != AttrKind::empty) return mismatch();
    std::size_t count = 0;
    if constexpr (std::is_class_v<T> && !std::is_same_v<T, std::string_view>) {
      detail::Items<detail::Cursor> items(inner_, number);
      for (detail::Cursor item; items.next(item); ++count) {
        if (const Result<T> checked = detail::Access::parse<T>(item); !checked) return checked.error();
      }
      if (Status walked = items.status(); !walked) return walked.error();
    } else {
      detail::Elements<T> elements(inner_, number);
      for (T element{}; elements.next(element);) ++count;
      if (Status walked = elements.status(); !walked) return walked.error();
    }
    if (count == 0 && element_kind() != AttrKind::empty) return mismatch();
    return detail::repeated<T>(inner_, number);
  }

  std::string_view key_;
  detail::Cursor value_;
  detail::Cursor inner_;  // The list, shape, tensor or func; or the cursor that failed.
  Bytes body_;
  std::uint64_t number_ = 0;
  AttrKind kind_ = AttrKind::missing;
};

namespace detail {

/// Looks a key up in a map of attrs, in one pass. The last entry wins.
inline AttrView find_attr(Cursor owner, std::uint32_t map_number, std::string_view key) {
  Field found;
  for (Field entry; owner.next(entry);) {
    if (entry.tag != sized_tag(map_number)) continue;
    std::string_view entry_key;
    Cursor fields = owner.element(entry);
    for (Field field; fields.next(field);) {
      if (field.tag == sized_tag(MapEntry::key)) entry_key = field.text();
    }
    if (fields.failed()) return make_view<AttrView>(key, fields);
    if (entry_key == key) found = entry;
  }
  return found.tag == 0 ? AttrView() : make_view<AttrView>(owner.element(found));
}

}  // namespace detail

/// The value of a func attr: a function's name, and attrs to call it with. An empty name refers to nothing.
class FuncRefView {
 public:
  FuncRefView() = default;

  std::string_view name() const { return func_.text(detail::pb::NameAttrList::name); }
  AttrView attr(std::string_view key) const { return detail::find_attr(func_, detail::pb::NameAttrList::attr, key); }
  /// As stored, so a key may come twice.
  Repeated<AttrView> attrs() const { return detail::repeated<AttrView>(func_, detail::pb::NameAttrList::attr); }

 private:
  friend struct detail::Access;

  // A `NameAttrList` that has been checked.
  explicit FuncRefView(const detail::Cursor& func) : func_(func) {}
  // Checks a `NameAttrList`.
  static Result<FuncRefView> parse(const detail::Cursor& func) {
    detail::Cursor walk = func;
    for (detail::Field field; walk.next(field);) {
    }
    if (walk.failed()) return walk.error();
    return FuncRefView(func);
  }

  detail::Cursor func_;
};

inline Result<FuncRefView> AttrView::as_func() const {
  return kind_ == AttrKind::func ? detail::Access::parse<FuncRefView>(inner_) : mismatch();
}

inline Result<Repeated<FuncRefView>> AttrView::as_funcs() const { return list<FuncRefView>(List::func); }

inline AttrKind AttrView::element_kind() const {
  if (kind_ != AttrKind::list) return kind_;
  detail::Cursor walk = inner_;
  for (detail::Field field; walk.next(field);) {
    if (field.number() < List::s || field.number() > List::func) continue;
    const AttrKind element = field.number() == List::func ? AttrKind::func : static_cast<AttrKind>(field.number());
    const bool is_packed = field.type() == detail::WireType::sized && !field.body.empty();
    if (is_packed || field.type() == detail::attr_wire_type(element)) return element;
  }
  return walk.failed() ? AttrKind::malformed : AttrKind::empty;
}

}  // namespace tfgraph_lite
