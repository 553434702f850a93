#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/channels.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Folds a batch norm, or any other scale and shift by channel, into the layer before it.
///
///     x -> Conv2D(k) -> BiasAdd(b) -> (* s + t)    =>    x -> Conv2D(k * s) -> BiasAdd(b * s + t)
///
/// The bias may be lacking, and ops that keep each element in its channel may lie between. A norm that is spelled out
/// is folded a step at a time, or all at once between mixed precision's casts. A step stays if it would have two large
/// numbers cancel that did not before.
class FoldBatchNorms final : public Pass {
 public:
  explicit FoldBatchNorms(Room& room) : room_(room) {}

  std::string_view name() const override { return "fold_batch_norms"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const std::optional<Match> found = match(graph, node);
    return found && fold(graph, node, *found);
  }

 private:
  static constexpr std::size_t kMostBetween = 4;

  struct Match {
    Layer layer;
    NodeRef bias;  ///< A BiasAdd between, if there is one.
    std::vector<double> scale{}, shift{};
    bool scales = false, shifts = false;
    double cancelled = 0;  ///< The largest term whose rounding the result would show anew.
  };

  static bool keeps_last_axis(const MutableGraph& graph, const NodeRef& node) {
    if (!node.computes({"Squeeze", "ExpandDims", "Reshape", "BatchToSpaceND"})) return false;
    const Shape from = graph.type_of(node.input(0)).shape, to = graph.type_of(node.output()).shape;
    if (from.rank() < 2 || to.rank() < 2 || from.sizes().back() < 0 || from.sizes().back() != to.sizes().back()) {
      return false;
    }
    if (node.op() != "BatchToSpaceND") return true;
    const std::int64_t blocked_axes = graph.type_of(node.input(1)).shape.element_count();
    return blocked_axes >= 0 && blocked_axes < from.rank() - 1;
  }

  static std::optional<Match> match(const MutableGraph& graph, const NodeRef& node) {
    TensorRef tensor = affine_input(node);
    std::optional<Layer> layer;
    NodeRef bias;
    bool is_rearranged = false;
    for (std::size_t between = 0;; ++between, tensor = tensor.node().input(0)) {
      if (between > kMostBetween || !graph.has_one_use(tensor)) return {};
      layer = as_layer(graph, tensor.node());
      if (layer) break;
      if (!bias && tensor.node().computes({"BiasAdd"})) {
        bias = tensor.node();
      } else if (keeps_last_axis(graph, tensor.node())) {
        is_rearranged = true;
      } else {
        return {};
      }
    }
    if ((is_rearranged && layer->axes_after != 0) || layer->channels() > kMostValuesToMatch) return {};
    if (!bias && node.op() == "BiasAdd") return {};
    const std::optional<Affine> step = as_affine(graph, node), old = bias ? as_affine(graph, bias) : Affine();
    if (!step || !old || !step->fits(*layer) || !old->fits(*layer)) return {};
    if (step->rank > std::max(graph.type_of(step->input).shape.rank(), is_rearranged ? 0 : layer->rank)) return {};

    Match found{*layer, bias};
    found.scales = !step->scale.empty();
    found.cancelled = step->cancelled;
    found.shifts = bias || !step->shift.empty();
    for (std::size_t channel = 0; channel < static_cast<std::size_t>(layer->channels()); ++channel) {
      found.scale.push_back(step->scale_at(channel));
      found.shift.push_back(old->shift_at(channel) * step->scale_at(channel) + step->shift_at(channel));
      if (!bias) continue;
      const double before = std::abs(old->shift_at(channel));
      found.cancelled = std::max({found.cancelled, before * std::abs(step->scale_at(channel)),
                                  step->cancelled == 0 ? std::max(before, std::abs(step->shift_at(channel))) : 0});
    }
    return found;
  }

  bool only_rounds(const MutableGraph& graph, const NodeRef& node, const Match& found) {
    const DType dtype = found.layer.kernel.dtype();
    const double most_cancelled = dtype == DType::float16 ? 8 : dtype == DType::float32 ? 0x1p10 : 0x1p20;
    if (!(found.cancelled <= most_cancelled) || !is_within(found.shift, 0, normal_range(dtype).second / 2))
      return false;
    const bool flips_zero = std::any_of(found.scale.begin(), found.scale.end(), [](double each) { return each <= 0; });
    if (flips_zero && may_show_sign_of_zero(graph, node)) return false;
    return !(found.scales || found.bias) || !last_places_.may_decide(graph, node);
  }

  bool fold(const MutableGraph& graph, const NodeRef& node, const Match& found) {
    const Layer& layer = found.layer;
    const DType dtype = layer.kernel.dtype();
    if (!can_take_scale(dtype) || node.output().dtype() != dtype) return false;
    if (!only_rounds(graph, node, found)) return false;
    if (found.scales) {
      const Tensor kernel = scaled_kernel(graph, layer, layer.factor_shape, found.scale, room_);
      if (!kernel.status()) return false;
      layer.node.replace_input(1, kernel, "kernel");
    }
    const TensorRef input = affine_input(node);
    const Tensor bias = cast(Tensor::of({layer.channels()}, found.shift), dtype);
    if (found.bias) found.bias.replace_input(1, bias, "bias");
    if (found.bias || !found.shifts) {
      node.replace_with(input);
      return true;
    }
    node.replace_with("BiasAdd", {input, graph.constant_for(node, "bias", bias, old_constants(node))});
    node.set_attr("T", dtype).set_attr("data_format", layer.axes_after == 0 ? "NHWC" : "NCHW");
    return true;
  }

  static std::vector<TensorRef> old_constants(const NodeRef& node) {
    if (node.op() == "Cast") return {};
    return {node.input(affine_input(node) == node.input(0) ? 1 : 0)};
  }

  Room& room_;
  LastPlaces last_places_{false};
};

}  // namespace tfgraph_lite::detail
