#pragma once

#include <string>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/printable.hpp"

namespace tfgraph_lite {

/// An error as one line that is safe to print: the file, the place, the node and the cause, each where known.
std::string to_string(const Error& error);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/error_line.ipp"
#endif
