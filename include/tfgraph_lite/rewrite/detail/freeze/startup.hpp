#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/loader_ops.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/loop_ends.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/saved_values.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"

namespace tfgraph_lite::detail {

/// What a variable holds at some time while its model is loaded.
struct VariableValue {
  std::optional<SavedPart> part;
  TensorRef computed;
  Status known;  ///< Why it cannot be told, if it cannot.
  bool may_change_shape = false;

  bool is_set() const { return part || computed || !known; }
};

/// Plays through what TensorFlow's loader runs, in an order in which it could run, and notes what that does to each
/// resource. A node that reads a variable on the way is given a node of its own for the value at that time.
class Startup {
 public:
  struct Resource {
    NodeRef node;                ///< The first that makes it, if that is in the graph.
    std::vector<NodeRef> steps;  ///< What may change it, in order, if it is no variable.
    VariableValue value;
    std::string warning;

    NodeRef version;  ///< Stands for `value`, once that has been read.
    int fit = -1;     ///< How well the restore that gave the value suits the checkpoint.
  };

  Startup(const Model& model, const MutableGraph& graph, SavedValues& saved, FunctionEffects& effects)
      : model_(model), graph_(graph), saved_(saved), effects_(effects) {}

  /// `served` is all that the outputs need.
  Status play(const LoaderOps& ops, const std::vector<NodeRef>& served, Inliner& inliner) {
    is_served_.resize(graph_.id_count());
    for (const NodeRef& node : served) is_served_[node.id()] = true;
    for (const NodeRef& node : served) {  // A frozen graph is fed in each run, which must not reach a loaded value.
      if (ops.leaves_unfed(node)) facts_of(node).varies = true;
    }
    has_restore_op_ = !ops.restores.empty();
    is_restoring_ = true;
    if (Status status = play(ops.restores, ops.are_restores_guessed, inliner); !status) return status;
    is_restoring_ = false;
    if (Status status = play(ops.inits, ops.are_inits_guessed, inliner); !status) return status;
    fix_draws();
    return {};
  }

  std::string_view stored_name(const NodeRef& node) const {
    const Node stored = model_.graph().node(node.id());
    return stored ? stored.name() : node.name();
  }

  /// The resource that a node makes.
  Resource& resource_of(const NodeRef& node) {
    Facts& facts = facts_of(node);
    if (facts.resource == nullptr) {
      facts.resource = &resource_called(node.traits().is_anonymous ? concat(node.id())
                                                                   : resource_key(node.view(), stored_name(node)));
      if (!facts.resource->node) facts.resource->node = node;
    }
    return *facts.resource;
  }
  Resource& resource_called(const std::string& key) { return resources_[key]; }

  /// The value that a node stands for, if it is one of those for a variable's earlier values.
  const VariableValue* earlier_value(const NodeRef& node) const {
    const auto found = versions_.find(node.id());
    return found == versions_.end() ? nullptr : &found->second;
  }

  bool is_served(const NodeRef& node) const { return node && node.id() < is_served_.size() && is_served_[node.id()]; }
  /// Whether only the loader runs a node.
  bool is_own(const NodeRef& node) { return !is_served(node) && facts_of(node).time != 0; }
  /// Counts up in the order in which it runs them.
  std::size_t time_of(const NodeRef& node) { return facts_of(node).time; }
  Nesting nesting(const NodeRef& node) { return facts_of(node).nesting; }
  /// The nodes that use a resource that is no variable, and the unexplained ones, in order.
  const std::vector<NodeRef>& users() const { return users_; }
  /// What the init op does that no resource accounts for, and that is kept since nothing is known of it.
  const std::vector<NodeRef>& unexplained() const { return unexplained_; }
  /// The nodes that draw seeded random numbers for the outputs, once for each time that the loader draws from them.
  const std::vector<NodeRef>& shared_draws() const { return shared_draws_; }

 private:
  // Where a tensor comes from, before any node that only passes it on.
  struct Origin {
    TensorRef tensor;
    bool is_direct = true;  // No Switch or Enter lies between.
  };

