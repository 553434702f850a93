#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/traits.hpp"

// What TensorFlow 2 makes up anew each time that a model is built and saved, besides the names of its functions.
namespace tfgraph_lite::detail::diffing {

/// A table that is given no name gets a serial number, or a UUID.
inline bool is_made_up_table_name(std::string_view op, std::string_view name) {
  constexpr std::string_view kBeforeUuid = "hash_table_";
  constexpr std::size_t kUuidSize = 36;
  if (op_traits(op).resource != ResourceKind::table || name.empty()) return false;
  if (starts_with(name, kBeforeUuid)) return name.size() == kBeforeUuid.size() + kUuidSize;
  return std::all_of(name.begin(), name.end(), is_digit);
}

/// The scope of a table's initializer ends in a serial number.
inline bool is_made_up_scope(std::string_view scope) {
  constexpr std::string_view kStart = "key_value_init";
  const std::string_view number = tail(head(scope, scope.size() - 1), kStart.size());
  return starts_with(scope, kStart) && !number.empty() && std::all_of(number.begin(), number.end(), is_digit);
}

/// The calls that save and restore an object graph. They take its variables in an order that Keras leaves to chance.
class ObjectSaver {
 public:
  ObjectSaver(const Program& program, const Graph& top_level) {
    if (program.object_functions().empty()) return;
    save_ = top_level.find_tensor(program.meta_graph().saver().save_tensor).node;
    restore_ = top_level.find_tensor(program.meta_graph().saver().restore_op).node;
  }
  ObjectSaver() = default;

  bool is_call(const Node& node) const { return node == save_ || node == restore_; }

  /// Whether a node is the save's last input, which lists the variables in that order.
  bool is_listing(const Node& node) const {
    return save_ && node.consumers().size() == 1 && save_.input(save_.inputs().size() - 1).node == node;
  }

 private:
  Node save_, restore_;
};

}  // namespace tfgraph_lite::detail::diffing
