#pragma once

#include <cstdint>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite {

/// A graph's version numbers, which are 0 where absent.
struct Versions {
  std::int32_t producer = 0;      ///< The GraphDef version of the TensorFlow that wrote it.
  std::int32_t min_consumer = 0;  ///< The oldest GraphDef version that may read it.

  /// Whether a Placeholder's `shape {}` means a scalar. Before version 22 it meant an unknown rank.
  bool empty_shape_is_scalar() const { return producer >= 22; }
};

namespace detail {

inline ShapeView meant_shape(const ShapeView& stated, std::string_view op, const Versions& versions) {
  return stated.is_scalar() && op == "Placeholder" && !versions.empty_shape_is_scalar() ? ShapeView() : stated;
}

/// Applies a `VersionDef`, or one more piece of it. If false, the cursor has the error.
inline bool merge_versions(Cursor& message, Versions& versions) {
  for (Field field; message.next(field);) {
    const auto value = static_cast<std::int32_t>(field.value);
    if (field.tag == varint_tag(pb::VersionDef::producer)) versions.producer = value;
    if (field.tag == varint_tag(pb::VersionDef::min_consumer)) versions.min_consumer = value;
  }
  return !message.failed();
}

}  // namespace detail

/// What a node's `shape` attr means in a graph of these versions. Unknown rank if it has none.
inline Result<ShapeView> placeholder_shape(const NodeView& node, const Versions& versions) {
  const AttrView attr = node.attr("shape");
  if (attr.kind() == AttrKind::missing) return ShapeView();
  const Result<ShapeView> shape = attr.as_shape();
  if (!shape) return shape.error();
  return detail::meant_shape(*shape, node.op(), versions);
}

}  // namespace tfgraph_lite
