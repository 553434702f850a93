#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/ops/detail/window.hpp"
#include "tfgraph_lite/rewrite/detail/passes/integer_source.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> SpaceToBatchND -> Conv2D -> BatchToSpaceND    =>    x -> Conv2D(dilations)
///
/// In one dimension, the Conv2D lies between an ExpandDims and a Squeeze. Depthwise and 3-D convolutions stay, since
/// TensorFlow's own CPU kernels do not dilate them.
class FoldDilations final : public Pass {
 public:
  static constexpr std::string_view kWarning =
      "OpenCV ignores the dilations of a Conv2D and gives wrong results; for OpenCV, skip the pass fold_dilations";

  std::string_view name() const override { return "fold_dilations"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"BatchToSpaceND"})) return false;
    const NodeRef last = node.input(0).node();
    const bool is_1d = last.computes({"Squeeze"});
    const NodeRef conv = is_1d ? last.input(0).node() : last, first = is_1d ? conv.input(0).node() : conv;
    const NodeRef split = first.input(0).node();
    if (!split.computes({"SpaceToBatchND"}) || !is_plain_convolution(conv)) return false;
    for (const NodeRef& each : {split, first, conv, last}) {
      if (!graph.has_one_use(each.output())) return false;
    }
    const Shape kernel = graph.type_of(conv.input(1)).shape;
    if (kernel.rank() != 4 || (is_1d && (kernel[0] != 1 || !adds_and_drops_height(graph, first, last)))) return false;
    const std::optional<std::vector<std::int64_t>> block = small_integers(graph, split.input(1));
    if (!block || block->size() != (is_1d ? 1U : 2U) || block != small_integers(graph, node.input(1))) return false;
    const std::string_view padding = net_padding(graph, split, node, kernel, *block);
    if (padding.empty() || is_ref(split.input(0).dtype())) return false;

    NodeRef dilated = node;
    if (is_1d) {
      const NodeRef image = graph.add(first.name(), "ExpandDims", {split.input(0), first.input(1)});
      dilated = graph.add(conv.name(), "Conv2D", {image.set_device(first.device()).output(), conv.input(1)});
      node.replace_with("Squeeze", {dilated.output()}).set_attr("squeeze_dims", last.attr("squeeze_dims"));
    } else {
      node.replace_with("Conv2D", {split.input(0), conv.input(1)});
    }
    dilated.set_device(conv.device()).set_attr("strides", AttrValue::list({1, 1, 1, 1})).set_attr("padding", padding);
    dilated.set_attr("data_format", "NHWC");
    dilated.set_attr("dilations", AttrValue::list({1, is_1d ? 1 : block->front(), block->back(), 1}));
    return true;
  }

 private:
  static bool is_plain_convolution(const NodeRef& node) {
    if (!node.computes({"Conv2D"}) || !is_real(node.output().dtype())) return false;
    const SlidingWindow window = SlidingWindow::parse([&](std::string_view key) { return node.attr(key); });
    const std::vector<std::int64_t> ones(4, 1);
    return window.format == DataFormat::channels_last && window.padding == Padding::valid && window.strides == ones &&
           window.dilations == ones;
  }

  static bool adds_and_drops_height(const MutableGraph& graph, const NodeRef& first, const NodeRef& last) {
    if (!first.computes({"ExpandDims"})) return false;
    std::vector<std::int64_t> dropped;
    for (const std::int64_t axis : last.attr("squeeze_dims").as_ints().value_or({})) dropped.push_back(axis);
    const auto is_height = [](const std::optional<std::vector<std::int64_t>>& axes) {
      return axes && axes->size() == 1 && (axes->front() == 1 || axes->front() == -3);
    };
    return is_height(dropped) && is_height(small_integers(graph, first.input(1)));
  }

  // The padding that adds the zeros that are padded and not cropped again. Empty if there is none.
  static std::string_view net_padding(const MutableGraph& graph, const NodeRef& split, const NodeRef& join,
                                      const Shape& kernel, const std::vector<std::int64_t>& block) {
    bool is_valid = true, is_same = true;
    for (std::size_t place = 0; place < 2 * block.size(); ++place) {
      const std::int64_t size = kernel[2 - block.size() + place / 2], rate = block[place / 2];
      if (size < 1 || size > INT32_MAX || rate < 1 || rate > INT32_MAX) return {};
      const IntegerSource padded = integer_source(graph, split.input(2), place);
      const IntegerSource cropped = integer_source(graph, join.input(2), place);
      if (padded.tensor != cropped.tensor || padded.place != cropped.place) return {};
      const std::int64_t zeros = padded.offset - cropped.offset, total = (size - 1) * rate;
      is_valid = is_valid && zeros == 0;
      is_same = is_same && zeros == (place % 2 == 0 ? total / 2 : total - total / 2);
    }
    if (is_valid) return "VALID";
    return is_same ? "SAME" : "";
  }
};

}  // namespace tfgraph_lite::detail
