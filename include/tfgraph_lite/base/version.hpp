#pragma once

#include <string_view>

namespace tfgraph_lite {

/// This release of the library.
inline constexpr std::string_view kVersion = "0.2.0";

}  // namespace tfgraph_lite
