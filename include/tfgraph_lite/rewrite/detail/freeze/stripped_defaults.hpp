#pragma once

#include <cstddef>
#include <map>
#include <string_view>

#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail {

/// Puts back the attrs that an export left out for having their defaults, since converters have no table of those.
/// The model's own op list comes first, so that a graph gains no attr that is newer than itself.
class StrippedDefaults {
 public:
  explicit StrippedDefaults(const Model& model) : are_stripped_(are_defaults_stripped(model)) {
    for (const Cursor& op : op_list_of(model)) {
      if (const OpDef* builtin = builtin_op(op.text(pb::OpDef::name))) learn(*builtin, decode_op_def(op));
    }
  }

  void restore(const NodeRef& node) {
    const OpDef* builtin = are_stripped_ ? builtin_op(node.op()) : nullptr;
    if (builtin == nullptr) return;
    if (defaults_.count(builtin) == 0) learn(*builtin, *builtin);  // Older op lists omit what only functions use.
    for (const auto& [key, value] : defaults_[builtin]) {
      if (!node.stated_attr(key).exists()) node.set_attr(key, value);
    }
  }

 private:
  static constexpr std::size_t kLargest = 256;  // No real default is near it, and each is copied to many nodes.

  void learn(const OpDef& builtin, const OpDef& exported) {
    std::map<std::string_view, AttrValue>& defaults = defaults_[&builtin];
    for (const AttrDef& attr : exported.attrs) {
      const AttrDef* known = builtin.find_attr(attr.name);
      if (known == nullptr || !attr.encoded_default || attr.encoded_default->size() > kLargest) continue;
      defaults.insert_or_assign(known->name, attr.default_value());
    }
  }

  bool are_stripped_;
  std::map<const OpDef*, std::map<std::string_view, AttrValue>> defaults_;
};

}  // namespace tfgraph_lite::detail
