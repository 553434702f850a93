#pragma once

#include <string_view>

#include "tfgraph_lite/graph/index.hpp"

// Calls into the library from a file that is compiled with `-Os`.
namespace small {

tfgraph_lite::Graph index_of(tfgraph_lite::Bytes bytes, tfgraph_lite::Arena& arena);
tfgraph_lite::NodeId find(const tfgraph_lite::Graph& graph, std::string_view name);

}  // namespace small
