#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/variables.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"

namespace tfgraph_lite::detail {

/// The nodes that start an iterator, or put something in a queue.
inline std::vector<NodeRef> fillers_of(const NodeRef& node) {
  std::vector<NodeRef> fillers;
  for (const Use& use : node.output().uses()) {
    const bool fills = node.traits().resource == ResourceKind::iterator
                           ? use.node.traits().effect == OpEffect::fills
                           : use.node.traits().changes_resource() && use.node.output_count() == 0;
    if (fills) fillers.push_back(use.node);
  }
  return fillers;
}

/// The part of a cut graph that the user will run, with its calls inlined.
struct Served {
  Reach nodes;
  /// The only initializer of each iterator that the loader does not start. The user runs it, and may feed it.
  KeyTable starters;

  Status find(const MutableGraph& graph, const std::vector<NodeRef>& roots, const LoadedState& state,
              Inliner& inliner) {
    if (Status status = add(graph, roots, inliner); !status) return status;
    if (!may_have_op(graph, [](const OpTraits& op) { return op.resource == ResourceKind::iterator; })) return {};
    const Draft& base = graph.base();
    for (std::size_t next = 0; next < nodes.order().size();) {
      const NodeRef node = graph.node(nodes.order()[next++]);
      if (node.traits().resource != ResourceKind::iterator || node.traits().is_anonymous) continue;
      const Node stored = base.skeleton().graph().node(node.id());
      const LoadedResource* loaded = state.resources.find(resource_key(node, stored ? stored.name() : node.name()));
      const std::vector<NodeRef> fillers = fillers_of(node);
      if ((loaded != nullptr && !loaded->steps.empty()) || fillers.size() != 1 || nodes.has(fillers[0].id())) continue;
      starters.add(fillers[0].id());
      if (Status status = add(graph, fillers, inliner); !status) return status;
    }
    return {};
  }

 private:
  Status add(const MutableGraph& graph, const std::vector<NodeRef>& roots, Inliner& inliner) {
    Status status = may_have_op(graph, may_call) ? inliner.inline_among(graph, graph.fan_in(roots)) : Status();
    nodes.add(ids_of(roots), [&](NodeId id, const Reach::Next& next) { lead_to_producers(graph.node(id), next); });
    return status;
  }
};

/// Gives a graph the state that loading would. Each variable that it needs becomes its value, and each other resource
/// gets initializers that repeat the steps which filled it.
class GiveState {
 public:
  GiveState(const Model& model, const MutableGraph& graph, const Boundary& boundary, const Served& served,
            const LoadedState& state, SavedValues& saved, Warnings& warnings)
      : graph_(graph),
        served_(served),
        state_(state),
        warnings_(warnings),
        replay_(model, graph, boundary, state, saved, served.nodes),
        variables_(graph, boundary, state, saved, replay_, lacks_, warnings) {}

  /// Supplies all that the roots depend on, and makes roots of the initializers.
  Status run(const std::vector<NodeRef>& roots) {
    for (const StepId step : state_.unexplained) add_step(step);
    Status status;
    std::size_t walked = 0;
    Reach(graph_.id_count()).add(ids_of(roots), [&](NodeId id, const Reach::Next& next) {
      const NodeRef node = graph_.node(id);
      if (status) status = supply(node);
      if (status) status = replay_.status();
      if (!status) return;
      for (std::size_t slot = 0; slot < node.input_count(); ++slot) next.before(node.input(slot).node().id());
      for (const NodeRef& control : node.controls()) next.before(control.id());
      for (; walked < initializers_.size(); ++walked) next.anywhere(initializers_[walked].id());
    });
    if (!status) return status;
    replay_.settle(roots);
    order_steps();
    return check_draws();
  }

  FrozenVariables& variables() { return variables_; }
  const std::vector<NodeRef>& initializers() const { return initializers_; }
  /// The variables whose values could not be had, and the queues and iterators that lost their sources.
  const std::vector<Lack>& lacks() const { return lacks_; }

 private:
  bool is_served(const NodeRef& node) const { return served_.nodes.has(node.id()); }

  Status supply(const NodeRef& node) {
    replay_.connect(node);
    if (is_variable(node)) return variables_.freeze(node);
    Status status = may_create(node) ? supply_resource(node) : Status();
    for (const NodeView& inner : resources_named_in(node, effects_)) {  // A function finds a table by its shared name.
      if (status) status = add_steps(resource_key(inner, inner.name()));
    }
    return status;
  }

  Status supply_resource(const NodeRef& node) {
    const std::string key = resource_key(node, replay_.stored_name(node));
    const LoadedResource* loaded = state_.resources.find(key);
    const OpTraits traits = node.traits();
    if (loaded == nullptr || loaded->steps.empty()) {
      if (!traits.is_anonymous && is_served(node)) supply_unfilled(node);
      return {};
    }
    if (traits.is_anonymous && traits.resource != ResourceKind::table) {
      // The loader may have its own, as of a TensorArray, which data edges keep in order.
      if (!is_served(node) || replay_.is_apart(loaded->maker)) return {};
      return node_error(Errc::unsupported, node, "the model is set up with what this ", node.op(),
                        " makes, but each run makes another; cut the graph after it with ", option_names().inputs);
    }
    if (traits.is_anonymous) {  // Python keeps such a table for as long as its object; a graph must find it by a name.
      change_op(node, concat(tail(node.op(), std::string_view("Anonymous").size()), "V2"));
      node.set_attr("shared_name", concat(node.name(), "/anonymous"));
    }
    return add_steps(key);
  }

