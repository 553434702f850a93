#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/detail/numbers.hpp"

namespace tfgraph_lite {

/// The three containers that a TensorFlow graph comes in. Each holds the one before it.
enum class Format : std::uint8_t { graph_def, meta_graph, saved_model };

/// `graphdef`, `metagraph` or `saved_model`.
constexpr std::string_view format_name(Format format) {
  return format == Format::graph_def ? "graphdef" : format == Format::meta_graph ? "metagraph" : "saved_model";
}

namespace detail {

constexpr MessageId root_message(Format format) {
  if (format == Format::graph_def) return MessageId::graph_def;
  return format == Format::meta_graph ? MessageId::meta_graph_def : MessageId::saved_model;
}

}  // namespace detail
}  // namespace tfgraph_lite
