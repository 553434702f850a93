#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/value_flow.hpp"
#include "tfgraph_lite/rewrite/detail/passes/pass_constants_in.hpp"
#include "tfgraph_lite/rewrite/detail/passes/remove_unused_arguments.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_branch.hpp"
#include "tfgraph_lite/rewrite/detail/passes/resolve_switch.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

// Rids a graph of the writes to its variables: those in dead branches, and those that no output depends on.
namespace tfgraph_lite::detail {

/// Each gives whether anything changed.
inline Result<bool> run_to_rest(const MutableGraph& graph, Span<Pass* const> passes) {
  bool has_changed = false;
  for (std::uint32_t round = 0; round <= limits_of(graph).max_call_depth; ++round) {
    const Result<std::vector<PassReport>> reports = run_passes(graph, passes);
    if (!reports) return reports.error();
    if (std::all_of(reports->begin(), reports->end(), [](const PassReport& report) { return report.changes == 0; }))
      break;
    has_changed = true;
  }
  return has_changed;
}

inline Result<bool> remove_dead_branches(const MutableGraph& graph, Warnings& warnings) {
  const auto may_branch = [](const OpTraits& op) {
    return op.flow == FlowRole::branch || op.effect == OpEffect::calls;
  };
  const std::vector<NodeRef> nodes = may_have_op(graph, may_branch) ? graph.nodes() : std::vector<NodeRef>();
  if (std::none_of(nodes.begin(), nodes.end(), [&](const NodeRef& node) { return may_branch(node.traits()); }))
    return false;
  ResolveSwitch switches;
  ResolveBranch branches;
  PassConstantsIn constants(true);
  Pass* const passes[] = {&switches, &branches, &constants};
  Result<bool> has_changed = run_to_rest(graph, passes);
  if (has_changed && !branches.status()) return branches.status().error();
  warnings = branches.warnings();
  return has_changed;
}

/// Removes what is only waited for to no effect, or given to a function that does not read it.
inline Status remove_unread(const MutableGraph& graph) {
  for (std::uint32_t round = 0; round <= limits_of(graph).max_call_depth; ++round) {
    EffectFinder effects;
    for (const MutableGraph& body : graph.bodies()) drop_idle_controls(body, effects);
    RemoveUnusedArguments arguments(round == 0);
    Pass* const passes[] = {&arguments};
    const Result<bool> has_changed = run_to_rest(graph, passes);
    if (!has_changed || !*has_changed) return has_changed ? Status() : has_changed.error();
  }
  return {};
}

class Writes {
 public:
  Writes(const MutableGraph& graph, const Boundary& boundary, const Obstacles& obstacles)
      : graph_(graph), boundary_(boundary), obstacles_(obstacles) {}

  /// A variable that is written has no known value, so at first it decides no branch. It then may, if its writes are
  /// gone, or could go by that: a saved flag often guards the step that set it.
  Status remove_dead() {
    for (std::size_t index = 0; index < obstacles_.size(); ++index) set_known(obstacles_.value(index), false);
    Result<bool> has_changed = remove_dead_branches(graph_, warnings_);
    if (!has_changed || obstacles_.empty()) return has_changed ? Status() : has_changed.error();

    const std::vector<Write> writes = find();
    const bool must_go = is_any_read(writes);
    for (std::size_t index = 0; index < obstacles_.size(); ++index) set_known(obstacles_.value(index), true);
    for (const Write& write : writes) {
      if (!must_go || (graph_of(write.node).name().empty() && !write.node.is_in_flow()))
        set_known(*write.obstacle, false);
    }
    has_changed = remove_dead_branches(graph_, warnings_);
    has_trusted_values_ = has_changed && *has_changed;
    return has_changed ? Status() : has_changed.error();
  }

