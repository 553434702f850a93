#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> ExpandDims -> Tile -> Reshape    =>    x -> ResizeNearestNeighbor        where that repeats rows or columns
///
/// The height and width must be known: a resize refuses an empty image, which a Tile takes.
class FoldUpsampling final : public Pass {
 public:
  std::string_view name() const override { return "fold_upsampling"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Reshape"}) || !node.input(0).node().computes({"Tile"})) return false;
    const TensorType type = graph.type_of(node.output());
    if (!is_real(type.dtype) || !is_image(type.shape)) return false;
    Shape image = type.shape;  // What `tensor` holds, in whichever shape.
    TensorRef tensor = node.input(0), source;
    for (int step = 0; step < kMostSteps && graph.has_one_use(tensor) && undo(graph, tensor.node(), image); ++step) {
      tensor = tensor.node().input(0);
      if (is_like(graph.type_of(tensor).shape, image) && !is_ref(tensor.dtype())) source = tensor;
    }
    if (!source) return false;
    const Tensor size = index_vector({type.shape[1], type.shape[2]}, DType::int32);
    node.replace_with("ResizeNearestNeighbor", {source, graph.constant_for(node, "size", size, {node.input(1)})});
    node.set_attr("align_corners", false).set_attr("half_pixel_centers", true);
    return true;
  }

 private:
  static constexpr int kMostSteps = 8;
  static constexpr std::int64_t kMostSize = 1 << 20;  // Up to here, float32 finds the right pixel from its center.

  static bool is_image(const Shape& shape) {
    const auto fits = [&](std::size_t axis) { return shape[axis] > 0 && shape[axis] <= kMostSize; };
    return shape.rank() == 4 && fits(1) && fits(2) && fits(3);
  }

  // The batch follows from the number of elements.
  static bool is_like(const Shape& shape, const Shape& image) {
    return shape.rank() == 4 && shape[1] == image[1] && shape[2] == image[2] && shape[3] == image[3];
  }

  // Takes `image` back to before a node. False unless the node only reshapes it, or repeats its rows and columns.
  static bool undo(const MutableGraph& graph, const NodeRef& node, Shape& image) {
    if (node.computes({"Reshape", "ExpandDims"})) return true;
    if (!node.computes({"Tile", "ResizeNearestNeighbor"})) return false;
    const Shape from = graph.type_of(node.input(0)).shape, to = graph.type_of(node.output()).shape;
    if (node.op() == "Tile") return undo_tile(small_integers(graph, node.input(1)), from, to, image);
    if (!is_like(to, image) || !is_image(from) || to[1] % from[1] != 0 || to[2] % from[2] != 0) return false;
    image = from;
    return node.attr("half_pixel_centers").as_bool().value_or(false);
  }

  static bool undo_tile(const std::optional<std::vector<std::int64_t>>& multiples, const Shape& from, const Shape& to,
                        Shape& image) {
    if (!multiples || multiples->size() != from.sizes().size() || from.rank() != to.rank()) return false;
    for (std::size_t axis = 0; axis < multiples->size(); ++axis) {
      const std::int64_t times = (*multiples)[axis];
      if (times == 1) continue;
      const auto after = to.sizes().begin() + static_cast<std::ptrdiff_t>(axis) + 1;
      const std::int64_t repeated = Shape(std::vector<std::int64_t>(after, to.sizes().end())).element_count();
      const std::size_t side = repeated == image[2] * image[3] ? 1 : 2;
      if (times < 1 || from[axis] != 1 || (side == 2 && repeated != image[3]) || image[side] % times != 0) return false;
      image[side] /= times;
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
