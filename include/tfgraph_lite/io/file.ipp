#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/io/native_path.hpp"
#include "tfgraph_lite/io/stdio.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<SharedBytes> map_file(const std::string& path) {
  const Result<detail::OpenFile> file = detail::open_for_reading(path);
  if (!file) return file.error();
  std::error_code code;
  const std::uintmax_t file_size = std::filesystem::file_size(detail::native_path(path), code);
  if (code) return detail::os_error("read it", code, path);
  const auto size = static_cast<std::size_t>(file_size);
  if (size != file_size)
    return with_path(
        detail::make_error(Errc::too_large, "its ", file_size, " bytes cannot be mapped; use a 64-bit build"), path);
  return detail::map_open_file(file->get(), size, path);
}

}  // namespace tfgraph_lite
