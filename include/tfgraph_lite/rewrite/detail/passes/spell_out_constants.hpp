#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Const [4] { float_val: 1 }    =>    Const [4] { tensor_content: 1, 1, 1, 1 }
///
/// TensorFlow repeats the last value that is stored. OpenCV does not.
class SpellOutConstants final : public Pass {
 public:
  explicit SpellOutConstants(Room& room) : room_(room) {}

  std::string_view name() const override { return "spell_out_constants"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.op() != "Const") return false;
    const Result<TensorView> view = node.attr("value").as_tensor();
    if (!view || view->is_left_out() || !view->content().empty()) return false;
    const std::optional<Tensor> value = graph.constant(node.output());
    if (!value || value->element_count() < 2) return false;
    if (!is_real(value->dtype()) && value->dtype() != DType::int32) return false;
    const std::uint64_t bytes = full_bytes(*value), stored = stored_bytes(node, *value);
    if (bytes == stored || bytes > stored + room_.per_constant() || !room_.take(bytes, stored)) return false;
    node.set_attr("value", *value);
    return true;
  }

 private:
  Room& room_;
};

}  // namespace tfgraph_lite::detail
