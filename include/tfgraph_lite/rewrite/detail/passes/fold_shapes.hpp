#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Whether a Reshape could be given this shape as a constant, in which one size may be -1.
inline bool is_reshape_target(const Shape& shape) {
  std::size_t unknown = 0, empty = 0;
  for (const std::int64_t size : shape) {
    if (size < 0) ++unknown;
    if (size == 0) ++empty;
  }
  return shape.has_rank() && (unknown == 0 || (unknown == 1 && empty == 0));
}

/// Makes constants of what follows from shapes, as far as they are known.
///
///     x[?, 8] -> Shape -> StridedSlice [1]     =>   Const 8
///     Reshape(x, Pack(batch, 4, 2))            =>   Reshape(x, Const [-1, 4, 2])
///     x[2, 8] -> ZerosLike                     =>   Const
class FoldShapes final : public Pass {
 public:
  explicit FoldShapes(Room& room) : room_(room) {}

  std::string_view name() const override { return "fold_shapes"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const OpTraits traits = node.traits();
    if (!traits.is_pure() || traits.is_never_folded || traits.passes_on || node.is_fed()) return false;
    return fold_values(graph, node) || fold_target(graph, node) || fold_filling(graph, node);
  }

 private:
  // What reads only constants is for `FoldConstants` to decide, but for their shapes.
  static bool may_follow_from_shapes(const NodeRef& node) {
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      if (node.input(slot).node().op() != "Const") return true;
    }
    return node.computes({"Shape", "ShapeN", "Size", "Rank"});
  }

  bool fold_values(const MutableGraph& graph, const NodeRef& node) {
    if (!may_follow_from_shapes(node)) return false;
    const bool is_alone = node.output_count() == 1;
    if (!is_alone && (node.is_root() || node.control_count() > kMostCopiedControls)) return false;
    bool has_changed = false;
    for (const TensorRef& output : node.outputs_in_use()) {
      const DType dtype = output.dtype();
      if (dtype != DType::int32 && dtype != DType::int64 && dtype != DType::boolean) continue;
      const std::optional<Tensor> value = graph.inferred_value(output);
      if (!value || value->dtype() != dtype || full_bytes(*value) > room_.per_constant()) continue;
      if (!is_alone && node.input_count() > kMostCopiedControls && node.is_needed_as_control()) break;
      if (!room_.take(full_bytes(*value), 0)) continue;
      if (is_alone) {
        node.replace_with(*value);
        return true;
      }
      const std::vector<TensorRef> dropped = node.is_needed_as_control() ? node.inputs() : std::vector<TensorRef>();
      const TensorRef constant = graph.constant_for(node, "known", *value, dropped);
      for (const NodeRef& control : node.controls()) constant.node().add_control(control);
      graph.move_uses(output, constant);
      has_changed = true;
    }
    return has_changed;
  }

  static bool fold_target(const MutableGraph& graph, const NodeRef& node) {
    if (node.op() != "Reshape" || node.input_count() != 2 || node.input(1).node().op() == "Const") return false;
    const Shape shape = graph.type_of(node.output()).shape;
    if (!is_reshape_target(shape) || node.input(1).node().is_fed()) return false;
    const Tensor target = index_vector(shape.sizes(), node.input(1).dtype());
    if (!target.status()) return false;
    node.replace_input(1, target, "shape");
    return true;
  }

  bool fold_filling(const MutableGraph& graph, const NodeRef& node) {
    if (!node.computes({"ZerosLike", "OnesLike"})) return false;
    const TensorType type = graph.type_of(node.output());
    const std::int64_t count = type.shape.element_count();
    if (count < 0 || count > kMostValuesToMatch || dtype_size(type.dtype) == 0) return false;
    const std::vector<std::int64_t> values(static_cast<std::size_t>(count), node.op() == "OnesLike" ? 1 : 0);
    const Tensor value = cast(Tensor::of(type.shape, values), type.dtype);
    if (!value.status() || full_bytes(value) > room_.per_constant() || !room_.take(full_bytes(value), 0)) return false;
    node.replace_with(value);
    return true;
  }

  Room& room_;
};

}  // namespace tfgraph_lite::detail
