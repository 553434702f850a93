#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/limits.hpp"

namespace tfgraph_lite::detail {

/// "WHAT, past the limit of 16 (Limits::max_nodes); raise that limit": how every refusal for a limit is worded.
inline std::string past_limit(std::string_view what, std::string_view limit, std::uint64_t value) {
  return concat(what, ", past the limit of ", value, " (Limits::", limit, "); raise that limit");
}

/// The same for the two limits that cannot be raised past protobuf's own.
inline std::string past_size_limit(std::string_view what, const Limits& limits) {
  const std::uint64_t most = Limits().max_model_bytes;
  if (limits.max_model_bytes < most) return past_limit(what, "max_model_bytes", limits.max_model_bytes);
  return concat(
      what, ", past protobuf's own limit of ", most, " bytes (Limits::max_model_bytes); a larger binary model ",
      "can only be analysed, from a pipe that drops its weights, as in: ", option_names().load_without_weights);
}

inline std::string past_depth_limit(const Limits& limits) {
  const std::string_view what = "messages are nested too deeply";
  const std::uint32_t most = Limits().max_depth;
  if (limits.max_depth < most) return past_limit(what, "max_depth", limits.max_depth);
  return concat(what, ", past protobuf's own limit of ", most,
                " (Limits::max_depth); TensorFlow cannot read it either");
}

}  // namespace tfgraph_lite::detail
