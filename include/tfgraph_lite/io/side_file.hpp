#pragma once

#include <filesystem>
#include <string_view>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

/// Maps a file in a SavedModel's folder. Empty if there is none. `name` must not come from the model.
inline Result<SharedBytes> map_side_file(const Model& model, std::string_view name) {
  const std::filesystem::path path = std::filesystem::path(model.directory()) / name;
  std::error_code ignored;
  if (model.directory().empty() || !std::filesystem::is_regular_file(path, ignored)) return SharedBytes();
  return map_file(path.string());
}

}  // namespace tfgraph_lite::detail
