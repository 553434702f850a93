#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/integer_source.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x[?, ?, 8] -> Reshape [-1, 8] -> MatMul -> Reshape(the leading sizes of x, 4)    =>    x -> BatchMatMulV2
///
/// Where the last Reshape has a constant target, the three ops stay, since more runtimes have them.
class FoldTensordots final : public Pass {
 public:
  std::string_view name() const override { return "fold_tensordots"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const NodeRef product = node.input(0).node();
    if (!node.computes({"Reshape"}) || !product.computes({"MatMul"}) || !graph.has_one_use(node.input(0))) return false;
    if (!is_real(node.output().dtype()) || product.attr("transpose_a").as_bool().value_or(true)) return false;
    const bool is_by_row = product.attr("transpose_b").as_bool().value_or(false);
    const Shape kernel = graph.type_of(product.input(1)).shape;
    if (kernel.rank() != 2) return false;
    const std::int64_t depth = kernel[is_by_row ? 1 : 0], units = kernel[is_by_row ? 0 : 1];
    const TensorRef source = depth > 0 ? shaped_like(graph, node.input(1), depth, units) : TensorRef();
    if (!source || is_ref(source.dtype()) || before_reshapes(source) != before_reshapes(product.input(0))) return false;
    node.replace_with("BatchMatMulV2", {source, product.input(1)}).set_device(product.device());
    node.set_attr("adj_x", false).set_attr("adj_y", is_by_row);
    return true;
  }

 private:
  static constexpr int kMostReshapes = 4;
  static constexpr std::int64_t kMostAxes = 6;

  static TensorRef before_reshapes(TensorRef tensor) {
    for (int step = 0; step < kMostReshapes && tensor.node().computes({"Reshape", "Squeeze", "ExpandDims"}); ++step)
      tensor = tensor.node().input(0);
    return tensor;
  }

  // The tensor from whose Shape `target` is made, but that the last size is `units` in place of `depth`.
  static TensorRef shaped_like(const MutableGraph& graph, const TensorRef& target, std::int64_t depth,
                               std::int64_t units) {
    const std::int64_t rank = graph.type_of(target).shape.element_count();
    if (rank < 2 || rank > kMostAxes) return {};
    std::vector<IntegerSource> sizes;
    TensorRef source;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(rank); ++axis) {
      const IntegerSource& size = sizes.emplace_back(integer_source(graph, target, axis));
      if (!size.tensor) continue;
      const NodeRef measure = size.tensor.node();
      if (!measure.computes({"Shape"}) || size.place != static_cast<std::int64_t>(axis) || size.offset != 0) return {};
      if (source && source != measure.input(0)) return {};
      source = measure.input(0);
    }
    Shape shape = graph.type_of(source).shape;
    if (shape.rank() != rank || shape.sizes().back() != depth || sizes.back().tensor) return {};
    shape[sizes.size() - 1] = units;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      if (!sizes[axis].tensor && sizes[axis].offset != shape[axis]) return {};
    }
    return source;
  }
};

}  // namespace tfgraph_lite::detail
