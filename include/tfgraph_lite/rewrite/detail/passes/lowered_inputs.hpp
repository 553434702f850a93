#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail {

/// Tells which of its inputs TensorFlow needs for one output of a node that `is_lowered`.
class LoweredInputs {
 public:
  /// The slots for an output, or with `kControlPort` for a control dependency on the node.
  std::vector<std::size_t> of(const MutableGraph& graph, const NodeRef& node, std::int32_t port,
                              std::uint32_t depth = 0) {
    const std::vector<Call> calls = bound_calls(node);
    const bool is_branch = !calls.empty() && calls.front().kind == CallKind::branch;
    KeyTable slots;
    slots.add(std::uint64_t{0});  // The predicate, or the value with which each round of a loop starts.
    std::vector<std::size_t> pending = {0};
    const auto add = [&](const Call& call, std::int32_t result) {
      for (const std::size_t place : arguments_of(graph, call.function, result, depth)) {
        if (slots.insert(call.first_input + place)) pending.push_back(call.first_input + place);
      }
    };
    for (std::size_t slot = 1; !is_branch && slot < node.input_count(); ++slot) {
      if ((port < 0 || slot == static_cast<std::size_t>(port)) && slots.insert(slot)) pending.push_back(slot);
    }
    for (const Call& call : calls) add(call, is_branch ? port : call.kind == CallKind::loop_body ? kControlPort : 0);
    while (!is_branch && !pending.empty()) {
      const auto value = static_cast<std::int32_t>(pending.back());
      pending.pop_back();
      for (const Call& call : calls) {
        if (call.kind == CallKind::loop_body) add(call, value);
      }
    }
    std::vector<std::size_t> in_order = slots.sorted();
    for (std::size_t& slot : in_order) slot = static_cast<std::size_t>(slots.number(slot));
    return in_order;
  }

  /// By id, whether TensorFlow runs a node of the top level for its roots.
  std::vector<bool> nodes_run(const MutableGraph& graph) {
    std::vector<TensorRef> fetched;
    for (const NodeRef& node : graph.nodes()) {
      for (std::int32_t port = kControlPort; node.is_root() && port < std::max(node.output_count(), 0); ++port)
        fetched.push_back(node.output(port));
    }
    return nodes_run_for(graph, std::move(fetched), 0);
  }

 private:
  // The same in any body, for some tensors, or with `kControlPort` for control dependencies.
  std::vector<bool> nodes_run_for(const MutableGraph& body, std::vector<TensorRef> pending, std::uint32_t depth) {
    std::vector<bool> is_run(body.id_count());
    KeyTable seen;
    while (!pending.empty()) {
      const TensorRef tensor = std::move(pending.back());
      pending.pop_back();
      const NodeRef node = tensor.node();
      const bool by_output = is_lowered(node);
      if (!seen.insert(pair_key(node.id(), by_output ? static_cast<std::uint32_t>(tensor.port()) : 0))) continue;
      if (node) is_run[node.id()] = true;
      for (const NodeRef& control : node.controls()) pending.push_back(control.output(kControlPort));
      for (std::size_t slot = 0; !by_output && slot < node.input_count(); ++slot) pending.push_back(node.input(slot));
      for (const std::size_t slot : by_output ? of(body, node, tensor.port(), depth) : std::vector<std::size_t>())
        pending.push_back(node.input(slot));
    }
    return is_run;
  }

  // The places of those that lead to one result, or to the control outputs.
  const std::vector<std::size_t>& arguments_of(const MutableGraph& graph, std::string_view function,
                                               std::int32_t result, std::uint32_t depth) {
    const TableKey key(static_cast<std::uint32_t>(result), function);
    const bool is_new = !arguments_.contains(key);
    std::vector<std::size_t>& places = arguments_[key];
    if (!is_new) return places;
    const Result<MutableGraph> body = graph.function(function);
    if (!body || depth > graph.base().skeleton().limits().max_call_depth) return places;
    std::vector<TensorRef> pending;
    const std::vector<TensorRef> results = body->results();
    if (static_cast<std::size_t>(result) < results.size()) pending.push_back(results[static_cast<std::size_t>(result)]);
    for (const NodeRef& node : result == kControlPort ? body->control_results() : std::vector<NodeRef>())
      pending.push_back(node.output(kControlPort));
    const std::vector<bool> is_run = nodes_run_for(*body, std::move(pending), depth + 1);
    const std::vector<NodeRef> arguments = body->arguments();
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (is_run[arguments[place].id()]) places.push_back(place);
    }
    return places;
  }

  Table<std::vector<std::size_t>> arguments_;  // By result and function.
};

}  // namespace tfgraph_lite::detail
