#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/ops/detail/window.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> Pad -> Conv2D(VALID)    =>    x -> Conv2D(SAME)        where SAME adds just those zeros
class FoldPadding final : public Pass {
 public:
  std::string_view name() const override { return "fold_padding"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Conv2D", "DepthwiseConv2dNative"})) return false;
    const TensorRef padded = node.input(0), source = padded.node().input(0);
    if (!padded.node().computes({"Pad"}) || !graph.has_one_use(padded) || is_ref(source.dtype())) return false;
    const std::optional<std::vector<std::int64_t>> zeros = small_integers(graph, padded.node().input(1));
    if (!zeros || zeros != same_padding(graph, node, graph.type_of(source).shape)) return false;
    node.replace_input(0, source).set_attr("padding", "SAME");
    return true;
  }

 private:
  // What a VALID convolution would add before and after each axis if it were SAME.
  static std::optional<std::vector<std::int64_t>> same_padding(const MutableGraph& graph, const NodeRef& node,
                                                               const Shape& input) {
    const Shape kernel = graph.type_of(node.input(1)).shape;
    const SlidingWindow window = SlidingWindow::parse([&](std::string_view key) { return node.attr(key); });
    if (window.format == DataFormat::other || window.padding != Padding::valid) return std::nullopt;
    if (input.rank() != 4 || kernel.rank() != 4 || window.strides.size() != 4) return std::nullopt;
    if (window.dilations != std::vector<std::int64_t>(4, 1)) return std::nullopt;
    std::vector<std::int64_t> zeros(8);
    for (std::size_t side = 0; side < 2; ++side) {
      const std::size_t axis = side + window.first_spatial();
      const std::int64_t size = input[axis], stride = window.strides[axis];
      if (stride < 1 || kernel[side] < 1 || (stride > 1 && size < 1)) return std::nullopt;
      const std::int64_t total = std::max<std::int64_t>(kernel[side] - ((size - 1) % stride + 1), 0);
      zeros[2 * axis] = total / 2;
      zeros[2 * axis + 1] = total - total / 2;
    }
    return zeros;
  }
};

}  // namespace tfgraph_lite::detail
