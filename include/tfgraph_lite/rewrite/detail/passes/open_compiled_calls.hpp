#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/inline/compiled.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/needs_xla.hpp"
#include "tfgraph_lite/rewrite/detail/passes/strip_checks.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Inlines a call that XLA must compile, if TensorFlow's own kernels give the same results.
///
///     StatefulPartitionedCall(x, f, _XlaMustCompile)   ->   f(x), inlined
///
/// XLA passes over checks, so they go.
class OpenCompiledCalls final : public Pass {
 public:
  std::string_view name() const override { return "open_compiled_calls"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!may_call(node.traits()) || has_failed_ || !must_compile(node)) return false;
    const std::vector<Call> calls = node.calls();
    if (calls.size() != 1 || calls[0].kind != CallKind::call) return false;
    if (!calls[0].key.empty() && !is_partitioned_call_op(node.op())) return false;
    if (!obstacle(graph, node).empty() || !drop_checks(graph, node, 0)) return false;
    if (!inliner_) inliner_.emplace(graph, UnclearPorts::make_do);
    has_failed_ = !inliner_->inline_whole(graph, node.remove_attr("_XlaMustCompile"), CallStyle::partitioned);
    if (!may_call(node.traits())) return true;
    node.set_attr("_XlaMustCompile", true);
    return false;
  }

  /// An op that needs XLA, in a node's functions or in those that they run. Empty if there is none.
  static std::string_view obstacle(const MutableGraph& graph, const NodeRef& node) {
    std::vector<NodeRef> callers = {node};
    KeyTable seen;
    for (std::size_t next = 0; next < callers.size();) {
      const NodeRef caller = callers[next++];
      for (const Call& call : caller.calls()) {
        const Result<MutableGraph> body = graph.function(call.function);
        if (!body || !call.is_bound()) return caller.op();
        for (const NodeRef& each : seen.insert(body->name()) ? body->nodes() : std::vector<NodeRef>()) {
          const bool is_caller = !each.calls().empty();
          if (each.op().find("Xla") != std::string_view::npos || (!is_caller && xla::is_needed_for(*body, each)))
            return each.op();
          if (is_caller) callers.push_back(each);
        }
      }
    }
    return {};
  }

 private:
  // Has a node run copies of its functions that check nothing, since other callers may share the originals.
  bool drop_checks(const MutableGraph& graph, const NodeRef& node, std::size_t depth) {
    if (!shared_effects(graph).in_functions(node).has(Effects::kChecks)) return true;
    const std::vector<Call> calls = node.calls();
    if (depth > limits_of(graph).max_call_depth || calls[0].key.empty()) return false;
    std::vector<std::string_view> names;
    for (const Call& call : calls) {
      std::string_view& unchecked = unchecked_[std::string(call.function)];
      if (unchecked.empty()) {
        const Result<MutableGraph> copy = graph.copy_function(call.function, call.function);
        if (!copy) return false;
        for (const NodeRef& each : copy->nodes()) {
          if (!StripChecks::strip(each) && !drop_checks(graph, each, depth + 1)) return false;
        }
        unchecked = copy->name();
      }
      names.push_back(unchecked);
    }
    redirect_calls(node, calls, names);
    return true;
  }

  std::optional<Inliner> inliner_;
  Table<std::string_view> unchecked_;  // By function, its copy.
  bool has_failed_ = false;
};

}  // namespace tfgraph_lite::detail
