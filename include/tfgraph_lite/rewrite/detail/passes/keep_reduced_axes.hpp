#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/fold_shapes.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x[?, 7, 7, 8] -> Mean -> Reshape [-1, 1, 1, 8]    =>    x -> Mean(keep_dims)        and so for each reduction
class KeepReducedAxes final : public Pass {
 public:
  std::string_view name() const override { return "keep_reduced_axes"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Reshape", "ExpandDims"})) return false;
    const NodeRef reduction = node.input(0).node();
    if (!reduction.computes({"Mean", "Sum", "Prod", "Max", "Min"}) || !graph.has_one_use(node.input(0))) return false;
    const Shape shape = shape_with_axes(graph, reduction);
    if (!is_reshape_target(shape) || shape != graph.type_of(node.output()).shape) return false;
    node.replace_with(reduction.op(), reduction.inputs());
    node.set_attr("T", reduction.attr("T")).set_attr("Tidx", reduction.attr("Tidx")).set_attr("keep_dims", true);
    return true;
  }

 private:
  static Shape shape_with_axes(const MutableGraph& graph, const NodeRef& reduction) {
    Shape shape = graph.type_of(reduction.input(0)).shape;
    const std::optional<std::vector<std::int64_t>> axes = small_integers(graph, reduction.input(1));
    if (!axes || !reduction.attr("T").exists()) return {};
    for (const std::int64_t axis : *axes) {
      if (axis < -shape.rank() || axis >= shape.rank()) return {};
      shape[static_cast<std::size_t>(axis < 0 ? axis + shape.rank() : axis)] = 1;
    }
    return shape;
  }
};

}  // namespace tfgraph_lite::detail