  struct Facts {
    bool is_taken = false;                   // By the outputs, or by an earlier op.
    bool has_state = false, varies = false;  // It depends on a resource; on what another load would not repeat.
    bool is_drawn = false;                   // It depends on a draw that `fix_draws` can fix.
    bool is_played = false;                  // The loader needs it.
    bool is_dead = false;                    // It is in a branch that the loader does not take.
    std::optional<std::int32_t> taken;       // The one output that a Switch gives.
    std::size_t time = 0;
    Nesting nesting;
    Resource* resource = nullptr;
    std::vector<Origin> origins;  // Of what it passes on.
  };

  // They are made on first use, since the loader never meets most nodes.
  Facts& facts_of(const NodeRef& node) {
    if (!node) return none_ = {};
    if (node.id() >= place_of_facts_.size()) place_of_facts_.resize(graph_.id_count(), kNoNode);
    NodeId& place = place_of_facts_[node.id()];
    if (place == kNoNode) {
      place = static_cast<NodeId>(facts_.size());
      facts_.emplace_back().is_taken = is_served(node);
    }
    return facts_[place];
  }

  Status play(std::vector<NodeRef> roots, bool are_guessed, Inliner& inliner) {
    const auto runs_anyway = [&](const NodeRef& root) { return are_guessed && facts_of(root).is_taken; };
    roots.erase(std::remove_if(roots.begin(), roots.end(), runs_anyway), roots.end());
    if (Status status = inliner.inline_among(graph_, graph_.fan_in(roots)); !status) return status;
    std::vector<NodeRef> order = graph_.fan_in(roots);
    for (const NodeRef& node : order) {
      if (is_served(node) && effects_.draws_seeded(node)) shared_draws_.push_back(node);
    }
    const LoopEnds loops(order);
    order = separate(loops.sorted(graph_, std::move(order)), loops);
    for (const NodeRef& node : order) facts_of(node).is_played = true;
    const std::vector<Nesting> nestings = nesting_of(graph_, order);
    for (const NodeRef& node : order) {
      if (facts_of(node).time != 0) continue;
      facts_of(node).nesting = nestings[node.id()];
      facts_of(node).time = ++time_;
      facts_of(node).is_taken = true;
      for (const NodeRef& end : loops.before(node)) inherit(node, end);
      run(node);
    }
    return {};
  }

  // A node that also runs at another time, and depends on state, is copied for this one.
  std::vector<NodeRef> separate(std::vector<NodeRef> order, const LoopEnds& loops) {
    std::map<NodeId, NodeRef> copies;
    for (NodeRef& node : order) {
      bool has_state = may_create(node) || facts_of(node).has_state;
      for (const TensorRef& input : node.inputs()) has_state = has_state || facts_of(input.node()).has_state;
      for (const NodeRef& control : node.controls())
        has_state = has_state || (control.is_in_flow() && facts_of(control).has_state);
      for (const NodeRef& end : loops.before(node)) has_state = has_state || facts_of(end).has_state;
      facts_of(node).has_state = has_state;
      if (!has_state || may_create(node) || !facts_of(node).is_taken) continue;
      const NodeRef copy = graph_.add_copy(concat(node.name(), "/at_load"), node)
                               .set_inputs(node.inputs())
                               .set_controls(node.controls());
      facts_of(copy).has_state = true;
      facts_of(copy).varies = node.traits().flow == FlowRole::exit;  // A copy of a part of a loop is no loop.
      copies[node.id()] = copy;
      node = copy;
    }
    for (const NodeRef& node : copies.empty() ? std::vector<NodeRef>() : order) {
      if (facts_of(node).is_taken) continue;
      std::vector<TensorRef> inputs = node.inputs();
      std::vector<NodeRef> controls = node.controls();
      const auto own = [&](const NodeRef& producer) {
        return copies.count(producer.id()) != 0 ? copies[producer.id()] : producer;
      };
      for (TensorRef& input : inputs) input = own(input.node()).output(input.port());
      for (NodeRef& control : controls) control = own(control);
      node.set_inputs(inputs).set_controls(controls);
    }
    return order;
  }

  Origin origin_of(const TensorRef& tensor) {
    const std::vector<Origin>& origins = facts_of(tensor.node()).origins;
    const auto slot = static_cast<std::size_t>(tensor.node().op() == "IdentityN" ? tensor.port() : 0);
    return slot < origins.size() ? origins[slot] : Origin{tensor};
  }

