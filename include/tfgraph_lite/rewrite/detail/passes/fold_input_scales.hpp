#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/rewrite/detail/passes/channels.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> (* s) -> Conv2D(k)    =>    x -> Conv2D(k * s)        with one s for each input channel, or one for all
///
/// A shift there stays: the padding would not be shifted, and it may take away a large mean that would swamp the sums.
class FoldInputScales final : public Pass {
 public:
  explicit FoldInputScales(Room& room) : room_(room) {}

  std::string_view name() const override { return "fold_input_scales"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Conv2D", "Conv3D", "DepthwiseConv2dNative", "MatMul", "Einsum"})) return false;
    const NodeRef scaling = node.input(0).node();
    if (!scaling.computes({"Mul", "RealDiv"}) || !graph.has_one_use(node.input(0))) return false;
    const std::optional<Layer> layer = as_layer(graph, node);
    const std::optional<Affine> step = layer ? as_affine(graph, scaling) : std::nullopt;
    if (!step) return false;
    const Shape factor_shape = shape_of_factors(*layer, *step);
    const Shape scale_shape = graph.type_of(scaling.input(step->input == scaling.input(0) ? 1 : 0)).shape;
    if (!factor_shape.has_rank() || !absorbs(graph.type_of(step->input).shape, scale_shape)) return false;
    if (last_places_.may_decide(graph, node)) return false;
    const Tensor kernel = scaled_kernel(graph, *layer, factor_shape, step->scale, room_);
    if (!kernel.status()) return false;
    node.replace_input(1, kernel, "kernel");
    scaling.replace_with(step->input);
    return true;
  }

 private:
  // Of unknown rank if the factors do not go with the kernel's input channels.
  static Shape shape_of_factors(const Layer& layer, const Affine& step) {
    if (step.axes_after < 0) return Shape::scalar();
    if (layer.node.op() == "Einsum") return {};
    const bool is_product = layer.node.op() == "MatMul";
    if (step.axes_after != layer.axes_after ||
        (is_product && layer.node.attr("transpose_a").as_bool().value_or(true))) {
      return {};
    }
    const bool is_last = is_product && layer.factor_shape.rank() == 2;  // As with `transpose_b`.
    const auto count = static_cast<std::int64_t>(step.scale.size());
    if (count != layer.kernel.shape()[static_cast<std::size_t>(layer.rank - (is_last ? 1 : 2))]) return {};
    return is_last ? Shape{count} : Shape{count, 1};
  }

  Room& room_;
  LastPlaces last_places_{false};
};

}  // namespace tfgraph_lite::detail
