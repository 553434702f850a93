#pragma once

#include <string_view>

#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite {
namespace detail {

inline void set_output_shapes(Editor& node, Span<const TensorType> outputs) {
  constexpr std::string_view kKey = "_output_shapes";
  while (node.next(pb::NodeDef::attr)) {
    if (key_of(node.element()) == kKey) node.drop();
  }
  if (outputs.empty()) return;
  std::vector<AttrValue> shapes;
  shapes.reserve(outputs.size());
  for (const TensorType& output : outputs) shapes.emplace_back(output.shape);
  node.append().entry(pb::NodeDef::attr, kKey, AttrValue::list(shapes).encode());
}

}  // namespace detail

/// Records the inferred shapes of each node of the graph as `_output_shapes`, as `as_graph_def(add_shapes=True)` does.
/// Function bodies and nodes of unknown ops stay as they are.
inline Result<Draft> annotate(const Draft& draft, const InferOptions& options = {}) {
  const Model& model = draft.outline();
  const Result<Inference> inferred = infer(model, options);
  if (!inferred) return inferred.error();
  NodeId id = 0;
  return detail::edit_graph(draft, [&](detail::Editor& graph) {
    for (; graph.next(detail::pb::GraphDef::node); ++id) {
      if (model.ops().find(model.graph().node(id).op()) == nullptr) continue;
      graph.edit([&](detail::Editor& node) { detail::set_output_shapes(node, inferred->outputs(id)); });
    }
  });
}

}  // namespace tfgraph_lite
