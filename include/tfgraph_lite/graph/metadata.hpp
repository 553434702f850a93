#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "tfgraph_lite/graph/indexer.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/stream/stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"

namespace tfgraph_lite {

/// What a model takes, gives and is made of. All of it lies in the arena, and none in the model's bytes.
/// Of a SavedModel it describes the meta graph that is tagged exactly `serve`, or else the first.
struct Metadata {
  struct Input {
    std::string_view name;         ///< Of the node, whose port 0 is fed.
    DType dtype = DType::invalid;  ///< `invalid` if the node states none, as a queue does.
    ShapeView shape;               ///< What it means in this graph's version, so an old `shape {}` has no rank.
  };
  struct OpCount {
    std::string_view op;
    std::uint32_t count = 0;
  };

  Span<const Input> inputs;              ///< By `IoRule::polygraphy`, in stored order.
  Span<const std::string_view> outputs;  ///< The nodes whose port 0 is a likely output, by the same rule.
  Span<const OpCount> ops;               ///< Of the graph without its functions, in order of name.
  Span<const SignatureView> signatures;  ///< As stored, without the loader's own.
  Graph graph;                           ///< The index.
};

/// The visitor that gathers `Metadata`, for a stream that you feed yourself.
class MetadataReader : public Visitor {
 public:
  /// Takes all that is left of the arena until `finish`.
  explicit MetadataReader(Arena& arena, const Limits& limits = {})
      : arena_(&arena), limits_(limits), indexer_(arena, limits) {}

  void tag(std::string_view text) { tags_ = text == "serve" && tags_ != Tags::other ? Tags::serve : Tags::other; }

  Flow node_part(const NodeView& part, bool is_last) {
    return takes_meta_graph() && add_node_part(part, is_last) ? Flow::next : Flow::skip;
  }

  Flow signature(const SignatureView& view) {
    if (!takes_meta_graph()) return Flow::skip;
    if (view.is_internal()) return Flow::next;
    Note note;
    note.key = keep(view.key());
    note.message = keep_fields(detail::message_of(view));
    return append(found_.signatures, note) ? Flow::next : Flow::skip;
  }

  void versions(const Versions& stated) {
    if (takes_meta_graph()) found_.versions = stated;
  }

  Flow end_meta_graph() {
    const bool is_final = is_taken_ && tags_ == Tags::serve;
    is_taken_ = false;
    tags_ = Tags::none;
    return is_final ? Flow::stop : Flow::next;
  }

  /// Call it once, after the stream has succeeded. `Errc::out_of_memory` if the arena ran out.
  template <class Out = Metadata>  // A template, so that only its callers compile it.
  Result<Out> finish() {
    if (found_.code != Errc::ok) return Error(found_.code, found_.node_offset).in_node(text_of(found_.input.key));
    const Result<Graph> graph = indexer_.finish();
    if (!graph) return graph.error();
    Out metadata;
    metadata.graph = *graph;
    if (list_inputs(metadata) && list_signatures(metadata) && list_outputs(metadata) && count_ops(metadata)) {
      return metadata;
    }
    return Error(Errc::out_of_memory, Error::kNoOffset, needed_);
  }

 private:
  enum class Tags : std::uint8_t { none, serve, other };

  // An input or a signature. Notes lie among the index's text, unaligned, and each leads to the one before.
  struct Note {
    detail::Extent previous, key;
    detail::Extent message;  // An input's `shape` attr, or the `SignatureDef`.
    NodeId node = 0;
    DType dtype = DType::invalid;
  };
  struct Notes {
    detail::Extent last;
    std::size_t count = 0;
  };
  struct Found {
    Notes inputs, signatures;
    Note input;  // The node that is arriving.
    Versions versions;
    Errc code = Errc::ok;
    std::uint64_t node_offset = 0;
  };

  // A later meta graph replaces the first if it is the one for serving.
  bool takes_meta_graph() {
    if (is_taken_ || tags_ != Tags::serve) return is_taken_;
    indexer_ = Indexer(*arena_, limits_);
    found_ = {};
    return is_taken_ = true;
  }

  bool add_node_part(const NodeView& part, bool is_last) {
    if (!indexer_.add_inputs(part, is_last, found_.input.message)) return false;
    const bool is_input = is_input_op(part.op());
    if (is_input || (part.op().empty() && !is_last)) read_type(part, is_input);
    if (found_.code != Errc::ok) return false;
    if (!is_last) return true;
    Note note = std::exchange(found_.input, {});
    note.node = indexer_.builder_.arrays().id_count;
    return indexer_.add_node(part) && (!is_input || append(found_.inputs, note));
  }

  void read_type(const NodeView& part, bool is_input) {
    const AttrView dtype = part.attr("dtype");
    const AttrView shape = part.attr("shape");
    const Result<DType> stated_dtype = dtype.as_dtype();
    const Result<ShapeView> stated_shape = shape.as_shape();
    if (stated_dtype) found_.input.dtype = *stated_dtype;
    if (stated_shape) found_.input.message = keep_fields(detail::message_of(shape));
    for (const Errc code : {stated_dtype.error().code(), stated_shape.error().code()}) {
      if (!is_input || code == Errc::ok || code == Errc::not_found) continue;
      found_.code = code;
      found_.node_offset = part.offset();
      found_.input.key = keep(part.name());
    }
  }

