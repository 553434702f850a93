#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/paths.hpp"
#include "tfgraph_lite/io/side_file.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE Result<SharedBytes> map_side_file(const Model& model, std::string_view name) {
  const std::string path = path_in(model.directory(), name);
  if (model.directory().empty() || !is_plain_file(path)) return SharedBytes();
  return map_file(path);
}

}  // namespace tfgraph_lite::detail
