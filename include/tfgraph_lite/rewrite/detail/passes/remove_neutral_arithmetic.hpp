#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/rounding.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x * 1, x / 1, x + 0, x - 0, x ** 1, x && true, x || false, --x, !!x, Select(true, x, y)    =>    x
/// x || x, x && x, max(x, x), min(x, x), Select(c, x, x)    =>    x        and Relu(Relu(x)) => Relu(x), and its like
///
/// Only where the other side does not broadcast x. `x * 0` stays, since x may be infinite or NaN.
class RemoveNeutralArithmetic final : public Pass {
 public:
  std::string_view name() const override { return "remove_neutral_arithmetic"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const TensorRef kept = unchanged_input(graph, node);
    if (!kept) return false;
    node.replace_with(kept);
    return true;
  }

 private:
  static TensorRef unchanged_input(const MutableGraph& graph, const NodeRef& node) {
    if (node.input_count() == 1 && node.computes({"Neg", "LogicalNot"})) {
      const NodeRef inner = node.input(0).node();
      return inner.computes({node.op()}) && !is_ref(inner.input(0).dtype()) ? inner.input(0) : TensorRef();
    }
    if (node.computes({"Relu", "Relu6", "Abs", "Floor", "Ceil", "Round", "Rint"}))
      return node.input(0).node().computes({node.op()}) ? node.input(0) : TensorRef();
    if (node.input_count() == 3 && node.computes({"Select", "SelectV2"})) return selected(graph, node);
    if (node.input_count() != 2) return {};
    if (node.input(0) == node.input(1) &&
        node.computes({"LogicalAnd", "LogicalOr", "BitwiseAnd", "BitwiseOr", "Maximum", "Minimum"}))
      return node.input(0);
    const bool commutes = node.computes({"Mul", "Add", "AddV2", "LogicalAnd", "LogicalOr"});
    if (!commutes && !node.computes({"Sub", "BiasAdd", "RealDiv", "Div", "Pow"})) return {};
    if (is_neutral(graph, node, 1)) return node.input(0);
    return commutes && is_neutral(graph, node, 0) ? node.input(1) : TensorRef();
  }

  static TensorRef selected(const MutableGraph& graph, const NodeRef& node) {
    const bool are_alike = node.input(1) == node.input(2), is_true = are_alike || is_all(graph, node.input(0), 1);
    if (!is_true && !is_all(graph, node.input(0), 0)) return {};
    TensorRef taken = node.input(is_true ? 1 : 2);
    if (node.op() == "Select") return taken;  // It does not broadcast.
    const Shape shape = graph.type_of(taken).shape;
    const bool keeps_shape = absorbs(shape, graph.type_of(node.input(0)).shape) &&
                             (are_alike || absorbs(shape, graph.type_of(node.input(is_true ? 2 : 1)).shape));
    return keeps_shape ? taken : TensorRef();
  }

  static bool is_neutral(const MutableGraph& graph, const NodeRef& node, std::size_t slot) {
    const TensorRef other = node.input(slot);
    const bool is_sum = node.computes({"Add", "AddV2", "BiasAdd", "Sub", "LogicalOr"});
    if (!is_all(graph, other, is_sum ? 0 : 1)) return false;
    if (node.op() != "BiasAdd" && !absorbs(graph.type_of(node.input(1 - slot)).shape, graph.type_of(other).shape)) {
      return false;
    }
    return !is_sum || !is_real(other.dtype()) || keeps_sign_of_zero(graph, node, other) ||
           !may_show_sign_of_zero(graph, node);
  }

  // -0 + 0 is 0, but -0 + -0 and -0 - 0 are -0.
  static bool keeps_sign_of_zero(const MutableGraph& graph, const NodeRef& node, const TensorRef& zeros) {
    const std::optional<std::vector<double>> values = small_values<double>(graph, zeros);
    const auto keeps_it = [&](double zero) { return std::signbit(zero) != (node.op() == "Sub"); };
    return values && std::all_of(values->begin(), values->end(), keeps_it);
  }
};

}  // namespace tfgraph_lite::detail
