#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"

namespace tfgraph_lite::detail {

/// Tells which of its inputs TensorFlow needs for one output of a node that `is_lowered`.
class LoweredInputs {
 public:
  /// The slots for an output, or with `kControlPort` for a control dependency on the node.
  std::set<std::size_t> of(const MutableGraph& graph, const NodeRef& node, std::int32_t port, std::uint32_t depth = 0) {
    const std::vector<Call> calls = bound_calls(node);
    const bool is_branch = !calls.empty() && calls.front().kind == CallKind::branch;
    std::set<std::size_t> slots = {0};  // The predicate, or the value with which each round of a loop starts.
    std::vector<std::size_t> pending = {0};
    const auto add = [&](const Call& call, std::int32_t result) {
      for (const std::size_t place : arguments_of(graph, call.function, result, depth)) {
        if (slots.insert(call.first_input + place).second) pending.push_back(call.first_input + place);
      }
    };
    for (std::size_t slot = 1; !is_branch && slot < node.input_count(); ++slot) {
      if ((port < 0 || slot == static_cast<std::size_t>(port)) && slots.insert(slot).second) pending.push_back(slot);
    }
    for (const Call& call : calls) add(call, is_branch ? port : call.kind == CallKind::loop_body ? kControlPort : 0);
    while (!is_branch && !pending.empty()) {
      const auto value = static_cast<std::int32_t>(pending.back());
      pending.pop_back();
      for (const Call& call : calls) {
        if (call.kind == CallKind::loop_body) add(call, value);
      }
    }
    return slots;
  }

 private:
  // The places of those that lead to one result, or to the control outputs.
  const std::vector<std::size_t>& arguments_of(const MutableGraph& graph, std::string_view function,
                                               std::int32_t result, std::uint32_t depth) {
    const auto [known, is_new] = arguments_.try_emplace({function, result});
    if (!is_new) return known->second;
    const Result<MutableGraph> body = graph.function(function);
    if (!body || depth > graph.base().skeleton().limits().max_call_depth) return known->second;
    std::vector<TensorRef> pending;
    const std::vector<TensorRef> results = body->results();
    if (static_cast<std::size_t>(result) < results.size()) pending.push_back(results[static_cast<std::size_t>(result)]);
    for (const NodeRef& node : result == kControlPort ? body->control_results() : std::vector<NodeRef>())
      pending.push_back(node.output(kControlPort));
    std::set<Port> seen;
    while (!pending.empty()) {
      const TensorRef tensor = std::move(pending.back());
      pending.pop_back();
      const NodeRef node = tensor.node();
      const bool by_output = is_lowered(node);
      if (!seen.insert({node.id(), by_output ? tensor.port() : 0}).second) continue;
      for (const NodeRef& control : node.controls()) pending.push_back(control.output(kControlPort));
      for (std::size_t slot = 0; !by_output && slot < node.input_count(); ++slot) pending.push_back(node.input(slot));
      for (const std::size_t slot : by_output ? of(*body, node, tensor.port(), depth + 1) : std::set<std::size_t>())
        pending.push_back(node.input(slot));
    }
    const std::vector<NodeRef> arguments = body->arguments();
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (seen.count({arguments[place].id(), 0}) != 0) known->second.push_back(place);
    }
    return known->second;
  }

  std::map<std::pair<std::string_view, std::int32_t>, std::vector<std::size_t>> arguments_;
};

}  // namespace tfgraph_lite::detail
