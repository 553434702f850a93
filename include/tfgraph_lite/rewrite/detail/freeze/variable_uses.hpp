#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/variables.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"

// Turns one node that is given variables into one that is given their values.
namespace tfgraph_lite::detail {

/// For each of some tensors, the variable that it was a handle of, or null.
using Carried = std::vector<const FrozenVariable*>;

inline const FrozenVariable* first_of(const Carried& carried) {
  const auto found =
      std::find_if(carried.begin(), carried.end(), [](const FrozenVariable* each) { return each != nullptr; });
  return found == carried.end() ? nullptr : *found;
}

/// In a list of dtypes, replaces those of the tensors that now carry values. They are `carried` from `first` on.
inline void set_dtypes(const NodeRef& node, std::string_view key, const Carried& carried, std::size_t first = 0) {
  std::vector<DType> dtypes = dtypes_attr(node, key);
  for (std::size_t place = 0; place < dtypes.size() && first + place < carried.size(); ++place) {
    if (carried[first + place] != nullptr) dtypes[place] = carried[first + place]->type.dtype;
  }
  if (!dtypes.empty()) node.set_attr(key, AttrValue::list(dtypes));
}

/// Corrects what a node states of its outputs.
inline void restate_outputs(const NodeRef& node, const Carried& outputs) {
  for (const std::string_view key : {"output_shapes", "_output_shapes"}) {
    std::vector<Shape> shapes = shapes_attr(node, key);
    for (std::size_t port = 0; port < std::min(shapes.size(), outputs.size()); ++port) {
      if (outputs[port] != nullptr) shapes[port] = outputs[port]->type.shape;
    }
    if (!shapes.empty()) node.set_attr(key, AttrValue::list(shapes));
  }
  node.remove_attr("_read_only_resource_inputs").remove_attr("_handle_dtypes").remove_attr("_handle_shapes");
}

/// For a node that passes on its inputs. Gives what its outputs carry.
inline Carried pass_values_on(const NodeRef& node, const Carried& inputs) {
  const FrozenVariable* variable = first_of(inputs);
  // Each op that takes a reference has a namesake without the `Ref`.
  if (takes_ref(node, 0)) change_op(node, tail(node.op(), std::string_view("Ref").size()));
  const bool is_list = node.op() == "IdentityN";
  Carried outputs = is_list ? inputs
                            : Carried(node.traits().flow == FlowRole::branch
                                          ? static_cast<std::size_t>(std::max(node.output_count(), 2))
                                          : 1,
                                      variable);
  if (is_list) set_dtypes(node, "T", inputs);
  if (!is_list) node.set_attr("T", variable->type.dtype);
  restate_outputs(node, outputs);
  return outputs;
}

inline void become_gather(const MutableGraph& graph, const NodeRef& node, DType dtype) {
  const DType index_dtype = node.attr("Tindices").as_dtype().value_or(DType::invalid);
  const std::int64_t batch_dims = node.attr("batch_dims").as_int().value_or(0);
  const bool is_nd = node.op() == "ResourceGatherNd";
  std::vector<TensorRef> inputs = node.inputs();
  if (!is_nd) {
    const Tensor axis = Tensor::of<std::int32_t>(Shape::scalar(), {static_cast<std::int32_t>(batch_dims)});
    inputs.push_back(graph.add_constant(axis, concat(node.name(), "/axis")));
    if (node.is_in_flow()) inputs.back().node().add_control(graph.control_for(inputs.front()));
  }
  node.become(is_nd ? "GatherNd" : "GatherV2", inputs).set_attr("Tparams", dtype).set_attr("Tindices", index_dtype);
  if (!is_nd) node.set_attr("Taxis", DType::int32);
  if (!is_nd && batch_dims != 0) node.set_attr("batch_dims", batch_dims);  // Older consumers do not know the attr.
}

/// For a node that neither passes its inputs on nor gives them to a function. False unless it only reads.
inline bool read_values(const MutableGraph& graph, const NodeRef& node, const Carried& inputs) {
  const std::string_view op = node.op();
  if (node.traits().effect != OpEffect::reads || inputs.front() == nullptr) return false;
  const DType dtype = inputs.front()->type.dtype;
  if (op == "ReadVariableOp" || op == "_ReadVariablesOp") {
    std::vector<DType> dtypes;
    for (const FrozenVariable* input : inputs) {
      if (input == nullptr) return false;
      dtypes.push_back(input->type.dtype);
    }
    become_relay(node, node.inputs(), dtypes);
  } else if (op == "ResourceGather" || op == "ResourceGatherNd") {
    become_gather(graph, node, dtype);
  } else if (op == "VariableShape") {
    const DType size_dtype = node.attr("out_type").as_dtype().value_or(DType::int32);
    node.become("Shape", node.inputs()).set_attr("T", dtype).set_attr("out_type", size_dtype);
  } else if (op == "VarIsInitializedOp" || op == "IsVariableInitialized" || op == "DisableCopyOnRead") {
    if (node.is_in_flow()) node.add_control(graph.control_for(node.input(0)));
    if (op == "DisableCopyOnRead") node.become("NoOp");
    if (op != "DisableCopyOnRead") become_flag(node, true);
  } else {
    return false;
  }
  return true;
}

/// A node that needs a variable itself. It may yet turn out to be in a dead branch.
struct VariableObstacle {
  const FrozenVariable* variable = nullptr;
  std::string_view function;
  bool is_only_write = false;  ///< All that it does is to change this one variable.

  Error error(const NodeRef& node) const {
    if (!node.traits().changes_resource()) {
      return in_function(
          node_error(Errc::unsupported, node, "this ", node.op(), " needs the variable ", in_quotes(variable->name),
                     " itself, and cannot be given its value; cut the graph after it with ", option_names().inputs),
          function);
    }
    return in_function(
        node_error(Errc::unsupported, node, "the outputs need this ", node.op(), ", which writes to the variable ",
                   in_quotes(variable->name), "; a frozen graph cannot, so make it an input and an output with ",
                   option_names().carries_state, ", or choose outputs that only read it"),
        function);
  }
};

/// Each such node is given a handle of its own, and these go by the handles' shared names.
using Obstacles = Table<VariableObstacle>;

/// Null for a node that is no such handle.
inline const VariableObstacle* obstacle_given(const NodeRef& handle, const Obstacles& obstacles) {
  return is_variable(handle) ? obstacles.find(text_attr(handle, "shared_name")) : nullptr;
}

}  // namespace tfgraph_lite::detail
