#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// x -> Relu "act" -> Identity "y"    =>    x -> Relu "y"        where y is an output
class RemoveOutputIdentities final : public Pass {
 public:
  std::string_view name() const override { return "remove_output_identities"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!node.is_root() || !node.computes({"Identity"}) || node.input_count() != 1) return false;
    const TensorRef value = node.input(0);
    const NodeRef producer = value.node();
    const bool can_take_controls =
        producer.traits().is_pure() && graph.has_one_use(value) && node.control_count() <= kMostCopiedControls;
    if (!can_be_renamed(graph, value) || (node.has_controls() && !can_take_controls)) return false;

    node.become(producer.op(), producer.inputs()).set_device(producer.device());
    for (const NodeRef& control : producer.controls()) node.add_control(control);
    for (const AttrView& attr : producer.attrs()) {
      if (attr.kind() != AttrKind::tensor && attr.key() != "_class") node.set_attr(attr.key(), attr);
    }
    if (const std::optional<Tensor> constant = graph.constant(value)) node.set_attr("value", *constant);
    graph.move_uses(value, node.output());
    graph.erase(producer);
    return true;
  }

 private:
  static bool can_be_renamed(const MutableGraph& graph, const TensorRef& value) {
    const NodeRef node = value.node();
    if (value.port() != 0 || node.is_root() || node.is_fed()) return false;
    if (!node.traits().is_pure() && node.traits().effect != OpEffect::reads && !node.computes({"Merge", "Exit"}))
      return false;
    if (node.outputs_in_use().size() != 1 || !node.waiters().empty()) return false;
    for (const AttrView& attr : node.attrs()) {
      if (attr.element_kind() == AttrKind::tensor && !(attr.key() == "value" && graph.constant(value))) return false;
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
