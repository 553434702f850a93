#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> f    =>    x        where f leaves each element where and as it is
///
/// That is a Reshape to the same shape, a Transpose by 0, 1, 2..., a Cast to the same dtype, a Pad by nothing, a slice
/// of everything, a reduction over no axes, a concatenation of one tensor, and their like.
class RemoveNoOps final : public Pass {
 public:
  std::string_view name() const override { return "remove_no_ops"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.input_count() == 0 || !node.traits().is_pure()) return false;
    const TensorRef input = node.input(node.computes({"Split", "Concat"}) ? 1 : 0);
    if (!input || !does_nothing(graph, node) || base_dtype(input.dtype()) != node.output().dtype()) return false;
    node.replace_with(input);
    return true;
  }

 private:
  static bool does_nothing(const MutableGraph& graph, const NodeRef& node) {
    if (node.computes({"Cast", "Bitcast"})) return true;  // The caller compares the dtypes.
    if (node.computes({"AddN"})) return node.input_count() == 1;
    if (node.computes({"Concat", "ConcatV2"})) return node.input_count() == 2;
    if (node.computes({"Split", "SplitV"})) return node.output_count() == 1;
    if (node.computes({"Pad", "PadV2", "MirrorPad"})) return is_all(graph, node.input(1), 0);
    if (node.computes({"Tile"})) return is_all(graph, node.input(1), 1);
    if (node.computes({"Transpose"})) return is_in_order(graph, node.input(1));
    if (node.computes({"Sum", "Prod", "Mean", "Max", "Min", "All", "Any", "ReverseV2"})) {
      return graph.type_of(node.input(1)).shape.element_count() == 0;
    }
    if (node.computes({"Reshape", "BroadcastTo"}) && is_shape_of(node.input(1), node.input(0))) return true;
    if (node.computes({"Reshape"})) return keeps_shape(graph, node, 1);
    if (node.computes({"Squeeze"})) return keeps_shape(graph, node, SIZE_MAX);
    if (node.computes({"Slice"})) {
      return is_all(graph, node.input(1), 0) && (keeps_shape(graph, node, 0) || is_all(graph, node.input(2), -1));
    }
    if (node.computes({"StridedSlice"})) return is_all(graph, node.input(3), 1) && keeps_shape(graph, node, 0);
    return node.computes({"BroadcastTo"}) && keeps_shape(graph, node, 0);
  }

  static bool is_shape_of(const TensorRef& shape, const TensorRef& tensor) {
    return shape.node().computes({"Shape"}) && shape.node().input(0) == tensor;
  }

  static bool is_in_order(const MutableGraph& graph, const TensorRef& permutation) {
    const std::optional<std::vector<std::int64_t>> axes = small_integers(graph, permutation);
    for (std::size_t axis = 0; axes && axis < axes->size(); ++axis) {
      if ((*axes)[axis] != static_cast<std::int64_t>(axis)) return false;
    }
    return axes.has_value();
  }

  // An op that keeps the number of elements also keeps one unknown size, unless another is 0.
  static bool keeps_shape(const MutableGraph& graph, const NodeRef& node, std::size_t most_unknown) {
    const Shape shape = graph.type_of(node.input(0)).shape;
    if (!shape.has_rank() || shape != graph.type_of(node.output()).shape) return false;
    std::size_t unknown = 0;
    for (const std::int64_t size : shape) {
      if (size <= 0) ++unknown;
    }
    return unknown <= most_unknown;
  }
};

}  // namespace tfgraph_lite::detail
