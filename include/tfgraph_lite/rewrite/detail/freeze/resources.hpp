#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"

// Variables, tables and other state that outlives a run.
namespace tfgraph_lite::detail {

inline bool is_variable(const NodeRef& node) { return node.traits().resource == ResourceKind::variable; }

/// What a variable's node declares. Old graphs mean "unknown" by a reference variable's scalar shape.
inline TensorType variable_type(const NodeRef& node) {
  const Result<ShapeView> shape = node.attr("shape").as_shape();
  const bool is_known = shape && (node.op() == "VarHandleOp" || !shape->is_scalar());
  return {base_dtype(node.attr("dtype").as_dtype().value_or(DType::invalid)), is_known ? Shape(*shape) : Shape()};
}

/// Whether a node makes a resource. One of an op that nothing is known of may, if it gives a handle or takes nothing.
inline bool may_create(const NodeRef& node) {
  const OpEffect effect = node.traits().effect;
  if (effect != OpEffect::unknown || !node) return effect == OpEffect::creates;
  const DType dtype = node.output().dtype();
  return dtype == DType::resource || is_ref(dtype) ||
         (dtype == DType::invalid && node.input_count() == 0 && node.output_count() != 0);
}

/// Nodes that have the same key are one resource to a session. `name` is the one that the node was stored with.
template <class AnyNode>
std::string resource_key(const AnyNode& node, std::string_view name) {
  const std::string_view shared = node.attr("shared_name").as_string().value_or("");
  return concat(node.op(), '\0', node.attr("container").as_string().value_or(""), '\0',
                is_shared(shared) ? shared : name);
}

/// Whether a node takes this input as a reference, and not as its value.
inline bool takes_ref(const NodeRef& node, std::size_t slot) {
  const OpDef* def = builtin_op(node.op());
  return def != nullptr && !def->inputs.empty() && def->inputs[std::min(slot, def->inputs.size() - 1)].is_ref;
}

/// The stored nodes by which a node's functions find resources by name.
inline std::vector<NodeView> resources_named_in(const NodeRef& node, EffectFinder& effects) {
  std::vector<NodeView> found;
  if (!effects.in_functions(node).has(Effects::kNamesResource)) return found;
  const Program& program = Handles::body(node)->space->program;
  Walk called(program);
  for (const Call& call : node.calls()) called.add_function(program.find(call.function));
  for (const BodyId function : called.functions()) {
    for (const NodeView& inner : program.function(function).nodes()) {
      if (Effects::of(op_traits(inner.op())).has(Effects::kNamesResource)) found.push_back(inner);
    }
  }
  return found;
}

}  // namespace tfgraph_lite::detail
