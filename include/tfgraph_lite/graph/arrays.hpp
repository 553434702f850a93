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

struct NodeRecord {
  Extent name, op;
  Extent encoded;                  // The `NodeDef`. Empty in an index from a stream.
  std::uint32_t inputs_start = 0;  // Bytes from `GraphArrays::memory` to its `InputRecord`s.
  std::uint32_t input_count = 0;
};

/// A producer and its port; or, for an input that names no node, where its text is.
struct InputRecord {
  static constexpr std::uint32_t kUnresolved = std::uint32_t{1} << 31;

  std::uint32_t node = 0;
  std::int32_t port = 0;

  static InputRecord unresolved(Extent text) {
    return {kUnresolved | text.start, static_cast<std::int32_t>(text.size)};
  }
  bool is_resolved() const { return node < kUnresolved; }
  Extent text() const { return {node - kUnresolved, static_cast<std::uint32_t>(port)}; }
};

/// A consumer, and which of its inputs it is.
struct UseRecord {
  NodeId node = 0;
  std::uint32_t slot = 0;
};

struct GraphArrays {
  const std::byte* source = nullptr;  // The model's bytes, or `memory` in an index from a stream.
  std::uint64_t source_offset = 0;    // Where in the input `source` is.
  std::byte* memory = nullptr;
  NodeRecord* nodes = nullptr;
  UseRecord* uses = nullptr;
  // A node's uses start where the previous node's end. While nodes are being added, these are their names' hashes.
  std::uint32_t* uses_ends = nullptr;
  NameTable names;
  std::uint32_t node_count = 0;
  std::uint32_t id_count = 0;  // The nodes, then a function's arguments.
  std::uint32_t edge_count = 0;
  bool is_function = false;

  std::string_view text(Extent extent) const { return Bytes(source + extent.start, extent.size).text(); }
  /// As `NameTable` asks for a name.
  std::string_view operator()(NodeId id) const { return text(nodes[id].name); }
  NodeId find(std::string_view name, NodeId least = 0) const { return names.find(name, hash_name(name), least, *this); }

  Span<InputRecord> inputs(NodeId id) const {
    return {reinterpret_cast<InputRecord*>(memory + nodes[id].inputs_start), nodes[id].input_count};
  }
  Span<const UseRecord> uses_of(NodeId id) const {
    const std::uint32_t start = id == 0 ? 0 : uses_ends[id - 1];
    return {uses + start, uses_ends[id] - start};
  }
};

inline constexpr GraphArrays kNoArrays = {};

}  // namespace tfgraph_lite::detail