  void inherit(const NodeRef& node, const NodeRef& source) {
    const bool varies = facts_of(source).varies;
    const bool is_drawn = facts_of(source).is_drawn;
    facts_of(node).varies = facts_of(node).varies || varies;
    facts_of(node).is_drawn = facts_of(node).is_drawn || is_drawn;
  }

  bool is_dead(const TensorRef& tensor) {
    const Facts& facts = facts_of(tensor.node());
    return facts.is_dead || (facts.taken && *facts.taken != tensor.port());
  }

  // Follows the branches that loading decides, such as the one in which `initialized_value` draws random numbers.
  void follow_branches(const NodeRef& node) {
    const FlowRole role = node.traits().flow;
    if (!node.is_in_flow() && role != FlowRole::branch) return;
    std::size_t dead = 0;
    for (const TensorRef& input : node.inputs()) dead += is_dead(input) ? 1U : 0U;
    for (const NodeRef& control : role == FlowRole::merge ? std::vector<NodeRef>() : node.controls())
      dead += facts_of(control).is_dead ? 1U : 0U;
    facts_of(node).is_dead = role != FlowRole::trigger && dead >= (role == FlowRole::merge ? node.input_count() : 1);
    if (role != FlowRole::branch || node.input(1).dtype() != DType::boolean) return;
    if (const std::optional<std::int64_t> predicate = known_scalar(graph_, node.input(1)))
      facts_of(node).taken = *predicate != 0 ? 1 : 0;
  }

  // For an op that only the loader runs, once, and whose numbers are left to chance: the one that takes a seed instead.
  std::string_view stateless_twin(const NodeRef& node) {
    if (node.traits().effect != OpEffect::random || is_served(node) || facts_of(node).nesting.loops != 0 ||
        node.input_count() != 1 || effects_.draws_seeded(node))
      return {};
    if (node.op() == "RandomUniform") return "StatelessRandomUniform";
    if (node.op() == "RandomStandardNormal") return "StatelessRandomNormal";
    return node.op() == "TruncatedNormal" ? "StatelessTruncatedNormal" : "";
  }

  // A variable keeps what was drawn for it from run to run. With a seed for each draw, the graph is one possible load.
  void fix_draws() {
    for (const NodeRef& node : drawn_.empty() ? std::vector<NodeRef>() : graph_.fan_in(drawn_)) {
      const std::string_view twin = stateless_twin(node);
      if (twin.empty()) continue;
      const AttrView dtype = node.attr("dtype"), size_dtype = node.attr("T");
      const Tensor seed = Tensor::of<std::int64_t>({2}, {static_cast<std::int64_t>(facts_of(node).time), 0});
      node.become(twin, {node.input(0), graph_.add_constant(seed, concat(node.name(), "/seed"))});
      node.set_attr("dtype", dtype).set_attr("T", size_dtype).set_attr("Tseed", DType::int64);
    }
  }

  void run(const NodeRef& node) {
    follow_branches(node);
    const OpTraits traits = node.traits();
    std::vector<Origin> origins;
    Facts& facts = facts_of(node);
    const bool is_free_draw = !stateless_twin(node).empty() && !is_restoring_;
    facts.varies = facts.varies || (effects_.may_vary(node) && !is_free_draw);
    facts.is_drawn = facts.is_drawn || is_free_draw;
    for (const TensorRef& input : node.inputs()) {
      origins.push_back(origin_of(input));
      if (!is_dead(input)) inherit(node, input.node());
    }
    if (!is_served(node)) drop_controls(node);
    if (traits.passes_on) return pass_on(node, std::move(origins));
    bool has_resource = use_named_resources(node);
    std::vector<std::size_t> written;
    for (std::size_t slot = 0; slot < origins.size(); ++slot) {
      const NodeRef maker = origins[slot].tensor.node();
      if (!may_create(maker)) continue;
      has_resource = true;
      if (!is_variable(maker)) {
        use(node, resource_of(maker),
            traits.effect != OpEffect::reads &&
                (!is_ref(maker.output().dtype()) || takes_ref(node, slot) || traits.effect == OpEffect::unknown));
      } else if (writes(node, slot, maker)) {
        written.push_back(slot);
      } else if (origins[slot].is_direct && !is_served(node)) {
        read(node, slot, maker);
      }
    }
    for (const std::size_t slot : written) write(node, slot, origins[slot].tensor.node());
    if (!written.empty() && is_ref(node.output().dtype())) facts_of(node).origins = {origins[written.front()]};
    const bool is_opaque =
        traits.effect == OpEffect::unknown || (traits.effect == OpEffect::outside && traits.is_stateful);
    if (!is_opaque || has_resource || is_restoring_ || !node.outputs_in_use().empty()) return;
    unexplained_.push_back(node);
    users_.push_back(node);
  }

