#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/stripped_defaults.hpp"
#include "tfgraph_lite/rewrite/detail/inline/compiled.hpp"

// Clears away what calls and variables leave behind, so that a converter sees only the computation.
namespace tfgraph_lite::detail {

/// Keras 3 reshapes each bias and squeezes it back, and importers want a constant there. Such a Squeeze becomes an
/// Identity.
inline void undo_reshape(const MutableGraph& graph, const NodeRef& squeeze) {
  const NodeRef reshape = squeeze.input(0).node();
  const Result<Repeated<std::int64_t>> axes = squeeze.attr("squeeze_dims").as_ints();
  if (reshape.op() != "Reshape" || reshape.has_controls() || reshape.input(1).node().has_controls() || !axes ||
      !axes->empty())
    return;
  const std::optional<Tensor> bias = graph.constant(reshape.input(0)), shape = graph.constant(reshape.input(1));
  constexpr std::int64_t kLargestRank = 254;
  if (!bias || !shape || shape->element_count() > kLargestRank) return;
  Result<std::vector<std::int64_t>> sizes = shape->values<std::int64_t>();
  if (!sizes) return;
  sizes->erase(std::remove(sizes->begin(), sizes->end(), 1), sizes->end());
  if (Shape(*sizes) == bias->shape()) become_relay(squeeze, {reshape.input(0)}, {bias->dtype()});
}

/// Leads edges past the Identities that freezing brought to the top level, where they wait for nothing.
inline void skip_relays(const MutableGraph& graph, const Graph& stored) {
  const auto is_relay = [&](const NodeRef& node) {
    const std::string_view was = stored.node(node.id()).op();
    return was != node.op() && !node.has_controls() && !node.is_fed() &&
           op_traits(was).resource != ResourceKind::variable;
  };
  for (const NodeRef& node : graph.sorted_nodes()) {
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      const TensorRef input = node.input(slot), source = relayed(input);
      if (source && is_relay(input.node())) node.set_input(slot, source);
    }
    if (node.op() == "Squeeze") undo_reshape(graph, node);
  }
}

/// Takes out every shape that a body records. A branch or a loop needs none.
inline void forget_shapes(const MutableGraph& body) {
  for (const NodeRef& node : body.nodes()) {
    node.remove_attr("_output_shapes");
    if (node.stated_attr("output_shapes").exists() && !bound_calls(node).empty())
      node.set_attr("output_shapes", AttrValue::list({}));
  }
  const std::vector<NodeRef> arguments = body.arguments();
  for (std::size_t place = 0; place < arguments.size(); ++place) {
    const DType dtype = arguments[place].output().dtype();
    if (dtype != DType::resource) body.set_argument_type(place, {dtype, {}});
  }
}

/// All of the above, and no devices, colocation or unused functions.
inline void tidy_frozen(const Model& model, const MutableGraph& graph, bool forgets_shapes, Warnings& warnings) {
  EffectFinder effects;
  drop_idle_controls(graph, effects);
  skip_relays(graph, model.graph());
  graph.remove_unused();
  StrippedDefaults defaults(model);
  for (const MutableGraph& body : graph.bodies()) {
    if (forgets_shapes) forget_shapes(body);
    for (const NodeRef& node : body.nodes()) {
      defaults.restore(node.set_device({}).remove_attr("_class"));
      if (body.name().empty() && node.traits().effect == OpEffect::calls && must_compile(node))
        warnings.push_back(compiled_call_warning(node.name()));
    }
  }
  graph.remove_unused_functions();
  graph.sort();
}

}  // namespace tfgraph_lite::detail
