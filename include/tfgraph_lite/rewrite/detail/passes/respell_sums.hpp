#pragma once

#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Gives the sums of an unrolled recurrent cell the spellings that OpenCV reads. Each gives the same bits.
///
///     AddV2(MatMul, y)    =>    AddN            it takes y for a constant bias, and so after a Mul by a constant
///     BiasAdd(matrix)     =>    AddV2           it takes whatever is near a `data_format` for an image
///     Const - x           =>    x * -1 + Const  it computes x - Const
class RespellSums final : public Pass {
 public:
  explicit RespellSums(bool has_unrolled) : has_unrolled_(has_unrolled) {}

  std::string_view name() const override { return "respell_sums"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!has_unrolled_ || !node.computes({"Add", "AddV2", "BiasAdd", "Sub"})) return false;
    const TensorRef left = node.input(0), right = node.input(1);
    if (node.input_count() != 2 || left.dtype() != DType::float32 || right.dtype() != DType::float32) return false;
    const Shape shape = graph.type_of(left).shape;
    if (node.op() == "BiasAdd") {
      if (shape.rank() != 2) return false;
      node.replace_with("AddV2", {left, right});
    } else if (node.op() == "Sub") {
      if (!is_constant(left) || is_constant(right)) return false;
      const TensorRef factor = graph.constant_for(node, "sign", Tensor::of<float>(Shape::scalar(), {-1}), {left});
      node.become("AddV2", {graph.add(concat(node.name(), "/negated"), "Mul", {right, factor}).output(), left});
    } else {
      if (is_constant(left) || is_constant(right) || !(takes_bias(left.node()) || takes_bias(right.node())))
        return false;
      if (shape.element_count() < 0 || shape != graph.type_of(right).shape) return false;
      node.replace_with("AddN", {left, right});
    }
    return true;
  }

 private:
  static bool is_constant(const TensorRef& tensor) { return tensor.node().op() == "Const"; }

  static bool takes_bias(const NodeRef& node) {
    return node.op() == "MatMul" || (node.op() == "Mul" && (is_constant(node.input(0)) || is_constant(node.input(1))));
  }

  bool has_unrolled_;
};

}  // namespace tfgraph_lite::detail
