#pragma once

#include <optional>
#include <string_view>

#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/rewrite/detail/passes/integer_source.hpp"

namespace tfgraph_lite::detail::lowering {

/// The SpaceToBatchND a few ops before a BatchToSpaceND, if there is one.
inline NodeRef space_to_batch_before(NodeRef node) {
  for (int depth = 0; depth < 6 && !node.computes({"SpaceToBatchND"}); ++depth)
    node = node.input(node.op().find("BackpropInput") == std::string_view::npos ? 0 : 2).node();
  return node.computes({"SpaceToBatchND"}) ? node : NodeRef();
}

/// How much more `split` pads than the node crops, before or after an axis. That is often known where neither is.
inline std::optional<Index> lasting_padding(Lowering& to, const NodeRef& split, Index axis, Index side) {
  if (axis > known_size(to.input(1), 0)) return 0;
  const IntegerSource padded = integer_source(to->scope.graph, split.input(2), to_size(2 * (axis - 1) + side));
  const IntegerSource cropped = integer_source(to->scope.graph, to.node().input(2), to_size(2 * (axis - 1) + side));
  if (padded.tensor != cropped.tensor || padded.place != cropped.place) return std::nullopt;
  return padded.offset - cropped.offset;
}

/// Whether an axis with a block of 1 is neither padded nor cropped.
inline bool leaves_axis(Lowering& to, const NodeRef& split, Index axis) {
  if (axis > known_size(to.input(1), 0)) return true;
  const Index size = known_size(to->scope[split.input(0)], axis);
  return size > 0 && size == known_size(to->scope[split.output()], axis) && lasting_padding(to, split, axis, 0) == 0 &&
         lasting_padding(to, split, axis, 1) == 0;
}

/// The `pads` of `inner` once it is dilated. ONNX's axis `i` is TensorFlow's `order[i]`, and has `rates[i]`.
inline std::optional<Ints> dilated_pads(Lowering& to, const NodeRef& split, const OnnxNode& inner, const Ints& order,
                                        const Ints& rates) {
  const Ints own = inner.integers("pads");
  Ints pads;
  for (const Index side : {0, 1}) {
    for (Index axis = 2; axis < length(order); ++axis) {
      const std::optional<Index> added = lasting_padding(to, split, at(order, axis), side);
      if (!added || at(rates, axis) < 1 || at(rates, axis) > INT32_MAX || at(own, length(pads)) > INT32_MAX)
        return std::nullopt;
      pads.push_back(at(own, length(pads)) * at(rates, axis) + (inner.op == "Conv" ? *added : -*added));
      if (pads.back() < 0) return std::nullopt;
    }
  }
  return pads;
}

/// SpaceToBatchND -> Conv or ConvTranspose -> BatchToSpaceND    =>    the same, dilated        or else a false value
inline Value dilated_convolution(Lowering& to) {
  const Held held = Held::of(to.input(0));
  const OnnxNode* node = made_by(held.value, "Conv");
  if (node == nullptr) node = made_by(held.value, "ConvTranspose");
  const NodeRef split = space_to_batch_before(to.node());
  if (node == nullptr || !split || held.value->readers != 1) return {};
  const Index rank = rank_of(held.value);
  const Ints order = held.is_moved() ? inverse(held.order) : counting(rank), ones = repeated(rank - 2, 1);
  if (node->integers("strides") != ones || node->integers("dilations") != ones ||
      !node->integers("output_padding").empty())
    return {};
  const Value parts = to->scope[split.output()], whole = to->scope[split.input(0)];
  if (rank < 3 || rank_of(parts) != rank || rank_of(whole) != rank || transpose(parts, order) != node->inputs[0])
    return {};
  const std::optional<Ints> block = numbers_of(to.input(1));
  if (!block || rank_of(to.input(1)) != 1 || block != numbers_of(to->scope[split.input(1)]) || length(*block) >= rank)
    return {};
  const Ints rates = permuted(Ints{1} + *block + repeated(rank, 1), order);
  const std::optional<Ints> pads = dilated_pads(to, split, *node, order, rates);
  if (!pads || rates[1] != 1 || !leaves_axis(to, split, order[1])) return {};
  Values inputs = node->inputs;
  inputs[0] = transpose(whole, order);
  Attributes attributes = {{"dilations", part(rates, 2)}, {"pads", *pads}};
  for (const onnx::Attribute& attribute : node->attributes) {
    if (is_among(attribute.key(), "kernel_shape strides group")) attributes.push_back(attribute);
  }
  return held.restore(make(node->op, inputs, attributes));
}

}  // namespace tfgraph_lite::detail::lowering
