#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"

namespace tfgraph_lite::detail {

/// The key under which a checkpoint stores its object graph, as one string.
inline constexpr std::string_view kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

/// One of the Python objects that a checkpoint was saved from. It points into the encoded graph.
struct TrackedObject {
  Array<ObjectChild> children;
  std::vector<std::size_t> slots;  ///< Of an optimizer.
  std::string_view key, name;      ///< Of a variable.

  bool has_child(std::string_view child_name) const {
    return any_of(children, [&](const ObjectChild& child) { return child.name == child_name; });
  }
};

/// The objects of a verified `TrackableObjectGraph`. The first is the root. A reference to no object is left out.
inline Array<TrackedObject> read_object_graph(const Cursor& graph) {
  using Fields = pb::TrackableObjectGraphTrackableObject;
  using Slot = pb::TrackableObjectGraphTrackableObjectSlotVariableReference;
  using Attribute = pb::TrackableObjectGraphTrackableObjectSerializedTensor;
  const Repeated<Cursor> stored = repeated<Cursor>(graph, pb::TrackableObjectGraph::nodes);
  const std::size_t count = stored.count();
  Array<TrackedObject> objects;
  for (const Cursor& message : stored) {
    TrackedObject& object = objects.emplace_back();
    for (const ObjectChild& child : repeated<ObjectChild>(message, Fields::children)) {
      if (child.id < count) object.children.push_back(child);
    }
    for (const Cursor& slot : repeated<Cursor>(message, Fields::slot_variables)) {
      const std::uint64_t id = slot.varint(Slot::slot_variable_node_id);
      if (id < count) object.slots.push_back(static_cast<std::size_t>(id));
    }
    for (const Cursor& attribute : repeated<Cursor>(message, Fields::attributes)) {
      if (attribute.text(Attribute::name) != "VARIABLE_VALUE") continue;
      object.key = attribute.text(Attribute::checkpoint_key);
      object.name = attribute.text(Attribute::full_name);
    }
  }
  return objects;
}

}  // namespace tfgraph_lite::detail
