#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/paths.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

TFGRAPH_LITE_DEFINE bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

TFGRAPH_LITE_DEFINE std::string folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path().string();
}

TFGRAPH_LITE_DEFINE std::string file_name_of(const std::string& path) {
  return std::filesystem::path(path).filename().string();
}

TFGRAPH_LITE_DEFINE std::string extension_of(const std::string& path) {
  return std::filesystem::path(path).extension().string();
}

TFGRAPH_LITE_DEFINE std::string path_in(const std::string& folder, std::string_view name) {
  return (std::filesystem::path(folder) / name).string();
}

TFGRAPH_LITE_DEFINE std::vector<std::string> files_named(const std::string& folder, std::string_view start,
                                                         std::string_view end) {
  std::vector<std::string> names;
  std::error_code code;
  for (std::filesystem::directory_iterator it(path_in(folder, "."), code), last; !code && it != last;
       it.increment(code)) {
    const std::string name = it->path().filename().string();
    if (starts_with(name, start) && ends_with(name, end)) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace tfgraph_lite::detail
