#pragma once

#include <cstddef>
#include <string_view>

namespace tfgraph_lite::detail {

/// Whether `op` is one of `ops`, which are separated by spaces.
inline bool is_among(std::string_view op, std::string_view ops) {
  for (std::size_t at = 0; !op.empty() && (at = ops.find(op, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + op.size();
    const bool is_word = (at == 0 || ops[at - 1] == ' ') && (end == ops.size() || ops[end] == ' ');
    if (is_word) return op.find(' ') == std::string_view::npos;
  }
  return false;
}

/// Whether an op takes the next batch out of a queue, an iterator or a staging area.
inline bool takes_batch(std::string_view op) {
  return is_among(op,
                  "QueueDequeue QueueDequeueV2 QueueDequeueMany QueueDequeueManyV2 QueueDequeueUpTo QueueDequeueUpToV2 "
                  "IteratorGetNext IteratorGetNextSync MultiDeviceIteratorGetNextFromShard Unstage InfeedDequeue "
                  "InfeedDequeueTuple");
}

/// Whether an op's result depends only on its input's shape.
inline bool reads_only_shape(std::string_view op) {
  return is_among(op, "Shape ShapeN Size Rank ZerosLike OnesLike VariableShape");
}

}  // namespace tfgraph_lite::detail
