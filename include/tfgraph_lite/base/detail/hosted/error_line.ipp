#pragma once

#include <string>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE std::string to_string(const Error& error) {
  using detail::concat;
  std::string line;
  if (!error.path().empty()) line += concat(error.path(), ": ");
  if (error.line() != 0) {
    line += concat("line ", error.line(), ", column ", error.column(), ": ");
  } else if (error.offset() != Error::kNoOffset) {
    line += concat("byte offset ", error.offset(), ": ");
  }
  if (!error.node().empty()) line += concat("node ", detail::in_quotes(error.node()), ": ");
  line += error.cause();
  if (error.needed() != 0) line += concat(" (it needs at least ", error.needed(), " bytes)");
  return printable(line);
}

}  // namespace tfgraph_lite
