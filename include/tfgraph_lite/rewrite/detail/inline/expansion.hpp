#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"

namespace tfgraph_lite::detail {

/// How TensorFlow runs a function.
enum class CallStyle : std::uint8_t {
  partitioned,  ///< Once all inputs are there, it runs what the results and control outputs need.
  whole,        ///< The same, and every stateful node.
  lowered,      ///< It is pruned with the graph around it, so it needs only the inputs that it reads.
};

/// What a call of a function runs.
struct CalledNodes {
  std::vector<NodeRef> needed;   ///< Each after its producers, without the arguments.
  std::vector<NodeRef> effects;  ///< What the call waits for besides its results,
  std::vector<NodeRef> guarded;  ///< and what it waits for though a branch of the body may skip it.
  NodeRef in_loop;               ///< One of those that nothing outside its loop can wait for.

  /// TensorFlow inlines a PartitionedCall, and so runs only what its results and control outputs need. Any other call
  /// runs every stateful node.
  CalledNodes(const MutableGraph& callee, bool runs_unlisted) {
    std::vector<NodeRef> roots = callee.control_results();
    const std::size_t listed = roots.size();
    std::vector<NodeRef> results;
    for (const TensorRef& result : callee.results()) results.push_back(result.node());
    if (runs_unlisted) add_unlisted(callee, results, roots);
    const std::vector<NodeRef> awaited = roots;
    roots.insert(roots.end(), results.begin(), results.end());
    needed = callee.fan_in(roots);
    const Frames frames = frames_of(needed);
    for (std::size_t place = 0; place < awaited.size(); ++place) {
      const NodeId id = awaited[place].id();
      if (frames.is_in_loop(id)) in_loop = awaited[place];
      (frames.always_runs(id) && (place < listed || !awaited[place].is_in_flow()) ? effects : guarded)
          .push_back(awaited[place]);
    }
  }

 private:
  static void add_unlisted(const MutableGraph& callee, const std::vector<NodeRef>& results,
                           std::vector<NodeRef>& effects) {
    std::vector<bool> is_awaited(callee.id_count());
    for (const NodeRef& node : callee.fan_in(effects)) is_awaited[node.id()] = true;
    for (const NodeRef& node : callee.fan_in(results)) {  // A reader of one result of several need not wait for it.
      if (results.size() == 1 || node.is_in_flow()) is_awaited[node.id()] = true;
    }
    for (const NodeRef& node : callee.nodes()) {
      if (node.has_side_effect() && !is_awaited[node.id()]) effects.push_back(node);
    }
  }
};

/// The `node:output:index` by which a function reads a tensor whose port no definition gives.
inline InputName spelled_output(const TensorRef& tensor) {
  return parse_function_input(Handles::body(tensor.node())->space->spelling_of(tensor.port()));
}

/// Whether it is known which ports a function reads from a node. Where the op has no definition, that takes one named
/// output with as many tensors as the node records shapes for: it is then the only output, and an index is a port.
inline bool has_known_ports(const NodeRef& node) {
  std::string_view output;
  std::size_t count = 0;
  for (const TensorRef& used : node.outputs_in_use()) {
    if (used.port() >= 0) continue;
    const InputName parts = spelled_output(used);
    if (count != 0 && parts.argument != output) return false;
    output = parts.argument;
    count = std::max(count, static_cast<std::size_t>(parts.port) + 1);
  }
  return count == 0 || (node.output_count() < 0 && shapes_attr(node, "_output_shapes").size() == count);
}

/// Inlines one call, but not the calls inside it. The body's nodes are added under a prefix, and the call stays as a
/// relay of their results, so that no edge out of it changes.
class CallExpansion {
 public:
  /// With `numbers_ports`, every node of the body must pass `has_known_ports`.
  CallExpansion(const MutableGraph& graph, const NodeRef& call, const MutableGraph& callee, std::string prefix,
                bool numbers_ports, CallStyle style)
      : graph_(graph),
        call_(call),
        callee_(callee),
        prefix_(std::move(prefix)),
        numbers_ports_(numbers_ports),
        is_lowered_(style == CallStyle::lowered),
        copies_(callee.id_count()),
        is_read_(callee.id_count()) {}

  /// Gives the copies.
  std::vector<NodeRef> run(const CalledNodes& called, EffectFinder& effects) {
    connect_inputs();
    std::vector<NodeRef> added;
    for (const NodeRef& node : called.needed) {
      added.push_back(graph_.add_copy(concat(prefix_, node.name()), node));
      copies_[node.id()] = added.back().output();
    }
    for (std::size_t place = 0; place < added.size(); ++place) adapt(called.needed[place], added[place]);
    connect_outputs(called, effects);
    return added;
  }

