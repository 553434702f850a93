#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/reader.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite {
namespace detail {

/// Runs passes over one body.
class Worklist {
 public:
  Worklist(const MutableGraph& graph, Span<Pass* const> passes, std::vector<PassReport>& reports)
      : graph_(graph), passes_(passes), reports_(reports) {}

  /// Whether anything changed.
  Result<bool> run() {
    graph_.remove_unused();
    graph_.take_changed();
    const Overlay& body = Handles::body(graph_);
    if (const NodeId id = body.whole_order().in_cycle(); id != kNoNode)
      return fault(Errc::bad_graph, graph_.node(id), "it depends on itself");
    if (body.space->effects != nullptr) shared_effects(graph_).forget(graph_);
    for (Pass* pass : passes_) pass->begin(graph_);
    for (const NodeRef& node : graph_.sorted_nodes()) add(node);
    std::size_t changes = 0, most = kChangesPerNode * (pending_.size() + kChangesPerNode);
    for (std::size_t next = 0; next < pending_.size();) {
      note_progress(next);
      const NodeRef node = graph_.node(pending_[next++]);
      is_pending_[node.id()] = false;
      const std::size_t size = graph_.id_count();
      const bool may_be_inlined =
          node.traits().effect == OpEffect::calls || node.traits().flow == FlowRole::loop_condition;
      const Pass* pass = node ? offer(node) : nullptr;
      if (pass == nullptr) continue;
      if (may_be_inlined && size < graph_.base().skeleton().limits().max_inlined_nodes)
        most += kChangesPerNode * (std::max(graph_.id_count(), size + 1) - size - 1);
      if (++changes > most)
        return fault(Errc::too_large, node, concat("the pass ", in_quotes(pass->name()), " never stops changing it"));
      follow_changes();
    }
    graph_.remove_unused();  // Loops keep themselves in use.
    return changes != 0;
  }

 private:
  static constexpr std::size_t kChangesPerNode = 64;
  static constexpr std::size_t kFewReaders = 8;

  Error fault(Errc code, const NodeRef& node, std::string_view cause) const {
    const Error error = with_node(make_error(code, cause), Handles::body(graph_).nodes[node.id()].name);
    return graph_.name().empty() ? error : in_function(error, graph_.name());
  }

  void add(const NodeRef& node) {
    if (!node || node.is_argument()) return;
    if (node.id() >= is_pending_.size()) is_pending_.resize(graph_.id_count());
    if (!is_pending_[node.id()]) pending_.push_back(node.id());
    is_pending_[node.id()] = true;
  }

  // Gives the pass that changed it, if any did.
  const Pass* offer(const NodeRef& node) {
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      if (!passes_[index]->rewrite(graph_, node)) continue;
      ++reports_[index].changes;
      add(node);
      add_readers(node, true);
      return passes_[index];
    }
    return nullptr;
  }

  // A node that merely gained or lost one of many readers is nothing new to the others.
  void add_readers(const NodeRef& node, bool all) {
    if (!all && graph_.use_count(node) > kFewReaders) return;
    for (const TensorRef& output : node.outputs_in_use()) {
      for (const Use& use : output.uses()) add(use.node);
    }
    for (const NodeRef& dependent : node.waiters()) add(dependent);
  }

  void follow_changes() {
    for (std::vector<NodeRef> changed; !(changed = graph_.take_changed()).empty();) {
      for (const NodeRef& node : changed) {
        if (graph_.is_unused(node)) graph_.erase(node);
        add(node);
        add_readers(node, false);
      }
    }
  }

  const MutableGraph& graph_;
  Span<Pass* const> passes_;
  std::vector<PassReport>& reports_;
  std::vector<NodeId> pending_;
  std::vector<bool> is_pending_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::vector<PassReport>> run_passes(const MutableGraph& graph, Span<Pass* const> passes) {
  std::vector<PassReport> reports;
  for (const Pass* pass : passes) reports.push_back({std::string(pass->name())});
  detail::Handles::body(graph).space->effects.reset();  // It may remember effects that are gone.
  detail::KeyTable done;  // By name. A pass may give a node other functions, or take some away.
  for (std::uint32_t round = 0;; ++round) {
    const std::size_t before = done.size();
    for (const MutableGraph& body : graph.bodies()) {
      if (!done.insert(body.name())) continue;
      const Result<bool> has_changed = detail::Worklist(body, passes, reports).run();
      if (!has_changed) return has_changed.error();
      if (*has_changed && body.name().empty()) break;
    }
    if (done.size() == before) return reports;
    if (round > 2 * graph.base().skeleton().limits().max_call_depth) {
      return detail::make_error(Errc::too_deep, detail::past_limit("functions are nested too deeply", "max_call_depth",
                                                                   graph.base().skeleton().limits().max_call_depth));
    }
  }
}

}  // namespace tfgraph_lite
