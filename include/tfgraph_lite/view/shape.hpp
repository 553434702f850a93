#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/repeated.hpp"

namespace tfgraph_lite {
namespace detail {

/// The sizes of a `TensorShapeProto`'s dimensions.
class Sizes {
 public:
  using Value = std::int64_t;

  Sizes() = default;
  explicit Sizes(const Cursor& shape) : shape_(shape) {}

  bool next(std::int64_t& size) {
    for (Field field; shape_.next(field);) {
      if (field.tag == varint_tag(pb::TensorShapeProto::unknown_rank)) unknown_rank_ = field.value != 0;
      if (field.tag != sized_tag(pb::TensorShapeProto::dim)) continue;
      size = 0;
      Cursor dim = shape_.element(field);
      while (dim.next(field)) {
        if (field.tag == varint_tag(pb::TensorShapeProtoDim::size)) size = static_cast<std::int64_t>(field.value);
      }
      if (dim.failed()) shape_ = dim;
      return !dim.failed();
    }
    return false;
  }

  /// Both are known once all sizes have been read.
  bool unknown_rank() const { return unknown_rank_; }
  Status status() const { return shape_.status(); }
  Errc code() const { return shape_.code(); }

 private:
  Cursor shape_;
  bool unknown_rank_ = false;
};

/// -1 if either is unknown, or the product does not fit.
inline std::int64_t times_size(std::int64_t count, std::int64_t size) {
  if (count < 0 || size < 0) return -1;
  if constexpr (kFastPaths)
    return size != 0 && count > std::numeric_limits<std::int64_t>::max() / size ? -1 : count * size;
  std::uint64_t product = 0;  // Long multiplication spares a 32-bit machine the code for a 64-bit division.
  auto term = static_cast<std::uint64_t>(count);
  for (; size != 0; size >>= 1, term <<= 1) {
    if ((size & 1) != 0) product += term;
    if ((product | term) >> 63 != 0) return -1;
  }
  return static_cast<std::int64_t>(product);
}

template <class SizeRange>
std::int64_t product_of_sizes(const SizeRange& sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) product = times_size(product, size);
  return product;
}

}  // namespace detail

/// A shape as the file states it: of unknown rank, a scalar, or sizes of which some may be unknown (-1).
/// Iterating it gives the sizes.
class ShapeView : public Range<detail::Sizes> {
 public:
  /// A shape of unknown rank.
  ShapeView() = default;

  bool has_rank() const { return rank_ >= 0; }
  /// The number of dimensions, or -1 if that is unknown.
  std::ptrdiff_t rank() const { return rank_; }
  bool is_scalar() const { return rank_ == 0; }

  /// The product of the sizes. -1 if any is unknown, or the product does not fit.
  std::int64_t element_count() const { return has_rank() ? detail::product_of_sizes(*this) : -1; }

 private:
  friend struct detail::Access;

  // A `TensorShapeProto` that has been checked.
  explicit ShapeView(const detail::Cursor& shape) : ShapeView(parse(shape).value_or({})) {}
  // Checks a `TensorShapeProto`.
  static Result<ShapeView> parse(const detail::Cursor& shape) {
    detail::Sizes sizes(shape);
    std::ptrdiff_t rank = 0;
    for (std::int64_t size = 0; sizes.next(size);) ++rank;
    if (Status status = sizes.status(); !status) return status.error();
    return sizes.unknown_rank() ? ShapeView() : ShapeView(shape, rank);
  }

  ShapeView(const detail::Cursor& shape, std::ptrdiff_t dimensions) : Range(detail::Sizes(shape)), rank_(dimensions) {}

  std::ptrdiff_t rank_ = -1;
};

}  // namespace tfgraph_lite
