#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/schema/dtype.hpp"
#include "tfgraph_lite/view/shape.hpp"

namespace tfgraph_lite {

/// The size of a dimension that is not known.
inline constexpr std::int64_t kUnknownSize = -1;

/// A shape that owns its sizes: of unknown rank, a scalar, or sizes of which some may be `kUnknownSize`.
class Shape {
 public:
  /// A shape of unknown rank. Mind that `Shape{}` is this too, and not a scalar.
  Shape() = default;
  Shape(std::initializer_list<std::int64_t> list) : sizes_(list), has_rank_(true) {}
  explicit Shape(std::vector<std::int64_t> list) : sizes_(std::move(list)), has_rank_(true) {}
  /// Any negative size becomes `kUnknownSize`.
  [[gnu::noinline]] explicit Shape(const ShapeView& view) : has_rank_(view.has_rank()) {
    sizes_.reserve(has_rank_ ? static_cast<std::size_t>(view.rank()) : 0);
    for (const std::int64_t size : view) sizes_.push_back(size < 0 ? kUnknownSize : size);
  }
  // Out of line, since shape rules would otherwise repeat them in thousands of places.
  [[gnu::noinline]] Shape(const Shape&) = default;
  [[gnu::noinline]] Shape& operator=(const Shape&) = default;
  [[gnu::noinline]] ~Shape() = default;
  Shape(Shape&&) noexcept = default;
  Shape& operator=(Shape&&) noexcept = default;
  static Shape scalar() { return Shape(std::vector<std::int64_t>()); }

  bool has_rank() const { return has_rank_; }
  /// The number of dimensions, or -1 if that is unknown.
  std::ptrdiff_t rank() const { return has_rank_ ? static_cast<std::ptrdiff_t>(sizes_.size()) : -1; }
  bool is_scalar() const { return rank() == 0; }
  /// The product of the sizes. -1 if any is unknown, or the product does not fit.
  std::int64_t element_count() const { return has_rank_ ? detail::product_of_sizes(sizes_) : -1; }

  const std::vector<std::int64_t>& sizes() const& { return sizes_; }
  detail::NameTheTemporaryFirst sizes() const&& = delete;
  std::int64_t operator[](std::size_t axis) const { return sizes_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return sizes_[axis]; }
  auto begin() const { return sizes_.begin(); }
  auto end() const { return sizes_.end(); }

  bool operator==(const Shape& other) const { return has_rank_ == other.has_rank_ && sizes_ == other.sizes_; }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  std::vector<std::int64_t> sizes_;
  bool has_rank_ = false;
};

/// What is known of a tensor. By default, nothing.
struct TensorType {
  DType dtype = DType::invalid;
  Shape shape;

  bool operator==(const TensorType& other) const { return dtype == other.dtype && shape == other.shape; }
  bool operator!=(const TensorType& other) const { return !(*this == other); }
};

/// `[?, 224, 224, 3]`, `[]` for a scalar, and `[...]` for an unknown rank.
inline std::string to_string(const Shape& shape) {
  if (!shape.has_rank()) return "[...]";
  std::string text = "[";
  for (const std::int64_t size : shape) {
    if (text.size() > 1) text += ", ";
    text += size < 0 ? "?" : std::to_string(size);
  }
  return text + "]";
}

/// `dtype_name`, or `?` where there is none.
inline std::string to_string(DType dtype) { return std::string(dtype_name(dtype).empty() ? "?" : dtype_name(dtype)); }

/// `float32[?, 10]`.
inline std::string to_string(const TensorType& type) { return to_string(type.dtype) + to_string(type.shape); }

}  // namespace tfgraph_lite
