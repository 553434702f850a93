#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

/// An attribute of a saved object, in a model or in a checkpoint.
struct ObjectChild {
  using Fields = pb::TrackableObjectGraphTrackableObjectObjectReference;

  ObjectChild() = default;
  explicit ObjectChild(const Cursor& reference)
      : name(reference.text(Fields::local_name)), id(static_cast<std::uint32_t>(reference.varint(Fields::node_id))) {}
  std::string_view key() const { return name; }

  std::string_view name;
  std::uint32_t id = 0;
};

inline Cursor object_graph_of(const MetaGraphView& meta_graph) {
  return message_of(meta_graph).message(pb::MetaGraphDef::object_graph_def);
}

inline Repeated<Cursor> objects_of(const MetaGraphView& meta_graph) {
  return repeated<Cursor>(object_graph_of(meta_graph), pb::SavedObjectGraph::nodes);
}

inline Repeated<ObjectChild> children_of(const Cursor& object) {
  return repeated<ObjectChild>(object, pb::SavedObject::children);
}

/// TensorFlow 2's record of the Python objects that were saved.
class ObjectGraph {
 public:
  explicit ObjectGraph(const Model& model) : ObjectGraph(model.meta_graph()) {}
  explicit ObjectGraph(const MetaGraphView& meta_graph) {
    for (const Cursor& object : objects_of(meta_graph)) objects_.push_back(object.rest().text());
    for (const Cursor& entry :
         repeated<Cursor>(object_graph_of(meta_graph), pb::SavedObjectGraph::concrete_functions)) {
      traces_[entry.text(MapEntry::key)] = entry.rest().text();
    }
  }

  std::size_t size() const { return objects_.size(); }
  /// A `SavedObject`, which has no fields if there is no such object.
  Cursor object(std::uint64_t id) const {
    return id < size() ? Cursor(objects_[static_cast<std::size_t>(id)]) : Cursor();
  }

  /// The `SavedConcreteFunction` for a function of the library, likewise.
  Cursor trace(std::string_view function) const {
    const std::string_view* found = traces_.find(function);
    return found == nullptr ? Cursor() : Cursor(*found).message(MapEntry::value);
  }

  /// The objects that a function takes as its last arguments.
  std::vector<std::uint64_t> captures(std::string_view function) const {
    const Repeated<std::uint64_t> ids =
        repeated<std::uint64_t>(trace(function), pb::SavedConcreteFunction::bound_inputs);
    return {ids.begin(), ids.end()};
  }

 private:
  std::vector<std::string_view> objects_;
  Table<std::string_view> traces_;
};

}  // namespace tfgraph_lite::detail
