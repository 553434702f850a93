#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/graph/index_builder.hpp"
#include "tfgraph_lite/stream/visit.hpp"
#include "tfgraph_lite/view/graph.hpp"

namespace tfgraph_lite {
namespace detail {

/// The last node seen for each of some name endings. Most inputs name a node from just before, and this
/// finds it without hashing the whole name or leaving the first-level cache.
class RecentNodes {
 public:
  void add(std::string_view name, NodeId id) {
    entries_[place_of(name)] = {name.data(), static_cast<std::uint32_t>(name.size()), id};
  }

  /// A node with this name, not always the first; or `kNoNode`.
  NodeId find(std::string_view name) const {
    const Entry& entry = entries_[place_of(name)];
    return std::string_view(entry.name, entry.size) == name ? entry.id : kNoNode;
  }

 private:
  static constexpr unsigned kBits = kHasRoomyStack ? 8 : 4;

  struct Entry {
    const char* name = nullptr;
    std::uint32_t size = 0;
    NodeId id = kNoNode;
  };

  static std::size_t place_of(std::string_view name) {
    const auto word = [&](std::size_t from_end) { return load_native<std::uint64_t>(&name[name.size() - from_end]); };
    const std::uint64_t ending = rarely(name.size() < 16) ? hash_name(name) : word(8) + 3 * word(16);
    return static_cast<std::size_t>((ending + name.size()) * 0x9e3779b97f4a7c15 >> (64 - kBits));
  }

  Entry entries_[std::size_t{1} << kBits];
};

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

  void node(const NodeView& view) {
    if (!make_room(view.bytes(), view.inputs().size())) return;
    const auto input_count = static_cast<std::uint32_t>(view.inputs().size());
    const std::uint32_t inputs_start = builder_.allocate(input_count * sizeof(InputRecord));
    std::size_t slot = 0;
    for (const std::string_view text : view.inputs()) {
      const InputName name = parse_input(text);
      const NodeId producer = recent_.find(name.node);
      builder_.set_input(
          inputs_start, slot++,
          producer != kNoNode ? InputRecord{producer, name.port} : InputRecord::unresolved(extent_of(text)));
    }
    const NodeId id = builder_.add(
        {extent_of(view.name()), extent_of(view.op()), extent_of(view.bytes()), inputs_start, input_count});
    if (!builder_.arrays().is_function) recent_.add(view.name(), id);  // A function's inputs are spelled otherwise.
  }

  static Flow end_meta_graph() { return Flow::stop; }

  Result<Graph> finish() { return finish_with(resolve_inputs); }

  Result<Graph> index(const FunctionView& function, const PortResolver* resolver) {
    builder_.arrays().is_function = true;
    for (const NodeView& view : function.nodes()) node(view);
    for (const ArgumentView& argument : function.inputs()) {
      if (make_room(argument.name(), 0)) builder_.add({extent_of(argument.name()), {}, {}, sizeof(GraphArrays)}, true);
    }
    return finish_with(
        [&](const GraphArrays& arrays, bool /*may_have_duplicates*/) { resolve_function_inputs(arrays, resolver); });
  }

 private:
  bool make_room(Bytes stored, std::size_t input_count) {
    ++ids_;
    edges_ += input_count;
    const bool is_in_reach =
        stored.empty() || distance(builder_.arrays().source, stored.end()) < InputRecord::kUnresolved;
    return is_in_reach ? builder_.make_room(1, std::uint64_t{input_count} * sizeof(InputRecord))
                       : builder_.fail(Errc::too_large);
  }

  template <class Resolve>
  Result<Graph> finish_with(const Resolve& resolve) {
    if (builder_.code() == Errc::out_of_memory) {
      const std::uint64_t needed =
          sizeof(GraphArrays) + ids_ * IndexBuilder::kNodeBytes + edges_ * IndexBuilder::kEdgeBytes;
      builder_.fail(ids_ > max_nodes_ ? Errc::too_large : Errc::out_of_memory, needed);
    }
    return builder_.finish(resolve);
  }

  Extent extent_of(Bytes bytes) {
    const std::size_t start = bytes.empty() ? 0 : distance(builder_.arrays().source, bytes.begin());
    return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(bytes.size())};
  }

  IndexBuilder builder_;
  RecentNodes recent_;
  std::uint64_t ids_ = 0, edges_ = 0;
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
  for (const NodeView& view : graph.nodes()) indexer.node(view);
  return indexer.finish();
}

/// Indexes a function's body. Without a resolver, an edge from a node has `kUnknownPort`.
inline Result<Graph> index(const FunctionView& function, Arena& arena, const PortResolver* resolver = nullptr,
                           const Limits& limits = {}) {
  return detail::InPlaceIndexer(detail::message_of(function), arena, limits).index(function, resolver);
}

}  // namespace tfgraph_lite
