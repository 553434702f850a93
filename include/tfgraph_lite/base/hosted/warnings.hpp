#pragma once

#include <string>
#include <vector>

namespace tfgraph_lite {

/// What a call that succeeded had to drop or assume, a line each. They may quote the model, so print them through
/// `printable`.
using Warnings = std::vector<std::string>;

}  // namespace tfgraph_lite
