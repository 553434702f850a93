#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// TensorFlow's import refuses a node whose inputs do not fit, even one that never runs. A rewrite that folds a constant
// or inlines a call may show it such a node, whose inputs the original kept from it. They are then hidden again:
//
//     Reshape(x[6], Const [2, 2])    =>    Reshape(PlaceholderWithDefault(x, unknown shape), Const [2, 2])
namespace tfgraph_lite::detail {

/// Hides the inputs that are not constants or, once those are hidden, the rest. False if there is none left.
inline bool hide_inputs(const MutableGraph& body, const NodeRef& node) {
  for (const bool hides_constants : {false, true}) {
    bool has_changed = false;
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      const TensorRef input = node.input(slot);
      const NodeRef source = input.node();
      const bool is_hidden =
          source.op() == "PlaceholderWithDefault" && !Shape(source.attr("shape").as_shape().value_or({})).has_rank();
      if (is_hidden || input.dtype() == DType::invalid || is_ref(input.dtype())) continue;
      if (source.op() == "Const" && !hides_constants) continue;
      const NodeRef veil = body.add(concat(node.name(), "/unshaped"), "PlaceholderWithDefault", {input});
      veil.set_attr("dtype", input.dtype()).set_attr("shape", Shape()).set_device(node.device());
      veil.set_attr("_output_shapes", AttrValue::list(std::vector<Shape>(1)));
      node.set_input(slot, veil.output());
      has_changed = true;
    }
    if (has_changed) return true;
  }
  return false;
}

/// `rewritten`, such that it imports if `original` does. Where nothing stops its import, that takes one inference.
inline Result<Draft> keep_importable(Draft rewritten, const Model& original) {
  constexpr int kMostRounds = 32;
  const auto is_clear = [](const std::vector<ShapeMismatch>& body) { return body.empty(); };
  for (int round = 0;; ++round) {
    const Model model = rewritten.skeleton();
    const auto faults = find_import_mismatches(model);
    if (!faults) return faults.error();
    if (std::all_of(faults->begin(), faults->end(), is_clear)) return rewritten;
    if (round == 0) {
      const auto old_faults = find_import_mismatches(original);
      if (old_faults && !is_clear((*old_faults)[kTopLevel])) return rewritten;
    }
    const MutableGraph graph(rewritten, {});
    graph.promise_same_shapes();
    bool has_changed = false;
    for (BodyId id = 0; id < faults->size() && round < kMostRounds; ++id) {
      if (is_clear((*faults)[id])) continue;
      const Result<MutableGraph> body = id == kTopLevel ? graph : graph.function(model.functions()[id - 1].name());
      for (const ShapeMismatch& fault : (*faults)[id])
        has_changed = (body && hide_inputs(*body, body->node(fault.node))) || has_changed;
    }
    if (!has_changed && is_clear((*faults)[kTopLevel])) return rewritten;  // A GraphDef's import skips its functions.
    if (!has_changed) {
      const ShapeMismatch& first = (*faults)[kTopLevel].front();
      return with_node(make_error(Errc::unsupported, "TensorFlow would not import the result: ", first.message),
                       model.graph().node(first.node).name());
    }
    const Result<Draft> hidden = commit_trusted(graph);
    if (!hidden) return hidden.error();
    rewritten = *hidden;
  }
}

/// `annotate` and then `keep_importable`, which costs nothing more where inference contests no node.
inline Result<Draft> annotate_importable(const Draft& rewritten, const Model& original) {
  const Result<std::vector<Inference>> inferred = infer_all(rewritten.skeleton());
  if (!inferred) return inferred.error();
  Result<Draft> annotated = record_shapes(rewritten, *inferred);
  const auto is_contested = [](const Inference& body) { return !contested_nodes(body).empty(); };
  if (!annotated || std::none_of(inferred->begin(), inferred->end(), is_contested)) return annotated;
  return keep_importable(*annotated, original);
}

}  // namespace tfgraph_lite::detail