  // The order is settled, so only the edges that hold a node in its branch or loop are still needed.
  static void drop_controls(const NodeRef& node) {
    std::vector<NodeRef> controls = node.controls();
    controls.erase(
        std::remove_if(controls.begin(), controls.end(), [](const NodeRef& each) { return !each.is_in_flow(); }),
        controls.end());
    if (node.has_controls()) node.set_controls(controls);
  }

  void pass_on(const NodeRef& node, std::vector<Origin> origins) {
    const FlowRole role = node.traits().flow;
    for (std::size_t slot = 0; role != FlowRole::none && slot < origins.size(); ++slot) {
      const NodeRef maker = origins[slot].tensor.node();
      const bool is_handle = is_variable(maker) && (maker.op() == "VarHandleOp" || takes_ref(node, slot));
      if (is_variable(maker) && origins[slot].is_direct && !is_served(node)) read(node, slot, maker);
      const bool is_other = origins[slot].tensor != origins.front().tensor &&
                            node.input(slot).node().traits().flow != FlowRole::next_iteration;
      if (role == FlowRole::merge && is_handle && is_other) {
        forget(node, resource_of(maker), "chooses between it and another, so its value is not known");
        forget(node, resource_of(origins.front().tensor.node()),
               "chooses between it and another, so its value is not known");
      }
      origins[slot].is_direct = false;
      if (!is_handle && (is_variable(maker) || !may_create(maker))) origins[slot].tensor = node.output();
    }
    facts_of(node).origins = std::move(origins);
  }

  bool writes(const NodeRef& node, std::size_t slot, const NodeRef& variable) {
    const OpEffect effect = node.traits().effect;
    if (effect == OpEffect::reads || (variable.op() != "VarHandleOp" && !takes_ref(node, slot))) return false;
    if (node.calls().empty() || effects_.may_write(node)) return true;
    for (const TensorRef& output : node.outputs_in_use()) {  // A handle that comes out again is lost sight of.
      for (const Use& use : output.dtype() == DType::resource ? output.uses() : std::vector<Use>()) {
        if (facts_of(use.node).is_played) return true;
      }
    }
    return false;
  }

  void use(const NodeRef& node, Resource& resource, bool may_change) {
    if (users_.empty() || users_.back() != node) users_.push_back(node);
    if (may_change && (resource.steps.empty() || resource.steps.back() != node)) resource.steps.push_back(node);
  }

  bool use_named_resources(const NodeRef& node) {
    const std::vector<NodeView> named = effects_.resources_in(node);
    for (const NodeView& inner : named) {
      Resource& resource = resource_called(resource_key(inner, inner.name()));
      if (op_traits(inner.op()).resource != ResourceKind::variable) {
        use(node, resource, effects_.may_write(node));
      } else if (effects_.may_write(node)) {
        forget(node, resource, "may change it, so its value is not known");
      } else {
        facts_of(node).varies = true;  // It would be given the last value, and not that of its time.
      }
    }
    return !named.empty();
  }

  TensorRef version_of(const NodeRef& variable) {
    Resource& resource = resource_of(variable);
    if (!resource.version) {
      resource.version = graph_.add_copy(concat(variable.name(), "/at_load"), variable);
      VariableValue& value = versions_[resource.version.id()] = resource.value;
      if (!value.is_set()) value.part = saved_.part_named_after(variable, stored_name(variable));
    }
    return resource.version.output();
  }

  void read(const NodeRef& node, std::size_t slot, const NodeRef& variable) {
    const bool asks_if_set = node.op() == "VarIsInitializedOp" || node.op() == "IsVariableInitialized";
    const VariableValue& value = resource_of(variable).value;
    if (asks_if_set && value.known && !node.is_in_flow()) {
      node.become("Const")
          .set_attr("dtype", DType::boolean)
          .set_attr("value", Tensor::of<bool>(Shape::scalar(), {value.is_set() || !has_restore_op_}));
    } else {
      node.set_input(slot, version_of(variable));
    }
  }