 private:
  // The body starts at a gate that waits for the call's control inputs. After a Switch or an Enter it waits for the
  // data too, which puts the body's constants in the call's branch and frame.
  void connect_inputs() {
    std::vector<NodeRef> awaited = call_.controls();
    const std::vector<NodeRef> arguments = callee_.arguments();
    for (std::size_t slot = 0; slot < arguments.size(); ++slot) {
      TensorRef& given = copies_[arguments[slot].id()] = call_.input(slot);
      if (!call_.is_in_flow() || is_lowered_) continue;
      awaited.push_back(graph_.add(concat(prefix_, "input_", slot), "Identity", {given}));
      given = awaited.back().set_attr("T", arguments[slot].output().dtype()).output();
    }
    if (!awaited.empty()) gate_ = graph_.add(prefix_ + "inputs", "NoOp").set_controls(awaited);
  }

  TensorRef moved(const TensorRef& tensor) {
    is_read_[tensor.node().id()] = true;
    const TensorRef& copy = copies_[tensor.node().id()];
    if (tensor.node().is_argument()) return copy;
    return copy.node().output(tensor.port() < 0 && numbers_ports_ ? spelled_output(tensor).port : tensor.port());
  }

  void adapt(const NodeRef& original, const NodeRef& copy) {
    bool starts_body = true;
    std::vector<TensorRef> inputs = original.inputs();
    for (TensorRef& input : inputs) {
      starts_body = starts_body && input.node().is_argument();
      input = moved(input);
    }
    copy.set_inputs(inputs);
    for (const NodeRef& control : original.controls()) {
      starts_body = starts_body && control.is_argument();
      copy.add_control(control.is_argument() ? graph_.control_for(moved(control.output()))
                                             : copies_[control.id()].node());
    }
    if (starts_body && gate_) copy.add_control(gate_);
    if (copy.device().empty()) copy.set_device(call_.device());
    if (copy.traits().flow == FlowRole::enter)
      copy.set_attr("frame_name", concat(prefix_, text_attr(copy, "frame_name")));
    move_colocation(original, copy);
  }

  void move_colocation(const NodeRef& original, const NodeRef& copy) const {
    const Overlay& body = Handles::body(callee_);
    const auto leaders = body.colocations.find(original.id());
    if (leaders == body.colocations.end()) return;
    std::vector<std::string> groups;
    for (const NodeId id : leaders->second) {
      if (body.has(id) && !body.nodes[id].is_argument && copies_[id])
        groups.push_back(concat(kColocationPrefix, copies_[id].node().name()));
    }
    if (!groups.empty()) copy.set_attr("_class", AttrValue::list(groups));
  }

  std::vector<DType> result_dtypes() const {
    const Overlay& body = Handles::body(callee_);
    const Repeated<ArgumentView> outputs = body.function.outputs();
    const std::vector<ArgumentView> stored(outputs.begin(), outputs.end());
    std::vector<DType> dtypes;
    for (const Parameter& result : body.results)
      dtypes.push_back(result.type ? result.type->dtype : stored[result.stored_index].dtype());
    return dtypes;
  }

  void connect_outputs(const CalledNodes& called, EffectFinder& effects) {
    std::vector<TensorRef> results = callee_.results();
    for (TensorRef& result : results) result = moved(result);
    std::vector<NodeRef> awaited, guarded;
    for (const NodeRef& effect : called.effects) awaited.push_back(copies_[effect.id()].node());
    for (const NodeRef& effect : called.guarded) guarded.push_back(copies_[effect.id()].node());
    if (!guarded.empty()) awaited.push_back(graph_.add(prefix_ + "effects", "ControlTrigger").set_controls(guarded));
    if (gate_) awaited.push_back(gate_);
    for (const NodeRef& argument : is_lowered_ || call_.is_in_flow() ? std::vector<NodeRef>() : callee_.arguments()) {
      const TensorRef& given = copies_[argument.id()];
      if (!is_read_[argument.id()] && effects.acts(given.node())) awaited.push_back(graph_.control_for(given));
    }
    const AttrView shapes = call_.stated_attr("_output_shapes");
    become_relay(call_, results, result_dtypes());
    call_.set_controls(awaited);
    if (shapes.exists()) call_.set_attr("_output_shapes", shapes);
  }

  const MutableGraph& graph_;
  const NodeRef& call_;
  const MutableGraph& callee_;
  std::string prefix_;
  bool numbers_ports_, is_lowered_;
  std::vector<TensorRef> copies_;  // For each node of the body its copy, and for each argument its tensor.
  std::vector<bool> is_read_;
  NodeRef gate_;
};

}  // namespace tfgraph_lite::detail
