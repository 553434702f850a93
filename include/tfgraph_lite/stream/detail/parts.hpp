#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/schema/format.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

// The parts of a model that a walk can tell apart, and the fields that lead from one to another.
namespace tfgraph_lite::detail {

enum class Part : std::uint8_t {
  none,
  // Walked field by field, so they can be of any size.
  saved_model,
  meta_graph,
  meta_info,
  graph,
  library,
  function,
  function_signature,
  // Delivered whole.
  node,
  function_node,
  tag,
  signature,
  collection,
  versions,
  function_name,
  function_input,
  function_output,
  function_return,
  function_control_return,
  // Walked only inside a node that is larger than the window.
  attr,
  attr_value,
  tensor,
};

constexpr bool is_container(Part part) { return part < Part::node; }
constexpr bool is_node(Part part) { return part == Part::node || part == Part::function_node; }

constexpr Part root_part(Format format) {
  return format == Format::graph_def    ? Part::graph
         : format == Format::meta_graph ? Part::meta_graph
                                        : Part::saved_model;
}

/// A set of parts, a bit for each.
using Parts = std::uint32_t;

constexpr Parts only(Part part, bool included = true) { return included ? Parts{1} << static_cast<unsigned>(part) : 0; }
constexpr bool has(Parts parts, Part part) { return (parts & only(part)) != 0; }

inline constexpr Parts kAllNodes = only(Part::node) | only(Part::function_node);
/// What is delivered whole, other than nodes: the parts from `tag` up to `attr`.
inline constexpr Parts kSmallItems = only(Part::attr) - only(Part::tag);

struct Route {
  Part from;
  std::uint8_t number;
  Part to;
};

/// Listed from the inside out.
inline constexpr Route kRoutes[] = {
    {Part::function_signature, pb::OpDef::name, Part::function_name},
    {Part::function_signature, pb::OpDef::input_arg, Part::function_input},
    {Part::function_signature, pb::OpDef::output_arg, Part::function_output},
    {Part::function, pb::FunctionDef::signature, Part::function_signature},
    {Part::function, pb::FunctionDef::node_def, Part::function_node},
    {Part::function, pb::FunctionDef::ret, Part::function_return},
    {Part::function, pb::FunctionDef::control_ret, Part::function_control_return},
    {Part::library, pb::FunctionDefLibrary::function, Part::function},
    {Part::graph, pb::GraphDef::node, Part::node},
    {Part::graph, pb::GraphDef::library, Part::library},
    {Part::graph, pb::GraphDef::versions, Part::versions},
    {Part::meta_info, pb::MetaGraphDefMetaInfoDef::tags, Part::tag},
    {Part::meta_graph, pb::MetaGraphDef::meta_info_def, Part::meta_info},
    {Part::meta_graph, pb::MetaGraphDef::graph_def, Part::graph},
    {Part::meta_graph, pb::MetaGraphDef::collection_def, Part::collection},
    {Part::meta_graph, pb::MetaGraphDef::signature_def, Part::signature},
    {Part::saved_model, pb::SavedModel::meta_graphs, Part::meta_graph},
};

/// `parts`, and the containers that must be entered to reach them.
constexpr Parts with_containers(Parts parts) {
  for (const Route& route : kRoutes) parts |= only(route.from, has(parts, route.to));
  return parts;
}

/// The part in the field with this tag, or `none` if it is not one of those wanted. The compiler walks the routes, so
/// a program holds only those that it takes.
template <Parts kWanted, std::size_t kIndex = 0>
[[gnu::always_inline]] constexpr Part follow(Part from, std::uint32_t tag) {
  if constexpr (kIndex < sizeof kRoutes / sizeof(Route)) {
    constexpr Route kRoute = kRoutes[kIndex];
    if (has(kWanted, kRoute.to) && from == kRoute.from && tag == sized_tag(kRoute.number)) return kRoute.to;
    return follow<kWanted, kIndex + 1>(from, tag);
  }
  return Part::none;
}

/// The next step from a node towards its tensors, or `none`.
constexpr Part follow_inside_node(Part from, std::uint32_t tag) {
  if (is_node(from) && tag == sized_tag(pb::NodeDef::attr)) return Part::attr;
  if (from == Part::attr && tag == sized_tag(MapEntry::value)) return Part::attr_value;
  return from == Part::attr_value && tag == sized_tag(pb::AttrValue::tensor) ? Part::tensor : Part::none;
}

}  // namespace tfgraph_lite::detail
