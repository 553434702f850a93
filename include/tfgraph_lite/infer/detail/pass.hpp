#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/infer/detail/memo.hpp"
#include "tfgraph_lite/infer/detail/records.hpp"

namespace tfgraph_lite::detail::inference {

/// A shape that the user gave for a tensor.
struct Pin {
  Index tensor = 0;
  Shape shape;
};

/// One inference of one graph. It sweeps the nodes in order. A loop starts from what enters it, and later sweeps
/// revisit the nodes whose inputs changed, until none does.
class Pass {
 public:
  /// `work` is added to as the pass goes. `pins` are sorted by tensor.
  Pass(Environment& environment, const Plan& plan, std::int64_t& work, Span<const Pin> pins = {})
      : environment_(environment),
        plan_(plan),
        work_(work),
        pins_(pins),
        state_(plan.order.size(), State::unseen),
        memo_(plan, facts) {}

  /// False if the facts would not fit in the environment's room, which is left as it was found.
  bool run(Span<const Fact> arguments = {}) {
    take_room(count(plan_.dtypes));
    work_ += count(plan_.dtypes);
    if (fits()) facts.resize(plan_.dtypes.size());
    arguments_ = arguments;
    ignores_back_edges_ = environment_.is_as_imported;
    for (int sweeps = 0; needs_sweep_ && fits(); ++sweeps) {
      if (sweeps == kMaxSweeps) stop_following_loops();
      sweep();
    }
    is_full_ = !fits();
    take_room(-room_taken_);
    return !is_full_;
  }

  FactTable facts;
  /// Those met in any sweep.
  std::vector<ShapeMismatch> mismatches;
  /// By node, `Context::is_contested` in its last visit. Empty if it never was.
  std::vector<bool> is_contested;
  /// In a pass that is as imported, the nodes whose `_output_shapes` the import would refuse.
  std::vector<ShapeMismatch> stale_records;

 private:
  static constexpr int kMaxSweeps = 16;
  static constexpr std::size_t kInputsShown = 8;
  static constexpr std::size_t kBytesPerWork = 256;

  static constexpr FactId kPending = ~FactId{0};  // On a back edge, before its loop has been round.

  enum class State : std::uint8_t { unseen, stale, settled };

  struct Outcome {
    Charge charge;
    bool is_general = false;  // It would be the same for any node of this kind that has these inputs.
  };

  bool fits() const { return !is_full_ && environment_.room >= 0; }

  void take_room(std::int64_t amount) {
    environment_.room -= amount;
    room_taken_ += amount;
  }

  void sweep() {
    needs_sweep_ = false;
    for (const NodeId id : plan_.order) {
      if (state_[id] != State::settled && fits()) visit(plan_.graph.node(id));
    }
  }

  void stop_following_loops() {
    ignores_back_edges_ = true;
    state_ = Array<State>(state_.size(), State::stale);
  }

  void visit(const Node& node) {
    note_progress(node.id());
    const bool is_first = state_[node.id()] == State::unseen;
    const bool has_back_edge = gather_inputs(node);
    state_[node.id()] = State::settled;
    if (!is_first) return revisit(node, has_back_edge);
    const bool is_plain = !has_back_edge && pins_of(node.id()).empty();
    if (const Charge* charge = is_plain ? memo_.recall(node.id(), input_ids_, environment_.room) : nullptr) {
      pay(node.id(), *charge);
    } else {
      const Outcome outcome = evaluate(node);
      memo_.store(node.id(), input_ids_, outputs_, outcome.charge, is_plain && outcome.is_general);
    }
    if (has_back_edge || plan_.step_of(node.id()).closes_loop) mark_consumers(node);
  }

  void revisit(const Node& node, bool has_back_edge) {
    evaluate(node);
    bool has_changed = false;
    for (std::size_t port = 0; port < outputs_.size(); ++port) {
      const std::size_t tensor = plan_.first_tensor[node.id()] + port;
      Fact& next = outputs_[port];
      if (has_back_edge) next = either(next, facts[tensor]);
      take_room(-extra_weight(facts[tensor]));
      has_changed = has_changed || key_of({&facts[tensor], 1}) != key_of({&next, 1});
      facts.replace(tensor, std::move(next));
    }
    if (has_changed) mark_consumers(node);
  }

  /// True if an input comes from the end of a loop.
  bool gather_inputs(const Node& node) {
    input_ids_.clear();
    bool has_back_edge = false;
    for (const Edge& edge : node.inputs()) {
      if (edge.is_control()) continue;
      const Index tensor = plan_.tensor_on(edge);
      input_ids_.push_back(FactTable::kNothing);
      if (tensor < 0) continue;
      const NodeId source = edge.node.id();
      const bool closes_loop = plan_.step_of(source).closes_loop;
      if (closes_loop ? ignores_back_edges_ : plan_.positions[source] >= plan_.positions[node.id()]) continue;
      has_back_edge = has_back_edge || closes_loop;
      input_ids_.back() = state_[source] == State::unseen ? kPending : facts.id_of(to_size(tensor));
    }
    return has_back_edge;
  }

