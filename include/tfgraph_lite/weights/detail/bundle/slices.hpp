#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/view/shape.hpp"
#include "tfgraph_lite/weights/variable.hpp"

// A sliced variable is boxes that tile it. Each is stored in row-major order under a key of its own.
namespace tfgraph_lite::detail {

/// Appends a number so that bytewise order is numeric order: big-endian, with its top bits, one for each byte,
/// inverted.
inline void append_ordered_number(std::string& key, std::int64_t number) {
  const auto magnitude = static_cast<std::uint64_t>(number < 0 ? ~number : number);
  unsigned size = 1;
  while (size < 10 && magnitude >> (7 * size - 1) != 0) ++size;
  const unsigned marks = 0xffffU << (16 - size);
  for (unsigned i = 0; i < size; ++i) {
    const unsigned shift = 8 * (size - 1 - i);
    const auto byte = static_cast<unsigned>(shift < 64 ? magnitude >> shift : 0) ^ (number < 0 ? 0xffU : 0);
    key += static_cast<char>(byte ^ (i < 2 ? marks >> (8 - 8 * i) : 0));
  }
}

inline std::string slice_key(std::string_view variable, const Slice& extents) {
  std::string key(1, '\0');
  for (const char c : variable) {
    key += c;
    if (c == '\0' || c == '\xff') key += static_cast<char>(~c);
  }
  key += {'\0', '\1', extents.empty() ? '\0' : '\1'};  // The name's end, then how many bytes the rank takes.
  if (!extents.empty()) key += static_cast<char>(extents.size());
  for (const SliceExtent& extent : extents) {
    append_ordered_number(key, extent.start);
    append_ordered_number(key, extent.length);
  }
  return key;
}

/// Gives `slice` a start and a length on every axis. False if it does not lie inside `shape`.
inline bool resolve_slice(Slice& slice, const std::vector<std::int64_t>& shape) {
  if (slice.empty()) slice.resize(shape.size());
  if (slice.size() != shape.size()) return false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    auto& [start, length] = slice[axis];
    if (length == -1) length = shape[axis];
    if (start < 0 || length < 0 || start > shape[axis] - length) return false;
  }
  return true;
}

/// The shape of a resolved slice.
inline std::vector<std::int64_t> shape_of_slice(const Slice& slice) {
  std::vector<std::int64_t> shape;
  for (const SliceExtent& extent : slice) shape.push_back(extent.length);
  return shape;
}

/// The indices that two extents share. Its length is not positive if there are none.
inline SliceExtent overlap(const SliceExtent& a, const SliceExtent& b) {
  const std::int64_t start = std::max(a.start, b.start);
  return {start, std::min(a.start + a.length, b.start + b.length) - start};
}

/// Walks a wanted slice in row-major order, as runs of elements that also lie together in a stored one.
class RunMerger {
 public:
  /// Elements of the stored slice that was added as number `box`. Each box's runs come in its own order.
  struct Run {
    std::size_t box = 0;
    std::uint64_t first = 0, count = 0;
  };

  /// Every slice given to this class is resolved.
  explicit RunMerger(Slice wanted = {}) : wanted_(std::move(wanted)) {}

  bool needs(const Slice& stored) const {
    for (std::size_t axis = 0; axis < wanted_.size(); ++axis) {
      if (overlap(wanted_[axis], stored[axis]).length <= 0) return false;
    }
    return true;
  }

  /// Adds a slice that it `needs`.
  void add(const Slice& stored) {
    Box box;
    std::int64_t start = 0, stride = 1, stored_stride = 1;
    for (std::size_t axis = wanted_.size(); axis-- > 0;) {
      const SliceExtent common = overlap(wanted_[axis], stored[axis]);
      start += (common.start - wanted_[axis].start) * stride;
      box.stored_start += (common.start - stored[axis].start) * stored_stride;
      if (box.run_length == stride && box.run_length == stored_stride) {
        box.run_length *= common.length;
      } else if (common.length > 1) {
        box.axes.push_back({common.length, stride, stored_stride, 0});
      }
      stride *= wanted_[axis].length;
      stored_stride *= stored[axis].length;
    }
    push(start, boxes_.size());
    boxes_.push_back(std::move(box));
  }

  /// False at the end, and at a gap or an overlap.
  bool next(Run& run) {
    if (waiting_.empty() || -waiting_.front().first != position_) return false;
    const std::size_t number = waiting_.front().second;
    std::pop_heap(waiting_.begin(), waiting_.end());
    waiting_.pop_back();
    Box& box = boxes_[number];
    run = {number, static_cast<std::uint64_t>(box.stored_start), static_cast<std::uint64_t>(box.run_length)};
    if (std::int64_t start = position_; advance(box, start)) push(start, number);
    position_ += box.run_length;
    return true;
  }

  /// After the walk: whether it met each wanted element exactly once.
  bool is_complete() const { return waiting_.empty() && position_ == product_of_sizes(shape_of_slice(wanted_)); }

 private:
  struct Axis {
    std::int64_t length, stride, stored_stride, index;
  };
  struct Box {
    std::int64_t stored_start = 0, run_length = 1;
    Array<Axis> axes;  // Along which it has several runs, innermost first.
  };

  static bool advance(Box& box, std::int64_t& start) {
    for (Axis& axis : box.axes) {
      const std::int64_t steps = axis.index + 1 < axis.length ? 1 : -axis.index;
      axis.index += steps;
      start += steps * axis.stride;
      box.stored_start += steps * axis.stored_stride;
      if (steps == 1) return true;
    }
    return false;
  }

  void push(std::int64_t start, std::size_t number) {
    waiting_.emplace_back(-start, number);
    std::push_heap(waiting_.begin(), waiting_.end());
  }

  Slice wanted_;
  Array<Box> boxes_;
  Array<std::pair<std::int64_t, std::size_t>> waiting_;  // A heap of each box's next start, negated.
  std::int64_t position_ = 0;
};

}  // namespace tfgraph_lite::detail
