#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/rewrite/inline/work_graph.hpp"

// What ops do with variables, tables and other state that outlives a run.
namespace tfgraph_lite::detail::rewiring {

inline bool is_variable(const WorkNode& node) { return is_variable_op(node.op); }
inline bool is_restore(const WorkNode& node) { return is_one_of(node.op, {"RestoreV2", "RestoreSlice", "Restore"}); }
inline bool is_assignment(const WorkNode& node) { return node.op == "Assign" || node.op == "AssignVariableOp"; }

/// Whether a node makes the handle of a variable, a table or the like.
inline bool is_resource(const WorkNode& node) {
  return node.inputs.empty() && node.is_stateful() && node.takes_attr("shared_name");
}

/// Nodes that have the same key are one resource to a session.
inline std::string resource_key(const WorkNode& node) {
  constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  const std::string_view shared = node.text_attr("shared_name");
  const std::string_view name = shared.empty() || shared == kAnonymous ? node.name : shared;
  return concat(node.op, '\0', node.text_attr("container"), '\0', name);
}

/// `Switch` for `RefSwitch`, and so on.
inline std::string_view without_ref(std::string_view op) { return starts_with(op, "Ref") ? tail(op, 3) : op; }

/// Whether a node gives its first input, or for IdentityN each input, on unchanged.
inline bool passes_on(const WorkNode& node) {
  return node.def != nullptr && node.def == builtin_op(node.op) &&
         is_one_of(without_ref(node.op), {"Identity", "IdentityN", "Snapshot", "StopGradient", "PreventGradient",
                                          "Switch", "Merge", "Enter", "Exit", "NextIteration"});
}

/// Whether a node takes this input as a reference, and not as its value.
inline bool takes_ref(const WorkNode& node, std::size_t slot) {
  if (node.def == nullptr || node.def->inputs.empty()) return false;
  return node.def->inputs[std::min(slot, node.def->inputs.size() - 1)].is_ref;
}

/// Whether a node that is given a resource is known to leave it as it is.
inline bool only_reads(const WorkNode& node) {
  for (const std::string_view word : {"Initialized", "LookupTableFind", "LookupTableSize", "LookupTableExport"}) {
    if (contains(node.op, word)) return true;
  }
  return is_one_of(node.op, {"ReadVariableOp", "_ReadVariablesOp", "ResourceGather", "ResourceGatherNd",
                             "VariableShape", "DisableCopyOnRead"});
}

/// Whether an op that is given a variable is known to change it.
inline bool writes(std::string_view op) {
  for (const std::string_view word : {"Assign", "Apply", "Scatter", "CountUpTo", "Rng", "DestroyResource"}) {
    if (contains(op, word)) return true;
  }
  return starts_with(op, "Stateful") && op != "StatefulPartitionedCall";  // Random ops whose state is a variable.
}

}  // namespace tfgraph_lite::detail::rewiring
