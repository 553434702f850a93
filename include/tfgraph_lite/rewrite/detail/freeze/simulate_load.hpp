#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/detail/selection.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/loaded_state.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/loader_ops.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/unwrap_tpu.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"
#include "tfgraph_lite/rewrite/detail/splicer.hpp"

namespace tfgraph_lite::detail {

/// Plays the loader's nodes in an order in which they could run, and notes each as a step, with what it does to
/// resources. It computes nothing: a value is a part of the checkpoint, or the output of a step.
class LoadSimulation {
 public:
  /// `graph` has only the loader's nodes, and `stored` has the model's id for each.
  LoadSimulation(const Model& model, const MutableGraph& graph, std::vector<NodeId> stored, SavedValues& saved,
                 LoadedState& state)
      : model_(model),
        graph_(graph),
        saved_(saved),
        state_(state),
        inliner_(graph, UnclearPorts::make_do),
        stored_count_(stored.size()),
        stored_(std::move(stored)),
        is_fed_(fed_by_loader(model)) {
    add_step({});
  }

  Status run(const LoaderOps& ops) {
    has_restore_op_ = !ops.restores.empty();
    Status status = play(ops.restores);
    is_restoring_ = false;
    if (status) status = play(ops.inits);
    state_.warnings = inliner_.warnings();
    return status;
  }

 private:
  // Where a tensor comes from, before any node that only passes it on.
  struct Origin {
    Port tensor;
    bool is_direct = true;  // No Switch or Enter lies between.
  };

  struct Facts {
    bool varies = false;                 // Of a group: it depends on what another load would not repeat,
    bool is_drawn = false;               // or on a draw that a seed can fix.
    LoadedResource* resource = nullptr;  // That it makes.
    std::vector<Origin> origins;         // Of what it passes on.
    // Of a variable's first maker: the step that stands for its value, once that has been read,
    StepId version = kNoStep;
    int fit = -1;  // and how well the restore that gave the value suits the checkpoint.
  };

  Status play(const std::vector<NodeId>& stored_roots) {
    std::vector<NodeRef> roots;
    roots.reserve(stored_roots.size());
    for (const NodeId id : stored_roots) roots.push_back(graph_.find(model_.graph().node(id).name()));
    stored_.resize(graph_.id_count(), kNoNode);
    for (const NodeRef& node : may_have_op(graph_, may_call) ? graph_.fan_in(roots) : std::vector<NodeRef>()) {
      if (Status status = inliner_.inline_whole(graph_, node, CallStyle::partitioned); !status) return status;
      stored_.resize(graph_.id_count(), NodeId{stored_[node.id()]});
    }
    const std::vector<NodeRef> nodes = graph_.fan_in(roots);
    const Frames frames = frames_of(nodes);
    step_of_.assign(graph_.id_count(), kNoStep);
    std::vector<StepId> groups(frames.loop_count(), kNoStep);
    KeyTable draws;
    for (const NodeId id : with_loops_finished(nodes, frames)) {
      const StepId own = step_of_[id] = add_step(graph_.node(id));
      LoadStep& step = state_.steps[own];
      step.inputs = inputs_of(step.node);
      step.stored = stored_[id];
      step.is_inlined = id >= stored_count_;
      step.is_fed = !step.is_inlined && is_fed_[step.stored];
      step.is_in_loop = frames.is_in_loop(id);
      step.always_runs = frames.always_runs(id);
      if (const NodeId loop = step.is_in_loop ? frames.loop_of(id) : frames.loop_before(id); loop != Frames::kNoLoop) {
        StepId& first = groups[frames.loop(loop).outermost];
        step.group = first = first == kNoStep ? own : first;
      }
      if (effects_.of(step.node).has(Effects::kDrawsSeeded) && draws.insert(step.stored))
        state_.seeded_draws.push_back(step.stored);
      follow_branches(step);
      run_step(own);
    }
    for (const NodeRef& node : nodes) close_loops(state_.steps[step_of_[node.id()]]);
    return {};
  }

