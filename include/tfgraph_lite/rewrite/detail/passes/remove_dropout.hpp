#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Removes dropout that keeps everything, in the three ways that TensorFlow has spelled it. u is uniform in [0, 1).
///
///     x * Floor(1 + u)        x * Cast(u >= 0)        SelectV2(u >= 0, x, 0)        =>    x
class RemoveDropout final : public Pass {
 public:
  std::string_view name() const override { return "remove_dropout"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const bool selects = node.computes({"Select", "SelectV2"});
    if (!selects && !node.computes({"Mul"})) return false;
    for (std::size_t slot = 0; slot < (selects ? 1U : 2U); ++slot) {
      const NodeRef mask = node.input(slot).node();
      const NodeRef noise = selects ? noise_of_truths(graph, mask) : noise_of_ones(graph, mask);
      const TensorRef x = node.input(1 - slot);
      if (!noise || !x || !fits(graph, noise.output(), x)) continue;
      if (node.op() == "SelectV2" && !fits(graph, node.input(2), x)) continue;
      node.replace_with(x);
      return true;
    }
    return false;
  }

 private:
  static bool is_scalar(const MutableGraph& graph, const TensorRef& tensor, int value) {
    return is_all(graph, tensor, value) && graph.type_of(tensor).shape.is_scalar();
  }

  // The other input of a commutative node, if one is this number.
  static NodeRef beside(const MutableGraph& graph, const NodeRef& node, int value) {
    if (is_scalar(graph, node.input(0), value)) return node.input(1).node();
    return is_scalar(graph, node.input(1), value) ? node.input(0).node() : NodeRef();
  }

  // Older versions scale the numbers to the range from 0 to 1, which they have already.
  static NodeRef uniform(const MutableGraph& graph, NodeRef node) {
    if (node.computes({"Add", "AddV2"})) node = beside(graph, node, 0);
    if (node.computes({"Mul"})) node = beside(graph, node, 1);
    return node.computes({"RandomUniform", "StatelessRandomUniform", "StatelessRandomUniformV2"}) ? node : NodeRef();
  }

  static NodeRef noise_of_truths(const MutableGraph& graph, const NodeRef& mask) {
    if (!mask.computes({"GreaterEqual"}) || !is_scalar(graph, mask.input(1), 0)) return {};
    return uniform(graph, mask.input(0).node());
  }

  static NodeRef noise_of_ones(const MutableGraph& graph, const NodeRef& mask) {
    const NodeRef inner = mask.input(0).node();
    if (mask.computes({"Cast"})) return noise_of_truths(graph, inner);
    if (!mask.computes({"Floor"}) || !inner.computes({"Add", "AddV2"})) return {};
    return uniform(graph, beside(graph, inner, 1));
  }

  // Whether x keeps its shape when it is broadcast against another tensor.
  static bool fits(const MutableGraph& graph, const TensorRef& other, const TensorRef& x) {
    if (absorbs(graph.type_of(x).shape, graph.type_of(other).shape)) return true;
    const NodeRef node = other.node();
    if (node.computes({"ZerosLike"})) return node.input(0) == x;
    const NodeRef shape = node.input(0).node();
    return uniform(graph, node) == node && shape.computes({"Shape"}) && shape.input(0) == x;
  }
};

}  // namespace tfgraph_lite::detail
