#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/io/mapping.hpp"
#include "tfgraph_lite/io/stdio.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<SharedBytes> map_file(const std::string& path) {
  const Result<detail::OpenFile> file = detail::open_for_reading(path);
  if (!file) return file.error();
  std::error_code code;
  const std::uintmax_t file_size = std::filesystem::file_size(path, code);
  if (code) return detail::os_error("read it", code, path);
  const auto size = static_cast<std::size_t>(file_size);
  if (size != file_size) return with_path(Error(Errc::too_large), path);
  if (size == 0) return SharedBytes();
  const detail::Mapping mapping = detail::map_bytes(file->get(), size);
  if (mapping.error) return detail::os_error("map it", mapping.error, path);
  const auto unmap = [size](void* address) { detail::unmap_bytes(address, size); };
  return SharedBytes({mapping.address, size}, std::shared_ptr<void>(mapping.address, unmap));
}

}  // namespace tfgraph_lite
