#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/state_folder.hpp"

// Turns one node that is given variables into one that is given their values.
namespace tfgraph_lite::detail::rewiring {

/// For each of some tensors, the variable that it was a handle of, or null.
using Carried = std::vector<const Folded*>;

inline const Folded* first_of(const Carried& carried) {
  const auto found = std::find_if(carried.begin(), carried.end(), [](const Folded* each) { return each != nullptr; });
  return found == carried.end() ? nullptr : *found;
}

/// In a list of dtypes, replaces those of the tensors that now carry values.
inline void set_dtypes(WorkNode& node, std::string_view key, Span<const Folded* const> carried) {
  std::vector<DType> dtypes;
  for (const DType dtype : node.attr(key).as_dtypes().value_or({})) {
    const Folded* variable = dtypes.size() < carried.size() ? carried[dtypes.size()] : nullptr;
    dtypes.push_back(variable != nullptr ? variable->type.dtype : dtype);
  }
  node.set(key, AttrValue::list(dtypes));
}

/// The same for a list of shapes.
inline AttrValue with_shapes(const AttrView& list, const Carried& carried) {
  std::vector<Shape> shapes;
  for (const ShapeView& shape : list.as_shapes().value_or({})) {
    const Folded* variable = shapes.size() < carried.size() ? carried[shapes.size()] : nullptr;
    shapes.push_back(variable != nullptr ? variable->type.shape : Shape(shape));
  }
  return AttrValue::list(shapes);
}

/// Corrects what a node states of its outputs.
inline void restate_outputs(WorkNode& node, const Carried& outputs) {
  for (const std::string_view key : {"output_shapes", "_output_shapes"}) {
    if (node.attr(key).exists()) node.set(key, with_shapes(node.attr(key), outputs));
  }
  for (const std::string_view key : {"_read_only_resource_inputs", "_handle_dtypes", "_handle_shapes"}) node.unset(key);
}

inline Error cannot_take_value(const WorkNode& node, const Folded& variable) {
  if (writes(node.op)) {
    return node_error(Errc::unsupported, node, "the outputs need this ", node.op, ", which writes to the variable ",
                      in_quotes(variable.name), "; a frozen graph cannot, so choose outputs that only read it");
  }
  return node_error(Errc::unsupported, node, "this ", node.op, " needs the variable ", in_quotes(variable.name),
                    " itself, and cannot be given its value");
}

/// For a node that `passes_on` its inputs. Gives what its outputs carry.
inline Carried pass_values_on(WorkNode& node, const Carried& inputs) {
  const Folded* variable = first_of(inputs);
  node.op = without_ref(node.op);
  node.def = builtin_op(node.op);
  Carried outputs = node.op == "IdentityN" ? inputs : Carried(node.op == "Switch" ? 2 : 1, variable);
  node.op == "IdentityN" ? set_dtypes(node, "T", inputs) : void(node.set("T", variable->type.dtype));
  restate_outputs(node, outputs);
  return outputs;
}

/// Adds a node that runs just when a tensor is there.
inline Wire control_after(WorkGraph& graph, const WorkNode& user, const Wire& tensor, DType dtype) {
  const NodeId id = graph.add(user.name + "/variable", "Identity", {tensor});
  graph[id].set("T", dtype);
  return control_on(id);
}

inline void become_gather(WorkGraph& graph, WorkNode& node, DType dtype) {
  const DType index_dtype = node.attr("Tindices").as_dtype().value_or(DType::invalid);
  const std::int64_t batch_dims = node.attr("batch_dims").as_int().value_or(0);
  const bool is_nd = node.op == "ResourceGatherNd";
  node.become(is_nd ? "GatherNd" : "GatherV2").set("Tparams", dtype).set("Tindices", index_dtype);
  if (is_nd) return;
  node.set("Taxis", DType::int32);
  if (batch_dims != 0) node.set("batch_dims", batch_dims);  // Older consumers do not know the attr.
  const NodeId axis = graph.add(node.name + "/axis", "Const");
  const std::vector<std::int32_t> value = {static_cast<std::int32_t>(batch_dims)};
  graph[axis].set("dtype", DType::int32).set("value", AttrValue::tensor({DType::int32, Shape::scalar()}, value));
  if (node.is_in_flow) graph[axis].controls = {control_after(graph, node, node.inputs.front(), dtype)};
  node.inputs.push_back({axis, 0});
}

/// For a node that neither passes its inputs on nor gives them to a function. It is refused unless it only reads.
inline Status read_values(WorkGraph& graph, WorkNode& node, const Carried& inputs) {
  const Folded& variable = *first_of(inputs);
  const DType dtype = variable.type.dtype;
  if (node.op == "ReadVariableOp" || node.op == "_ReadVariablesOp") {
    std::vector<DType> dtypes;
    for (const Folded* input : inputs) {
      if (input == nullptr) return cannot_take_value(node, variable);
      dtypes.push_back(input->type.dtype);
    }
    become_relay(node, dtypes);
  } else if (node.op == "ResourceGather" || node.op == "ResourceGatherNd") {
    become_gather(graph, node, dtype);
  } else if (node.op == "VariableShape") {
    const DType size_dtype = node.attr("out_type").as_dtype().value_or(DType::int32);
    node.become("Shape").set("T", dtype).set("out_type", size_dtype);
  } else if (is_one_of(node.op, {"VarIsInitializedOp", "IsVariableInitialized", "DisableCopyOnRead"})) {
    if (node.is_in_flow) node.controls.push_back(control_after(graph, node, node.inputs.front(), dtype));
    node.inputs.clear();
    const AttrValue yes = AttrValue::tensor({DType::boolean, Shape::scalar()}, std::vector<std::uint8_t>{1});
    node.op == "DisableCopyOnRead" ? node.become("NoOp")
                                   : node.become("Const").set("dtype", DType::boolean).set("value", yes);
  } else {
    return cannot_take_value(node, variable);
  }
  return {};
}

}  // namespace tfgraph_lite::detail::rewiring