  // If the arena has run out, these keep nothing, and the indexer has the error.
  detail::Extent keep(Bytes bytes) {
    return indexer_.builder_.make_room(0, bytes.size()) ? indexer_.copy(bytes.text()) : detail::Extent();
  }
  detail::Extent keep_fields(detail::Cursor message) {
    detail::Extent kept{static_cast<std::uint32_t>(indexer_.builder_.used()), 0};
    for (detail::Field field; message.next(field);) kept.size += keep(field.whole()).size;
    return kept;
  }
  bool append(Notes& notes, Note& note) {
    note.previous = notes.last;
    notes = {keep({&note, sizeof note}), notes.count + 1};
    return notes.last.size != 0;
  }

  std::string_view text_of(detail::Extent kept) { return indexer_.builder_.arrays().text(kept); }
  Note take_last(Notes& notes) {
    const auto note = detail::load_native<Note>(text_of(notes.last).data());
    notes = {note.previous, notes.count - 1};
    return note;
  }

  // Gives `list` room for `count` elements, or gives null.
  template <class T>
  T* allocate(Span<const T>& list, std::size_t count) {
    const Result<Span<T>> room = arena_->allocate<T>(count);
    needed_ = room.error().needed();
    if (room) list = *room;
    return room ? room->data() : nullptr;
  }

  template <class Out>
  bool list_inputs(Out& metadata) {
    auto* const inputs = allocate(metadata.inputs, found_.inputs.count);
    while (inputs != nullptr && found_.inputs.count != 0) {
      const Note note = take_last(found_.inputs);
      const Node node = metadata.graph.node(note.node);
      const auto attr = detail::make_view<AttrView>(std::string_view(), detail::Cursor(text_of(note.message)));
      const ShapeView shape = detail::meant_shape(attr.as_shape().value_or({}), node.op(), found_.versions);
      inputs[found_.inputs.count] = {node.name(), note.dtype, shape};
    }
    return inputs != nullptr;
  }

  template <class Out>
  bool list_signatures(Out& metadata) {
    auto* const signatures = allocate(metadata.signatures, found_.signatures.count);
    while (signatures != nullptr && found_.signatures.count != 0) {
      const Note note = take_last(found_.signatures);
      signatures[found_.signatures.count] =
          detail::make_view<SignatureView>(text_of(note.key), detail::Cursor(text_of(note.message)));
    }
    return signatures != nullptr;
  }

  template <class Out>
  bool list_outputs(Out& metadata) {
    const auto nodes = output_nodes(metadata.graph);
    std::string_view* output = allocate(metadata.outputs, nodes.count());
    if (output == nullptr) return false;
    for (const Node& node : nodes) *output++ = node.name();
    return true;
  }

  template <class Out>
  bool count_ops(Out& metadata) {
    const auto op_of = [&](NodeId id) { return metadata.graph.node(id).op(); };
    Span<const NodeId> ids;
    NodeId* const sorted = allocate(ids, metadata.graph.node_count());
    if (sorted == nullptr) return false;
    detail::sort_ids_by_name({sorted, ids.size()}, op_of);
    const auto is_new = [&](std::size_t i) { return i == 0 || op_of(ids[i]) != op_of(ids[i - 1]); };
    std::size_t kinds = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) kinds += is_new(i) ? 1U : 0U;
    auto* next = allocate(metadata.ops, kinds);
    for (std::size_t i = 0; next != nullptr && i < ids.size(); ++i) {
      if (is_new(i)) next++->op = op_of(ids[i]);
      ++next[-1].count;
    }
    return next != nullptr;
  }

  Arena* arena_;
  Limits limits_;
  Indexer indexer_;
  Found found_;
  std::uint64_t needed_ = 0;
  Tags tags_ = Tags::none;
  bool is_taken_ = true;
};

/// The metadata of a binary model in memory. Allow about 120 bytes of arena for each node.
template <class Reader = MetadataReader>  // A template, so that only its callers compile the walk.
auto read_metadata(Bytes bytes, Arena& arena, const Limits& limits = {}) {
  Reader reader(arena, limits);
  const Status status = tfgraph_lite::visit(bytes, reader);
  return status ? reader.finish() : status.error();
}

/// The same from a stream. `receive()` gives the next chunk as `Bytes`, and none at the end.
template <class Receive, class Reader = MetadataReader>
auto read_metadata(Format format, Span<std::byte> window, Receive&& receive, Arena& arena, const Limits& limits = {}) {
  Reader reader(arena, limits);
  Stream<Reader> stream(format, window, reader);
  for (Bytes chunk; !stream.is_done() && !(chunk = receive()).empty();) static_cast<void>(stream.feed(chunk));
  const Status status = stream.finish();
  return status ? reader.finish() : status.error();
}

}  // namespace tfgraph_lite
