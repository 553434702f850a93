#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <utility>

#include "tfgraph_lite/graph/graph.hpp"

// The last steps of building an index, once all nodes and their names are in.
namespace tfgraph_lite::detail {

/// Resolves inputs by the name table. Each is a chain of four cache misses (its text, its slot, the producer's record
/// and the producer's name), so they are taken in batches, a link of the chain at a time.
class InputResolver {
 public:
  explicit InputResolver(const GraphArrays& arrays) : arrays_(arrays) {}

  void add(InputRecord& input) {
    prefetch_text(input.text());
    batch_[size_++].input = &input;
    if (size_ == kBatchSize) flush();
  }

  void flush() {
    const Span<Lookup> batch(batch_, size_);
    for (Lookup& lookup : batch) {
      const InputName name = parse_input(arrays_.text(lookup.input->text()));
      lookup = {lookup.input, name.node, name.port, hash_name(name.node)};
      arrays_.names.expect(lookup.hash);
    }
    if constexpr (kFastPaths) {
      for (const Lookup& lookup : batch) {
        prefetch(arrays_.nodes, arrays_.names.first_candidate(lookup.hash) * sizeof(NodeRecord));
      }
      for (const Lookup& lookup : batch) {
        if (const NodeId id = arrays_.names.first_candidate(lookup.hash); id != kNoNode)
          prefetch_text(arrays_.nodes[id].name);
      }
    }
    for (const Lookup& lookup : batch) {
      const NodeId producer = arrays_.names.find(lookup.name, lookup.hash, 0, arrays_);
      if (producer == kNoNode) continue;
      *lookup.input = {producer, lookup.port};
      ++arrays_.uses_ends[producer];
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t kBatchSize = kHasRoomyStack ? 32 : 1;

  struct Lookup {
    InputRecord* input = nullptr;
    std::string_view name;
    std::int32_t port = 0;
    std::uint32_t hash = 0;
  };

  void prefetch_text(Extent text) const {
    prefetch(arrays_.source, text.start);
    prefetch(arrays_.source, text.start + text.size);
  }

  const GraphArrays& arrays_;
  Lookup batch_[kBatchSize];
  std::size_t size_ = 0;
};

/// Resolves the inputs that are still text. Where names repeat, also moves edges to the first node of each name.
inline void resolve_inputs(const GraphArrays& arrays, bool may_have_duplicates) {
  InputResolver resolver(arrays);
  for (NodeId id = 0; id < arrays.node_count; ++id) {
    for (InputRecord& input : arrays.inputs(id)) {
      if (!input.is_resolved()) {
        resolver.add(input);
        continue;
      }
      if (rarely(may_have_duplicates)) input.node = arrays.find(arrays(input.node));
      ++arrays.uses_ends[input.node];
    }
  }
  resolver.flush();
}

inline void resolve_function_inputs(const GraphArrays& arrays, const PortResolver* resolver) {
  for (NodeId id = 0; id < arrays.node_count; ++id) {
    for (InputRecord& input : arrays.inputs(id)) {
      const Edge edge = Access::make<Graph>(&arrays).find_tensor(arrays.text(input.text()), resolver);
      if (!edge.node) continue;
      input = {edge.node.id(), edge.port};
      ++arrays.uses_ends[input.node];
    }
  }
}

/// A counting sort of the edges by producer. Each of `uses_ends` is its node's count; it becomes its start, and moves
/// up to its end as its uses are listed.
inline void list_uses(const GraphArrays& arrays) {
  const Span<std::uint32_t> ends(arrays.uses_ends, arrays.id_count);
  std::uint32_t start = 0;
  for (std::uint32_t& end : ends) {
    const std::uint32_t count = std::exchange(end, start);
    start += count;
  }
  for (NodeId id = 0; id < ends.size(); ++id) {
    std::uint32_t slot = 0;
    for (const InputRecord& input : arrays.inputs(id)) {
      if (input.is_resolved()) new (arrays.uses + ends[input.node]++) UseRecord{id, slot};
      ++slot;
    }
  }
}

}  // namespace tfgraph_lite::detail
