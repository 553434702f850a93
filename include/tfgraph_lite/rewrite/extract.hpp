#pragma once

#include <string>
#include <vector>

#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

/// The picked meta graph's GraphDef alone, without signatures, collections or saver.
Result<Draft> graph_only(const Draft& draft);

/// Drops every collection but these. A key that names none is passed over.
Result<Draft> keep_collections(const Draft& draft, const std::vector<std::string>& keys);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/extract.ipp"
#endif
