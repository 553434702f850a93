#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"

#if !defined(_WIN32)
#include <sys/mman.h>
#endif

namespace tfgraph_lite {

/// Bytes that keep their storage alive, whether that is a mapped file or a string. Copies share it.
class SharedBytes : public Bytes {
 public:
  SharedBytes() = default;
  /// With no owner, the caller keeps the bytes alive.
  explicit SharedBytes(Bytes bytes, std::shared_ptr<const void> owner = nullptr)
      : Bytes(bytes), owner_(std::move(owner)) {}
  explicit SharedBytes(std::string bytes) : SharedBytes(std::make_shared<const std::string>(std::move(bytes))) {}

 private:
  explicit SharedBytes(const std::shared_ptr<const std::string>& owner) : SharedBytes(*owner, owner) {}

  std::shared_ptr<const void> owner_;
};

namespace detail {

/// The error that `errno` holds, as in "cannot open it: No such file or directory".
inline Error last_os_error(std::string_view action, std::string_view path) {
  const char* reason = std::strerror(errno);  // NOLINT(concurrency-mt-unsafe): it gives constants for real codes.
  return with_path(make_error(Errc::io, "cannot ", action, ": ", reason), path);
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
  if (code) return detail::with_path(detail::make_error(Errc::io, "cannot read it: ", code.message()), path);
  const auto size = static_cast<std::size_t>(file_size);
  if (size != file_size) return detail::with_path(Error(Errc::too_large), path);
  if (size == 0) return SharedBytes();
  void* const address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file->get()), 0);
  if (address == MAP_FAILED) return detail::last_os_error("map it", path);  // NOLINT(performance-no-int-to-ptr)
  return SharedBytes({address, size}, std::shared_ptr<void>(address, [size](void* start) { munmap(start, size); }));
}

}  // namespace tfgraph_lite
