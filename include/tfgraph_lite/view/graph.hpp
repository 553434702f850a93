#pragma once

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/view/function.hpp"
#include "tfgraph_lite/view/node.hpp"
#include "tfgraph_lite/view/versions.hpp"

namespace tfgraph_lite {

/// A verified GraphDef. Each accessor walks the graph's fields, so keep what you use often.
class GraphView {
 public:
  GraphView() = default;

  Repeated<NodeView> nodes() const { return detail::repeated<NodeView>(graph_, Fields::node); }
  Repeated<FunctionView> functions() const {
    return detail::repeated<FunctionView>(graph_.message(Fields::library), detail::pb::FunctionDefLibrary::function);
  }
  Versions versions() const {
    Versions found;
    detail::Cursor message = graph_.message(Fields::versions);
    return detail::merge_versions(message, found) ? found : Versions();
  }

 private:
  friend struct detail::Access;

  using Fields = detail::pb::GraphDef;

  // A `GraphDef`.
  explicit GraphView(const detail::Cursor& graph) : graph_(graph) {}
  // The `GraphDef`.
  const detail::Cursor& message() const { return graph_; }

  detail::Cursor graph_;
};

}  // namespace tfgraph_lite
