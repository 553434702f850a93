#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/builder.hpp"
#include "tfgraph_lite/rewrite/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/reach.hpp"

namespace tfgraph_lite {
namespace detail::rewiring {

/// Puts each body just before its call. `graph` began as the draft's.
inline Status replace_calls(const Draft& draft, const WorkGraph& graph, GraphBuilder& builder) {
  const Graph& stored = draft.outline().graph();
  std::vector<NodeBuilder> waiting;
  for (const NodeId id : graph.closure(graph.ids()).ids) {
    const Node old = stored.node(id);
    if (old && old.op() == graph[id].op) continue;
    Result<NodeBuilder> node = build_node(draft, graph, id, Place::graph);
    if (!node) return node.error();
    waiting.push_back(*std::move(node));
    if (!old) continue;
    for (const NodeBuilder& each : waiting) builder.replace(old.view(), each);
    waiting.clear();
  }
  for (const NodeBuilder& each : waiting) builder.add(each);
  return {};
}

/// Inlines the calls in the functions that stay in use, such as the bodies of loops.
inline Status replace_functions(const Draft& draft, const WorkGraph& graph, Inliner& inliner, GraphBuilder& builder) {
  const Model& model = draft.outline();
  std::vector<const FunctionView*> pending;
  const auto add_named_in = [&](const WorkGraph& nodes) {
    for (NodeId id = 0; id < nodes.size(); ++id) add_named_functions(model, nodes[id].attrs(), pending);
  };
  std::set<const FunctionView*> seen;
  std::set<std::string_view> replaced;
  for (add_named_in(graph); !pending.empty();) {
    const FunctionView& function = *pending.back();
    pending.pop_back();
    if (!seen.insert(&function).second) continue;
    const std::size_t calls_before = inliner.call_count();
    const Result<FunctionBody> body = inliner.inlined_body(function);
    if (!body) return body.error();
    add_named_in(body->graph);
    if (inliner.call_count() == calls_before) continue;
    const Result<FunctionBuilder> built = build_function(draft, *body, [](Editor& /*other_field*/) {});
    if (!built) return built.error();
    builder.add(*built);
    replaced.insert(function.name());
  }
  for (const FunctionView& function : model.functions()) {  // A library may hold one function several times.
    if (replaced.count(function.name()) != 0) builder.remove(function);
  }
  return {};
}

/// Drops the functions that neither the graph nor the object graph reaches.
class LibrarySweeper final : NameWalker {
 public:
  explicit LibrarySweeper(const Draft& draft) : draft_(draft) {}

  Result<Draft> run() {
    for_each_function_link(draft_, [&](std::string_view user, std::string_view used) { used_.link(user, used); });
    for (const Node& node : draft_.outline().graph().nodes()) {
      for (const std::string_view name : callees_of(draft_, node.view())) used_.reach(name);
    }
    for (const std::string_view name :
         NameList::in_meta_graph(draft_, pb::MetaGraphDef::object_graph_def, NameKind::function)) {
      used_.reach(name);
    }
    const auto sweep = [&](Editor& graph) {
      while (graph.next(pb::GraphDef::library)) walk_field(graph, MessageId::graph_def);
    };
    return edit_model(draft_, sweep, [&](Editor& meta) { walk_field(meta, MessageId::meta_graph_def); });
  }

 private:
  std::optional<std::string> rename(std::string_view name, NameKind kind, MessageId /*owner*/) override {
    if (kind == NameKind::function && draft_.outline().find_function(name) != nullptr && !used_.has(name)) return {};
    return std::string(name);
  }

  const Draft& draft_;
  NameReach used_;
};

inline Result<Draft> inline_all(const Draft& draft) {
  WorkGraph graph(draft.outline().graph(), draft.outline().ops());
  Inliner inliner(draft);
  GraphBuilder builder(draft);
  Status status = inliner.inline_among(graph, graph.ids());
  if (status) status = replace_calls(draft, graph, builder);
  if (status) status = replace_functions(draft, graph, inliner, builder);
  if (!status) return status.error();
  if (inliner.call_count() == 0) return draft;
  const Result<Draft> inlined = builder.finish();
  return inlined ? LibrarySweeper(*inlined).run() : inlined;
}

}  // namespace detail::rewiring

/// Replaces each call, in the graph and in its loops and branches, with the function's body, named `call/node`. Every
/// tensor keeps its name, and functions that are no longer used go. Recursion and growth past `Limits` are refused.
inline Result<Draft> inline_calls(const Draft& draft) {
  Result<Draft> inlined = detail::rewiring::inline_all(draft);
  return inlined ? inlined : with_path(inlined.error(), draft.outline().path());
}

}  // namespace tfgraph_lite
