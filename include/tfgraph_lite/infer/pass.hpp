#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/plan.hpp"
#include "tfgraph_lite/infer/records.hpp"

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
      : environment_(environment), plan_(plan), work_(work), pins_(pins), state_(plan.steps.size(), State::unseen) {}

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

  std::vector<Fact> facts;  ///< By tensor.
  /// Those met in any sweep.
  std::vector<ShapeMismatch> mismatches;
  /// In a pass that is as imported, the nodes whose `_output_shapes` the import would refuse.
  std::vector<ShapeMismatch> stale_records;

 private:
  static constexpr int kMaxSweeps = 16;
  static constexpr std::size_t kInputsShown = 8;
  static constexpr std::size_t kBytesPerWork = 256;

  enum class State : std::uint8_t { unseen, stale, settled };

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
    state_.assign(state_.size(), State::stale);
  }

  void visit(const Node& node) {
    const bool is_first = state_[node.id()] == State::unseen;
    const bool has_back_edge = gather_inputs(node);
    const Span<Fact> current(facts.data() + plan_.first_tensor[node.id()], to_size(plan_.outputs_of(node.id())));
    state_[node.id()] = State::settled;
    if (is_first && !has_back_edge) {
      evaluate(node, current);
      if (plan_.steps[node.id()].closes_loop) mark_consumers(node);
      return;
    }
    std::vector<Fact> next(current.size());
    evaluate(node, next);
    for (std::size_t port = 0; port < next.size(); ++port) {
      if (has_back_edge && !is_first) next[port] = either(next[port], current[port]);
      take_room(-extra_weight(current[port]));
      std::swap(current[port], next[port]);
    }
    if (is_first || key_of(current) != key_of(next)) mark_consumers(node);
  }

  /// True if an input comes from the end of a loop.
  bool gather_inputs(const Node& node) {
    inputs_.clear();
    bool has_back_edge = false;
    for (const Edge& edge : node.inputs()) {
      if (edge.is_control()) continue;
      const Index tensor = plan_.tensor_on(edge);
      inputs_.push_back(&Context::nothing());
      if (tensor < 0) continue;
      const Plan::Step& source = plan_.steps[edge.node.id()];
      if (source.closes_loop ? ignores_back_edges_ : source.position >= plan_.steps[node.id()].position) continue;
      has_back_edge = has_back_edge || source.closes_loop;
      inputs_.back() = state_[edge.node.id()] == State::unseen ? nullptr : &facts[to_size(tensor)];
    }
    return has_back_edge;
  }

  void mark_consumers(const Node& node) {
    const Plan::Step& step = plan_.steps[node.id()];
    for (const Edge& use : node.consumers()) {
      const bool is_behind = plan_.steps[use.node.id()].position <= step.position;
      if (use.is_control() || state_[use.node.id()] == State::unseen) continue;
      if (is_behind && (!step.closes_loop || ignores_back_edges_)) continue;
      state_[use.node.id()] = State::stale;
      needs_sweep_ = needs_sweep_ || is_behind;
    }
  }

  void evaluate(const Node& node, Span<Fact> outputs) {
    const std::size_t first = plan_.first_tensor[node.id()];
    for (std::size_t port = 0; port < outputs.size(); ++port) outputs[port].type.dtype = plan_.dtypes[first + port];
    Context context(environment_, node, inputs_, outputs);
    if (node.is_argument()) {
      outputs[0] = arguments_[node.id() - plan_.graph.node_count()];
    } else {
      apply_rule(context, plan_.steps[node.id()]);
    }
    is_full_ = is_full_ || context.is_full();
    if (!context.mismatch_message().empty()) mismatches.push_back({node.id(), describe_mismatch(context)});
    for (Fact& output : outputs) {
      if (context.has_given_up()) output = {{output.type.dtype, {}}, {}, {}};
    }
    if (environment_.is_as_imported && !import_knows_values(context)) {
      for (Fact& output : outputs) output.values.clear();
    }
    if (environment_.trusts_records && !node.is_argument()) {
      const Plan::Step& step = plan_.steps[node.id()];
      if (environment_.is_as_imported) check_record(context, outputs);
      Records(context, step.custom_rule == nullptr ? step.rule : nullptr, outputs).apply();
    }
    apply_pins(static_cast<Index>(first), outputs);
    account(context, outputs);
  }

  static void apply_rule(Context& context, const Plan::Step& step) {
    if (step.custom_rule != nullptr) {
      RuleContext facade(context);
      step.custom_rule(facade);
    } else if (step.rule != nullptr) {
      step.rule->apply(context);
    }
  }

  void check_record(Context& context, Span<const Fact> outputs) {
    const std::vector<Shape> recorded = recorded_shapes(context.stated_attr("_output_shapes"));
    const std::vector<Shape> declared =
        recorded_shapes(context.has_called() ? context.stated_attr("output_shapes") : AttrView());
    for (std::size_t port = 0; port < outputs.size() && outputs.size() <= recorded.size(); ++port) {
      const Shape shape =
          refined(outputs[port].type.shape, declared.size() == outputs.size() ? declared[port] : Shape());
      if (!contradict(recorded[port], shape)) continue;
      return stale_records.push_back({context.node().id(), "output " + std::to_string(port) + " is " +
                                                               to_string(shape) + ", but is recorded as " +
                                                               to_string(recorded[port])});
    }
  }

  void account(const Context& context, Span<const Fact> outputs) {
    for (const Fact& output : outputs) take_room(extra_weight(output));
    for (const Fact* input : inputs_) work_ += input != nullptr ? extra_weight(*input) : 0;
    const std::size_t bytes_read = context.op() == "Const" ? 0 : context.bytes_read();
    work_ += 1 + context.inputs() + context.outputs() + static_cast<std::int64_t>(bytes_read / kBytesPerWork);
  }

  /// The import runs ops whose inputs are all constant, and follows partly known shapes through a few more.
  static bool import_knows_values(const Context& context) {
    for (const std::string_view op :
         {"Cast", "Concat", "ConcatV2", "Pack", "Rank", "Shape", "ShapeN", "Size", "StridedSlice"}) {
      if (context.op() == op) return true;
    }
    for (Index input = 0; input < context.inputs(); ++input) {
      if (!context.is_constant(input)) return false;
    }
    return true;
  }

  void apply_pins(Index first, Span<Fact> outputs) const {
    const Pin* next =
        std::partition_point(pins_.begin(), pins_.end(), [&](const Pin& pin) { return pin.tensor < first; });
    for (; next != pins_.end() && next->tensor < first + count(outputs); ++next) {
      const Pin& pin = *next;
      Fact& output = outputs[to_size(pin.tensor - first)];
      output.type.shape = refined(pin.shape, output.type.shape);
      output.values.clear();
    }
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
  std::vector<State> state_;  // By node.
  std::vector<const Fact*> inputs_;
  std::int64_t room_taken_ = 0;
  bool is_full_ = false;
  bool needs_sweep_ = true;
  bool ignores_back_edges_ = false;
};

}  // namespace tfgraph_lite::detail::inference
