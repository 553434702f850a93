#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/detail/passes/callee_copies.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Puts the small constants that a branch or a loop is given inside its functions, where they can be used.
///
///     While(i, Const, body: f(a, b))   ->   While(i, Const, body: f_1(a, unused) with its own Const for b)
///
/// A loop's value counts only if each round passes it on unchanged, and that of a shared function only if every caller
/// gives the same.
class PassConstantsIn final : public Pass {
 public:
  /// With `only_predicates`, it moves just the constants that may decide a branch, and copies a shared function for a
  /// caller whose constants may rule out a write.
  explicit PassConstantsIn(bool only_predicates = false) : only_predicates_(only_predicates) {}

  std::string_view name() const override { return "pass_constants_in"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || node.op() == "BatchFunction") return false;
    const bool may_split = only_predicates_ && shared_effects(graph).in_functions(node).has(Effects::kWritesState);
    Array<std::optional<Tensor>> values;
    const auto find_values = [&](const CallGroup& group) {
      values = common_values(group);
      return keep_useful(group.calls, group.bodies, values);
    };
    for (CallGroup& group : copies_.groups_of(graph, node, may_split, find_values)) {
      if (!find_values(group) || !copies_.make(group)) continue;
      for (std::size_t place = 0; place < values.size(); ++place) {
        if (values[place]) pass_in(group, place, *values[place]);
      }
      return true;
    }
    return false;
  }

 private:
  static constexpr int kMostSteps = 1024;

  static Array<std::optional<Tensor>> common_values(const CallGroup& group) {
    const std::size_t first_input = group.calls.front().first_input;
    Array<std::optional<Tensor>> values(group.nodes.front().input_count() - first_input);
    for (std::size_t place = 0; place < values.size(); ++place) {
      for (const NodeRef& node : group.nodes) {
        std::optional<Tensor> value = KnownValue::of(graph_of(node), node.input(first_input + place));
        if (value && values[place] && !are_equal(*value, *values[place])) value.reset();
        values[place] = value;
        if (!value) break;
      }
    }
    return values;
  }

  // What reads the constant still depends on any effect before the argument.
  static void pass_in(const CallGroup& group, std::size_t place, const Tensor& value) {
    const Call& call = group.calls.front();
    const bool follows_effect = std::any_of(group.nodes.begin(), group.nodes.end(), [&](const NodeRef& node) {
      return is_lowered(node) && node.input(call.first_input + place).node().follows_effect();
    });
    for (const MutableGraph& body : group.bodies) {
      const NodeRef argument = body.arguments()[call.first_argument + place];
      if (argument.output().uses().empty()) continue;
      const TensorRef constant = body.add_constant(value, concat(argument.name(), "/value"));
      body.replace_uses(argument.output(), constant);
      if (follows_effect) constant.node().add_control(argument);
    }
  }

  // Forgets the values that change or are of no use, and says whether any is left.
  bool keep_useful(const std::vector<Call>& calls, const std::vector<MutableGraph>& bodies,
                   Array<std::optional<Tensor>>& values) const {
    std::vector<bool> is_useful(values.size());
    for (std::size_t index = 0; index < calls.size(); ++index) {
      const std::vector<NodeRef> arguments = bodies[index].arguments();
      const std::vector<TensorRef> results = bodies[index].results();
      for (std::size_t place = 0; place < values.size(); ++place) {
        const TensorRef argument = arguments[calls[index].first_argument + place].output();
        const bool is_loop = calls[index].kind == CallKind::loop_body;
        if (values[place] && is_loop && (place >= results.size() || source_of(results[place]) != argument))
          values[place].reset();
        if (values[place] && values[place]->dtype() != argument.dtype()) values[place].reset();
        if (!values[place]) continue;
        int steps = kMostSteps;
        is_useful[place] =
            is_useful[place] || (only_predicates_ ? decides(bodies[index], argument, steps) : !argument.uses().empty());
      }
    }
    bool has_any = false;
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (!is_useful[place]) values[place].reset();
      has_any = has_any || values[place].has_value();
    }
    return has_any;
  }

  static TensorRef source_of(TensorRef tensor) {
    for (int step = 0; step < kMostSteps && relayed(tensor); ++step) tensor = relayed(tensor);
    return tensor;
  }

  // Whether a tensor leads to a predicate, here or in a function that it is given to. `steps` bounds the depth too.
  static bool decides(const MutableGraph& body, const TensorRef& tensor, int& steps) {
    for (const Use& use : tensor.uses()) {
      if ((steps -= 4) < 0) return false;
      const OpTraits traits = use.node.traits();
      if (traits.flow == FlowRole::branch && use.slot == 1) return true;
      for (const Call& call : bound_calls(use.node)) {
        if (use.slot < call.first_input && call.kind == CallKind::branch) return true;
        const Result<MutableGraph> callee = body.function(call.function);
        const std::vector<NodeRef> arguments = callee ? callee->arguments() : std::vector<NodeRef>();
        const std::size_t place = use.slot + call.first_argument - call.first_input;
        if (use.slot >= call.first_input && place < arguments.size() &&
            decides(*callee, arguments[place].output(), steps))
          return true;
      }
      if (traits.effect != OpEffect::none || !(traits.passes_on || can_evaluate(use.node.op()))) continue;
      for (const TensorRef& output : use.node.outputs_in_use()) {
        if (decides(body, output, steps)) return true;
      }
    }
    return false;
  }

  bool only_predicates_;
  CalleeCopies copies_;
};

}  // namespace tfgraph_lite::detail
