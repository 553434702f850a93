#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/saved_values.hpp"

// What a model holds once TensorFlow has loaded it.
namespace tfgraph_lite::detail {

/// Steps are numbered in the order in which they ran. A `Port` names an output of one.
using StepId = NodeId;
inline constexpr StepId kNoStep = 0;

/// One run of one node while the model is loaded.
struct LoadStep {
  NodeRef node;              ///< In the simulation's graph. Only its name, op and attrs count.
  NodeId stored = kNoNode;   ///< The model's node that it is, or whose call it was inlined from.
  StepId group = kNoStep;    ///< Itself, or the first step of its outermost loop, which cannot be taken apart.
  std::vector<Port> inputs;  ///< Data, and then control.
  std::size_t value = 0;     ///< For a variable, which of the values it has at this time.
  std::int32_t taken = -1;   ///< The one output that a Switch gives, if that is known.

  bool is_inlined = false, is_in_loop = false, always_runs = true;
  bool is_dead = false;        ///< It is in a branch that loading does not take.
  bool is_fed = false;         ///< By the loader, as an asset's path is.
  bool has_state = false;      ///< It may give something else when it runs again, even on the same inputs.
  bool uses_resource = false;  ///< It is given one that is no variable, or may be, so its turn matters.
};

/// What a variable holds at some time. With nothing set, that is whatever was saved under its name.
struct VariableValue {
  std::optional<SavedPart> part = {};
  bool may_change_shape = false;
  Port computed = {kNoStep, 0};
  StepId writer = kNoStep;  ///< Of a computed value.
  Status known = {};        ///< Why it cannot be told, if it cannot.

  bool is_set() const { return part || writer != kNoStep || !known; }
};

struct LoadedResource {
  StepId maker = kNoStep;
  std::size_t value = 0;      ///< For a variable, its last value.
  std::string warning;        ///< What to say if that value is used.
  std::vector<StepId> steps;  ///< For any other resource, all that may change it.
};

struct LoadedState {
  Table<LoadedResource> resources;  ///< By `resource_key`.
  Pool<VariableValue> values;       ///< The first is not set.
  Pool<LoadStep> steps;             ///< None where nothing here names a step.
  std::vector<StepId> unexplained;  ///< What the init op does that no resource accounts for.
  /// The model's nodes that drew seeded random numbers, once for each op of the loader that ran them.
  std::vector<NodeId> seeded_draws;
  Warnings warnings;

  bool is_dead(Port tensor) const {
    const LoadStep& step = steps[tensor.node];
    return step.is_dead || (step.taken >= 0 && tensor.port != kControlPort && tensor.port != step.taken);
  }
};

inline constexpr std::string_view kMayDiffer = "sets it to a value that may differ each time";

/// For a variable whose value after loading cannot be told, because of what `node` does.
inline Error unknown_value(const NodeRef& node, std::string_view variable, std::string_view why) {
  return node_error(Errc::unsupported, node, "when the model is loaded, this ", node.op(), " is given the variable ",
                    variable, " and ", why, "; fix the variable with ", option_names().values,
                    ", or save the model without that step");
}

/// For a random op with no seed, the one that takes its seed as an input. Otherwise nothing.
inline std::string_view stateless_twin(const NodeRef& node) {
  if (node.input_count() != 1 || Effects::of(node.traits(), node).has(Effects::kDrawsSeeded)) return {};
  if (node.op() == "RandomUniform") return "StatelessRandomUniform";
  if (node.op() == "RandomStandardNormal") return "StatelessRandomNormal";
  return node.op() == "TruncatedNormal" ? "StatelessTruncatedNormal" : "";
}

}  // namespace tfgraph_lite::detail
