#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/ops/traits.hpp"

// What TensorFlow 2 makes up anew each time that a model is built and saved, besides the names of its functions.
namespace tfgraph_lite::detail::diffing {

/// The attribute under which Keras saves a set of variables, in an order that changes from run to run.
inline constexpr std::string_view kKerasVariableSet = "_all_variables";

/// A table that is given no name gets a serial number, or a UUID. Those must only tell the same tables apart.
class TableNames {
 public:
  static bool is_made_up(std::string_view op, std::string_view name) {
    constexpr std::string_view kBeforeUuid = "hash_table_", kBeforeNumber = "table_";
    constexpr std::size_t kUuidSize = 36;
    if (op_traits(op).resource != ResourceKind::table) return false;
    if (starts_with(name, kBeforeUuid)) return name.size() == kBeforeUuid.size() + kUuidSize;
    return is_decimal(tail(name, starts_with(name, kBeforeNumber) ? kBeforeNumber.size() : 0));
  }

  /// Whether each has stood for the other so far.
  bool agree(std::string_view first, std::string_view second) {
    return in_second_.emplace(first, second) == second && in_first_.emplace(second, first) == first;
  }

 private:
  Table<std::string_view> in_second_, in_first_;
};

/// The scope of a table's initializer ends in a serial number.
inline bool is_made_up_scope(std::string_view scope) {
  constexpr std::string_view kStart = "key_value_init";
  return starts_with(scope, kStart) && is_decimal(tail(head(scope, scope.size() - 1), kStart.size()));
}

/// The calls that save and restore an object graph, where they take Keras's set of variables in its chance order.
class ObjectSaver {
 public:
  ObjectSaver(const Program& program, const Graph& top_level) {
    if (!any_of(objects_of(program.meta_graph()), has_variable_set)) return;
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
  static bool has_variable_set(const Cursor& object) {
    return any_of(children_of(object), [](const ObjectChild& child) { return child.name == kKerasVariableSet; });
  }

  Node save_, restore_;
};

}  // namespace tfgraph_lite::detail::diffing
