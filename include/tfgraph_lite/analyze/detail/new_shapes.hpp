#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tfgraph_lite/infer/options.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

/// Whether every tensor of one shape has the other too.
inline bool is_within(const Shape& shape, const Shape& wider) {
  const auto agree = [](std::int64_t size, std::int64_t wanted) { return wanted < 0 || size == wanted; };
  return !wider.has_rank() ||
         (shape.has_rank() && std::equal(shape.begin(), shape.end(), wider.begin(), wider.end(), agree));
}

/// A shape that a user gives to an input.
struct NewShape {
  std::string name, tensor;  ///< As the user calls it, and as the model does.
  Shape declared, given;
};

/// A size that was known at export may be among the graph's constants. So this refuses the shapes that the model rules
/// out, unless each changed axis only passes through these nodes of the graph and what they call, as a batch does.
Status check_new_shapes(const Model& model, const std::vector<NodeId>& nodes, const std::vector<NewShape>& shapes,
                        InferOptions options = {});

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/new_shapes.ipp"
#endif
