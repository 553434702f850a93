#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/rounding.hpp"

namespace tfgraph_lite::detail {

/// Works out a small tensor from the constants that it comes from, and changes nothing. Its work is bounded.
class KnownValue {
 public:
  static constexpr std::int64_t kMostElements = 256;

  /// The value that a tensor has whenever it is there at all.
  static std::optional<Tensor> of(const MutableGraph& graph, const TensorRef& tensor) {
    return KnownValue(graph).find(tensor, 0);
  }

  /// The same for a predicate. That must be a scalar, so a recorded shape that says so is believed.
  static std::optional<Tensor> of_predicate(const MutableGraph& graph, const TensorRef& tensor) {
    KnownValue value(graph);
    value.is_predicate_ = true;
    return value.find(tensor, 0);
  }

  /// The same for one of any modest size, but only if no node on the way has a control dependency or is in a branch or
  /// loop.
  static std::optional<Tensor> of_unconditional(const MutableGraph& graph, const TensorRef& tensor) {
    KnownValue value(graph);
    value.is_unconditional_ = true;
    return value.find(tensor, 0);
  }

  /// The same as `of`, where some nodes stand for the variables of a loop, of which some are known.
  static std::optional<Tensor> given(const MutableGraph& graph, const TensorRef& tensor,
                                     const std::vector<NodeRef>& variables,
                                     const Array<std::optional<Tensor>>& values) {
    KnownValue value(graph);
    value.variables_ = &variables;
    value.values_ = &values;
    return value.find(tensor, 0);
  }

 private:
  static constexpr int kMostSteps = 1024, kDeepest = 32;

  explicit KnownValue(const MutableGraph& graph) : graph_(graph) {}

  std::optional<Tensor> find(TensorRef tensor, int depth) {
    for (; tensor && !tensor.node().is_fed() && --steps_left_ > 0; tensor = passed_on(tensor)) {
      const OpTraits traits = tensor.node().traits();
      if (is_unconditional_ && (tensor.node().has_controls() || tensor.node().is_in_flow())) break;
      for (std::size_t place = 0; variables_ != nullptr && place < variables_->size(); ++place) {
        if ((*variables_)[place] == tensor.node()) return (*values_)[place];
      }
      if (traits.passes_on) continue;
      std::optional<Tensor> value = graph_.constant(tensor);
      if (!value && traits.is_pure() && !traits.is_never_folded && depth < kDeepest) value = compute(tensor, depth);
      return value && (is_unconditional_ || value->element_count() <= kMostElements) ? value : std::nullopt;
    }
    return std::nullopt;
  }

  static TensorRef passed_on(const TensorRef& tensor) {
    const NodeRef node = tensor.node();
    if (node.op() == "IdentityN") return relayed(tensor);
    const FlowRole role = node.traits().flow;
    return role == FlowRole::none || role == FlowRole::branch || role == FlowRole::enter ? node.input(0) : TensorRef();
  }

  std::optional<Tensor> compute(const TensorRef& tensor, int depth) {
    const NodeRef node = tensor.node();
    if (!can_evaluate(node.op()) || node.input_count() > kMostSteps) return std::nullopt;
    if (node.op() == "LogicalAnd" || node.op() == "LogicalOr") {
      if (std::optional<Tensor> decided = decided_by_one_side(node, depth)) return decided;
    }
    const int approximations = approximations_;
    std::vector<Tensor> inputs;
    for (const TensorRef& input : node.inputs()) {
      std::optional<Tensor> value = find(input, depth + 1);
      if (!value) return std::nullopt;
      inputs.push_back(*std::move(value));
    }
    if (approximations_ != approximations && decides_on_floats(node, true)) return std::nullopt;
    if (is_real(tensor.dtype()) && is_approximated(node.op())) {
      if (!is_unconditional_) return std::nullopt;
      ++approximations_;
    }
    Limits limits;
    limits.max_tensor_bytes = std::uint64_t{1} << 16;
    const Result<std::vector<Tensor>> outputs = evaluate(node.view(), inputs, limits);
    const auto port = static_cast<std::size_t>(tensor.port());
    return outputs && port < outputs->size() ? std::optional<Tensor>((*outputs)[port]) : std::nullopt;
  }

  // `false and x` and `true or x`, where x is a scalar too.
  std::optional<Tensor> decided_by_one_side(const NodeRef& node, int depth) {
    const std::vector<Shape> recorded = shapes_attr(node, "_output_shapes");
    const bool is_recorded = is_predicate_ && recorded.size() == 1 && recorded.front().is_scalar();
    for (const TensorRef& input : node.inputs()) {
      std::optional<Tensor> value = find(input, depth + 1);
      if (!value || !value->shape().is_scalar()) continue;
      const Result<std::vector<std::int64_t>> numbers = value->values<std::int64_t>();
      if (!numbers || (numbers->front() != 0) != (node.op() == "LogicalOr")) continue;
      if (is_recorded || graph_.type_of(node.output()).shape.is_scalar()) return value;
    }
    return std::nullopt;
  }

  const MutableGraph& graph_;
  const std::vector<NodeRef>* variables_ = nullptr;
  const Array<std::optional<Tensor>>* values_ = nullptr;
  bool is_unconditional_ = false, is_predicate_ = false;
  int steps_left_ = kMostSteps, approximations_ = 0;
};

/// The same for a scalar of booleans or integers.
inline std::optional<std::int64_t> known_scalar(const MutableGraph& graph, const TensorRef& tensor) {
  const std::optional<Tensor> value = KnownValue::of_predicate(graph, tensor);
  if (!value || !value->shape().is_scalar()) return std::nullopt;
  const Result<std::vector<std::int64_t>> numbers = value->values<std::int64_t>();
  return numbers ? std::optional<std::int64_t>(numbers->front()) : std::nullopt;
}

}  // namespace tfgraph_lite::detail
