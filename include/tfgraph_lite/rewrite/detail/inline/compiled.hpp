#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/rewrite/node_ref.hpp"

// Calls that the model has XLA compile.
namespace tfgraph_lite::detail {

inline bool must_compile(const NodeRef& node) { return node.attr("_XlaMustCompile").as_bool().value_or(false); }

inline std::string compiled_call_warning(std::string_view call) {
  return concat(in_quotes(call), " stays a call, since the model has XLA compile it");
}

}  // namespace tfgraph_lite::detail
