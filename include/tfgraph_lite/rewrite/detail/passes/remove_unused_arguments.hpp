#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/callee_copies.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Narrows a branch or a loop to the values that matter.
///
///     a, unused = If(p, x, y)       ->   a = If(p, x)       where no branch needs y for a
///     a, unused = While(x, count)   ->   a = While(x)       where neither the condition nor a needs count
class RemoveUnusedArguments final : public Pass {
 public:
  /// With `may_split`, a function that other nodes need more of is copied.
  explicit RemoveUnusedArguments(bool may_split = false) : may_split_(may_split) {}

  std::string_view name() const override { return "remove_unused_arguments"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || node.output_count() < 0) return false;
    const auto may_gain = [](const CallGroup& group) { return find_gone(group).has_value(); };
    for (CallGroup& group : copies_.groups_of(graph, node, may_split_, may_gain)) {
      const Call& first = group.calls.front();
      const std::optional<Gone> gone = find_gone(group);
      const bool empties_loop = gone && first.kind != CallKind::branch && !has(gone->arguments, false);
      if (!gone || empties_loop || loses_effect(group, gone->results) || !copies_.make(group)) continue;
      for (std::size_t index = 0; index < group.calls.size(); ++index) {
        if (!group.is_first_use(index)) continue;
        if (group.calls[index].kind != CallKind::loop_condition) group.bodies[index].remove_results(gone->results);
        group.bodies[index].remove_unused();
        group.bodies[index].remove_arguments(gone->arguments);
      }
      for (const NodeRef& each : group.nodes) narrow(graph_of(each), each, first, *gone);
      return true;
    }
    return false;
  }

 private:
  struct Gone {
    std::vector<bool> results, arguments;
  };

  static bool has(const std::vector<bool>& flags, bool flag) {
    return std::find(flags.begin(), flags.end(), flag) != flags.end();
  }

  // Nothing if all must stay.
  static std::optional<Gone> find_gone(const CallGroup& group) {
    if (group.calls.front().kind == CallKind::call || group.calls.front().first_argument != 0) return {};
    const NodeRef& first = group.nodes.front();
    const bool is_loop = group.calls.front().kind != CallKind::branch;
    Gone gone{std::vector<bool>(static_cast<std::size_t>(first.output_count()), true),
              std::vector<bool>(first.input_count() - group.calls.front().first_input, true)};
    if (is_loop && (gone.results.size() != gone.arguments.size() || gone.results.empty())) return {};
    for (const NodeRef& node : group.nodes) {
      if (node.is_root()) return {};
      for (const TensorRef& used : node.outputs_in_use()) {
        if (static_cast<std::size_t>(used.port()) >= gone.results.size()) return {};
        gone.results[static_cast<std::size_t>(used.port())] = false;
      }
    }
    for (std::size_t index = 0; index < group.calls.size(); ++index) {
      const std::size_t count = group.calls[index].kind == CallKind::loop_condition ? 1 : gone.results.size();
      if (group.bodies[index].results().size() != count) return {};
      if (group.calls[index].kind == CallKind::branch)
        mark_needed(group.bodies[index], gone.results, false, gone.arguments);
    }
    if (is_loop) gone.results = gone.arguments = values_gone(group, gone.results);
    return has(gone.results, true) || has(gone.arguments, true) ? std::optional<Gone>(gone) : std::nullopt;
  }

  // Each round of a lowered loop starts from its first value, so only one that every output needs may become that.
  static std::vector<bool> values_gone(const CallGroup& group, std::vector<bool> is_gone) {
    const bool starts_with_body = group.calls.front().kind == CallKind::loop_body;
    const MutableGraph &condition = group.bodies[starts_with_body ? group.bodies.size() - 1 : 0],
                       &body = group.bodies[starts_with_body ? 0 : group.bodies.size() - 1];
    std::vector<bool> is_untested(is_gone.size(), true);
    mark_needed(condition, {false}, false, is_untested);
    for (std::size_t place = 0; place < is_gone.size(); ++place) is_gone[place] = is_gone[place] && is_untested[place];
    mark_needed(body, std::vector<bool>(is_gone), true, is_gone);
    const auto first = static_cast<std::size_t>(std::find(is_gone.begin(), is_gone.end(), false) - is_gone.begin());
    const auto lowers = [](const NodeRef& node) { return is_lowered(node); };
    if (first == 0 || first == is_gone.size() || !is_untested[first] ||
        std::none_of(group.nodes.begin(), group.nodes.end(), lowers))
      return is_gone;
    is_gone.front() = false;
    mark_needed(body, std::vector<bool>(is_gone), true, is_gone);
    return is_gone;
  }

  // The results that stay, and the control outputs.
  static std::vector<NodeRef> roots_of(const MutableGraph& body, const std::vector<bool>& is_result_gone) {
    std::vector<NodeRef> roots = body.control_results();
    const std::vector<TensorRef> results = body.results();
    for (std::size_t place = 0; place < results.size(); ++place) {
      if (!is_result_gone[place]) roots.push_back(results[place].node());
    }
    return roots;
  }

  // Clears the flag of each argument that a needed result or a side effect reads.
  static void mark_needed(const MutableGraph& body, const std::vector<bool>& is_result_gone, bool is_loop_body,
                          std::vector<bool>& is_argument_gone) {
    std::vector<NodeId> roots;
    for (const NodeRef& node : roots_of(body, is_result_gone)) roots.push_back(node.id());
    for (const NodeRef& node : body.nodes()) {
      if (node.has_side_effect()) roots.push_back(node.id());
    }
    const std::vector<TensorRef> results = body.results();
    const std::vector<NodeRef> arguments = body.arguments();
    std::vector<std::size_t> place_of(body.id_count());
    for (std::size_t place = 0; place < arguments.size(); ++place) place_of[arguments[place].id()] = place;
    Reach().add(roots, [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = body.node(id);
      for (const NodeRef& producer : producers_of(node)) next.anywhere(producer.id());
      if (!node.is_argument()) return;
      is_argument_gone[place_of[id]] = false;
      if (is_loop_body) next.anywhere(results[place_of[id]].node().id());
    });
  }

  // A node that is not lowered computes all of its results, and so does a loop for what has a control dependency on it.
  static bool loses_effect(const CallGroup& group, const std::vector<bool>& is_result_gone) {
    const bool is_loop = group.calls.front().kind != CallKind::branch;
    bool is_any_whole = false, is_any_control_source = false;
    for (const NodeRef& node : group.nodes) {
      is_any_whole = is_any_whole || !is_lowered(node);
      is_any_control_source = is_any_control_source || (is_lowered(node) && is_loop && is_awaited(node));
    }
    for (std::size_t index = 0; (is_any_whole || is_any_control_source) && index < group.calls.size(); ++index) {
      if (group.calls[index].kind == CallKind::loop_condition) continue;
      const MutableGraph& body = group.bodies[index];
      std::vector<bool> stays(body.id_count());
      for (const NodeRef& node : body.fan_in(roots_of(body, is_result_gone))) stays[node.id()] = true;
      for (const NodeRef& node : body.nodes()) {
        const bool runs_anyway = stays[node.id()] || (node.has_side_effect() && !is_any_control_source);
        if (!runs_anyway && shared_effects(body).of(node).has(Effects::kActs)) return true;
      }
    }
    return false;
  }

  template <class Value>
  static void set_remaining(const NodeRef& node, std::string_view key, const std::vector<Value>& values,
                            const std::vector<bool>& is_gone) {
    std::vector<Value> left;
    for (std::size_t place = 0; place < values.size() && values.size() == is_gone.size(); ++place) {
      if (!is_gone[place]) left.push_back(values[place]);
    }
    if (node.stated_attr(key).exists()) node.set_attr(key, AttrValue::list(left));
  }

  // A new node takes the old one's place, since its ports are numbered otherwise.
  static void narrow(const MutableGraph& graph, const NodeRef& old, const Call& call, const Gone& gone) {
    const std::string name(old.name());
    const NodeRef node = graph.add_copy(name, old).set_controls(old.controls());
    std::vector<TensorRef> inputs;
    std::vector<NodeRef> control_sources = {node};
    for (std::size_t slot = 0; slot < old.input_count(); ++slot) {
      const TensorRef input = old.input(slot);
      if (slot < call.first_input || !gone.arguments[slot - call.first_input]) {
        inputs.push_back(input);
      } else if (!is_lowered(old)) {
        if (input.node().is_needed_as_control()) node.add_control(graph.control_for(input));
      } else if (call.kind != CallKind::branch && is_awaited(old) && input.node().follows_effect()) {
        control_sources.push_back(graph.control_for(input));
      }
    }
    node.set_inputs(inputs)
        .remove_attr("_output_shapes")
        .remove_attr("_read_only_resource_inputs")
        .remove_attr("_num_original_outputs");
    set_remaining(node, "T", dtypes_attr(old, "T"), gone.arguments);
    set_remaining(node, "Tin", dtypes_attr(old, "Tin"), gone.arguments);
    set_remaining(node, "Tout", dtypes_attr(old, "Tout"), gone.results);
    set_remaining(node, "output_shapes", shapes_attr(old, "output_shapes"), gone.results);

    old.set_inputs({}).set_controls({});
    std::int32_t next_port = 0;
    for (std::size_t port = 0; port < gone.results.size(); ++port) {
      if (!gone.results[port])
        graph.replace_uses(old.output(static_cast<std::int32_t>(port)), node.output(next_port++));
    }
    graph.erase(old.set_controls(control_sources));
    node.rename(name);
  }

  bool may_split_;
  CalleeCopies copies_;
};

}  // namespace tfgraph_lite::detail
