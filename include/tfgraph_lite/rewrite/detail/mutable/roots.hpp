#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

// What outside a graph names its nodes.
namespace tfgraph_lite::detail {

/// Makes a root of a node, or of the tensor that `name` is. False if there is no such node.
inline bool keep_named(const MutableGraph& graph, std::string_view name) {
  const NodeRef whole = graph.find(name);
  const InputName parts = whole ? InputName{name, 0, {}} : parse_input(name);
  const NodeRef node = graph.find(parts.node);
  if (!node) return false;
  if (parts.port == kControlPort || (node.output_count() >= 0 && parts.port >= node.output_count())) {
    graph.keep(node);
  } else {
    graph.keep(node.output(parts.port));
  }
  return true;
}

inline void keep_what_the_meta_graph_names(const MutableGraph& graph, const Draft& draft) {
  using Meta = pb::MetaGraphDef;
  for (const std::uint32_t number :
       {Meta::signature_def, Meta::collection_def, Meta::saver_def, Meta::asset_file_def, Meta::object_graph_def}) {
    for (const std::string_view name : NameList::in_meta_graph(draft, number, NameKind::node)) keep_named(graph, name);
  }
  const auto mark_fed = [&](std::string_view name) {
    const TensorRef tensor = graph.find_tensor(name);
    if (!tensor) return;
    graph.mark_fed(tensor.node());
    Handles::body(graph).signature_inputs.push_back(Handles::port(tensor));
  };
  const MetaGraphView& meta = draft.skeleton().meta_graph();
  for (const Cursor& entry : repeated<Cursor>(message_of(meta), Meta::signature_def)) {
    for (const Cursor& input : repeated<Cursor>(entry.message(MapEntry::value), pb::SignatureDef::inputs)) {
      for (const std::string_view name :
           NameList::of(draft, input, MessageId::signature_def_inputs_entry, NameKind::node))
        mark_fed(name);
    }
  }
  for (const AssetView& asset : assets_of(meta)) mark_fed(asset.tensor());
  mark_fed(meta.saver().filename_tensor);
}

/// A bare graph does not say what its users feed and fetch.
inline void keep_likely_roots(const MutableGraph& graph) {
  const Overlay& body = Handles::body(graph);
  for (const NodeRef& node : graph.nodes()) {
    if (body.edges.use_count(node.id()) != 0 && !node.traits().is_placeholder) continue;
    constexpr std::int32_t kMostPorts = 64;
    const std::int32_t count = node.output_count();
    if (count <= 0 || count > kMostPorts) graph.keep(node);
    for (std::int32_t port = 0; port < std::min(count, kMostPorts); ++port) graph.keep(node.output(port));
  }
}

}  // namespace tfgraph_lite::detail
