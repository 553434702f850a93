#pragma once

#include "tfgraph_lite/rewrite/editor.hpp"

namespace tfgraph_lite {

/// The picked meta graph's GraphDef alone, without signatures, collections or saver.
inline Result<Draft> graph_only(const Draft& draft) {
  if (draft.outline().format() == Format::graph_def) return draft;
  return draft.successor(detail::copy_fields(&draft, draft.outline().meta_graph().graph().message()),
                         Format::graph_def);
}

}  // namespace tfgraph_lite
