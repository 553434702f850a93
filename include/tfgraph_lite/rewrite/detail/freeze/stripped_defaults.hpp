#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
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
    if (!defaults_.contains(node.op())) learn(*builtin, *builtin);  // Older op lists omit what only functions use.
    const Table<AttrValue>& defaults = defaults_[node.op()];
    for (std::size_t index = 0; index < defaults.size(); ++index) {
      const std::string_view key = defaults.keys().text(index);
      if (!node.stated_attr(key).exists()) node.set_attr(key, defaults.value(index));
    }
  }

 private:
  static constexpr std::size_t kLargest = 256;  // No real default is near it, and each is copied to many nodes.

  void learn(const OpDef& builtin, const OpDef& exported) {
    Table<AttrValue>& defaults = defaults_[builtin.name];
    for (const std::size_t index : sorted_indices(exported.attrs.size(), [&](std::size_t a, std::size_t b) {
           return exported.attrs[a].name < exported.attrs[b].name;
         })) {
      const AttrDef& attr = exported.attrs[index];
      const AttrDef* known = builtin.find_attr(attr.name);
      if (known == nullptr || !attr.encoded_default || attr.encoded_default->size() > kLargest) continue;
      defaults.emplace(known->name, attr.default_value());
    }
  }

  bool are_stripped_;
  Table<Table<AttrValue>> defaults_;  // By op and key.
};

}  // namespace tfgraph_lite::detail