  // What leaves a loop depends on its body only through the edges that close it, which a sort by producers skips.
  std::vector<NodeId> with_loops_finished(const std::vector<NodeRef>& nodes, const Frames& frames) const {
    if (frames.loop_count() == 0) return ids_of(nodes);
    Reach sorted;
    sorted.add(ids_of(nodes), [&](NodeId id, const Reach::Next& next) {
      for (const NodeRef& producer : producers_of(graph_.node(id))) {
        if (producer && producer.traits().flow != FlowRole::next_iteration) next.before(producer.id());
      }
      if (graph_.node(id).traits().flow != FlowRole::exit || frames.loop_before(id) == Frames::kNoLoop) return;
      const Frames::Loop& loop = frames.loop(frames.loop_before(id));
      if (id != loop.exits.front()) return next.before(loop.exits.front());
      for (const NodeId end : loop.next_iterations) next.before(end);
    });
    return sorted.order();
  }

  StepId add_step(const NodeRef& node) {
    LoadStep& step = state_.steps.emplace_back();
    facts_.emplace_back();
    step.node = node;
    return step.group = static_cast<StepId>(facts_.size() - 1);
  }

  std::vector<Port> inputs_of(const NodeRef& node) const {
    std::vector<Port> inputs;
    for (const TensorRef& input : node.inputs()) inputs.push_back({step_of_[input.node().id()], input.port()});
    for (const NodeRef& control : node.controls()) inputs.push_back({step_of_[control.id()], kControlPort});
    return inputs;
  }

  void close_loops(LoadStep& step) const {
    const std::vector<Port> inputs = step.is_in_loop ? inputs_of(step.node) : std::vector<Port>();
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (step.inputs[slot].node == kNoStep) step.inputs[slot] = inputs[slot];
    }
  }

  const NodeRef& node_of(Port tensor) const { return state_.steps[tensor.node].node; }

  // Follows the branches that loading decides, such as the one in which `initialized_value` draws random numbers.
  void follow_branches(LoadStep& step) const {
    const NodeRef& node = step.node;
    const FlowRole role = node.traits().flow;
    if (!node.is_in_flow() || role == FlowRole::trigger) return;
    const auto is_dead = [&](Port input) { return state_.is_dead(input); };
    const auto data_end = step.inputs.begin() + static_cast<std::ptrdiff_t>(node.input_count());
    step.is_dead = role == FlowRole::merge ? std::all_of(step.inputs.begin(), data_end, is_dead)
                                           : std::any_of(step.inputs.begin(), step.inputs.end(), is_dead);
    if (role != FlowRole::branch || node.input(1).dtype() != DType::boolean) return;
    if (const std::optional<std::int64_t> predicate = known_scalar(graph_, node.input(1)))
      step.taken = *predicate != 0 ? 1 : 0;
  }

