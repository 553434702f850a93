#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/audit/report.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"

// Python's loader sets each child of an object as an attribute, so an odd child can replace a function's captures or an
// asset's path.
namespace tfgraph_lite::detail::audit {

/// Whether TensorFlow gives an object of this kind a child of this name.
inline bool is_usual_child(std::uint32_t kind, std::string_view name) {
  using Kind = pb::SavedObject;
  if (kind == Kind::function) return starts_with(name, "trace_");
  if (kind == Kind::bare_concrete_function) return starts_with(name, "capture_");
  if (kind == Kind::variable) return !starts_with(name, "_");
  const bool is_special = starts_with(name, "__") && ends_with(name, "__") && name != "__call__";
  return (kind == Kind::user_object || kind == Kind::resource) && !is_special;
}

/// Doubts each object that is unlike TensorFlow's own, and gives the kind of each: its field of `SavedObject`.
inline std::vector<std::uint8_t> check_objects(const MetaGraphView& meta_graph, Audit& report) {
  using Object = pb::SavedObject;
  std::vector<std::uint8_t> kinds;
  for (Cursor object : objects_of(meta_graph)) {
    kinds.push_back(0);
    for (Field field; object.next(field);) {
      const FieldInfo* info = message_info(MessageId::saved_object).find(field.number());
      if (info != nullptr && info->oneof != 0 && field.type() == WireType::sized)
        kinds.back() = static_cast<std::uint8_t>(field.number());
    }
  }
  std::size_t id = 0;
  for (const Cursor& object : objects_of(meta_graph)) {
    const std::uint32_t kind = kinds[id];
    for (const auto& [name, child] : children_of(object)) {
      if (!is_usual_child(kind, name)) doubt(report, "no exporter writes the child " + in_quotes(name), "object ", id);
    }
    for (const Cursor& slot : repeated<Cursor>(object, Object::slot_variables)) {
      const auto made =
          slot.varint(pb::TrackableObjectGraphTrackableObjectSlotVariableReference::slot_variable_node_id);
      if (made >= kinds.size() || kinds[static_cast<std::size_t>(made)] != Object::variable)
        doubt(report, "an optimizer's slot is no variable", "object ", id);
    }
    const bool is_built_in =
        kind == Object::asset || kind == Object::function || kind == Object::bare_concrete_function;
    if (is_built_in && !object.text(Object::registered_name).empty())
      doubt(report, "an asset or function names a class to load it as", "object ", id);
    ++id;
  }
  return kinds;
}

}  // namespace tfgraph_lite::detail::audit
