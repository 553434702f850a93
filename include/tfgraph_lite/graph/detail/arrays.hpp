#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/graph/name_table.hpp"

// The flat arrays behind a `Graph`: 44 bytes for each node with its share of the name table, and 16 for each edge.
namespace tfgraph_lite::detail {

/// A run of bytes, counted from `GraphArrays::source`.
struct Extent {
  std::uint32_t start = 0, size = 0;
};

/// Bytes from `GraphArrays::memory` to an `InputRecord`.
using InputPlace = std::uint32_t;

struct NodeRecord {
  Extent name, op;
  Extent encoded;  // The `NodeDef`. Empty in an index from a stream.
  InputPlace inputs_start = 0;
  std::uint32_t input_count = 0;
};

/// An edge. For an input that names no node, `node` and `port` say where its text is.
struct InputRecord {
  static constexpr std::uint32_t kUnresolved = std::uint32_t{1} << 31;

  std::uint32_t node = 0;  // The producer.
  std::int32_t port = 0;
  NodeId consumer = 0;

  static InputRecord unresolved(Extent text, NodeId consumer) {
    return {kUnresolved | text.start, static_cast<std::int32_t>(text.size), consumer};
  }
  void resolve(NodeId producer, std::int32_t its_port) {
    node = producer;
    port = its_port;
  }
  bool is_resolved() const { return node < kUnresolved; }
  Extent text() const { return {node - kUnresolved, static_cast<std::uint32_t>(port)}; }
};

struct GraphArrays {
  const std::byte* source = nullptr;  // The model's bytes, or `memory` in an index from a stream.
  std::uint64_t source_offset = 0;    // Where in the input `source` is.
  std::byte* memory = nullptr;
  NodeRecord* nodes_end = nullptr;  // The records lie before it, the first node's last.
  InputPlace* uses = nullptr;       // The edges, in order of their producers.
  // A node's uses start where the previous node's end. While nodes are being added, these are their names' hashes.
  std::uint32_t* uses_ends = nullptr;
  NameTable names;
  std::uint32_t node_count = 0;
  std::uint32_t id_count = 0;  // The nodes, then a function's arguments.
  std::uint32_t edge_count = 0;
  bool is_function = false;

  std::string_view text(Extent extent) const { return Bytes(source + extent.start, extent.size).text(); }
  /// As `NameTable` asks for a name.
  std::string_view operator()(NodeId id) const { return text(node(id).name); }
  NodeId find(std::string_view name, NodeId least = 0) const { return names.find(name, hash_name(name), least, *this); }

  NodeRecord& node(NodeId id) const { return *(nodes_end - 1 - id); }
  InputRecord* input_at(InputPlace place) const { return reinterpret_cast<InputRecord*>(memory + place); }
  InputPlace place_of(const InputRecord* input) const {
    return static_cast<InputPlace>(distance<std::byte>(memory, reinterpret_cast<const std::byte*>(input)));
  }
  Span<InputRecord> inputs(NodeId id) const { return {input_at(node(id).inputs_start), node(id).input_count}; }
  Span<const InputPlace> uses_of(NodeId id) const {
    const std::uint32_t start = id == 0 ? 0 : uses_ends[id - 1];
    return {uses + start, uses_ends[id] - start};
  }
};

inline constexpr GraphArrays kNoArrays = {};

}  // namespace tfgraph_lite::detail