  void run_step(StepId id) {
    LoadStep& step = state_.steps[id];
    const NodeRef& node = step.node;
    const OpTraits traits = node.traits();
    Facts& group = facts_[step.group];
    const bool is_free_draw = !is_restoring_ && !step.is_in_loop && !stateless_twin(node).empty();
    if (is_free_draw) step.has_state = group.is_drawn = true;
    if (!is_free_draw && effects_.of(node).has(Effects::kVaries)) group.varies = true;
    std::vector<Origin> origins;
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      const Port input = step.inputs[slot];
      const std::vector<Origin>& passed = facts_[input.node].origins;
      const auto place = static_cast<std::size_t>(node_of(input).op() == "IdentityN" ? input.port : 0);
      origins.push_back(place < passed.size() ? passed[place] : Origin{input});
      if (state_.is_dead(input)) continue;
      const Facts& source = facts_[state_.steps[input.node].group];
      group.varies = group.varies || source.varies;
      group.is_drawn = group.is_drawn || source.is_drawn;
    }
    if (may_create(node)) make_resource(id);
    if (traits.passes_on) return pass_on(id, std::move(origins));
    const bool has_named = use_named_resources(id), has_given = use_given_resources(id, origins);
    const bool is_opaque =
        traits.effect == OpEffect::unknown || (traits.effect == OpEffect::outside && traits.is_stateful);
    if (!is_opaque || has_named || has_given || is_restoring_ || !node.outputs_in_use().empty()) return;
    state_.unexplained.push_back(id);
    step.uses_resource = true;
  }

  void make_resource(StepId id) {
    LoadStep& step = state_.steps[id];
    LoadedResource& resource = state_.resources[resource_key(step.node, step.node.name())];
    facts_[id].resource = &resource;
    if (resource.maker == kNoStep) resource.maker = id;
    step.value = resource.value;
    step.has_state = is_variable(step.node);
  }

  void pass_on(StepId id, std::vector<Origin> origins) {
    const NodeRef& node = state_.steps[id].node;
    const FlowRole role = node.traits().flow;
    for (std::size_t slot = 0; role != FlowRole::none && slot < origins.size(); ++slot) {
      Origin& origin = origins[slot];
      const NodeRef& maker = node_of(origin.tensor);
      const bool is_handle = is_variable(maker) && (maker.op() == "VarHandleOp" || takes_ref(node, slot));
      if (is_variable(maker) && origin.is_direct) read(id, slot, *facts_[origin.tensor.node].resource);
      if (role == FlowRole::merge && is_handle && !(origin.tensor == origins.front().tensor)) {
        for (const Origin& choice : {origin, origins.front()}) {
          if (LoadedResource* variable = facts_[choice.tensor.node].resource)
            forget(node, *variable, "chooses between it and another, so its value is not known");
        }
      }
      origin.is_direct = false;
      if (!is_handle && (is_variable(maker) || !may_create(maker))) origin.tensor = {id, 0};
    }
    facts_[id].origins = std::move(origins);
  }

  // Each says whether there are any.
  bool use_named_resources(StepId id) {
    const NodeRef& node = state_.steps[id].node;
    const std::vector<NodeView> named = resources_named_in(node, effects_);
    for (const NodeView& inner : named) {
      LoadedResource& resource = state_.resources[resource_key(inner, inner.name())];
      if (op_traits(inner.op()).resource != ResourceKind::variable) {
        use(id, resource, functions_may_write(node));
      } else if (functions_may_write(node)) {
        forget(node, resource, "may change it, so its value is not known");
      } else {
        facts_[state_.steps[id].group].varies = true;  // It would be given the last value, and not that of its time.
      }
    }
    return !named.empty();
  }

  bool use_given_resources(StepId id, const std::vector<Origin>& origins) {
    const NodeRef& node = state_.steps[id].node;
    const OpEffect effect = node.traits().effect;
    bool has_any = false;
    std::vector<std::size_t> written;
    for (std::size_t slot = 0; slot < origins.size(); ++slot) {
      LoadedResource* resource = facts_[origins[slot].tensor.node].resource;
      if (resource == nullptr) continue;
      has_any = true;
      const NodeRef& maker = node_of(origins[slot].tensor);
      const bool is_handle = !is_ref(maker.output().dtype()) || takes_ref(node, slot);
      if (!is_variable(maker)) {
        use(id, *resource, effect != OpEffect::reads && (is_handle || effect == OpEffect::unknown));
      } else if ((maker.op() == "VarHandleOp" || takes_ref(node, slot)) && may_write_through_handle(node)) {
        written.push_back(slot);
      } else if (origins[slot].is_direct) {
        read(id, slot, *resource);
      }
    }
    for (const std::size_t slot : written) write(id, slot, origins);
    if (!written.empty() && is_ref(node.output().dtype())) facts_[id].origins = {origins[written.front()]};
    return has_any;
  }

  bool functions_may_write(const NodeRef& node) { return effects_.in_functions(node).has(Effects::kWritesState); }

  // A handle that comes out of a function again is lost sight of.
  bool may_write_through_handle(const NodeRef& node) {
    if (node.traits().effect == OpEffect::reads) return false;
    if (node.calls().empty() || functions_may_write(node)) return true;
    const std::vector<TensorRef> outputs = node.outputs_in_use();
    return std::any_of(outputs.begin(), outputs.end(),
                       [](const TensorRef& output) { return output.dtype() == DType::resource; });
  }

  void use(StepId id, LoadedResource& resource, bool may_change) {
    state_.steps[id].uses_resource = state_.steps[id].has_state = true;
    if (may_change && (resource.steps.empty() || resource.steps.back() != id)) resource.steps.push_back(id);
  }

  // Variables.

  Port version_of(const LoadedResource& variable) {
    StepId& version = facts_[variable.maker].version;
    if (version != kNoStep) return {version, 0};
    const LoadStep& maker = state_.steps[variable.maker];
    LoadStep& step = state_.steps[version = add_step(maker.node)];
    step.stored = maker.stored;
    step.is_inlined = maker.is_inlined;
    step.value = variable.value;
    step.has_state = true;
    return {version, 0};
  }

  void read(StepId id, std::size_t slot, const LoadedResource& variable) {
    LoadStep& step = state_.steps[id];
    const VariableValue& value = state_.values[variable.value];
    const bool asks_if_set = step.node.op() == "VarIsInitializedOp" || step.node.op() == "IsVariableInitialized";
    if (asks_if_set && value.known && !step.node.is_in_flow()) {
      become_flag(step.node, value.is_set() || !has_restore_op_);
      step.inputs = inputs_of(step.node);
      step.has_state = true;
    } else if (slot < step.node.input_count()) {
      step.inputs[slot] = version_of(variable);
    }
  }

  void set(LoadedResource& variable, VariableValue value) {
    variable.value = state_.values.size();
    state_.values.emplace_back(std::move(value));
    facts_[variable.maker].version = kNoStep;
  }

  std::string name_of(const LoadedResource& variable) const {
    return variable.maker != kNoStep ? in_quotes(state_.steps[variable.maker].node.name()) : "of its function";
  }

  void forget(const NodeRef& node, LoadedResource& variable, std::string_view why) {
    VariableValue value;
    value.known = unknown_value(node, name_of(variable), why);
    set(variable, std::move(value));
  }

  void write(StepId id, std::size_t slot, const std::vector<Origin>& origins) {
    const LoadStep& step = state_.steps[id];
    const NodeRef& node = step.node;
    LoadedResource& variable = *facts_[origins[slot].tensor.node].resource;
    const bool adds = node.op() == "AssignAdd" || node.op() == "AssignAddVariableOp";
    const bool updates = adds || node.op() == "AssignSub" || node.op() == "AssignSubVariableOp";
    if (step.is_dead) return;
    if (slot != 0 || node.input_count() != 2 || !(updates || node.traits().effect == OpEffect::assigns))
      return forget(node, variable, "may change it, so its value is not known");
    if (!step.always_runs) return forget(node, variable, "may or may not change it, so its value is not known");
    if (facts_[step.group].varies) return forget(node, variable, kMayDiffer);
    updates ? update(id, variable, adds ? "AddV2" : "Sub") : assign(id, variable, origins[1].tensor);
    if (!facts_[step.group].is_drawn) return;
    variable.warning = concat("the init op sets ", name_of(variable), " at ", in_quotes(node.name()),
                              " to new random numbers at each load, whatever was saved; the frozen graph has one such "
                              "draw, unless ",
                              option_names().values, " gives it a value");
  }

  void update(StepId id, LoadedResource& variable, std::string_view op) {
    const LoadStep& step = state_.steps[id];
    const NodeRef& maker = state_.steps[variable.maker].node;
    const auto add = [&](std::string_view suffix, std::string_view new_op, std::string_view dtype_key,
                         const std::vector<Port>& inputs) {
      const StepId added = add_step(
          graph_.add(concat(step.node.name(), suffix), new_op).set_attr(dtype_key, variable_type(maker).dtype));
      state_.steps[added].inputs = inputs;
      return Port{added, 0};
    };
    Port before = version_of(variable);
    if (maker.op() == "VarHandleOp") before = add("/read", "ReadVariableOp", "dtype", {before});
    set(variable, {{}, false, add("/result", op, "T", {before, step.inputs[1]}), id});
  }

  // Where a graph has several savers, the one that fits the checkpoint counts.
  void assign(StepId id, LoadedResource& variable, Port source) {
    const NodeRef& node = state_.steps[id].node;
    VariableValue value{{}, false, state_.steps[id].inputs[1], id};
    if (node_of(source).traits().effect == OpEffect::restores) {
      Result<SavedPart> part = saved_.part_restored_by(node_of(source).output(source.port));
      value = {{}, node.op() == "Assign" && !node.attr("validate_shape").as_bool().value_or(true)};
      if (!part) value.known = part.error();
      if (part) value.part = *std::move(part);
    }
    Facts& facts = facts_[variable.maker];
    if (is_restoring_) {
      const std::string_view name = state_.steps[variable.maker].node.name();
      const int fit = !value.part ? 0 : !saved_.has(*value.part) ? 1 : value.part->key != name ? 2 : 3;
      if (fit < facts.fit) return;
      facts.fit = fit;
    } else if (state_.values[variable.value].part && facts.version == kNoStep) {
      variable.warning = concat("the init op sets ", name_of(variable), " at ", in_quotes(node.name()),
                                ", so its saved value is not used");
    }
    set(variable, std::move(value));
  }

  const Model& model_;
  MutableGraph graph_;
  SavedValues& saved_;
  LoadedState& state_;
  Inliner inliner_;
  EffectFinder effects_;
  std::size_t stored_count_;
  std::vector<NodeId> stored_;   // By id, as is the next.
  std::vector<StepId> step_of_;  // In the op that is being played.
  std::vector<bool> is_fed_;     // By the model's ids.
  Pool<Facts> facts_;            // By step.
  bool is_restoring_ = true, has_restore_op_ = false;
};

