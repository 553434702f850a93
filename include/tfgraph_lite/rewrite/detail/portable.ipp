#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"
#include "tfgraph_lite/rewrite/portable.hpp"

namespace tfgraph_lite {
namespace detail {

/// Calls `change(Splicer&)` on each node of a piece of a GraphDef, and of its functions.
template <class Change>
void change_every_node(Splicer& graph, const Change& change) {
  while (graph.next()) {
    if (graph.is(pb::GraphDef::node)) graph.edit(change);
    if (!graph.is(pb::GraphDef::library)) continue;
    graph.edit([&](Splicer& library) {
      library.edit_each(pb::FunctionDefLibrary::function,
                        [&](Splicer& function) { function.edit_each(pb::FunctionDef::node_def, change); });
    });
  }
}

inline void drop_each(Splicer& message, std::uint32_t number) {
  while (message.next(number)) message.drop();
}

template <class T>
bool is_same_value(const Result<T>& a, const Result<T>& b) {
  return a && b && *a == *b;
}

template <class List>
bool is_same_list(const Result<List>& a, const Result<List>& b) {
  return a && b && std::equal(a->begin(), a->end(), b->begin(), b->end());
}

/// Compares values, not their encodings. The few defaults that are tensors or lists of messages count as different.
inline bool is_default(const AttrView& attr, const AttrView& standard) {
  if (attr.kind() != standard.kind()) return false;
  if (attr.kind() == AttrKind::shape) return Shape(*attr.as_shape()) == Shape(*standard.as_shape());
  if (attr.kind() == AttrKind::func)
    return (*attr.as_func()).name() == (*standard.as_func()).name() && (*attr.as_func()).attrs().empty();
  return is_same_value(attr.as_int(), standard.as_int()) || is_same_value(attr.as_bool(), standard.as_bool()) ||
         is_same_value(attr.as_float(), standard.as_float()) || is_same_value(attr.as_dtype(), standard.as_dtype()) ||
         is_same_value(attr.as_string(), standard.as_string()) || is_same_list(attr.as_ints(), standard.as_ints()) ||
         is_same_list(attr.as_floats(), standard.as_floats()) || is_same_list(attr.as_dtypes(), standard.as_dtypes()) ||
         is_same_list(attr.as_strings(), standard.as_strings());
}

inline void strip_defaults(Splicer& node) {
  const auto view = make_view<NodeView>(node.stored());
  const OpDef* op = builtin_op(view.op());
  if (op == nullptr) return;
  std::vector<std::string_view> keys;
  for (const AttrDef& def : op->attrs) {
    if (def.encoded_default && is_default(view.attr(def.name), def.default_value())) keys.push_back(def.name);
  }
  while (!keys.empty() && node.next(pb::NodeDef::attr)) {
    if (is_in(key_of(node.element()), keys)) node.drop();
  }
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Draft> clear_devices(const Draft& draft) {
  namespace pb = detail::pb;
  using detail::drop_each;
  using detail::Splicer;
  const auto change_object = [](Splicer& object) {
    while (object.next()) {
      if (object.is(pb::SavedObject::variable))
        object.edit([](Splicer& saved) { drop_each(saved, pb::SavedVariable::device); });
      if (object.is(pb::SavedObject::resource))
        object.edit([](Splicer& saved) { drop_each(saved, pb::SavedResource::device); });
    }
  };
  const auto change_field = [&](Splicer& meta) {
    if (meta.is(pb::MetaGraphDef::collection_def) && detail::key_of(meta.element()) == detail::kBundleGraphCollection)
      meta.drop();
    if (!meta.is(pb::MetaGraphDef::object_graph_def)) return;
    meta.edit([&](Splicer& objects) { objects.edit_each(pb::SavedObjectGraph::nodes, change_object); });
  };
  const auto change_graph = [](Splicer& graph) {
    detail::change_every_node(graph, [](Splicer& node) { drop_each(node, pb::NodeDef::device); });
  };
  return detail::splice_model(draft, change_graph, change_field);
}

TFGRAPH_LITE_DEFINE Result<Draft> strip_default_attrs(const Draft& draft) {
  using Info = detail::pb::MetaGraphDefMetaInfoDef;
  const bool is_recorded = detail::are_defaults_stripped(draft.skeleton());
  const auto record = [&](detail::Splicer& meta) {
    if (is_recorded || !meta.is(detail::pb::MetaGraphDef::meta_info_def)) return;
    meta.edit([](detail::Splicer& info) {
      info.append().raw(detail::Encoder().varint(Info::stripped_default_attrs, 1).bytes());
    });
  };
  return detail::splice_model(
      draft, [](detail::Splicer& graph) { detail::change_every_node(graph, detail::strip_defaults); }, record);
}

}  // namespace tfgraph_lite
