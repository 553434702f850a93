#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/io/detail/mapping.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"

namespace tfgraph_lite::detail {

/// As in "cannot open it: No such file or directory".
inline Error os_error(std::string_view action, std::error_code code, std::string_view path) {
  const bool is_mapping_gone = code == std::errc::bad_address;
  const std::string cause =
      concat("cannot ", action, ": ", is_mapping_gone ? "a file that is being read was cut short" : code.message());
  return with_text(Error(Errc::io), {path, {}, cause, code.default_error_condition().value()});
}

/// The error that `errno` holds.
inline Error last_os_error(std::string_view action, std::string_view path) {
  return os_error(action, {errno, std::generic_category()}, path);
}

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// On Windows, `fopen` would take the path in another encoding than <filesystem> does.
inline std::FILE* open_file(const std::string& path) {
#if defined(_WIN32)
  return _wfopen(native_path(path).c_str(), L"rb");
#else
  return std::fopen(path.c_str(), "rb");
#endif
}

inline Result<OpenFile> open_for_reading(const std::string& path) {
  OpenFile file(open_file(path));
  while (file == nullptr && errno == EINTR) {
    note_progress();
    file.reset(open_file(path));
  }
  if (file == nullptr) return last_os_error("open it", path);
  return file;
}

inline Result<SharedBytes> map_open_file(int file, std::size_t size, std::string_view path) {
  if (size == 0) return SharedBytes();
  std::error_code error;
  void* const start = map_bytes(file, size, error);
  if (error) return os_error("map it", error, path);
  return SharedBytes({start, size},
                     std::shared_ptr<void>(start, [size](void* address) { unmap_bytes(address, size); }));
}

/// Fills `into`, unless the file or pipe ends first, and gives the count. A signal's handler does not cut it short.
inline Result<std::size_t> read_fully(std::FILE* file, char* into, std::size_t count) {
  for (std::size_t done = 0;; std::clearerr(file)) {
    note_progress();
    done += std::fread(into + done, 1, count - done, file);
    if (done == count || std::ferror(file) == 0) return done;
    if (errno != EINTR) return last_os_error("read it", {});
  }
}

/// Gives `take` each chunk of a file or pipe, until the end or the first error.
template <class Take>
Status read_chunks(std::FILE* file, const Take& take) {
  std::string buffer(std::size_t{1} << 16, '\0');
  for (;;) {
    const Result<std::size_t> size = read_fully(file, buffer.data(), buffer.size());
    if (!size || *size == 0) return size.error();
    if (Status status = take(Bytes(buffer.data(), *size)); !status) return status;
  }
}

}  // namespace tfgraph_lite::detail
