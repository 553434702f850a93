#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/rewrite/detail/passes/rounding.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Const -> f <- Const    =>    Const
class FoldConstants final : public Pass {
 public:
  explicit FoldConstants(Room& room) : room_(room) {}

  std::string_view name() const override { return "fold_constants"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!reads_only_constants(node)) return false;
    const Outcome outcome = try_to_fold(graph, node);
    if (!outcome.obstacle.empty()) return false;
    if (outcome.values.size() == 1) {
      node.replace_with(outcome.values[0]);
      return true;
    }
    for (const TensorRef& output : node.outputs_in_use()) {
      const Tensor& value = outcome.values[static_cast<std::size_t>(output.port())];
      const TensorRef constant = graph.constant_for(node, std::to_string(output.port()), value, node.inputs());
      for (const NodeRef& control : node.controls()) constant.node().add_control(control);
      graph.move_uses(output, constant);
    }
    return true;
  }

  /// Why a node that computes something from constants alone is not folded. Empty for any other node.
  std::string obstacle(const MutableGraph& graph, const NodeRef& node) {
    return reads_only_constants(node) ? try_to_fold(graph, node).obstacle : "";
  }

 private:
  struct Outcome {
    std::string obstacle;
    std::vector<Tensor> values{};
  };

  static bool reads_only_constants(const NodeRef& node) {
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      if (!node.input(slot).node().computes({"Const"})) return false;
    }
    const OpTraits traits = node.traits();
    if (traits.passes_on || traits.flow != FlowRole::none || node.is_fed()) return false;
    return node.input_count() != 0 && (!traits.is_pure() || !node.outputs_in_use().empty());
  }

  static const char* obstacle_in_op(const NodeRef& node) {
    const OpTraits traits = node.traits();
    if (traits.is_never_folded) return "it quantizes or dequantizes";
    if (traits.effect == OpEffect::random) return "it is random";
    if (traits.effect == OpEffect::check) return "it is a check";
    if (traits.effect == OpEffect::unknown) return "its op is unknown";
    if (traits.effect == OpEffect::calls) return "it runs a function";
    if (!traits.is_pure()) return "it has state or effects";
    if (!can_evaluate(node.op())) return "there is no kernel for its op";
    if (node.output_count() == 1) return "";
    if (node.is_root()) return "it is an output with several tensors";
    return node.control_count() > kMostCopiedControls ? "it has too many control dependencies" : "";
  }

  static bool widens_weights(const Tensor& input, const Tensor& output) {
    const std::size_t width = dtype_size(input.dtype());
    const bool is_packed = width != 0 && width < 4 && input.dtype() != DType::boolean && input.element_count() > 1;
    return is_packed && dtype_size(output.dtype()) > width && output.element_count() >= input.element_count();
  }

  // TensorFlow's kernels for these ops give 0 or -0 by the processor, or by an element's place.
  static bool leaves_zero_open(const NodeRef& node, const std::vector<Tensor>& inputs, const Tensor& result) {
    if (!is_approximated(node.op()) &&
        !is_among(node,
                  " Maximum Minimum Max Min Relu Relu6 LeakyRelu ClipByValue Sign Round Rint Mod FloorMod "
                  "TruncateMod DivNoNan MulNoNan Xdivy "))
      return false;
    const auto may_have = [](const Tensor& tensor, bool (*is_such)(double)) {
      if (tensor.element_count() > kMostValuesToMatch) return true;
      const Result<std::vector<double>> values = tensor.values<double>();
      return values && std::any_of(values->begin(), values->end(), is_such);
    };
    const auto has_sign = [&](const Tensor& input) {
      return may_have(input, [](double x) { return std::signbit(x); });
    };
    return may_have(result, [](double x) { return x == 0; }) && std::any_of(inputs.begin(), inputs.end(), has_sign);
  }

  Outcome try_to_fold(const MutableGraph& graph, const NodeRef& node) {
    constexpr const char* kTooLarge = "its result would be too large";
    if (const char* reason = obstacle_in_op(node); *reason != '\0') return {reason};
    std::vector<Tensor> inputs;
    std::uint64_t freed = 0;
    for (const TensorRef& input : node.inputs()) {
      const std::optional<Tensor> value = graph.constant(input);
      if (!value) return {"an input cannot be read"};
      if (full_bytes(*value) / 8 > stored_bytes(input.node(), *value) + room_.per_constant()) {
        return {"an input would be too large with all of its values written out"};
      }
      freed += bytes_freed(graph, input, *value);
      inputs.push_back(*value);
    }
    Limits limits = graph.base().skeleton().limits();
    limits.max_tensor_bytes = std::min(limits.max_tensor_bytes, freed + room_.per_constant());
    Result<std::vector<Tensor>> values = evaluate(node.view(), inputs, limits);
    if (!values) return {values.error().code() == Errc::too_large ? kTooLarge : std::string(values.error().cause())};

    std::uint64_t bytes = 0;
    for (const TensorRef& output : node.outputs_in_use()) {
      const auto port = static_cast<std::size_t>(output.port());
      if (port >= values->size() || (*values)[port].dtype() != output.dtype())
        return {"its attrs do not fit its inputs"};
      if (widens_weights(inputs[0], (*values)[port])) return {"it widens packed weights"};
      bytes += full_bytes((*values)[port]);
    }
    if (is_real(node.output().dtype())) {
      if (is_approximated(node.op()) && last_places_.may_decide(graph, node))
        return {"its last places may differ from TensorFlow's, and decide an integer or a comparison"};
      if (leaves_zero_open(node, inputs, values->front()) && may_show_sign_of_zero(graph, node))
        return {"the sign of its zeros may differ from TensorFlow's, and change a result"};
    }
    if (bytes > limits.max_tensor_bytes || !room_.take(bytes, freed)) return {kTooLarge};
    return {"", *std::move(values)};
  }

  Room& room_;
  LastPlaces last_places_{true};
};

}  // namespace tfgraph_lite::detail
