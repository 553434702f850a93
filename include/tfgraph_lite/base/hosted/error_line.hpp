#pragma once

#include <string>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/printable.hpp"

namespace tfgraph_lite {

/// An error as one line that is safe to print: the file, the place, the node and the cause, each where known.
inline std::string to_string(const Error& error) {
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
