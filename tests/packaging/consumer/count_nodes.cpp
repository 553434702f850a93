#include "count_nodes.hpp"

int count_nodes(tfgraph_lite::Bytes model) {
  struct Counter : tfgraph_lite::Visitor {
    int count = 0;
    void node(const tfgraph_lite::NodeView& /*node*/) { ++count; }
  } counter;
  return tfgraph_lite::visit(model, counter) ? counter.count : -1;
}
