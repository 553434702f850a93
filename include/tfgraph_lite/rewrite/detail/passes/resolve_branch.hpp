#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"
#include "tfgraph_lite/rewrite/detail/passes/lowered_inputs.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Inlines the one branch that an If or a Case on a known predicate runs.
///
///     If(true, x, then_branch: f, else_branch: g)   ->   f(x), inlined
///
/// Each output still depends on the effects before the inputs that it needed, in whichever branch.
class ResolveBranch final : public Pass {
 public:
  std::string_view name() const override { return "resolve_branch"; }
  void begin(const MutableGraph& /*graph*/) override { staying_ = {}; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || !status_ || staying_.contains(node.id())) return false;
    const std::vector<Call> calls = bound_calls(node);
    if (calls.empty() || calls.front().kind != CallKind::branch) return false;
    const std::optional<std::int64_t> predicate = known_scalar(graph, node.input(0));
    const Call* taken = predicate ? taken_of(calls, *predicate) : nullptr;
    if (taken == nullptr || shares_generator(graph, node, *taken)) return false;

    const bool by_output = is_lowered(node);
    const Needed needed = by_output ? inputs_after_effects(graph, node) : Needed();
    const std::vector<Shape> shapes = shapes_attr(node, "_output_shapes");
    std::vector<NodeRef> gate = node.controls();
    gate.push_back(graph.control_for(node.input(0)));
    if (!inline_branch(graph, node, *taken, gate)) {
      staying_.insert(node.id());
      return false;
    }
    if (by_output) split_relay(graph, node, gate, needed, shapes);
    return true;
  }

  /// Why it stopped inlining, if it did. The node that it left is right all the same.
  const Status& status() const { return status_; }
  Warnings warnings() const { return inliner_ ? inliner_->warnings() : Warnings(); }

 private:
  // For each port, the inputs that it needs and that follow an effect. The control port is the first.
  using Needed = Pool<std::vector<TensorRef>>;

  // A Case runs its last branch for any index out of range.
  static const Call* taken_of(const std::vector<Call>& calls, std::int64_t predicate) {
    if (calls.front().key == "branches") {
      const auto index = static_cast<std::uint64_t>(predicate);
      return index < calls.size() ? &calls[static_cast<std::size_t>(index)] : &calls.back();
    }
    const std::string_view key = predicate != 0 ? "then_branch" : "else_branch";
    const auto found = std::find_if(calls.begin(), calls.end(), [&](const Call& call) { return call.key == key; });
    return found == calls.end() ? nullptr : &*found;
  }

  static bool shares_generator(const MutableGraph& graph, const NodeRef& node, const Call& call) {
    if (is_lowered(node) || !shared_effects(graph).in_functions(node).has(Effects::kDrawsSeeded)) return false;
    const Result<MutableGraph> body = graph.function(call.function);
    return !body || shared_effects(graph).callers().of(Handles::body(*body)).size() != 1;
  }

  static Needed inputs_after_effects(const MutableGraph& graph, const NodeRef& node) {
    const auto acts = [&](const TensorRef& input) { return input.node().follows_effect(); };
    const std::vector<TensorRef> inputs = node.inputs();
    Needed needed;
    if (std::none_of(inputs.begin() + 1, inputs.end(), acts)) return needed;
    LoweredInputs lowered;
    for (std::int32_t port = kControlPort; port < node.output_count(); ++port) {
      std::vector<TensorRef>& of_port = needed.emplace_back();
      for (const std::size_t slot : lowered.of(graph, node, port)) {
        if (slot != 0 && acts(node.input(slot))) of_port.push_back(node.input(slot));
      }
    }
    return needed;
  }

  // False, with the node as it was, if the branch cannot be inlined.
  bool inline_branch(const MutableGraph& graph, const NodeRef& node, const Call& taken,
                     const std::vector<NodeRef>& gate) {
    const std::string_view op = node.op();
    const std::vector<AttrView> attrs = node.attrs();
    const std::vector<TensorRef> inputs = node.inputs();
    const std::vector<NodeRef> controls = node.controls();
    const CallStyle style = is_lowered(node) ? CallStyle::lowered : CallStyle::whole;
    node.become("StatefulPartitionedCall", {inputs.begin() + 1, inputs.end()}).set_controls(gate);
    node.set_attr("f", renamed(taken.ref, taken.function));
    for (const AttrView& attr : attrs) {
      if (attr.key() == "Tin" || attr.key() == "Tout" || attr.key() == "_output_shapes")
        node.set_attr(attr.key(), attr);
    }
    if (!inliner_) inliner_.emplace(graph, UnclearPorts::make_do);
    status_ = inliner_->inline_whole(graph, node, style);
    if (node.traits().effect != OpEffect::calls) return true;
    node.become(op, inputs).set_controls(controls);
    for (const AttrView& attr : attrs) node.set_attr(attr.key(), attr);
    return false;
  }

  // The relay that inlining leaves needs all results and control outputs, as only a fetch of the node itself did.
  static void split_relay(const MutableGraph& graph, const NodeRef& relay, const std::vector<NodeRef>& gate,
                          const Needed& needed, const std::vector<Shape>& shapes) {
    const auto add_needed = [&](const NodeRef& node, std::int32_t port) {
      const auto place = static_cast<std::size_t>(port - kControlPort);
      if (place >= needed.size()) return;
      for (const TensorRef& input : needed[place]) node.add_control(graph.control_for(input));
    };
    const std::vector<TensorRef> results = relay.inputs();
    const std::vector<NodeRef> controls = relay.controls();
    if (relay.is_root() || (results.size() == 1 && controls.size() == 1 && !is_awaited(relay))) {
      for (std::int32_t port = relay.is_root() ? kControlPort : 0; port < static_cast<std::int32_t>(results.size());
           ++port)
        add_needed(relay, port);
      return;
    }
    relay.set_controls({}).set_inputs({});
    for (std::size_t place = 0; place < results.size(); ++place) {
      const auto port = static_cast<std::int32_t>(place);
      if (relay.output(port).uses().empty()) continue;
      const NodeRef output = graph.add(concat(relay.name(), "/output_", place), "Identity", {results[place]});
      output.set_attr("T", relay.output(port).dtype()).set_controls(gate).set_device(relay.device());
      if (shapes.size() == results.size())
        output.set_attr("_output_shapes", AttrValue::list(std::vector{shapes[place]}));
      add_needed(output, port);
      graph.replace_uses(relay.output(port), output.output());
    }
    add_needed(relay.become("NoOp").set_controls(controls), kControlPort);
  }

  std::optional<Inliner> inliner_;
  KeyTable staying_;  // The nodes whose branch cannot be inlined.
  Status status_;
};

}  // namespace tfgraph_lite::detail
