#pragma once

#include <string_view>

#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"

namespace tfgraph_lite::detail {

/// False at the top level, where the commit then fails.
inline bool require_function(const Overlay& body, std::string_view part) {
  if (!body.is_function) body.space->fail(make_error(Errc::bad_argument, "only a function has ", part));
  return body.is_function;
}

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/function_edits.ipp"
#endif
