#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/infer/detail/signature.hpp"
#include "tfgraph_lite/infer/rule.hpp"

// The shapes that a file records were right when it was written, but its inputs may have been changed since. So a
// record fills the gaps that arise at its node, and never those that the node inherits from the model's inputs.
namespace tfgraph_lite::detail::inference {

/// Fills the gaps in one node's outputs.
class Records {
 public:
  /// `rule` is the built-in one that gave the outputs, if any did.
  Records(Context& context, const Rule* rule, Span<Fact> outputs) : c_(context), rule_(rule), outputs_(outputs) {}

  /// Adds a mismatch if TensorFlow's import would refuse the node's `_output_shapes`.
  void check(std::vector<ShapeMismatch>& mismatches) const {
    const std::vector<Shape> recorded = recorded_shapes(c_.stated_attr("_output_shapes"));
    const std::vector<Shape> declared = recorded_shapes(c_.has_called() ? c_.stated_attr("output_shapes") : AttrView());
    for (std::size_t port = 0; port < outputs_.size() && outputs_.size() <= recorded.size(); ++port) {
      const Shape shape =
          refined(outputs_[port].type.shape, declared.size() == outputs_.size() ? declared[port] : Shape());
      if (!contradict(recorded[port], shape)) continue;
      return mismatches.push_back({c_.node().id(), detail::concat("output ", port, " is ", to_string(shape),
                                                                  ", but is recorded as ", to_string(recorded[port]))});
    }
  }

  void apply() {
    Doubt inherited = c_.is_fed() ? Doubt::open : Doubt::none;
    for (Index input = 0; input < c_.inputs(); ++input) inherited = worse(inherited, c_.fact(input).doubt);
    bool has_gap = false;
    for (Fact& output : outputs_) {
      output.doubt = worse(output.doubt, inherited);
      has_gap = has_gap || !is_complete(output.type.shape);
    }
    if (has_gap && c_.has_called()) fill("output_shapes");
    if (has_gap) fill("_output_shapes");
    for (Fact& output : outputs_) {
      if (output.doubt == Doubt::open && !has_unknowns(output)) output.doubt = Doubt::none;
    }
  }

 private:
  static constexpr Index kSampleSize = 720;  // Large enough for most windows, and divisible by most blocks.

  static bool has_unknowns(const Fact& fact) {
    return is_in(Value(), fact.values) || !is_complete(fact.type.shape) || fact.type.dtype == DType::variant;
  }

  void fill(std::string_view key) {
    std::vector<Shape> recorded = recorded_shapes(c_.stated_attr(key));
    if (c_.is_as_imported() && recorded.size() > outputs_.size()) recorded.resize(outputs_.size());
    if (recorded.size() != outputs_.size()) return;
    bool says_more = false;
    for (std::size_t port = 0; port < recorded.size(); ++port) {
      const Shape& shape = outputs_[port].type.shape;
      says_more = says_more || contradict(shape, recorded[port]) || refined(shape, recorded[port]) != shape;
    }
    if (!says_more) return;
    // A loop's `output_shapes` also declare what its variables keep to, which is all there is to go by without ranks.
    const bool is_declared = key == "output_shapes" && !inputs_have_ranks();
    const bool is_stale =
        !c_.is_as_imported() && (contradicts_inputs() || (!is_declared && fills_inherited_gap(recorded)));
    for (std::size_t port = 0; port < recorded.size(); ++port) {
      Fact& output = outputs_[port];
      if (is_stale || contradict(output.type.shape, recorded[port])) output.doubt = Doubt::stale;
      if (output.doubt != Doubt::stale || c_.is_as_imported()) {
        output.type.shape = refined(output.type.shape, recorded[port]);
      } else if (inputs_have_ranks()) {
        output.type.shape = refined(output.type.shape, of_rank(maybe_rank(recorded[port])));
      }
    }
  }

  bool inputs_have_ranks() const {
    for (Index input = 0; input < c_.inputs(); ++input) {
      if (c_.fact(input).doubt != Doubt::none && !c_.in(input).has_rank()) return false;
    }
    return true;
  }

  /// Whether an input is no longer what was recorded of it. That of a node with many outputs is too long to read again.
  bool contradicts_inputs() const {
    constexpr std::size_t kLongestNode = 4096;
    Index input = 0;
    for (const Edge& edge : c_.node().inputs()) {
      if (edge.is_control()) continue;
      const Shape& shape = c_.in(input++);
      const NodeView source = edge.node && !edge.node.is_argument() ? edge.node.view() : NodeView();
      if (source.bytes().size() > kLongestNode) continue;
      const std::vector<Shape> recorded = recorded_shapes(source.attr("_output_shapes"));
      if (edge.port >= 0 && edge.port < count(recorded) && contradict(shape, recorded[to_size(edge.port)])) return true;
    }
    return false;
  }

  bool fills_inherited_gap(const std::vector<Shape>& recorded) const {
    if (rule_ == nullptr) return false;
    const bool is_direct = c_.is_fed() || c_.has_called();
    if (!is_direct && !inputs_have_ranks()) return true;
    std::vector<Fact> sample;
    const bool has_sample = !is_direct && sample_outputs(sample);
    for (std::size_t port = 0; port < recorded.size(); ++port) {
      const Shape& shape = outputs_[port].type.shape;
      if (outputs_[port].doubt != Doubt::open) continue;
      if (!shape.has_rank() && !inputs_have_ranks()) return true;
      for (Index axis = 0; axis < rank_of(shape); ++axis) {
        const bool is_filled = !at(shape, axis).known() && at(recorded[port], axis).known();
        if (is_filled && (!has_sample || at(sample[port].type.shape, axis).known())) return true;
      }
    }
    return false;
  }

  /// The outputs as they would be if the model's inputs had left nothing open. False if the rule refuses the sample.
  bool sample_outputs(std::vector<Fact>& results) const {
    std::vector<Fact> facts(to_size(c_.inputs()));
    Array<const Fact*> inputs(facts.size());
    for (std::size_t input = 0; input < facts.size(); ++input) {
      inputs[input] = &c_.fact(to_index(input));
      if (inputs[input]->doubt == Doubt::none) continue;
      Fact& fact = facts[input];
      fact = *inputs[input];
      inputs[input] = &fact;
      for (std::size_t axis = 0; axis < fact.type.shape.sizes().size(); ++axis) {
        if (fact.type.shape[axis] == kUnknownSize) fact.type.shape[axis] = kSampleSize;
      }
      for (Value& value : fact.values) value = value ? value : to_value(kSampleSize);
      if (fact.type.dtype == DType::variant) return false;
    }
    results.resize(outputs_.size());
    Environment environment = c_.environment();
    Context context(environment, c_.node(), inputs, results);
    rule_->apply(context);
    return !context.has_given_up();
  }

  Context& c_;
  const Rule* rule_;
  Span<Fact> outputs_;
};

}  // namespace tfgraph_lite::detail::inference
