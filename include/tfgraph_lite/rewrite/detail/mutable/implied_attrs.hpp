#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/overlay.hpp"

// The attrs that follow from a node's inputs: their dtypes, and the lengths of lists.
namespace tfgraph_lite::detail {

inline std::string_view length_attr(const ArgumentDef& argument) {
  return argument.number_attr.empty() ? argument.type_list_attr : argument.number_attr;
}

/// The length of each list of inputs for which the node states none. -1 unless they share an attr and divide evenly.
inline std::int64_t open_list_length(const Overlay& body, NodeId id) {
  auto left = static_cast<std::int64_t>(body.edges.inputs(id).size());
  std::string_view open;
  std::int64_t lists = 0;
  for (const ArgumentDef& argument : body.nodes[id].op->def->inputs) {
    if (argument.is_list() && body.edit_of(id, length_attr(argument)) == nullptr) {
      if (lists++ != 0 && open != length_attr(argument)) return -1;
      open = length_attr(argument);
    } else if (const std::int64_t size = body.size_of(id, argument); size >= 0 && size <= left) {
      left -= size;
    } else {
      return -1;
    }
  }
  return lists != 0 && left % lists == 0 ? left / lists : -1;
}

/// Sets those that a node of a known op does not state.
inline void imply_open_attrs(Overlay& body, NodeId id) {
  const auto is_open = [&](std::string_view key) { return !key.empty() && body.edit_of(id, key) == nullptr; };
  const auto imply = [&](std::string_view key, const AttrValue& value) {
    body.set_attr(id, key, body.space->keep(encode(value)), true);
  };
  const std::int64_t open_length = open_list_length(body, id);
  std::size_t slot = 0;
  for (const ArgumentDef& argument : body.nodes[id].op->def->inputs) {
    const std::int64_t size = is_open(length_attr(argument)) ? open_length : body.size_of(id, argument);
    if (size < 0 || size > static_cast<std::int64_t>(body.edges.inputs(id).size() - slot)) return;
    if (is_open(argument.number_attr)) imply(argument.number_attr, size);
    std::vector<DType> known;
    for (const std::size_t end = slot + static_cast<std::size_t>(size); slot < end; ++slot) {
      const DType dtype = base_dtype(body.dtype(body.input(id, slot)));
      if (dtype != DType::invalid && is_open(argument.type_attr))
        body.set_attr(id, argument.type_attr, body.space->keep(dtype), true);
      if (dtype != DType::invalid && !argument.type_list_attr.empty()) known.push_back(dtype);
    }
    if (!is_open(argument.type_list_attr)) continue;
    if (static_cast<std::int64_t>(known.size()) == size) imply(argument.type_list_attr, AttrValue::list(known));
  }
}

/// For a node with no stored bytes. An attr that was set stays, as does one that only its earlier inputs told.
inline void imply_attrs(Overlay& body, NodeId id) {
  if (body.nodes[id].op->def == nullptr || !body.nodes[id].stored.empty()) return;
  const std::vector<AttrEdit> earlier = body.take_implied_attrs(id);
  imply_open_attrs(body, id);
  for (const AttrEdit& edit : earlier) {
    if (body.edit_of(id, edit.key) == nullptr) body.set_attr(id, edit.key, edit.value, true);
  }
}

}  // namespace tfgraph_lite::detail
