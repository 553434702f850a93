#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/needed.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"

namespace tfgraph_lite::detail {

/// Keeps of a model's set-up what the kept nodes need. The set-up is a tree of NoOps that group initializers. One of
/// those stays if a table or variable that it, or a step before it, is given does, or if it is given none itself.
/// Where no set-up is named, as in a frozen graph, the nodes that look the part take its place.
class Initializers {
 public:
  /// Tells the walk, before it has any root, what implies each initializer.
  Initializers(const Program& program, const Model& model, Walk& kept)
      : program_(program), model_(model), kept_(kept), is_group_(model.graph().node_count()), is_state_(is_group_) {
    std::vector<NodeId> roots;
    for (const std::string_view name : init_op_names(model)) roots.push_back(model.graph().find_tensor(name).node.id());
    const bool is_guessed = roots.empty() && model.format() != Format::saved_model;
    if (is_guessed) roots.push_back(model.graph().find("init_all_tables").id());
    tree_.add(roots, [&](NodeId id, const Reach::Next& next) {
      const Node node = model.graph().node(id);
      is_group_[id] = node.op() == "NoOp" && !node.view().attr("_class").exists();
      if (!is_group_[id]) return add_initializer(node);
      for (const Edge& member : node.inputs()) next.before(member.node.id());
    });
    link_earlier_steps();
    link_unnamed(is_guessed);
    link_shared_names();
  }

  /// Once the roots are in: adds the initializers that are given no state, and those of the resources that a function
  /// finds by their shared names.
  void keep_needed() {
    for (const Node& node : stateless_) kept_.add(Edge{node, kControlPort, 0, {}});
    std::vector<bool> is_searched(program_.body_count());
    for (bool has_more = !resources_.empty(); std::exchange(has_more, false);) {
      for (const BodyId function : kept_.functions()) {
        if (is_searched[function]) continue;
        is_searched[function] = has_more = true;
        for (const NodeView& node : program_.function(function).nodes()) {
          if (const NodeId* resource = resources_.find(shared_name_of(node))) kept_.add(*resource);
        }
      }
    }
  }

  /// By id, the groups that still have a member. Their other inputs must be dropped.
  std::vector<bool> groups() const {
    std::vector<bool> has_member(is_group_.size());
    for (const NodeId id : tree_.order()) {
      for (const Edge& member : is_group_[id] ? model_.graph().node(id).inputs() : Node().inputs()) {
        if (member.node && (kept_.has(member.node.id()) || has_member[member.node.id()])) has_member[id] = true;
      }
    }
    return has_member;
  }

 private:
  static constexpr int kMostRelays = 64;

  // The nodes that make the resources that a node is given.
  Array<Node> state_given_to(const Node& node) const {
    const Result<std::vector<DType>> dtypes = model_.ops().input_dtypes(node.view());
    Array<Node> found;
    for (std::size_t slot = 0; dtypes && slot < dtypes->size(); ++slot) {
      if ((*dtypes)[slot] != DType::resource && !is_ref((*dtypes)[slot])) continue;
      Edge state = node.input(slot);
      for (int step = 0; step < kMostRelays && op_traits(state.node.op()).passes_on; ++step)
        state = state.node.input(state.node.op() == "IdentityN" ? static_cast<std::size_t>(state.port) : 0);
      if (state.node) found.push_back(state.node);
    }
    return found;
  }

  void link(const Node& state, NodeId implied) {
    kept_.imply(state.id(), implied);
    is_state_[state.id()] = true;
  }

  // Has each resource that a node is given imply `implied`. False if there is none.
  bool link_state(const Node& node, NodeId implied) {
    const Array<Node> states = state_given_to(node);
    for (const Node& state : states) link(state, implied);
    return !states.empty();
  }

