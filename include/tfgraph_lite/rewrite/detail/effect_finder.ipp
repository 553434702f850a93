#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// The finder that passes share, and the edits that ask it, to keep each output dependent on the same effects.
namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE detail::EffectFinder& detail::shared_effects(const MutableGraph& graph) {
  Workspace& space = *Handles::body(graph).space;
  if (space.effects == nullptr) {
    graph.bodies();  // Callers are found only in bodies that are open.
    space.effects = detail::share_new<EffectFinder>();
  }
  const auto outdates = [&](const Workspace::Edit& edit) { return space.effects->is_outdated_by(space, edit); };
  if (std::any_of(space.edits.begin(), space.edits.end(), outdates)) *space.effects = EffectFinder();
  space.edits.clear();
  return *space.effects;
}

TFGRAPH_LITE_DEFINE bool NodeRef::follows_effect() const {
  return !*this || detail::shared_effects(detail::Handles::graph(*body_.get())).acts(*this);
}

TFGRAPH_LITE_DEFINE bool NodeRef::is_needed_as_control() const {
  return !*this || detail::shared_effects(detail::Handles::graph(*body_.get())).matters(*this);
}

TFGRAPH_LITE_DEFINE std::vector<NodeRef> MutableGraph::controls_for(const std::vector<TensorRef>& dropped) const {
  std::vector<NodeRef> all;
  for (const TensorRef& tensor : dropped) {
    const NodeRef producer = tensor.node();
    if (!detail::Handles::is_in(*body_.get(), tensor) || !producer.is_needed_as_control()) continue;
    if (producer.op() == "Const" && producer.control_count() <= detail::kMostCopiedControls) {
      for (const NodeRef& control : producer.controls()) all.push_back(control);
    } else {
      all.push_back(control_for(tensor));
    }
  }
  std::vector<NodeRef> distinct;
  for (const NodeId id : detail::sorted_ids(all)) distinct.push_back(node(id));
  return distinct;
}

TFGRAPH_LITE_DEFINE TensorRef MutableGraph::constant_for(const NodeRef& reader, std::string_view role,
                                                         const Tensor& value,
                                                         const std::vector<TensorRef>& dropped) const {
  const std::vector<NodeRef> controls = controls_for(dropped);
  TensorRef added = add_constant(value, detail::concat(reader.name(), '/', role));
  added.node().set_controls(controls).set_device(reader.device());
  return added;
}

TFGRAPH_LITE_DEFINE void MutableGraph::move_uses(const TensorRef& from, const TensorRef& to) const {
  bool is_result = false;
  for (const Use& use : from.uses()) {
    if (use.node) use.node.set_input(use.slot, to);
    is_result = is_result || !use.node;
  }
  if (is_result) replace_uses(from, to);
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::replace_with(std::string_view op,
                                                         const std::vector<TensorRef>& tensors) const {
  if (detail::Handles::to_edit(*this) == nullptr) return *this;
  const MutableGraph graph = detail::Handles::graph(*body_.get());
  std::vector<TensorRef> dropped;
  for (const TensorRef& old : inputs()) {
    if (std::find(tensors.begin(), tensors.end(), old) == tensors.end()) dropped.push_back(old);
  }
  const std::vector<NodeRef> needed = graph.controls_for(dropped);
  for (const NodeRef& control : needed) add_control(control);
  for (const TensorRef& tensor : tensors) {
    if (is_in_flow() && detail::is_new_constant(tensor.node()))
      tensor.node().set_controls(dropped.empty() ? graph.controls_for(inputs()) : needed);
  }
  return become(op, tensors);
}

TFGRAPH_LITE_DEFINE void NodeRef::replace_with(const TensorRef& tensor) const {
  const DType dtype = base_dtype(output().dtype());
  if (!replace_with("Identity", {tensor})) return;
  if (dtype != DType::invalid) set_attr("T", dtype);
  if (!is_root() && !is_fed() && !has_controls() && !is_ref(tensor.dtype()))
    detail::Handles::graph(*body_.get()).move_uses(output(), tensor);
}

TFGRAPH_LITE_DEFINE void NodeRef::replace_with(const Tensor& value) const {
  replace_with("Const", {}).set_attr("dtype", value.dtype()).set_attr("value", value);
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::replace_input(std::size_t slot, const TensorRef& tensor) const {
  if (!input(slot) || input(slot) == tensor) return set_input(slot, tensor);
  const NodeRef dependent = detail::is_new_constant(tensor.node()) ? tensor.node() : *this;
  for (const NodeRef& control : detail::Handles::graph(*body_.get()).controls_for({input(slot)}))
    dependent.add_control(control);
  return set_input(slot, tensor);
}

TFGRAPH_LITE_DEFINE const NodeRef& NodeRef::replace_input(std::size_t slot, const Tensor& value,
                                                          std::string_view role) const {
  if (detail::Handles::to_edit(*this) == nullptr) return *this;
  const MutableGraph graph = detail::Handles::graph(*body_.get());
  const TensorRef old = input(slot);
  if (!old.node().computes({"Const"}) || old.dtype() != value.dtype() || !graph.has_one_use(old) ||
      old.node().is_root())
    return set_input(slot, graph.constant_for(*this, role, value, {old}));
  old.node().set_attr("value", value).remove_attr("_output_shapes");
  return *this;
}

}  // namespace tfgraph_lite
