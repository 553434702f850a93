#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/graph/index_builder.hpp"
#include "tfgraph_lite/stream/visit.hpp"
#include "tfgraph_lite/view/graph.hpp"

namespace tfgraph_lite {
namespace detail {

/// Visits the nodes of a graph, or of a SavedModel's first meta graph.
struct FirstGraphVisitor : Visitor {
  static Flow end_meta_graph() { return Flow::stop; }
};

struct GraphSize : FirstGraphVisitor {
  std::uint64_t ids = 0, edges = 0;

  void node(const NodeView& view) {
    ++ids;
    edges += view.inputs().size();
  }
  std::uint64_t bytes() const {
    return IndexBuilder::kFixedBytes + ids * IndexBuilder::kNodeBytes + edges * IndexBuilder::kEdgeBytes;
  }
};

inline GraphSize measure(const Repeated<NodeView>& nodes, std::size_t argument_count) {
  GraphSize size;
  for (const NodeView& view : nodes) size.node(view);
  size.ids += argument_count;
  return size;
}

/// Indexes nodes that stay in memory, by pointing at their names.
class InPlaceIndexer : public FirstGraphVisitor {
 public:
  /// All nodes lie after the start of `source`, and `size` has counted them.
  InPlaceIndexer(const Cursor& source, const GraphSize& size, Arena& arena, const Limits& limits)
      : builder_(arena, limits) {
    builder_.arrays().source = source.rest().begin();
    builder_.arrays().source_offset = source.offset_of(source.rest().begin());
    builder_.reserve(size.ids, size.edges);
  }

  void node(const NodeView& view) {
    GraphArrays& arrays = builder_.arrays();
    if (distance(arrays.source, view.bytes().end()) >= InputRecord::kUnresolved) builder_.fail(Errc::too_large);
    if (builder_.failed()) return;
    const auto input_count = static_cast<std::uint32_t>(view.inputs().size());
    const std::uint32_t inputs_start = builder_.allocate_inputs(input_count);
    std::size_t slot = 0;
    for (const std::string_view text : view.inputs()) {
      InputRecord input = arrays.is_function ? InputRecord{kNoNode} : builder_.resolve_early(text);
      if (!input.is_resolved()) input = InputRecord::unresolved(extent_of(text));
      builder_.set_input(inputs_start, slot++, input);
    }
    builder_.add_node(
        {extent_of(view.name()), extent_of(view.op()), extent_of(view.bytes()), inputs_start, input_count});
  }

  Result<Graph> finish() { return builder_.finish(nullptr); }

  Result<Graph> index(const GraphView& graph) {
    for (const NodeView& view : graph.nodes()) node(view);
    return finish();
  }

  Result<Graph> index(const FunctionView& function, const PortResolver* resolver) {
    builder_.arrays().is_function = true;
    for (const NodeView& view : function.nodes()) node(view);
    for (const ArgumentView& argument : function.inputs()) {
      if (!builder_.failed()) builder_.add_argument(extent_of(argument.name()));
    }
    return builder_.finish(resolver);
  }

 private:
  Extent extent_of(Bytes bytes) {
    if (bytes.empty()) return {};
    return {static_cast<std::uint32_t>(bytes.begin() - builder_.arrays().source),
            static_cast<std::uint32_t>(bytes.size())};
  }

  IndexBuilder builder_;
};

}  // namespace detail

/// Indexes a binary model in memory that need not have been verified; of a SavedModel, the first meta graph.
/// If the arena is too small, the error gives the size that suffices, so an empty arena asks for that.
inline Result<Graph> index(Bytes bytes, Format format, Arena& arena, const Limits& limits = {}) {
  detail::GraphSize size;
  if (Status status = tfgraph_lite::visit(bytes, format, size); !status) return status.error();
  detail::InPlaceIndexer indexer(detail::Cursor(bytes), size, arena, limits);
  if (Status status = tfgraph_lite::visit(bytes, format, indexer); !status) return status.error();
  return indexer.finish();
}

/// Indexes a verified graph.
inline Result<Graph> index(const GraphView& graph, Arena& arena, const Limits& limits = {}) {
  return detail::InPlaceIndexer(graph.message(), detail::measure(graph.nodes(), 0), arena, limits).index(graph);
}

/// Indexes a function's body. Without a resolver, an edge from a node has `kUnknownPort`.
inline Result<Graph> index(const FunctionView& function, Arena& arena, const PortResolver* resolver = nullptr,
                           const Limits& limits = {}) {
  const detail::GraphSize size = detail::measure(function.nodes(), function.inputs().count());
  return detail::InPlaceIndexer(function.message(), size, arena, limits).index(function, resolver);
}

}  // namespace tfgraph_lite
