#pragma once

#include "tfgraph_lite/infer/detail/rules/convolution.hpp"

namespace tfgraph_lite::detail::inference {

/// `size / parts`, which must leave nothing over.
inline MaybeInt divide_evenly(Context& c, MaybeInt size, MaybeInt parts) {
  if (size % parts != 0) c.mismatch("a size of " + size.text() + " is not a multiple of " + parts.text());
  return size / parts;
}

inline void between_space_and_depth(Context& c) {
  const Layout layout(c, 4);
  const Shape input = c.ranked(0, 4);
  const MaybeInt block = c.integer("block_size");
  const MaybeInt height = at(input, layout.first_spatial);
  const MaybeInt width = at(input, layout.first_spatial + 1);
  const MaybeInt depth = at(input, layout.channel);
  if (c.op() == "SpaceToDepth") {
    const Shape space = dims({divide_evenly(c, height, block), divide_evenly(c, width, block)});
    c.out(0, layout.around(space, at(input, 0), depth * block * block));
  } else {
    c.out(0,
          layout.around(dims({height * block, width * block}), at(input, 0), divide_evenly(c, depth, block * block)));
  }
}

inline void between_space_and_batch(Context& c) {
  const bool is_general = c.takes("block_shape");
  const bool to_batch = c.takes("paddings");
  const Shape block = is_general ? c.shape_in(1) : of_rank(2, c.integer("block_size"));
  if (!block.has_rank()) return c.out(0, of_rank(maybe_rank(c.in(0))));
  const Shape input = is_general ? c.at_least(0, rank_of(block) + 1) : c.ranked(0, 4);
  const Index margins = is_general ? 2 : 1;
  ShapeBuilder shape;
  shape.add(to_batch ? at(input, 0) * element_count(block) : divide_evenly(c, at(input, 0), element_count(block)));
  for (Index axis = 0; axis < rank_of(block); ++axis) {
    const MaybeInt margin = c.value(margins, 2 * axis) + c.value(margins, 2 * axis + 1);
    const MaybeInt size = at(input, axis + 1);
    c.reject_if(c.value(margins, 2 * axis) < 0 || c.value(margins, 2 * axis + 1) < 0, "a margin is negative");
    c.reject_if(!to_batch && size * at(block, axis) < margin, "more is cropped than there is");
    shape.add(to_batch ? divide_evenly(c, size + margin, at(block, axis)) : size * at(block, axis) - margin);
  }
  c.out(0, shape.add(input, rank_of(block) + 1).take());
}

inline constexpr Rule kBlockRules[] = {
    {"DepthToSpace SpaceToDepth", between_space_and_depth},
    {"BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", between_space_and_batch},
};

}  // namespace tfgraph_lite::detail::inference
