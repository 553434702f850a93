#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/pass.hpp"
#include "tfgraph_lite/rewrite/passes/callee_copies.hpp"
#include "tfgraph_lite/rewrite/passes/known_value.hpp"

namespace tfgraph_lite::detail {

/// Puts the small constants that a branch or a loop is given inside its functions, where they can be used.
///
///     While(i, Const, body: f(a, b))   ->   While(i, Const, body: f_1(a, unused) with its own Const for b)
///
/// A loop's value counts only if each round passes it on unchanged.
class PassConstantsIn final : public Pass {
 public:
  /// With `only_predicates`, it moves just the constants that may decide a branch.
  explicit PassConstantsIn(bool only_predicates = false) : only_predicates_(only_predicates) {}

  std::string_view name() const override { return "pass_constants_in"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().effect != OpEffect::calls || node.op() == "BatchFunction") return false;
    const std::vector<Call> calls = bound_calls(node);
    std::vector<MutableGraph> bodies = CalleeCopies::open(graph, node, calls);
    if (bodies.empty()) return false;
    const std::size_t first_input = calls.front().first_input, first_argument = calls.front().first_argument;
    std::vector<std::optional<Tensor>> values(node.input_count() - first_input);
    for (std::size_t place = 0; place < values.size(); ++place)
      values[place] = KnownValue::of(graph, node.input(first_input + place));
    if (!keep_useful(calls, bodies, values) || !copies_.make(node, calls, bodies)) return false;

    for (const MutableGraph& body : bodies) {
      const std::vector<NodeRef> arguments = body.arguments();
      for (std::size_t place = 0; place < values.size(); ++place) {
        const NodeRef& argument = arguments[first_argument + place];
        if (!values[place] || body.use_count(argument) == 0) continue;
        body.replace_uses(argument.output(), body.add_constant(*values[place], concat(argument.name(), "/value")));
      }
    }
    return true;
  }

 private:
  static constexpr int kMostSteps = 1024;

  // Forgets the values that change or are of no use, and says whether any is left.
  bool keep_useful(const std::vector<Call>& calls, const std::vector<MutableGraph>& bodies,
                   std::vector<std::optional<Tensor>>& values) const {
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
