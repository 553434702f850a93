#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/eval/detail/mapping.hpp"

// The few ways to move elements, of which the kernels are made. They see only bytes, so they serve every dtype.
namespace tfgraph_lite::detail::eval {

/// Shares the values.
[[gnu::noinline]] inline Tensor reshaped(Evaluation& e, const Tensor& x, const Ints& shape) {
  if (!e.fits(shape, 0) || !e.require(product(shape) == x.element_count(), "the elements do not fill the shape"))
    return {};
  return TensorState::retyped(x, x.dtype(), Shape(shape));
}

/// Reads a tensor of `shape` out of `x`, starting at element `origin` and moving by a step along each axis.
[[gnu::noinline]] inline Tensor strided(Evaluation& e, const Tensor& x, const Ints& shape, Index origin,
                                        const Ints& steps) {
  if (!e.fits(shape, 0)) return {};
  const std::shared_ptr<Mapping> mapping = new_mapping(Mapping::Kind::copy);
  mapping->origin = origin;
  bool is_whole = product(shape) == x.element_count();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    mapping->add_axis(shape[axis], {steps[axis], 0, 0});
    is_whole = is_whole && (shape[axis] == 1 || steps[axis] == product(shape, axis + 1));
  }
  return is_whole ? reshaped(e, x, shape) : e.make(mapping, x.dtype(), shape, {&x, 1});
}

[[gnu::noinline]] inline Ints strides_of(const Tensor& x) {
  Ints strides = sizes_of(x);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) strides[axis] = product(sizes_of(x), axis + 1);
  return strides;
}

/// `order` names each axis once.
[[gnu::noinline]] inline Tensor transposed(Evaluation& e, const Tensor& x, const Ints& order) {
  if (!e.ok()) return {};
  Ints shape = order, steps = order;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    shape[axis] = sizes_of(x)[to_size(order[axis])];
    steps[axis] = product(sizes_of(x), to_size(order[axis]) + 1);
  }
  return strided(e, x, shape, 0, steps);
}

[[gnu::noinline]] inline Tensor sliced(Evaluation& e, const Tensor& x, std::size_t axis, Index start, Index size) {
  if (!e.ok() ||
      !e.require(start >= 0 && size >= 0 && size <= sizes_of(x)[axis] - start, "a slice lies outside its tensor"))
    return {};
  const Ints steps = strides_of(x);
  return strided(e, x, spliced(sizes_of(x), axis, axis + 1, {size}), start * steps[axis], steps);
}

class Joining final : public Recipe {
 public:
  std::size_t rows = 0;

 private:
  Status fill(Span<const SharedBytes> contents, std::byte* result) const override {
    const std::size_t row_size = static_cast<std::size_t>(size()) / rows;
    for (const SharedBytes& part : contents) {
      const std::size_t width = part.size() / rows;
      for (std::size_t row = 0; row < rows && width > 0; ++row)
        std::memcpy(result + row * row_size, part.data() + row * width, width);
      result += width;
    }
    return {};
  }
};

/// `axis` is one of the first part's.
[[gnu::noinline]] inline Tensor joined(Evaluation& e, Span<const Tensor> parts, std::size_t axis) {
  if (!e.ok()) return {};
  Ints shape = spliced(sizes_of(parts[0]), axis, axis + 1, {0});
  for (const Tensor& part : parts) {
    const Ints& own = sizes_of(part);
    bool is_alike = own.size() == shape.size();
    for (std::size_t i = 0; i < own.size() && is_alike; ++i) is_alike = i == axis || own[i] == shape[i];
    if (!e.require(is_alike, "the parts differ in shape") || !e.fits(shape, 0)) return {};
    shape[axis] += own[axis];
  }
  const auto joining = share_new<Joining>();
  joining->rows = to_size(product(shape, 0, axis));
  return e.make(joining, parts[0].dtype(), shape, parts);
}

class Picking final : public Recipe {
 public:
  Ints picks;
  std::size_t choices = 0, width = 0;

 private:
  Status fill(Span<const SharedBytes> contents, std::byte* result) const override {
    for (std::size_t row = 0; row < contents[0].size(); row += choices * width) {
      for (const Index pick : picks) {
        std::memcpy(result, contents[0].data() + row + to_size(pick) * width, width);
        result += width;
      }
    }
    return {};
  }
};

/// Takes the axes of `x` from `first` up to `last` as one, and gives the slices at `picks` along it, laid out as
/// `part`.
[[gnu::noinline]] inline Tensor picked(Evaluation& e, const Tensor& x, std::size_t first, std::size_t last, Ints picks,
                                       const Ints& part) {
  if (!e.ok()) return {};
  const Index choices = product(sizes_of(x), first, last);
  for (const Index pick : picks) e.require(pick >= 0 && pick < choices, "an index is out of range");
  const auto picking = share_new<Picking>();
  picking->picks = std::move(picks);
  picking->choices = to_size(choices);
  picking->width = to_size(product(sizes_of(x), last)) * dtype_size(x.dtype());
  return e.make(picking, x.dtype(), spliced(sizes_of(x), first, last, part), {&x, 1});
}

inline Tensor zero(Evaluation& e, DType dtype) { return e.constant(dtype, {}, {0}); }

/// `amounts` are before and after, for each axis from `first` on.
[[gnu::noinline]] inline Tensor padded(Evaluation& e, Tensor x, std::size_t first, const Ints& amounts,
                                       const Tensor& filler) {
  for (std::size_t axis = first, i = 0; i < amounts.size() && e.ok(); ++axis, i += 2) {
    if (amounts[i] == 0 && amounts[i + 1] == 0) continue;
    const Tensor parts[] = {broadcast_to(e, filler, spliced(sizes_of(x), axis, axis + 1, {amounts[i]})), x,
                            broadcast_to(e, filler, spliced(sizes_of(x), axis, axis + 1, {amounts[i + 1]}))};
    x = joined(e, parts, axis);
  }
  return x;
}

}  // namespace tfgraph_lite::detail::eval
