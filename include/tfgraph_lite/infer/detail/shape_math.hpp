#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/infer/detail/maybe_int.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite::detail::inference {

/// An axis, a rank, or the position of an input, output or element.
using Index = std::int64_t;

/// TensorFlow's limit. No operation here makes a longer shape: it is unknown instead.
inline constexpr Index kMaxRank = 254;

constexpr std::size_t to_size(Index index) { return static_cast<std::size_t>(index); }
constexpr Index to_index(std::size_t size) { return static_cast<Index>(size); }

template <class Container>
Index count(const Container& items) {
  return static_cast<Index>(items.size());
}

/// The rank, or -1 where it is unknown.
inline Index rank_of(const Shape& shape) { return shape.has_rank() ? count(shape.sizes()) : -1; }
inline MaybeInt maybe_rank(const Shape& shape) { return shape.has_rank() ? rank_of(shape) : kUnknown; }

/// The size along `axis`, counted from the end if negative. Unknown where there is no such axis.
[[gnu::noinline]] inline MaybeInt at(const Shape& shape, MaybeInt axis) {
  const MaybeInt index = axis < 0 ? axis + rank_of(shape) : axis;
  if (!(index >= 0 && index < rank_of(shape))) return kUnknown;
  const std::int64_t size = shape.sizes()[to_size(*index)];
  return size < 0 ? kUnknown : size;
}

/// Builds a shape from left to right. A part of unknown rank makes the whole unknown.
class ShapeBuilder {
 public:
  /// A negative size is unknown.
  [[gnu::noinline]] ShapeBuilder& add(MaybeInt size) {
    has_rank_ = has_rank_ && count(sizes_) < kMaxRank;
    if (sizes_.empty()) sizes_.reserve(kUsualRank);
    if (has_rank_) sizes_.push_back(size.exact() && size >= 0 ? *size : -1);
    return *this;
  }
  /// Adds the axes from `first` up to `last`, as far as they exist.
  [[gnu::noinline]] ShapeBuilder& add(const Shape& shape, Index first = 0, Index last = kMaxRank + 1) {
    has_rank_ = has_rank_ && shape.has_rank() && first >= 0;
    for (Index axis = first; has_rank_ && axis < last && axis < rank_of(shape); ++axis) add(at(shape, axis));
    return *this;
  }
  [[gnu::noinline]] Shape take() { return has_rank_ ? Shape(std::move(sizes_)) : Shape(); }

 private:
  static constexpr std::size_t kUsualRank = 4;

  std::vector<std::int64_t> sizes_;
  bool has_rank_ = true;
};

[[gnu::noinline]] inline Shape dims(std::initializer_list<MaybeInt> sizes) {
  ShapeBuilder shape;
  for (const MaybeInt size : sizes) shape.add(size);
  return shape.take();
}

/// A shape with `rank` axes, each of the same size.
[[gnu::noinline]] inline Shape of_rank(MaybeInt rank, MaybeInt size = kUnknown) {
  if (!(rank >= 0 && rank <= kMaxRank)) return {};
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank; ++axis) shape.add(size);
  return shape.take();
}

[[gnu::noinline]] inline Shape operator+(const Shape& a, const Shape& b) { return ShapeBuilder().add(a).add(b).take(); }

/// The axes before `axis`, which counts from the end if negative.
[[gnu::noinline]] inline Shape before(const Shape& shape, MaybeInt axis) {
  const MaybeInt last = axis < 0 ? axis + rank_of(shape) : axis;
  return last >= 0 && last <= rank_of(shape) ? ShapeBuilder().add(shape, 0, *last).take() : Shape();
}

/// The axes from `axis` on, which counts from the end if negative.
[[gnu::noinline]] inline Shape from(const Shape& shape, MaybeInt axis) {
  const MaybeInt first = axis < 0 ? axis + rank_of(shape) : axis;
  return first >= 0 && first <= rank_of(shape) ? ShapeBuilder().add(shape, *first).take() : Shape();
}

/// `shape` with `part` in place of the `length` axes from `axis` on. An unknown axis leaves only the rank.
[[gnu::noinline]] inline Shape splice(const Shape& shape, MaybeInt axis, Index length, const Shape& part) {
  if (!axis.known()) return of_rank(maybe_rank(shape) - length + maybe_rank(part));
  if (!(axis >= 0 && axis + length <= rank_of(shape))) return {};
  return ShapeBuilder().add(shape, 0, *axis).add(part).add(shape, *axis + length).take();
}

[[gnu::noinline]] inline Shape with_size(const Shape& shape, MaybeInt axis, MaybeInt size) {
  return splice(shape, axis, 1, dims({size}));
}
[[gnu::noinline]] inline Shape with_new_axis(const Shape& shape, MaybeInt axis, MaybeInt size) {
  return splice(shape, axis, 0, dims({size}));
}
[[gnu::noinline]] inline Shape without_axis(const Shape& shape, MaybeInt axis) {
  return splice(shape, axis, 1, Shape::scalar());
}

inline bool is_complete(const Shape& shape) {
  return shape.has_rank() && all_of(shape, [](std::int64_t size) { return size >= 0; });
}

[[gnu::noinline]] inline MaybeInt element_count(const Shape& shape) {
  MaybeInt product = shape.has_rank() ? 1 : kUnknown;
  for (Index axis = 0; axis < rank_of(shape); ++axis) product = product * at(shape, axis);
  return product;
}

/// Whether no tensor can have both shapes.
[[gnu::noinline]] inline bool contradict(const Shape& a, const Shape& b) {
  for (Index axis = 0; axis < rank_of(a); ++axis) {
    if (at(a, axis) != at(b, axis)) return true;
  }
  return maybe_rank(a) != maybe_rank(b);
}

/// `shape` with its gaps filled from `hint`, unless the two contradict.
[[gnu::noinline]] inline Shape refined(const Shape& shape, const Shape& hint) {
  if (!shape.has_rank()) return hint;
  if (is_complete(shape) || contradict(shape, hint)) return shape;
  ShapeBuilder result;
  for (Index axis = 0; axis < rank_of(shape); ++axis) result.add(at(shape, axis).otherwise(at(hint, axis)));
  return result.take();
}

/// What is known of a tensor that has one shape or the other.
[[gnu::noinline]] inline Shape either(const Shape& a, const Shape& b) {
  if (!(maybe_rank(a) == maybe_rank(b))) return {};
  ShapeBuilder result;
  for (Index axis = 0; axis < rank_of(a); ++axis) result.add(at(a, axis) == at(b, axis) ? at(a, axis) : kUnknown);
  return result.take();
}

}  // namespace tfgraph_lite::detail::inference
