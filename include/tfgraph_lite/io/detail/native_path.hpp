#pragma once

#include <filesystem>
#include <string_view>

namespace tfgraph_lite::detail {

/// The inverse of `path::string()`. MinGW gives UTF-8 there, but reads a plain string in the C locale's encoding.
inline std::filesystem::path native_path(std::string_view text) {
#if !defined(__MINGW32__)
  return text;
#elif defined(__cpp_lib_char8_t)
  return std::u8string(text.begin(), text.end());
#else
  return std::filesystem::u8path(text);
#endif
}

}  // namespace tfgraph_lite::detail