  void mark_consumers(const Node& node) {
    const bool closes_loop = plan_.step_of(node.id()).closes_loop;
    for (const Edge& use : node.consumers()) {
      const bool is_behind = plan_.positions[use.node.id()] <= plan_.positions[node.id()];
      if (use.is_control() || state_[use.node.id()] == State::unseen) continue;
      if (is_behind && (!closes_loop || ignores_back_edges_)) continue;
      state_[use.node.id()] = State::stale;
      needs_sweep_ = needs_sweep_ || is_behind;
    }
  }

  /// Works out `outputs_` from the inputs that were gathered.
  Outcome evaluate(const Node& node) {
    const Plan::Step& step = plan_.step_of(node.id());
    const std::size_t first = plan_.first_tensor[node.id()];
    inputs_.clear();
    for (const FactId id : input_ids_) inputs_.push_back(id == kPending ? nullptr : &facts.with_id(id));
    outputs_.clear();
    outputs_.resize(to_size(plan_.outputs_of(node.id())));
    const Span<Fact> outputs(outputs_);
    for (std::size_t port = 0; port < outputs.size(); ++port) outputs[port].type.dtype = plan_.dtypes[first + port];
    Context context(environment_, node, inputs_, outputs);
    if (node.is_argument()) {
      outputs[0] = arguments_[node.id() - plan_.graph.node_count()];
    } else if (step.custom_rule != nullptr) {
      RuleContext facade(context);
      step.custom_rule(facade);
    } else if (step.rule != nullptr) {
      step.rule->apply(context);
    }
    is_full_ = is_full_ || context.is_full();
    if (!context.mismatch_message().empty()) mismatches.push_back({context.node().id(), describe_mismatch(context)});
    if (context.is_contested()) is_contested.resize(state_.size());
    if (!is_contested.empty()) is_contested[node.id()] = context.is_contested();
    const bool is_void = context.has_given_up() || (environment_.is_sound && step.is_untrusted);
    const bool hides_values = environment_.is_as_imported && !import_knows_values(context);
    for (Fact& output : outputs) {
      if (is_void) output = {{output.type.dtype, {}}, {}, {}};
      if (hides_values) output.values.clear();
    }
    if (environment_.trusts_records && !node.is_argument()) {
      Records records(context, step.custom_rule == nullptr ? step.rule : nullptr, outputs);
      if (environment_.is_as_imported) records.check(stale_records);
      records.apply();
    }
    for (const Pin& pin : pins_of(node.id())) {
      Fact& output = outputs[to_size(pin.tensor) - first];
      output.type.shape = refined(pin.shape, output.type.shape);
      output.values.clear();
    }
    const Charge charge = charge_for(context);
    pay(node.id(), charge);
    return {charge, !context.is_unique() && !context.has_called()};
  }

  Charge charge_for(const Context& context) const {
    Charge charge{context.room_needed(), 0, 1 + context.inputs() + context.outputs(),
                  context.has_read_attrs() && context.op() != "Const"};
    for (const Fact& output : outputs_) charge.room_kept += extra_weight(output);
    for (const Fact* input : inputs_) charge.work += input != nullptr ? extra_weight(*input) : 0;
    return charge;
  }

  void pay(NodeId id, const Charge& charge) {
    take_room(charge.room_kept);
    work_ += charge.work + (charge.reads_node ? to_index(plan_.kinds->stored_size(id) / kBytesPerWork) : 0);
  }

  /// The import runs ops whose inputs are all constant, and follows partly known shapes through a few more.
  static bool import_knows_values(const Context& context) {
    if (context.is_one_of("Cast Concat ConcatV2 Pack Rank Shape ShapeN Size StridedSlice")) return true;
    for (Index input = 0; input < context.inputs(); ++input) {
      if (!context.is_constant(input)) return false;
    }
    return true;
  }

  Span<const Pin> pins_of(NodeId id) const {
    const auto first_from = [&](Index tensor) {
      return std::partition_point(pins_.begin(), pins_.end(), [&](const Pin& pin) { return pin.tensor < tensor; });
    };
    const Pin* first = first_from(plan_.first_tensor[id]);
    return {first, distance(first, first_from(plan_.first_tensor[id + 1]))};
  }

  static std::string describe_mismatch(const Context& context) {
    std::string shapes;
    for (Index input = 0; input < context.inputs() && to_size(input) < kInputsShown; ++input) {
      shapes += (input == 0 ? "" : ", ") + to_string(context.in(input));
    }
    if (to_size(context.inputs()) > kInputsShown) shapes += " and more";
    return context.mismatch_message() + (shapes.empty() ? "" : "; the input shapes are " + shapes);
  }

  Environment& environment_;
  const Plan& plan_;
  std::int64_t& work_;
  Span<const Pin> pins_;
  Span<const Fact> arguments_;
  Array<State> state_;  // By node.
  Memo memo_;
  std::vector<FactId> input_ids_;  // Of the node that is being visited, as are the next two.
  Array<const Fact*> inputs_;
  std::vector<Fact> outputs_;
  std::int64_t room_taken_ = 0;
  bool is_full_ = false;
  bool needs_sweep_ = true;
  bool ignores_back_edges_ = false;
};

}  // namespace tfgraph_lite::detail::inference
