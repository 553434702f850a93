#pragma once

#include <cstddef>

#include "tfgraph_lite/eval/detail/movement.hpp"

// Ops that read or change only a shape, and those that compute on shapes.
namespace tfgraph_lite::detail::eval {

inline void identity(Evaluation& e) {
  for (const Tensor& input : e.inputs) e.out(input);
}

inline void ensure_shape(Evaluation& e) {
  const Result<ShapeView> declared = e.attr("shape", AttrKind::shape).as_shape();
  if (!e.require(!!declared, "its shape is malformed")) return;
  const Shape shape(*declared);
  e.require(!shape.has_rank() || shape.sizes().size() == e.rank(0), "the input is of another rank");
  for (std::size_t axis = 0; axis < shape.sizes().size() && e.ok(); ++axis) {
    e.require(shape[axis] == kUnknownSize || shape[axis] == e.sizes(0)[axis], "the input is of another shape");
  }
  e.out(e.in(0));
}

inline void shape_of(Evaluation& e) {
  for (const Tensor& input : e.inputs) e.out(e.indices(e.dtype("out_type"), sizes_of(input)));
}

inline void size_of(Evaluation& e) { e.out(reshaped(e, e.indices(e.dtype("out_type"), {product(e.sizes(0))}), {})); }
inline void rank_of(Evaluation& e) { e.out(e.constant(DType::int32, {}, {length(e.sizes(0))})); }

/// One size may be -1, and is then worked out. As in TensorFlow, sizes of 0 do not count towards that.
inline Tensor reshaped_with_gap(Evaluation& e, const Tensor& x, Ints shape) {
  Index* gap = nullptr;
  for (Index& size : shape) {
    if (size != -1 || !e.require(gap == nullptr, "more than one size is -1")) continue;
    gap = &size;
    size = 1;
  }
  if (gap != nullptr && e.fits(shape, 0)) {
    Index given = 1, held = 1;
    for (const Index size : shape) given *= size > 0 ? size : 1;
    for (const Index size : sizes_of(x)) held *= size > 0 || product(shape) > 0 ? size : 1;
    e.require(held % given == 0, "the elements do not fill the shape");
    *gap = held / given;
  }
  return reshaped(e, x, shape);
}

inline void reshape(Evaluation& e) {
  e.require(e.rank(1) <= 1, "the shape is not a vector");
  e.out(reshaped_with_gap(e, e.in(0), e.lanes(e.in(1))));
}

inline void expand_dims(Evaluation& e) {
  const Ints given = e.lanes(e.in(1));
  if (!e.require(given.size() == 1, "it takes one axis")) return;
  const std::size_t axis = e.axis(given[0], e.rank(0) + 1);
  e.out(reshaped(e, e.in(0), spliced(e.sizes(0), axis, axis, {1})));
}

inline void squeeze(Evaluation& e) {
  const Result<Repeated<std::int64_t>> listed = e.attr("squeeze_dims").as_ints();
  if (!e.require(!!listed, "its axes are malformed")) return;
  Ints is_listed(e.rank(0)), shape;
  for (const Index given : *listed) {
    const std::size_t axis = e.axis(given, e.rank(0));
    if (!e.ok() || !e.require(e.sizes(0)[axis] == 1, "an axis whose size is not 1 cannot be squeezed")) return;
    is_listed[axis] = 1;
  }
  for (std::size_t axis = 0; axis < e.rank(0); ++axis) {
    if (!listed->empty() ? is_listed[axis] == 0 : e.sizes(0)[axis] != 1) shape.push_back(e.sizes(0)[axis]);
  }
  e.out(reshaped(e, e.in(0), shape));
}

inline void bitcast(Evaluation& e) {
  const DType target = e.dtype("type");
  if (!e.cover((only(target) & kReals) != 0, "this dtype is not covered")) return;
  const auto given = static_cast<Index>(dtype_size(e.in(0).dtype())), wanted = static_cast<Index>(dtype_size(target));
  Ints shape = e.sizes(0);
  if (given > wanted) shape.push_back(given / wanted);
  if (given < wanted &&
      e.require(!shape.empty() && shape.back() == wanted / given, "the last size does not make one element")) {
    shape.pop_back();
  }
  if (e.fits(shape, 0)) e.out(TensorState::retyped(e.in(0), target, Shape(shape)));
}

inline void broadcast_arguments(Evaluation& e) {
  const Ints shape = broadcast(e, e.vector(0), e.vector(1));
  for (const Index size : shape) e.cover(size >= 0, "a negative size is not covered");
  e.out(e.indices(e.in(0).dtype(), shape));
}

/// The axes along which each input's gradient is summed.
inline void broadcast_gradient_arguments(Evaluation& e) {
  const Ints shapes[] = {e.vector(0), e.vector(1)};
  const Ints both = broadcast(e, shapes[0], shapes[1]);
  for (const Index size : both) e.cover(size >= 0, "a negative size is not covered");
  for (const Ints& shape : shapes) {
    const std::size_t missing = both.size() - shape.size();
    Ints axes;
    for (std::size_t axis = 0; axis < both.size() && shapes[0] != shapes[1]; ++axis) {
      if (axis < missing || shape[axis - missing] == 1) axes.push_back(static_cast<Index>(axis));
    }
    e.out(e.indices(e.in(0).dtype(), axes));
  }
}

inline Ints inverse_of(Evaluation& e, const Ints& permutation) {
  Ints inverse(permutation.size(), -1);
  for (std::size_t i = 0; i < inverse.size(); ++i) {
    const Index place = permutation[i];
    if (!e.require(place >= 0 && place < length(inverse) && inverse[to_size(place)] < 0, "it is not a permutation"))
      break;
    inverse[to_size(place)] = static_cast<Index>(i);
  }
  return inverse;
}

inline void invert_permutation(Evaluation& e) { e.out(e.indices(e.in(0).dtype(), inverse_of(e, e.vector(0)))); }

inline void concat_offset(Evaluation& e) {
  const Ints first = e.vector(1);
  const std::size_t axis = e.axis(e.scalar(0), first.size());
  Ints offsets(first.size());
  for (std::size_t input = 1; input < e.inputs.size(); ++input) {
    const Ints shape = e.vector(input);
    for (const Index size : shape) e.cover(size >= 0, "a negative size is not covered");
    if (!e.require(shape.size() == first.size(), "the parts differ in rank") || !e.fits(shape, 0) ||
        !e.fits(offsets, 0))
      return;
    e.require(spliced(shape, axis, axis + 1) == spliced(first, axis, axis + 1), "the parts differ in shape");
    e.out(e.indices(e.in(1).dtype(), offsets));
    offsets[axis] += shape[axis];
  }
}

inline constexpr Kernel kShapeKernels[] = {
    {"Bitcast", bitcast, kReals},
    {"BroadcastArgs", broadcast_arguments},
    {"BroadcastGradientArgs", broadcast_gradient_arguments},
    {"ConcatOffset", concat_offset},
    {"EnsureShape", ensure_shape},
    {"ExpandDims", expand_dims},
    {"Identity", identity},
    {"IdentityN", identity},
    {"InvertPermutation", invert_permutation},
    {"Rank", rank_of},
    {"Reshape", reshape},
    {"Shape", shape_of},
    {"ShapeN", shape_of},
    {"Size", size_of},
    {"Snapshot", identity, ~kStrings},
    {"Squeeze", squeeze},
    {"StopGradient", identity},
};

}  // namespace tfgraph_lite::detail::eval