  // An iterator keeps its initializer if it has just one. If `is_guessed`, any other resource but a variable or a queue
  // keeps what fills it, and each write that is run for its own sake and needs no input but a file's name. What a
  // checkpoint restores is the saver's.
  void link_unnamed(bool is_guessed) {
    const auto nodes = model_.graph().nodes();
    const auto may_need_one = [](const Node& node) {
      const OpTraits traits = op_traits(node.op());
      if (traits.effect == OpEffect::unknown) return node.inputs().size() == 0;
      return traits.effect == OpEffect::creates && traits.resource != ResourceKind::variable &&
             traits.resource != ResourceKind::queue;
    };
    if (!any_of(nodes, may_need_one)) return;
    const auto is_fill = [](const NodeView& node) { return op_traits(node.op()).effect == OpEffect::fills; };
    const auto is_restore = [](const NodeView& node) { return op_traits(node.op()).effect == OpEffect::restores; };
    const auto is_feed = [](const NodeView& node) {
      const bool is_text = node.attr("dtype").as_dtype().value_or(DType::invalid) == DType::string;
      return takes_batch(node.op()) || (op_traits(node.op()).is_placeholder && !is_text);
    };
    const Walk fillers = all_after(program_, model_.graph(), is_fill, false);
    const Walk restored = all_after(program_, model_.graph(), is_restore);
    const Walk fed = all_after(program_, model_.graph(), is_feed);
    Table<std::vector<NodeId>> starters;  // By iterator.
    for (const Node& node : nodes) {
      if (tree_.has(node.id()) || restored.has(node.id())) continue;
      const OpEffect effect = op_traits(node.op()).effect;
      const bool fills = fillers.has(node.id());
      const bool writes = (effect == OpEffect::writes || effect == OpEffect::unknown) && !fed.has(node.id());
      if ((!fills && !writes) || (effect != OpEffect::fills && is_read(node))) continue;
      for (const Node& state : state_given_to(node)) {
        const OpTraits traits = op_traits(state.op());
        if (traits.resource == ResourceKind::iterator) {
          if (fills) starters[state.id()].push_back(node.id());
        } else if (is_guessed && may_need_one(state) && (fills || state.inputs().size() == 0)) {
          link(state, node.id());
        }
      }
    }
    for (const std::size_t i : starters.keys().sorted()) {
      const auto iterator = static_cast<NodeId>(starters.keys().number(i));
      const std::vector<NodeId>& all = starters.value(i);
      if (all.size() == 1 && !is_state_[iterator]) link(model_.graph().node(iterator), all.front());
    }
  }

  // Whether a node is there for its outputs. A call has one even if its function is only run for its effect.
  bool is_read(const Node& node) const {
    return any_of(node.consumers(), [](const Edge& use) { return !use.is_control(); }) ||
           (model_.ops().output_count(node) > 0 && program_.calls(node.view()).empty());
  }

  void add_initializer(const Node& node) {
    members_.push_back(node.id());
    if (!link_state(node, node.id())) stateless_.push_back(node);
  }

  // A step that is no member of a group runs only because an initializer waits for it, so that one must stay too.
  void link_earlier_steps() {
    Reach steps;
    steps.add(members_, [&](NodeId id, const Reach::Next& next) {
      for (const Edge& input : model_.graph().node(id).inputs()) next.anywhere(input.node.id());
    });
    std::vector<NodeId> must_run(is_group_.size(), kNoNode);  // A junction for each step.
    for (const NodeId id : steps.order()) must_run[id] = kept_.add_junction();
    for (const NodeId id : members_) kept_.imply(must_run[id], id);
    for (const NodeId id : steps.order()) {
      const Node node = model_.graph().node(id);
      for (const Edge& input : node.inputs()) {
        if (input.node) kept_.imply(must_run[input.node.id()], must_run[id]);
      }
      const OpEffect effect = op_traits(node.op()).effect;
      if (!tree_.has(id) && effect != OpEffect::none && effect != OpEffect::reads) link_state(node, must_run[id]);
    }
  }

  // Nodes with one `shared_name` are one resource, which may be filled through one of them and read through another.
  void link_shared_names() {
    for (const Node& node : model_.graph().nodes()) {
      const std::string_view name = is_state_[node.id()] ? shared_name_of(node.view()) : "";
      if (is_shared(name)) kept_.imply(resources_.emplace(name, kept_.add_junction()), node.id());
    }
    if (resources_.empty()) return;
    for (const Node& node : model_.graph().nodes()) {
      if (const NodeId* resource = resources_.find(shared_name_of(node.view()))) kept_.imply(node.id(), *resource);
    }
  }

  const Program& program_;
  const Model& model_;
  Walk& kept_;
  Reach tree_;
  std::vector<bool> is_group_, is_state_;
  std::vector<NodeId> members_;
  Array<Node> stateless_;
  Table<NodeId> resources_;  // The junction for each shared name.
};

}  // namespace tfgraph_lite::detail
