#include "small.hpp"

namespace small {

tfgraph_lite::Graph index_of(tfgraph_lite::Bytes bytes, tfgraph_lite::Arena& arena) {
  return tfgraph_lite::index(bytes, tfgraph_lite::Format::graph_def, arena).value_or({});
}

tfgraph_lite::NodeId find(const tfgraph_lite::Graph& graph, std::string_view name) { return graph.find(name).id(); }

}  // namespace small
