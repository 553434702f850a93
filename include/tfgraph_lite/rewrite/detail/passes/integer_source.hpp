#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"

// Where one of a small tensor's integers comes from, so that sizes can be compared without being known.
namespace tfgraph_lite::detail {

/// The element of `tensor` at the row-major `place`, plus `offset`. Without a tensor, it is just the offset.
struct IntegerSource {
  TensorRef tensor;
  std::int64_t place = 0, offset = 0;
};

/// The one value of a constant at a place, if that is within the range of sizes. A scalar has its value at every place.
inline std::optional<std::int64_t> integer_at(const MutableGraph& graph, const TensorRef& tensor, std::int64_t place) {
  const std::optional<std::vector<std::int64_t>> values = small_integers(graph, tensor);
  const auto index = static_cast<std::size_t>(graph.type_of(tensor).shape.is_scalar() ? 0 : place);
  if (!values || index >= values->size() || (*values)[index] < 0 || (*values)[index] > INT32_MAX) return {};
  return (*values)[index];
}

/// The same integer one op earlier, if that op only joins, picks or adds a constant.
inline std::optional<IntegerSource> earlier_source(const MutableGraph& graph, const IntegerSource& source) {
  const NodeRef node = source.tensor.node();
  const Shape shape = graph.type_of(source.tensor).shape;
  const auto is_zero = [&](const char* key) { return node.attr(key).as_int().value_or(1) == 0; };
  if ((node.computes({"Pack"}) && is_zero("axis")) || (node.computes({"ConcatV2"}) && shape.rank() == 1)) {
    std::int64_t place = source.place;
    for (const TensorRef& part : node.inputs()) {
      const std::int64_t count = graph.type_of(part).shape.element_count();
      if (count < 0) break;
      if (place < count) return IntegerSource{part, place, source.offset};
      place -= count;
    }
    return {};
  }
  for (std::size_t slot = 0; slot < 2 && node.computes({"Add", "AddV2"}); ++slot) {
    if (shape.element_count() < 0 || graph.type_of(node.input(slot)).shape != shape) continue;
    const TensorRef other = node.input(1 - slot);
    if (const Shape terms = graph.type_of(other).shape; !terms.is_scalar() && terms != shape) continue;
    if (const std::optional<std::int64_t> term = integer_at(graph, other, source.place))
      return IntegerSource{node.input(slot), source.place, source.offset + *term};
  }
  if (!node.computes({"GatherV2", "StridedSlice"}) || graph.type_of(node.input(0)).shape.rank() != 1) return {};
  const bool gathers = node.op() == "GatherV2";
  const std::optional<std::int64_t> index = integer_at(graph, node.input(1), gathers ? source.place : 0);
  if (!index) return {};
  if (gathers) return IntegerSource{node.input(0), *index, source.offset};
  if (!is_zero("ellipsis_mask") || !is_zero("new_axis_mask") || !is_all(graph, node.input(3), 1)) return {};
  if (*index != 0 && !is_zero("begin_mask")) return {};
  return IntegerSource{node.input(0), *index + source.place, source.offset};
}

inline IntegerSource integer_source(const MutableGraph& graph, const TensorRef& tensor, std::size_t place) {
  constexpr int kMostSteps = 16;
  IntegerSource source{tensor, static_cast<std::int64_t>(place)};
  for (int step = 0; step < kMostSteps; ++step) {
    if (const std::optional<std::int64_t> value = integer_at(graph, source.tensor, source.place))
      return {{}, 0, source.offset + *value};
    const std::optional<IntegerSource> earlier = earlier_source(graph, source);
    if (!earlier) break;
    source = *earlier;
  }
  return source;
}

}  // namespace tfgraph_lite::detail