inline bool needs_steps(const LoadedState& state) {
  bool is_needed = !state.unexplained.empty();
  for (std::size_t index = 0; index < state.resources.size(); ++index) {
    const LoadedResource& resource = state.resources.value(index);
    is_needed = is_needed || !resource.steps.empty() || state.values[resource.value].writer != kNoStep;
  }
  return is_needed;
}

/// Plays the restore op and the init op on a graph that has only what they need. `bare` is the model's GraphDef alone,
/// and `program` is of that.
inline Result<LoadedState> simulate_load(const Model& model, const Draft& bare, const Program& program,
                                         const LoaderOps& ops, bool has_tpu, SavedValues& saved) {
  LoadedState state;
  state.values.emplace_back();
  if (ops.restores.empty() && ops.inits.empty()) return state;
  Walk needed = walk_top_level(program);
  for (const NodeId id : ops.restores) needed.add(id);
  for (const NodeId id : ops.inits) needed.add(id);
  std::vector<NodeId> stored;
  const Result<Draft> own = splice_graph(bare, [&](Splicer& graph) {
    for (NodeId id = 0; graph.next(pb::GraphDef::node); ++id) needed.has(id) ? stored.push_back(id) : graph.drop();
  });
  if (!own) return own.error();
  const MutableGraph graph(*own, {});
  if (has_tpu) UnwrapTpu::run(graph);
  if (Status status = LoadSimulation(model, graph, std::move(stored), saved, state).run(ops); !status)
    return status.error();
  if (!needs_steps(state)) state.steps = {};  // That frees the graph too.
  return state;
}

}  // namespace tfgraph_lite::detail
