#pragma once

#include <cstddef>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

/// Gives `take(key, field)` each attr of a verified `NodeDef`, as a whole field, and finds its device in the same pass.
/// False unless its fields are short and in protobuf's order; what was given does not count then, and a view must tell.
template <class Take>
[[gnu::flatten]] bool read_usual_node(Bytes node, std::string_view& device, const Take& take) {
  using Fields = pb::NodeDef;
  read_ahead(node.end());  // Nodes are mostly read in stored order.
  ShortFields fields(node);
  Bytes body, key;
  if (!fields.take(Fields::name, body) || !fields.take(Fields::op, body)) return false;
  while (fields.take(Fields::input, body)) {
  }
  device = fields.take(Fields::device, body) ? body.text() : std::string_view();
  for (std::ptrdiff_t start = fields.place(); fields.take(Fields::attr, body); start = fields.place()) {
    if (!read_usual_key(body, key)) return false;
    take(key.text(), Bytes(node.end() + start, static_cast<std::size_t>(fields.place() - start)));
  }
  fields.take(Fields::experimental_debug_info, body);
  fields.take(Fields::experimental_type, body);
  return fields.is_done();
}

}  // namespace tfgraph_lite::detail
