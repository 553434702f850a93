#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/view/graph.hpp"

namespace tfgraph_lite::detail {

/// What one pass over a verified graph's fields finds. Asking a `GraphView` for each would take a pass each.
struct Survey {
  explicit Survey(const GraphView& graph) {
    bool has_library = false;
    Cursor fields = message_of(graph);
    for (Field field; fields.next(field);) {
      read_ahead(field.body.end());
      if (field.tag == sized_tag(pb::GraphDef::node)) {
        ++node_count;
        edge_count += count_inputs(field.body);
      } else if (field.tag == sized_tag(pb::GraphDef::versions)) {
        Cursor piece = fields.element(field);
        static_cast<void>(merge_versions(piece, versions));  // It is verified.
      } else if (field.tag == sized_tag(pb::GraphDef::library) && !has_library) {
        library = fields.merged(field);
        has_library = true;
      }
    }
  }

  std::uint64_t node_count = 0, edge_count = 0;
  Versions versions;
  Cursor library;  ///< The `FunctionDefLibrary`.

 private:
  [[gnu::flatten]] static std::size_t count_inputs(Bytes node) {
    return make_view<NodeView>(Cursor(node)).inputs().size();
  }
};

}  // namespace tfgraph_lite::detail
