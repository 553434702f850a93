#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/limits.hpp"

namespace tfgraph_lite::detail {

/// "WHAT, past the limit of 16 (Limits::max_nodes); raise that limit": how every refusal for a limit is worded.
std::string past_limit(std::string_view what, std::string_view limit, std::uint64_t value);

/// The same for the two limits that cannot be raised past protobuf's own.
std::string past_size_limit(std::string_view what, const Limits& limits);
std::string past_depth_limit(const Limits& limits);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/limit_text.ipp"
#endif