  /// A write can go if only unused results lead to it or, without it, nothing needs its variable. Any other is refused.
  Status remove_idle() {
    std::vector<Write> writes = find();
    if (is_any_pruned(writes)) {
      if (Status status = remove_unread(graph_); !status) return status;
      writes = find();
    }
    if (writes.empty()) return {};
    const std::vector<NodeRef> targets = boundary_.targets();
    std::vector<bool> is_asked_for(graph_.id_count());
    for (const NodeRef& node : graph_.fan_in(targets)) is_asked_for[node.id()] = true;
    Status status;
    for (const Write& write : writes) {
      const auto& [node, obstacle, error] = write;
      const MutableGraph body = graph_of(node);
      const NodeRef& variable = obstacle->variable->node;
      const bool is_wanted = body.name().empty() ? is_asked_for[node.id()] : !targets.empty();
      const bool may_have_decided = has_trusted_values_ && !variable.is_fed();
      if (!obstacle->is_only_write || !variable || may_have_decided || is_wanted || !node.outputs_in_use().empty()) {
        refuse(write, status);
        continue;
      }
      for (const TensorRef& input : node.inputs()) {
        if (!is_variable(input.node())) node.add_control(body.control_for(input));
      }
      node.become("NoOp");
    }
    if (status) status = remove_unread(graph_);
    if (!status) return status;
    KeyTable names;
    for (const Write& write : writes) {
      const FrozenVariable& variable = *write.obstacle->variable;
      if (variable.node) refuse(write, status);
      if (!names.insert(variable.name)) continue;
      warnings_.push_back(
          concat("the write to ", in_quotes(variable.name), " is left out, since no output depends on that variable"));
    }
    return status;
  }

  bool has_refused() const { return has_refused_; }
  /// The variables whose writes it refused.
  const std::vector<std::string>& written() const { return written_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  struct Write {
    NodeRef node;
    const VariableObstacle* obstacle;
    Error error;
  };

  static void set_known(const VariableObstacle& obstacle, bool is_known) {
    const NodeRef& node = obstacle.variable->node;
    if (node) Handles::body(node)->nodes[node.id()].is_fed = !is_known;
  }

  std::vector<Write> find() const {
    std::vector<Write> writes;
    for (const MutableGraph& body : obstacles_.empty() ? std::vector<MutableGraph>() : graph_.bodies()) {
      for (const NodeRef& node : body.sorted_nodes()) {
        for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
          if (const VariableObstacle* obstacle = obstacle_given(node.input(slot).node(), obstacles_))
            writes.push_back({node, obstacle, obstacle->error(node)});
        }
      }
    }
    return writes;
  }

  // Whether only an unused result of a branch or loop leads to some write, so that TensorFlow never runs it.
  bool is_any_pruned(const std::vector<Write>& writes) const {
    if (writes.empty()) return false;
    const std::vector<bool> is_run = LoweredInputs().nodes_run(graph_);
    return std::any_of(writes.begin(), writes.end(), [&](const Write& write) {
      return graph_of(write.node).name().empty() && !is_run[write.node.id()];
    });
  }

  // Whether an output, a check or the like may read one of their variables, so that not all of them are idle.
  bool is_any_read(const std::vector<Write>& writes) const {
    if (writes.empty()) return false;
    EffectFinder effects;
    std::vector<NodeId> roots;
    for (const NodeRef& node : graph_.nodes()) {
      if (node.is_root() || node.is_in_flow() ||
          effects.of(node).has(Effects::kActs & ~unsigned{Effects::kWritesState}))
        roots.push_back(node.id());
    }
    Reach read;
    read.add(roots, [&](NodeId id, const Reach::Next& next) {
      for (const TensorRef& input : graph_.node(id).inputs()) next.anywhere(input.node().id());
    });
    return std::any_of(writes.begin(), writes.end(), [&](const Write& write) {
      const NodeRef& variable = write.obstacle->variable->node;
      return !write.obstacle->is_only_write || !variable || read.has(variable.id());
    });
  }

  // The first error stays.
  void refuse(const Write& write, Status& status) {
    if (!std::exchange(has_refused_, true)) status = write.error;
    if (write.obstacle->is_only_write || write.node.traits().changes_resource())
      written_.push_back(write.obstacle->variable->name);
  }

  MutableGraph graph_;
  const Boundary& boundary_;
  const Obstacles& obstacles_;
  bool has_trusted_values_ = false, has_refused_ = false;
  std::vector<std::string> written_;
  Warnings warnings_;
};

}  // namespace tfgraph_lite::detail