  // Nothing that the loader runs puts anything in it.
  void supply_unfilled(const NodeRef& node) {
    const ResourceKind kind = node.traits().resource;
    if (kind != ResourceKind::iterator && kind != ResourceKind::queue) return;
    const std::vector<NodeRef> fillers = fillers_of(node);
    for (const NodeRef& filler : fillers) {
      if (served_.starters.contains(filler.id())) add_initializer(filler);
      if (is_served(filler)) return;
    }
    const OptionNames& names = option_names();
    const std::string_view what = kind == ResourceKind::queue ? "queue" : "iterator";
    const auto lack = [&](const auto&... words) {
      lacks_.push_back({node, node_error(Errc::unsupported, node, "this ", what, words...)});
    };
    if (kind == ResourceKind::iterator && !fillers.empty()) {
      lack(" has ", fillers.size(), " initializers, such as ", in_quotes(fillers.front().name()),
           "; add the one to keep with ", names.outputs, ", or cut the graph after it with ", names.inputs);
    } else if (const NodeRef filler = dropped_filler(node)) {
      lack(" is filled by ", in_quotes(filler.name()), ", which the outputs do not run; make what is read from it an ",
           "input with ", names.inputs, ", or keep that node with ", names.outputs);
    } else {
      warnings_.push_back(concat("nothing in the model fills the ", what, ' ', in_quotes(node.name()),
                                 "; make what is read from it an input with ", names.inputs));
    }
  }

  // A node that is left out of the frozen graph, and that is given a resource and may put something in it.
  NodeRef dropped_filler(const NodeRef& resource) const {
    KeyTable seen;
    for (std::vector<TensorRef> handles = {resource.output()}; !handles.empty();) {
      const TensorRef handle = std::move(handles.back());
      handles.pop_back();
      if (!seen.insert(tensor_key(handle.node().id(), handle.port()))) continue;
      for (const Use& use : handle.uses()) {
        const std::string_view op = use.node.op();
        if (op == "IdentityN") {
          handles.push_back(use.node.output(static_cast<std::int32_t>(use.slot)));
        } else if (use.node.traits().passes_on) {
          for (const TensorRef& output : use.node.outputs_in_use()) handles.push_back(output);
        } else if (use.node && !is_served(use.node) &&
                   (may_call(use.node.traits()) || use.node.traits().effect == OpEffect::fills ||
                    starts_with(op, "QueueEnqueue") || op == "DeserializeIterator")) {
          return use.node;
        }
      }
    }
    return {};
  }

  Status add_steps(const std::string& key) {
    const LoadedResource* loaded = state_.resources.find(key);
    if (loaded == nullptr || !filled_.insert(key)) return {};
    for (const StepId step : loaded->steps) {
      if (state_.steps[step].is_in_loop) {
        return node_error(Errc::unsupported, state_.steps[step].node,
                          "it sets the model up from inside a loop, which a frozen graph cannot repeat; save the model "
                          "with the result");
      }
      add_step(step);
    }
    return {};
  }

  void add_step(StepId step) {
    if (const NodeRef node = replay_.node_for(step); !is_served(node)) add_initializer(node);
  }

  void add_initializer(const NodeRef& node) {
    if (node.is_root()) return;
    graph_.keep(node);
    initializers_.push_back(node);
  }

  // Each step that uses a resource waits for the one before it.
  void order_steps() const {
    NodeRef earlier;
    for (StepId id = 0; id < state_.steps.size(); ++id) {
      const LoadStep& step = state_.steps[id];
      const NodeRef node = step.uses_resource && step.always_runs ? replay_.node_given_for(id) : NodeRef();
      if (!node || is_served(node)) continue;
      if (earlier) node.add_control(earlier);
      earlier = node;
    }
  }

  // A seeded op goes on from where the loader left it, so the initializers must draw from it as often.
  Status check_draws() const {
    if (state_.seeded_draws.empty()) return {};
    std::vector<bool> is_repeated(graph_.id_count());
    for (const NodeRef& node : graph_.fan_in(initializers_)) is_repeated[node.id()] = true;
    for (const NodeId id : state_.seeded_draws) {
      if (!served_.nodes.has(id)) continue;
      if (!is_repeated[id]) {
        return node_error(Errc::unsupported, graph_.node(id),
                          "loading the model uses up the first of its seeded random numbers, which a frozen graph "
                          "would give to the outputs; cut the graph after it with ",
                          option_names().inputs);
      }
      is_repeated[id] = false;
    }
    return {};
  }

  MutableGraph graph_;
  const Served& served_;
  const LoadedState& state_;
  Warnings& warnings_;
  std::vector<Lack> lacks_;
  Replay replay_;
  FrozenVariables variables_;
  EffectFinder effects_;
  KeyTable filled_;
  std::vector<NodeRef> initializers_;
};

}  // namespace tfgraph_lite::detail
