#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/cost/arithmetic.hpp"
#include "tfgraph_lite/model/walk.hpp"

// What a schedule is made of.
namespace tfgraph_lite::detail::costing {

inline constexpr std::size_t kNone = ~std::size_t{0};

struct Step {
  BodyId body = kTopLevel;
  Node node;
  std::size_t caller = kNone;  ///< The step that calls its function.
  CostTotals totals;
  unsigned faults = 0;  ///< A bit for each `UncountedReason`.

  void miss(UncountedReason reason) { faults |= 1U << static_cast<unsigned>(reason); }
};

/// An activation or a weight, which any number of tensors may stand for.
struct Buffer {
  std::size_t step = 0;  ///< Which makes it.
  std::int32_t port = 0;
  TensorType type;
  std::uint64_t bytes = 0;
  std::size_t first = 0, last = 0;  ///< The steps through which it lives.
  bool is_weight = false;
  std::size_t reader = kNone;               ///< The first step that computes with it.
  std::uint64_t most_items = kMostCounted;  ///< Of a list.
};

/// One run of a body, and the buffer that each of its tensors stands for.
struct Visit {
  Visit(BodyId id, Inference known, const std::vector<Edge>& results, std::uint64_t repeats, std::uint32_t calls_deep)
      : body(id), inference(std::move(known)), times(repeats), depth(calls_deep), first_tensor(1) {
    for (NodeId node = 0; node < inference.graph().id_count(); ++node) {
      first_tensor.push_back(first_tensor.back() + inference.outputs(node).size());
    }
    held.assign(first_tensor.back(), kNone);
    is_result.resize(held.size());
    for (const Edge& result : results) {
      if (const std::size_t* buffer = buffer_of(result))
        is_result[static_cast<std::size_t>(buffer - held.data())] = true;
    }
  }

  std::size_t outputs_of(const Node& node) const { return first_tensor[node.id() + 1] - first_tensor[node.id()]; }
  std::size_t* buffer_of(const Edge& edge) {
    const bool exists = edge.node && static_cast<std::size_t>(edge.port) < outputs_of(edge.node);
    return exists ? &held[first_tensor[edge.node.id()] + static_cast<std::size_t>(edge.port)] : nullptr;
  }
  std::size_t read(const Edge& edge) {
    const std::size_t* buffer = buffer_of(edge);
    return buffer != nullptr ? *buffer : kNone;
  }
  void give(const Node& node, std::size_t port, std::size_t buffer) {
    std::size_t* slot = buffer_of({node, static_cast<std::int32_t>(port), 0, {}});
    if (slot != nullptr && *slot == kNone) *slot = buffer;
  }

  BodyId body;
  Inference inference;
  std::uint64_t times;
  std::uint32_t depth;
  std::size_t caller = kNone;
  std::vector<std::size_t> first_tensor;  // By node, and one more.
  std::vector<std::size_t> held;          // By tensor, its buffer.
  std::vector<bool> is_result;
};

/// How many nodes opening every call under `roots` adds to those that are stored, leaving recursion out.
inline std::uint64_t repeated_nodes(const Program& program, const Graph& top_level, const std::vector<NodeId>& roots) {
  if (program.body_count() == 1) return 0;
  std::vector<std::uint64_t> sizes(program.body_count());
  const auto callees_of = [&](const NodeView& node) {
    std::uint64_t total = 0;
    for (const Call& call : program.calls(node)) {
      const BodyId callee = program.find(call.function);
      if (call.is_bound() && callee != kNoBody) total = sum(total, sizes[callee]);
    }
    return total;
  };
  Walk walk(program);
  for (const NodeId id : roots) walk.add(id);
  std::uint64_t stored = 0, opened = 0;
  for (const BodyId body : walk.functions()) {
    std::uint64_t size = 0;
    for (const NodeView& node : program.function(body).nodes()) {
      size = sum(size, sum(1, callees_of(node)));
      ++stored;
    }
    sizes[body] = size;
  }
  for (const NodeId id : roots) opened = sum(opened, callees_of(top_level.node(id).view()));
  return opened - std::min(opened, stored);
}

}  // namespace tfgraph_lite::detail::costing
