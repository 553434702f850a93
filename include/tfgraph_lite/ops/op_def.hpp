#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/view/attr.hpp"
#include "tfgraph_lite/view/function.hpp"

namespace tfgraph_lite {

/// An input or output argument of an op. It is one tensor, unless `number_attr` or `type_list_attr` makes it a list.
struct ArgumentDef {
  std::string name;
  DType dtype = DType::invalid;  ///< Where no attr gives it.
  std::string type_attr, number_attr, type_list_attr;
  bool is_ref = false;

  bool is_list() const { return !number_attr.empty() || !type_list_attr.empty(); }
};

/// An attr that an op takes.
struct AttrDef {
  std::string name;
  std::string type;                            ///< As TensorFlow spells it: `int`, `list(type)` and so on.
  std::optional<std::string> encoded_default;  ///< An `AttrValue`.
  std::vector<DType> allowed_dtypes;           ///< Empty where any is allowed, as is `allowed_strings`.
  std::vector<std::string> allowed_strings;
  std::optional<std::int64_t> minimum;  ///< Of an int, or of a list's length.

  /// A missing attr if there is no default. It points into this definition.
  AttrView default_value() const {
    return encoded_default ? detail::make_view<AttrView>(name, detail::Cursor(*encoded_default)) : AttrView();
  }
};

/// What an op takes and gives.
struct OpDef {
  std::string name;
  std::vector<ArgumentDef> inputs, outputs;
  std::vector<AttrDef> attrs;
  bool is_commutative = false;
  bool is_stateful = false;
  std::int32_t removed_in = 0;  ///< The first GraphDef version that may not use it, or 0.

  /// The attr with this name, or null.
  const AttrDef* find_attr(std::string_view attr_name) const {
    for (const AttrDef& attr : attrs) {
      if (attr.name == attr_name) return &attr;
    }
    return nullptr;
  }
};

namespace detail {

/// Copies a verified `OpDef` message.
OpDef decode_op_def(const Cursor& message);

/// Whether any of its attrs names a function.
bool takes_function(const OpDef& op);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/ops/detail/op_def.ipp"
#endif
