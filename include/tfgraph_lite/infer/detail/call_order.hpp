#pragma once

#include <cstddef>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/infer/detail/rule_table.hpp"
#include "tfgraph_lite/infer/options.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/model/program.hpp"

namespace tfgraph_lite::detail::inference {

/// Orders a model's bodies so that each is inferred after all that call it, and tells of which functions every call has
/// then been met.
class CallOrder {
 public:
  CallOrder(const Model& model, const InferOptions& options)
      : program_(model), options_(options), bodies_(program_.body_count()) {
    expose(program_.object_functions());
    for (BodyId id = 1; id < bodies_.size(); ++id) expose(program_.companions(id));
  }

  void add_calls(BodyId caller, const Graph& graph, const NodeKinds& kinds) {
    std::vector<bool> calls_nothing(kinds.kinds().size());
    for (const Node& node : graph.nodes()) {
      if (calls_nothing[kinds.kind_of(node.id())]) continue;
      const NodeView view = node.view();
      expose(program_.companions(view));
      const std::vector<Call> calls = program_.calls(view);
      calls_nothing[kinds.kind_of(node.id())] = calls.empty();
      for (const Call& call : calls) {
        const BodyId callee = program_.find(call.function);
        if (callee == kNoBody) continue;
        bodies_[caller].callees.push_back(callee);
        ++bodies_[callee].callers_left;
        const bool has_rule = call.key.empty() || builtin_rule(node.op()) != nullptr;
        if (!call.is_bound() || !has_rule || options_.rules.count(node.op()) != 0) bodies_[callee].is_exposed = true;
      }
    }
  }

  /// Every body. Those that a recursive function leads to come last, and are not enclosed.
  std::vector<BodyId> callers_first() {
    std::vector<BodyId> order;
    for (BodyId id = 0; id < bodies_.size(); ++id) {
      if (bodies_[id].callers_left == 0) order.push_back(id);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
      for (const BodyId callee : bodies_[order[next]].callees) {
        if (--bodies_[callee].callers_left == 0) order.push_back(callee);
      }
    }
    for (BodyId id = 0; id < bodies_.size(); ++id) {
      if (bodies_[id].callers_left != 0) order.push_back(id);
    }
    return order;
  }

  bool is_enclosed(BodyId id) const { return !bodies_[id].is_exposed && bodies_[id].callers_left == 0; }

 private:
  struct Entry {
    std::vector<BodyId> callees;
    std::size_t callers_left = 0;
    bool is_exposed = false;
  };

  void expose(const std::vector<BodyId>& functions) {
    for (const BodyId id : functions) bodies_[id].is_exposed = true;
  }

  Program program_;
  const InferOptions& options_;
  Array<Entry> bodies_;
};

}  // namespace tfgraph_lite::detail::inference
