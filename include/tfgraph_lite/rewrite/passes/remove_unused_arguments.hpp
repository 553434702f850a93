#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/reach.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"
#include "tfgraph_lite/rewrite/passes/callee_copies.hpp"

namespace tfgraph_lite::detail {

/// Narrows a branch or a loop to the values that matter.
///
///     a, unused = If(p, x, y)       ->   a = If(p, x)       where no branch needs y for a
///     a, unused = While(x, count)   ->   a = While(x)       where neither the condition nor a needs count
class RemoveUnusedArguments final : public Pass {
 public:
  std::string_view name() const override { return "remove_unused_arguments"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || node.is_root() || node.output_count() < 0) return false;
    const std::vector<Call> calls = bound_calls(node);
    if (calls.empty() || calls.front().kind == CallKind::call || calls.front().first_argument != 0) return false;
    std::vector<MutableGraph> bodies = CalleeCopies::open(graph, node, calls);
    if (bodies.empty()) return false;
    const bool is_loop = calls.front().kind != CallKind::branch;
    std::vector<bool> is_result_gone(static_cast<std::size_t>(node.output_count()), true);
    for (const TensorRef& used : node.outputs_in_use()) {
      if (static_cast<std::size_t>(used.port()) >= is_result_gone.size()) return false;
      is_result_gone[static_cast<std::size_t>(used.port())] = false;
    }
    std::vector<bool> is_argument_gone(node.input_count() - calls.front().first_input, true);
    if (!find_needed(calls, bodies, is_result_gone, is_argument_gone)) return false;
    if (is_loop) is_result_gone = is_argument_gone;
    const auto count_gone = [](const std::vector<bool>& flags) {
      return static_cast<std::size_t>(std::count(flags.begin(), flags.end(), true));
    };
    if (count_gone(is_result_gone) + count_gone(is_argument_gone) == 0) return false;
    if (is_loop && count_gone(is_argument_gone) == is_argument_gone.size()) return false;
    if (!copies_.make(node, calls, bodies)) return false;

    for (std::size_t index = 0; index < calls.size(); ++index) {
      if (calls[index].kind != CallKind::loop_condition) bodies[index].remove_results(is_result_gone);
      bodies[index].remove_unused();
      bodies[index].remove_arguments(is_argument_gone);
    }
    narrow(graph, node, calls.front().first_input, is_argument_gone, is_result_gone);
    return true;
  }

 private:
  // Clears the flag of each argument that a needed result or an effect reads. False if the functions do not fit.
  static bool find_needed(const std::vector<Call>& calls, const std::vector<MutableGraph>& bodies,
                          const std::vector<bool>& is_result_gone, std::vector<bool>& is_argument_gone) {
    if (calls.front().kind != CallKind::branch && is_argument_gone.size() != is_result_gone.size()) return false;
    if (calls.front().kind != CallKind::branch) is_argument_gone = is_result_gone;
    for (const CallKind kind : {CallKind::branch, CallKind::loop_condition, CallKind::loop_body}) {
      for (std::size_t index = 0; index < calls.size(); ++index) {
        if (calls[index].kind != kind) continue;
        const std::vector<bool> is_gone = kind == CallKind::branch      ? is_result_gone
                                          : kind == CallKind::loop_body ? is_argument_gone
                                                                        : std::vector<bool>(1);
        if (bodies[index].results().size() != is_gone.size()) return false;
        mark_needed(bodies[index], is_gone, kind == CallKind::loop_body, is_argument_gone);
      }
    }
    return true;
  }

  static void mark_needed(const MutableGraph& body, const std::vector<bool>& is_result_gone, bool is_loop_body,
                          std::vector<bool>& is_argument_gone) {
    const std::vector<TensorRef> results = body.results();
    std::vector<NodeId> roots;
    for (std::size_t place = 0; place < results.size(); ++place) {
      if (!is_result_gone[place]) roots.push_back(results[place].node().id());
    }
    for (const NodeRef& node : body.control_results()) roots.push_back(node.id());
    for (const NodeRef& node : body.nodes()) {
      if (node.has_side_effect()) roots.push_back(node.id());
    }
    const std::vector<NodeRef> arguments = body.arguments();
    std::vector<std::size_t> place_of(body.id_count());
    for (std::size_t place = 0; place < arguments.size(); ++place) place_of[arguments[place].id()] = place;
    Reach().add(roots, [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = body.node(id);
      for (const TensorRef& input : node.inputs()) next.anywhere(input.node().id());
      for (const NodeRef& control : node.controls()) next.anywhere(control.id());
      if (!node.is_argument()) return;
      is_argument_gone[place_of[id]] = false;
      if (is_loop_body) next.anywhere(results[place_of[id]].node().id());
    });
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
  static void narrow(const MutableGraph& graph, const NodeRef& old, std::size_t first_input,
                     const std::vector<bool>& is_argument_gone, const std::vector<bool>& is_result_gone) {
    const std::string name(old.name());
    const NodeRef node = graph.add_copy(name, old).set_controls(old.controls());
    std::vector<TensorRef> inputs;
    for (std::size_t slot = 0; slot < old.input_count(); ++slot) {
      if (slot < first_input || !is_argument_gone[slot - first_input]) {
        inputs.push_back(old.input(slot));
      } else if (!old.input(slot).node().is_argument()) {
        node.add_control(graph.control_for(old.input(slot)));
      }
    }
    node.set_inputs(inputs)
        .remove_attr("_output_shapes")
        .remove_attr("_read_only_resource_inputs")
        .remove_attr("_num_original_outputs");
    set_remaining(node, "T", dtypes_attr(old, "T"), is_argument_gone);
    set_remaining(node, "Tin", dtypes_attr(old, "Tin"), is_argument_gone);
    set_remaining(node, "Tout", dtypes_attr(old, "Tout"), is_result_gone);
    set_remaining(node, "output_shapes", shapes_attr(old, "output_shapes"), is_result_gone);

    old.set_inputs({}).set_controls({});
    std::int32_t next_port = 0;
    for (std::size_t port = 0; port < is_result_gone.size(); ++port) {
      if (!is_result_gone[port])
        graph.replace_uses(old.output(static_cast<std::int32_t>(port)), node.output(next_port++));
    }
    graph.erase(old.set_controls({node}));
    node.rename(name);
  }

  CalleeCopies copies_;
};

}  // namespace tfgraph_lite::detail
