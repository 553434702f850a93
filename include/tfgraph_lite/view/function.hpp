#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/view/node.hpp"

// The views here are made only from verified bytes, so their accessors cannot fail.
namespace tfgraph_lite {

/// An input or output argument of a function or op.
class ArgumentView {
 public:
  ArgumentView() = default;

  std::string_view name() const { return argument_.text(Fields::name); }
  /// `DType::invalid` where an attr gives the dtype.
  DType dtype() const { return static_cast<DType>(argument_.varint(Fields::type)); }
  /// The attrs that give its dtype, its number of tensors, or a dtype for each tensor. Empty where there is none.
  std::string_view type_attr() const { return argument_.text(Fields::type_attr); }
  std::string_view number_attr() const { return argument_.text(Fields::number_attr); }
  std::string_view type_list_attr() const { return argument_.text(Fields::type_list_attr); }
  bool is_ref() const { return argument_.varint(Fields::is_ref) != 0; }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::OpDefArgDef;

  // An `OpDef.ArgDef`.
  explicit ArgumentView(const detail::Cursor& argument) : argument_(argument) {}
  // The `OpDef.ArgDef`.
  const detail::Cursor& message() const { return argument_; }

  detail::Cursor argument_;
};

/// What a function returns under one name.
class ReturnView {
 public:
  ReturnView() = default;

  /// The name of the output argument or control output.
  std::string_view key() const { return entry_.text(detail::MapEntry::key); }
  /// The tensor, written like an input of the function's nodes; or for a control output, the node.
  std::string_view source() const { return entry_.text(detail::MapEntry::value); }

 private:
  friend struct detail::Access;

  // An entry of `ret` or `control_ret`.
  explicit ReturnView(const detail::Cursor& entry) : entry_(entry) {}

  detail::Cursor entry_;
};

/// One function of a graph's library. Each accessor walks the function's fields, so keep what you use often.
class FunctionView {
 public:
  FunctionView() = default;

  std::string_view name() const { return signature().text(detail::pb::OpDef::name); }
  Repeated<ArgumentView> inputs() const {
    return detail::repeated<ArgumentView>(signature(), detail::pb::OpDef::input_arg);
  }
  Repeated<ArgumentView> outputs() const {
    return detail::repeated<ArgumentView>(signature(), detail::pb::OpDef::output_arg);
  }
  Repeated<NodeView> nodes() const { return detail::repeated<NodeView>(function_, Fields::node_def); }

  /// Maps, as stored: a key may come twice, and the last counts.
  Repeated<ReturnView> returns() const { return detail::repeated<ReturnView>(function_, Fields::ret); }
  Repeated<ReturnView> control_returns() const { return detail::repeated<ReturnView>(function_, Fields::control_ret); }
  Repeated<AttrView> attrs() const { return detail::repeated<AttrView>(function_, Fields::attr); }
  AttrView attr(std::string_view key) const { return detail::find_attr(function_, Fields::attr, key); }

  /// The encoded `FunctionDef`.
  Bytes bytes() const { return function_.rest(); }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::FunctionDef;

  // A `FunctionDef`.
  explicit FunctionView(const detail::Cursor& function) : function_(function) {}
  // The `FunctionDef`, and its `OpDef`.
  const detail::Cursor& message() const { return function_; }
  detail::Cursor signature() const { return function_.message(Fields::signature); }

  detail::Cursor function_;
};

}  // namespace tfgraph_lite
