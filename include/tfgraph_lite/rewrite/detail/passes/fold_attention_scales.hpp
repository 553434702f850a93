#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tfgraph_lite/rewrite/detail/passes/channels.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> Einsum(k) -> (+ b) -> Einsum(keys) -> (* s)    =>    x -> Einsum(k * s) -> (+ b * s) -> Einsum(keys)
///
/// The first Einsum may be a BatchMatMulV2 and a Reshape. The bias or the second Einsum may be lacking. s is one number
/// that shrinks, so that nothing overflows sooner; float16 has too little range even for that.
class FoldAttentionScales final : public Pass {
 public:
  explicit FoldAttentionScales(Room& room) : room_(room) {}

  std::string_view name() const override { return "fold_attention_scales"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.computes({"Mul", "RealDiv"})) return false;
    const DType dtype = node.output().dtype();
    const TensorRef input = affine_input(node);
    if ((dtype != DType::float32 && dtype != DType::float64) || !graph.has_one_use(input)) return false;
    if (fold(graph, node, input)) return true;
    const NodeRef scores = input.node();
    return scores.computes({"Einsum"}) && (fold(graph, node, scores.input(0)) || fold(graph, node, scores.input(1)));
  }

 private:
  bool fold(const MutableGraph& graph, const NodeRef& node, const TensorRef& projected) {
    const NodeRef sum = projected.node().computes({"Add", "AddV2", "BiasAdd"}) ? projected.node() : NodeRef();
    const TensorRef heads = sum ? sum.input(0) : projected;
    const TensorRef product = heads.node().computes({"Reshape"}) ? heads.node().input(0) : heads;
    if (!product.node().computes({"Einsum", "BatchMatMulV2"})) return false;
    if (!graph.has_one_use(projected) || !graph.has_one_use(heads) || !graph.has_one_use(product)) return false;
    const std::optional<Affine> step = as_affine(graph, node);
    if (!step || step->rank != 0 || !(step->scale_at(0) >= 0x1p-10 && step->scale_at(0) <= 1)) return false;
    if (!graph.constant(product.node().input(1)) || last_places_.may_decide(graph, node)) return false;
    const auto scaled = [&](const NodeRef& reader) {
      const std::optional<Tensor> value = graph.constant(reader.input(1));
      return value ? scaled_kernel(graph, {reader, *value, {}}, Shape::scalar(), step->scale, room_) : Tensor();
    };
    const Tensor bias = sum ? scaled(sum) : Tensor();
    if (sum && !bias.status()) return false;
    const Tensor kernel = scaled(product.node());
    if (!kernel.status()) return false;
    product.node().replace_input(1, kernel, "kernel");
    if (sum) sum.replace_input(1, bias, "bias");
    node.replace_with(step->input);
    return true;
  }

  Room& room_;
  LastPlaces last_places_{false};
};

}  // namespace tfgraph_lite::detail
