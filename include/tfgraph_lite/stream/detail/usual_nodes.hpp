#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite::detail {

/// The walk's fast path: the run of ordinary, whole nodes with which some bytes start.
class UsualNodes {
 public:
  UsualNodes() = default;
  /// `bytes` start `offset` bytes into the input. A node of more than `largest` bytes ends the run.
  UsualNodes(Bytes bytes, std::uint64_t offset, std::size_t largest)
      : at_(bytes.begin()), end_(bytes.end()), end_offset_(offset + bytes.size()), largest_(largest) {}

  /// Reads a node that is in the field with this number.
  [[gnu::always_inline]] bool next(std::uint32_t number, NodeView& node) {
    const std::byte* after = at_;
    Bytes body;
    if (rarely(!take_short_field(after, end_, sized_tag(number), body) || body.size() > largest_)) return false;
    read_ahead(after);
    if (rarely(!Access::read_usual(node, body, end_offset_ - distance(body.begin(), end_)))) return false;
    at_ = after;
    return true;
  }

  /// The end of the last node that was read.
  const std::byte* at() const { return at_; }

 private:
  const std::byte* at_ = nullptr;
  const std::byte* end_ = nullptr;
  std::uint64_t end_offset_ = 0;
  std::size_t largest_ = 0;
};

}  // namespace tfgraph_lite::detail