  void forget(const NodeRef& node, Resource& variable, std::string_view why) {
    const std::string name = variable.node ? in_quotes(stored_name(variable.node)) : "of its function";
    variable.version = {};
    variable.value = {};
    variable.value.known =
        node_error(Errc::unsupported, node, "when the model is loaded, this ", node.op(), " is given the variable ",
                   name, " and ", why, "; fix the variable with --set, or save the model without that step");
  }

  void write(const NodeRef& node, std::size_t slot, const NodeRef& variable) {
    Resource& resource = resource_of(variable);
    const bool adds = node.op() == "AssignAdd" || node.op() == "AssignAddVariableOp";
    const bool updates = adds || node.op() == "AssignSub" || node.op() == "AssignSubVariableOp";
    if (facts_of(node).is_dead) return;
    if (slot != 0 || node.input_count() != 2 || !(updates || node.traits().effect == OpEffect::assigns)) {
      forget(node, resource, "may change it, so its value is not known");
    } else if (!facts_of(node).nesting.always_runs()) {
      forget(node, resource, "may or may not change it, so its value is not known");
    } else if (facts_of(node).varies) {
      forget(node, resource, "sets it to a value that may differ each time");
    } else if (updates) {
      TensorRef before = version_of(variable);
      if (variable.op() == "VarHandleOp") {
        before = graph_.add(concat(node.name(), "/read"), "ReadVariableOp", {before})
                     .set_attr("dtype", variable_type(variable).dtype)
                     .output();
      }
      const NodeRef sum = graph_.add(concat(node.name(), "/result"), adds ? "AddV2" : "Sub", {before, node.input(1)});
      facts_of(sum.set_attr("T", variable_type(variable).dtype)).time = ++time_;
      resource.version = {};
      resource.value = {std::nullopt, sum.output(), {}};
    } else {
      assign(node, variable);
    }
    if (!facts_of(node).is_drawn || !resource.value.known) return;
    drawn_.push_back(node.input(1).node());
    resource.warning = concat("the init op sets ", in_quotes(stored_name(variable)), " at ", in_quotes(node.name()),
                              " to new random numbers at each load, whatever was saved; the frozen graph has one such "
                              "draw, unless --set gives it a value");
  }

  // Where a graph has several savers, the one that fits the checkpoint counts.
  void assign(const NodeRef& node, const NodeRef& variable) {
    VariableValue value{std::nullopt, node.input(1), {}};
    if (const TensorRef source = origin_of(node.input(1)).tensor; source.node().traits().effect == OpEffect::restores) {
      const Result<SavedPart> part = saved_.part_restored_by(source);
      value = {part ? std::optional<SavedPart>(*part) : std::nullopt, {}, part ? Status() : part.error()};
      value.may_change_shape = node.op() == "Assign" && !node.attr("validate_shape").as_bool().value_or(true);
    }
    Resource& resource = resource_of(variable);
    if (is_restoring_) {
      const int fit = !value.part ? 0 : !saved_.has(*value.part) ? 1 : value.part->key != stored_name(variable) ? 2 : 3;
      if (fit < resource.fit) return;
      resource.fit = fit;
    } else if (resource.value.part && !resource.version) {
      resource.warning = concat("the init op sets ", in_quotes(stored_name(variable)), " at ", in_quotes(node.name()),
                                ", so its saved value is not used");
    }
    resource.version = {};
    resource.value = std::move(value);
  }

  const Model& model_;
  MutableGraph graph_;
  SavedValues& saved_;
  FunctionEffects& effects_;
  bool is_restoring_ = false, has_restore_op_ = false;
  std::size_t time_ = 0;
  std::vector<bool> is_served_;  // By id, as is the next.
  std::vector<NodeId> place_of_facts_;
  std::deque<Facts> facts_;
  Facts none_;
  std::map<std::string, Resource> resources_;
  std::map<NodeId, VariableValue> versions_;
  std::vector<NodeRef> users_, unexplained_, shared_draws_, drawn_;
};

}  // namespace tfgraph_lite::detail
