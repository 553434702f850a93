#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/io/mapping.hpp"

namespace tfgraph_lite {

namespace detail {

/// As in "cannot open it: No such file or directory".
inline Error os_error(std::string_view action, std::error_code code, std::string_view path) {
  return with_path(make_error(Errc::io, "cannot ", action, ": ", code.message()), path);
}

/// The error that `errno` holds.
inline Error last_os_error(std::string_view action, std::string_view path) {
  return os_error(action, {errno, std::generic_category()}, path);
}

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

inline Result<OpenFile> open_for_reading(const std::string& path) {
  OpenFile file(std::fopen(path.c_str(), "rb"));
  if (file == nullptr) return last_os_error("open it", path);
  return file;
}

/// Gives `take` each chunk of a file or pipe, until the end or the first error.
template <class Take>
Status read_chunks(std::FILE* file, const Take& take) {
  std::string buffer(std::size_t{1} << 16, '\0');
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file)) {
    if (Status status = take(Bytes(buffer.data(), size)); !status) return status;
  }
  return std::ferror(file) != 0 ? last_os_error("read it", {}) : Status();
}

}  // namespace detail

/// Maps a regular file, read-only. Pages are read when they are touched, so the file must not shrink meanwhile.
inline Result<SharedBytes> map_file(const std::string& path) {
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
