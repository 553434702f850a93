// A visitor that does not compile if MISTAKE is set.

#include "tfgraph_lite/stream/visit.hpp"

struct Mistaken : tfgraph_lite::Visitor {
#if MISTAKE == 1
  void begin_tensor(const tfgraph_lite::NodeView& node);
#elif MISTAKE == 2
  using Visitor::node;
  void node(const tfgraph_lite::NodeView& view, bool is_last);
#endif
};

tfgraph_lite::Status visit_mistaken(tfgraph_lite::Bytes bytes) { return tfgraph_lite::visit(bytes, Mistaken()); }
