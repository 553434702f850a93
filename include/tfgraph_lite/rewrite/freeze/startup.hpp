#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/freeze/resources.hpp"
#include "tfgraph_lite/rewrite/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/reach.hpp"

namespace tfgraph_lite::detail::rewiring {

/// What TensorFlow's loader runs before a model is used: the restore op, then the init op.
class Startup {
 public:
  /// A node that may change a resource.
  struct Step {
    NodeId node = kNoNode;
    bool is_restoring = false;
  };

  Startup(const Draft& draft, WorkGraph& graph) : draft_(draft), model_(draft.outline()), graph_(graph) {}

  /// Inlines both ops, and notes what they do to each resource.
  Status read(Inliner& inliner) {
    const std::vector<NodeId> restores = restore_roots();
    const std::vector<NodeId> inits = init_roots();
    if (Status status = follow(restores, inliner, true); !status) return status;
    return follow(inits, inliner, false);
  }

  /// In the order in which they run.
  Span<const Step> steps_on(const std::string& key) const {
    const auto found = steps_.find(key);
    return found == steps_.end() ? Span<const Step>() : Span<const Step>(found->second);
  }

  /// Where a tensor comes from, before any node that only passes it on.
  Wire origin(const Wire& wire) const {
    const auto found = origins_.find(wire.node);
    if (found == origins_.end()) return wire;
    const auto slot = static_cast<std::size_t>(graph_[wire.node].op == "IdentityN" ? wire.port : 0);
    return slot < found->second.size() ? found->second[slot] : wire;
  }

 private:
  Status follow(const std::vector<NodeId>& roots, Inliner& inliner, bool is_restoring) {
    if (Status status = inliner.inline_among(graph_, graph_.closure(roots).ids); !status) return status;
    is_noted_.resize(graph_.size());
    for (const NodeId id : graph_.closure(roots).ids) {
      if (!is_noted_[id]) note(id, is_restoring);
      is_noted_[id] = true;
    }
    return {};
  }

  void note(NodeId id, bool is_restoring) {
    const WorkNode& node = graph_[id];
    std::vector<Wire> origins;
    for (const Wire& input : node.inputs) origins.push_back(origin(input));
    if (passes_on(node)) {
      origins_[id] = std::move(origins);
      return;
    }
    for (std::size_t slot = 0; slot < origins.size() && !only_reads(node); ++slot) {
      if (origins[slot].node == kNoNode || !is_resource(graph_[origins[slot].node])) continue;
      const WorkNode& resource = graph_[origins[slot].node];
      const bool is_ref = !resource.def->outputs.empty() && resource.def->outputs.front().is_ref;
      if ((is_ref && !takes_ref(node, slot)) || (is_variable(resource) && only_calls_readers(node))) continue;
      std::vector<Step>& steps = steps_[resource_key(resource)];
      if (steps.empty() || steps.back().node != id) steps.push_back({id, is_restoring});
    }
  }

  // Whether a node, such as an If, has functions and none of them writes to any variable.
  bool only_calls_readers(const WorkNode& node) {
    const std::vector<const FunctionView*> functions = named_functions(model_, node);
    if (functions.empty()) return false;
    if (!writers_) writers_ = find_writers();
    const auto is_writer = [&](const FunctionView* function) { return writers_->has(function->name()); };
    return std::none_of(functions.begin(), functions.end(), is_writer);
  }

  NameReach find_writers() const {
    NameReach writers;
    std::vector<std::string_view> writing_ops;
    for_each_function_link(draft_, [&](std::string_view user, std::string_view used) {
      writers.link(used, user);
      if (writes(used) && builtin_op(used) != nullptr) writing_ops.push_back(used);
    });
    for (const std::string_view op : writing_ops) writers.reach(op);
    return writers;
  }

  void add_named(std::string_view name, std::vector<NodeId>& roots) const {
    if (const Node node = model_.graph().find(parse_input(name).node)) roots.push_back(node.id());
  }

  // Adds the calls to functions that hold one of these ops.
  void add_calls_of(std::initializer_list<std::string_view> ops, std::vector<NodeId>& roots) const {
    std::map<std::string_view, bool> holds_op;
    for (const FunctionView& function : model_.functions()) {
      bool& holds = holds_op[function.name()];
      for (const NodeView& node : function.nodes()) holds |= is_one_of(node.op(), ops);
    }
    for (NodeId id = 0; id < model_.graph().node_count(); ++id) {
      if (is_call(model_, graph_[id]) && holds_op[callee_name(graph_[id])]) roots.push_back(id);
    }
  }

  // A GraphDef names no restore op, but usually still has the saver's nodes.
  std::vector<NodeId> restore_roots() const {
    std::vector<NodeId> roots;
    add_named(model_.meta_graph().saver().restore_op, roots);
    if (!roots.empty()) return roots;
    const std::vector<bool> is_restored = graph_.downstream_of(is_restore);
    for (NodeId id = 0; id < model_.graph().node_count(); ++id) {
      const bool stores = is_assignment(graph_[id]) || starts_with(graph_[id].op, "LookupTableImport");
      if (stores && is_restored[id]) roots.push_back(id);
    }
    add_calls_of({"RestoreV2"}, roots);
    return roots;
  }

  std::vector<NodeId> init_roots() const {
    std::vector<NodeId> roots;
    for (const std::string_view name : init_op_names(model_)) add_named(name, roots);
    if (!roots.empty() || model_.format() == Format::saved_model) return roots;
    add_named("init_all_tables", roots);
    if (!roots.empty()) return roots;
    const std::initializer_list<std::string_view> fillers = {"InitializeTable",
                                                             "InitializeTableV2",
                                                             "InitializeTableFromTextFile",
                                                             "InitializeTableFromTextFileV2",
                                                             "InitializeTableFromDataset",
                                                             "LookupTableImport",
                                                             "LookupTableImportV2"};
    for (const Node& node : model_.graph().nodes()) {
      if (is_one_of(node.op(), fillers)) roots.push_back(node.id());
    }
    add_calls_of(fillers, roots);
    return roots;
  }

  const Draft& draft_;
  const Model& model_;
  WorkGraph& graph_;
  std::vector<bool> is_noted_;
  std::optional<NameReach> writers_;
  std::map<NodeId, std::vector<Wire>> origins_;  // Of the inputs of each node that passes them on.
  std::map<std::string, std::vector<Step>> steps_;
};

}  // namespace tfgraph_lite::detail::rewiring
