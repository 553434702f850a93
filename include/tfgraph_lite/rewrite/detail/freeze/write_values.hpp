#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"

// Turns one node that writes a variable into one that gives the variable's new value.
namespace tfgraph_lite::detail {

/// A scatter of rows takes indices of any rank, and one number for all updates. TensorScatter takes neither.
inline void become_row_scatter(const NodeRef& node, std::string_view op, const TensorRef& old) {
  const MutableGraph body = graph_of(node);
  const std::string name = concat(node.name(), "/rows");
  const auto add = [&](std::string_view step, const std::vector<TensorRef>& inputs) {
    return body.add(name, step, inputs).output();
  };
  const auto sizes = [&](const std::vector<std::int32_t>& values) {
    return body.add_constant(Tensor::of<std::int32_t>({static_cast<std::int64_t>(values.size())}, values), name);
  };
  const TensorRef axis = body.add_constant(Tensor::of<std::int32_t>(Shape::scalar(), {0}), name);
  const auto shape_at = [&](const TensorRef& rows) { return add("Shape", {add("GatherV2", {old, rows, axis})}); };
  const TensorRef indices = node.input(1), all = add("BroadcastTo", {node.input(2), shape_at(indices)});
  const TensorRef updates = add("Reshape", {all, shape_at(add("Reshape", {indices, sizes({-1})}))});
  node.become(op, {old, add("Reshape", {indices, sizes({-1, 1})}), updates});
}

/// `old` is the value before the write. False, with nothing changed, if no op computes the new one.
inline bool become_new_value(const NodeRef& node, const TensorRef& old) {
  // An op for resource variables is named as the one for references is, with a prefix or a suffix.
  constexpr std::string_view kPrefix = "Resource", kSuffix = "VariableOp";
  std::string_view op = node.op();
  if (starts_with(op, kPrefix)) op.remove_prefix(kPrefix.size());
  if (ends_with(op, kSuffix)) op.remove_suffix(kSuffix.size());
  if (op == "Assign") {
    node.become("Identity", {node.input(1)});
  } else if (is_among(op, "AssignAdd AssignSub")) {
    node.become(op == "AssignAdd" ? "AddV2" : "Sub", {old, node.input(1)});
  } else if (op == "StridedSliceAssign") {
    change_op(node.set_input(0, old), "TensorStridedSliceUpdate");
  } else if (is_among(op, "ScatterNdUpdate ScatterNdAdd ScatterNdSub ScatterNdMin ScatterNdMax") &&
             text_attr(node, "bad_indices_policy") != "IGNORE") {
    node.become(concat("TensorScatter", tail(op, std::string_view("ScatterNd").size())),
                {old, node.input(1), node.input(2)});
  } else if (is_among(op, "ScatterUpdate ScatterAdd ScatterSub ScatterMin ScatterMax")) {
    become_row_scatter(node, concat("Tensor", op), old);
  } else {
    return false;
  }
  return true;
}

}  // namespace tfgraph_lite::detail
