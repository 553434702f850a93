#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Control edges that one rewrite may hand on. Without a bound, a chain would hand on more at each link.
inline constexpr std::size_t kMostWaitsHandedOn = 16;

/// Whether a node has one of these ops and is not fed, so that it gives what its op does.
inline bool computes(const NodeRef& node, std::initializer_list<std::string_view> ops) {
  const std::string_view op = node.op();
  for (const std::string_view each : ops) {
    if (each == op) return !node.is_fed();
  }
  return false;
}

/// The distinct ids of some nodes, in order.
inline std::vector<NodeId> sorted_ids(const std::vector<NodeRef>& nodes) {
  std::vector<NodeId> ids;
  ids.reserve(nodes.size());
  for (const NodeRef& node : nodes) ids.push_back(node.id());
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

/// Has the readers of one tensor read another, which runs under the same conditions.
inline void move_readers(const MutableGraph& graph, const TensorRef& from, const TensorRef& to) {
  bool is_result = false;
  for (const Use& use : from.uses()) {
    if (use.node) use.node.set_input(use.slot, to);
    is_result = is_result || !use.node;
  }
  if (is_result) graph.replace_uses(from, to);
}

/// A pass that changes nodes in place, so that they keep their names. Where a node stops reading a tensor, these edits
/// have it wait for that tensor if that matters: a check before it still runs, and a branch still ends there.
class Simplifier : public Pass {
 public:
  void begin(const MutableGraph& graph) override { effects_.forget(graph); }

 protected:
  bool matters(const NodeRef& node) { return effects_.matters(node); }

  /// What must be waited for in place of reading these.
  std::vector<NodeRef> waits_for(const MutableGraph& graph, const std::vector<TensorRef>& dropped) {
    std::vector<NodeRef> all;
    for (const TensorRef& tensor : dropped) {
      const NodeRef producer = tensor.node();
      if (!matters(producer)) continue;
      if (producer.op() == "Const" && producer.control_count() <= kMostWaitsHandedOn) {
        for (const NodeRef& awaited : producer.controls()) all.push_back(awaited);
      } else {
        all.push_back(graph.control_for(tensor));
      }
    }
    std::vector<NodeRef> distinct;
    for (const NodeId id : sorted_ids(all)) distinct.push_back(graph.node(id));
    return distinct;
  }

  /// Gives a node another op and other inputs, and no attrs.
  void recast(const MutableGraph& graph, const NodeRef& node, std::string_view op,
              const std::vector<TensorRef>& inputs) {
    std::vector<TensorRef> dropped;
    for (const TensorRef& old : node.inputs()) {
      if (std::find(inputs.begin(), inputs.end(), old) == inputs.end()) dropped.push_back(old);
    }
    for (const NodeRef& awaited : waits_for(graph, dropped)) node.add_control(awaited);
    node.become(op, inputs);
  }

  /// For a node whose one output equals `tensor`.
  void pass_on(const MutableGraph& graph, const NodeRef& node, const TensorRef& tensor) {
    const DType dtype = base_dtype(node.output().dtype());
    recast(graph, node, "Identity", {tensor});
    node.set_attr("T", dtype);
    if (!node.is_root() && !node.has_controls() && !is_ref(tensor.dtype())) move_readers(graph, node.output(), tensor);
  }

  void make_constant(const MutableGraph& graph, const NodeRef& node, const Tensor& value) {
    recast(graph, node, "Const", {});
    node.set_attr("dtype", value.dtype()).set_attr("value", value);
  }

  /// A constant to read in place of `dropped`, in the same branch and loop.
  TensorRef constant_for(const MutableGraph& graph, const std::vector<TensorRef>& dropped, const Tensor& value,
                         const NodeRef& reader, std::string_view role) {
    const std::vector<NodeRef> awaited = waits_for(graph, dropped);
    TensorRef constant = graph.add_constant(value, std::string(reader.name()).append("/").append(role));
    constant.node().set_controls(awaited).set_device(reader.device());
    return constant;
  }

  /// Has a node read a constant at one input. One that only it reads keeps its name.
  void set_constant(const MutableGraph& graph, const NodeRef& node, std::size_t slot, const Tensor& value,
                    std::string_view role) {
    const TensorRef old = node.input(slot);
    if (computes(old.node(), {"Const"}) && graph.has_one_use(old) && !old.node().is_root()) {
      old.node().set_attr("value", value).remove_attr("_output_shapes");
    } else {
      node.set_input(slot, constant_for(graph, {old}, value, node, role));
    }
  }

 private:
  EffectFinder effects_;
};

}  // namespace tfgraph_lite::detail
