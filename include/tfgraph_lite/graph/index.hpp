#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "tfgraph_lite/base/detail/recent_texts.hpp"
#include "tfgraph_lite/graph/detail/index_builder.hpp"
#include "tfgraph_lite/stream/visit.hpp"
#include "tfgraph_lite/view/graph.hpp"

namespace tfgraph_lite {
namespace detail {

/// Indexes nodes that stay in memory, by pointing at their names. If the arena runs out it goes on counting, so that
/// the error can give the size that suffices.
class InPlaceIndexer : public Visitor {
 public:
  /// All nodes lie after the start of `source`.
  InPlaceIndexer(const Cursor& source, Arena& arena, const Limits& limits)
      : builder_(arena, limits), max_nodes_(limits.max_nodes) {
    builder_.arrays().source = source.rest().begin();
    builder_.arrays().source_offset = source.offset_of(source.rest().begin());
  }

  [[gnu::always_inline]] void node(const NodeView& view) {
    if (!make_room(view.bytes(), view.inputs().size())) return;
    InputRecord* input = next_input();
    const NodeId id = add(view);
    prefetch(input, 512);  // The inputs grow up, and the records down.
    prefetch(&builder_.arrays().node(id), std::size_t{0} - 512);
    recent_.add(view.name(), id);
    for (const std::string_view text : view.inputs()) {
      const InputName name = split_input(text);
      if (NodeId producer = 0; recent_.find(name.node, producer)) {
        new (input++) InputRecord{producer, name.port, id};
      } else {
        new (input++) InputRecord(InputRecord::unresolved(extent_of(text), id));
      }
    }
  }

  static Flow end_meta_graph() { return Flow::stop; }

  Result<Graph> finish() {
    return finish_with(builder_.arrays().id_count, [&](const GraphArrays& arrays, Span<InputRecord> inputs) {
      if (builder_.may_have_duplicates()) move_to_first_of_name(arrays, inputs);
      if constexpr (kFastPaths && kHasRoomyStack) {
        PipelinedResolver::resolve(arrays, inputs);
      } else {
        resolve_each(arrays, inputs);
      }
    });
  }

  Result<Graph> index(const FunctionView& function, const PortResolver* resolver) {
    builder_.arrays().is_function = true;
    for (const NodeView& view : function.nodes()) {
      if (!make_room(view.bytes(), view.inputs().size())) continue;
      InputRecord* input = next_input();
      const NodeId id = add(view);
      for (const std::string_view text : view.inputs()) {
        new (input++) InputRecord(InputRecord::unresolved(extent_of(text), id));
      }
    }
    const NodeId node_count = builder_.arrays().id_count;
    for (const ArgumentView& argument : function.inputs()) {
      const std::string_view name = argument.name();
      if (make_room(name, 0)) builder_.add({extent_of(name), {}, {}, sizeof(GraphArrays)}, hash_name(name));
    }
    return finish_with(node_count, [&](const GraphArrays& arrays, Span<InputRecord> inputs) {
      resolve_in_function(arrays, inputs, resolver);
    });
  }

 private:
  [[gnu::always_inline]] bool make_room(Bytes stored, std::size_t input_count) {
    if (rarely(offset_of(stored.end()) >= InputRecord::kUnresolved)) return builder_.fail(Errc::too_large);
    const std::uint64_t bytes = std::uint64_t{input_count} * sizeof(InputRecord);
    if (!rarely(!builder_.has_room(1, bytes)) || builder_.make_room(1, bytes)) return true;
    ++ids_left_out_;
    edges_left_out_ += input_count;
    return false;
  }

  InputRecord* next_input() { return builder_.arrays().input_at(static_cast<InputPlace>(builder_.used())); }

  // Leaves room for its inputs.
  [[gnu::always_inline]] NodeId add(const NodeView& view) {
    const auto input_count = static_cast<std::uint32_t>(view.inputs().size());
    const InputPlace inputs_start = builder_.allocate(input_count * sizeof(InputRecord));
    return builder_.add(
        {extent_of(view.name()), extent_of(view.op()), extent_of(view.bytes()), inputs_start, input_count},
        NameHasher::hash(view.name()));
  }

  // No text is copied, so all inputs lie together.
  template <class Resolve>
  Result<Graph> finish_with(NodeId node_count, const Resolve& resolve) {
    const auto edge_count = static_cast<std::uint32_t>((builder_.used() - sizeof(GraphArrays)) / sizeof(InputRecord));
    if (builder_.code() == Errc::out_of_memory) {
      const std::uint64_t ids = builder_.arrays().id_count + ids_left_out_;
      const std::uint64_t needed = IndexBuilder::size_for(ids, edge_count + edges_left_out_);
      builder_.fail(ids > max_nodes_ ? Errc::too_large : Errc::out_of_memory, needed);
    }
    return builder_.finish(node_count, edge_count, [&](const GraphArrays& arrays) {
      const Span<InputRecord> inputs(arrays.input_at(sizeof(GraphArrays)), edge_count);
      resolve(arrays, inputs);
      count_uses(arrays, inputs);
      make_counts_starts(arrays);
      list_uses(arrays, inputs);
    });
  }

  // An absent field is a null view.
  [[gnu::always_inline]] std::size_t offset_of(const std::byte* at) {
    return at == nullptr ? 0 : distance(builder_.arrays().source, at);
  }
  [[gnu::always_inline]] Extent extent_of(Bytes bytes) {
    return {static_cast<std::uint32_t>(offset_of(bytes.begin())), static_cast<std::uint32_t>(bytes.size())};
  }

  IndexBuilder builder_;
  RecentTexts<9> recent_;  // Four inputs in five name a node from just before, not always the first of its name.
  std::uint64_t ids_left_out_ = 0, edges_left_out_ = 0;
  std::uint32_t max_nodes_;
};

}  // namespace detail

/// Indexes a binary model in memory that need not have been verified; of a SavedModel, the first meta graph.
/// If the arena is too small, the error gives the size that suffices, so an empty arena asks for that.
template <class Walk = detail::InPlaceIndexer>  // A template, so that only its callers compile the walk.
Result<Graph> index(Bytes bytes, Format format, Arena& arena, const Limits& limits = {}) {
  Walk indexer(detail::Cursor(bytes), arena, limits);
  if (Status status = tfgraph_lite::visit(bytes, format, indexer); !status) return status.error();
  return indexer.finish();
}

/// Indexes a verified graph.
inline Result<Graph> index(const GraphView& graph, Arena& arena, const Limits& limits = {}) {
  detail::InPlaceIndexer indexer(detail::message_of(graph), arena, limits);
  for (const NodeView& view : graph.nodes()) {
    detail::read_ahead(view.bytes().end());
    indexer.node(view);
  }
  return indexer.finish();
}

/// Indexes a function's body. Without a resolver, an edge from a node has `kUnknownPort`.
inline Result<Graph> index(const FunctionView& function, Arena& arena, const PortResolver* resolver = nullptr,
                           const Limits& limits = {}) {
  return detail::InPlaceIndexer(detail::message_of(function), arena, limits).index(function, resolver);
}

}  // namespace tfgraph_lite
