#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/fold_shapes.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> Reshape -> Reshape        =>    x -> Reshape        where each may also be a Squeeze or an ExpandDims
/// x -> Transpose -> Transpose    =>    x -> Transpose
class MergeLayoutChanges final : public Pass {
 public:
  std::string_view name() const override { return "merge_layout_changes"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const bool reshapes = is_reshaping(node);
    if (!reshapes && !node.computes({"Transpose"})) return false;
    const TensorRef middle = node.input(0), source = middle.node().input(0);
    if (!source || is_ref(source.dtype())) return false;
    if (reshapes) {
      if (!is_reshaping(middle.node()) || !become_reshape(graph, node)) return false;
    } else if (!middle.node().computes({"Transpose"}) || !compose(graph, middle.node(), node)) {
      return false;
    }
    node.replace_input(0, source);
    return true;
  }

 private:
  static bool is_reshaping(const NodeRef& node) { return node.computes({"Reshape", "Squeeze", "ExpandDims"}); }

  // Whether a tensor of integers surely has none of this value, which is 0 or -1.
  static bool lacks(const MutableGraph& graph, const TensorRef& sizes, std::int64_t value, int& steps) {
    if (const std::optional<std::vector<std::int64_t>> known = small_integers(graph, sizes)) {
      return std::all_of(known->begin(), known->end(),
                         [&](std::int64_t size) { return value == 0 ? size != 0 : size >= 0; });
    }
    const NodeRef node = sizes.node();
    if (node.computes({"Shape", "ShapeN", "Size"})) return value != 0;
    const bool picks = node.computes({"StridedSlice", "Slice", "GatherV2", "Prod", "Cast", "Unpack", "Reshape"});
    if (--steps < 0 || !(picks || node.computes({"Pack", "ConcatV2", "Mul"}))) return false;
    const std::size_t count = picks ? 1 : node.input_count() - (node.op() == "ConcatV2" ? 1 : 0);
    for (std::size_t slot = 0; slot < count; ++slot) {
      if (!lacks(graph, node.input(slot), value, steps)) return false;
    }
    return true;
  }

  // If the target has a 0, TensorFlow works out a -1 from the input's other sizes, so those must not change.
  static bool ignores_input_shape(const MutableGraph& graph, const NodeRef& reshape) {
    int steps = 64;
    return graph.type_of(reshape.input(0)).shape.element_count() > 0 || lacks(graph, reshape.input(1), -1, steps) ||
           lacks(graph, reshape.input(1), 0, steps);
  }

  static bool become_reshape(const MutableGraph& graph, const NodeRef& node) {
    if (node.op() == "Reshape") return ignores_input_shape(graph, node);
    const TensorRef middle = node.input(0);
    const TensorType type = graph.type_of(node.output());
    if (!graph.has_one_use(middle) || !is_reshape_target(type.shape)) return false;
    const Tensor target = index_vector(type.shape.sizes(), DType::int32);
    if (!target.status()) return false;
    node.replace_with("Reshape", {middle, graph.constant_for(node, "shape", target, {middle})});
    node.set_attr("T", type.dtype).set_attr("Tshape", DType::int32);
    return true;
  }

  static bool compose(const MutableGraph& graph, const NodeRef& inner, const NodeRef& outer) {
    const std::optional<std::vector<std::int64_t>> first = small_integers(graph, inner.input(1));
    std::optional<std::vector<std::int64_t>> both = small_integers(graph, outer.input(1));
    if (!first || !both || first->size() != both->size()) return false;
    for (std::int64_t& axis : *both) {
      if (axis < 0 || axis >= static_cast<std::int64_t>(first->size())) return false;
      axis = (*first)[static_cast<std::size_t>(axis)];
    }
    const Tensor permutation = index_vector(*both, outer.input(1).dtype());
    if (!permutation.status()) return false;
    outer.replace_input(1, permutation, "perm");
    return true;
  }
};

}  // namespace tfgraph_lite::detail
