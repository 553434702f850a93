#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite {
namespace detail {

inline void set_output_shapes(Splicer& node, Span<const TensorType> outputs) {
  constexpr std::string_view kKey = "_output_shapes";
  while (node.next(pb::NodeDef::attr)) {
    if (key_of(node.element()) == kKey) node.drop();
  }
  if (outputs.empty()) return;
  Encoder shapes, entry;
  for (const TensorType& output : outputs) shapes.sized(pb::AttrValueListValue::shape, encode_shape(output.shape));
  entry.sized(MapEntry::key, kKey).message(MapEntry::value, Encoder().message(pb::AttrValue::list, shapes));
  node.append().sized(pb::NodeDef::attr, entry.bytes());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Draft> annotate(const Draft& draft, const InferOptions& options) {
  namespace pb = detail::pb;
  using detail::Splicer;
  const Model& model = draft.skeleton();
  const Result<std::vector<Inference>> inferred = infer_all(model, options);
  if (!inferred) return inferred.error();
  const auto annotate_node = [&](Splicer& owner, const Inference& body, NodeId id) {
    if (model.ops().find(body.graph().node(id).op()) == nullptr) return;
    owner.edit([&](Splicer& node) { detail::set_output_shapes(node, body.outputs(id)); });
  };
  NodeId next_node = 0;
  std::size_t last_function = 0;
  const auto annotate_function = [&](Splicer& function) {
    const Inference& body = (*inferred)[++last_function];
    const FunctionView& stored = model.functions()[last_function - 1];
    const bool is_generic = detail::op_def_of(stored).last(detail::sized_tag(pb::OpDef::attr)).tag != 0;
    for (NodeId id = 0; !is_generic && function.next(pb::FunctionDef::node_def); ++id)
      annotate_node(function, body, id);
  };
  return detail::splice_graph(draft, [&](Splicer& graph) {
    while (graph.next()) {
      if (graph.is(pb::GraphDef::node)) annotate_node(graph, inferred->front(), next_node++);
      if (!graph.is(pb::GraphDef::library)) continue;
      graph.edit([&](Splicer& library) { library.edit_each(pb::FunctionDefLibrary::function, annotate_function); });
    }
  });
}

}  // namespace tfgraph_lite
