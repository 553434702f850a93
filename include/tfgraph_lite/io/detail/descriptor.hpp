#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/io/detail/stdio.hpp"

#if defined(_WIN32)
#include <io.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

// Open files, and what each operating system does with them in its own way.
namespace tfgraph_lite::detail {

/// Makes a system call again for as long as a signal's handler cuts it short.
template <class Call>
auto despite_signals(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Closes its file. It is false, with the reason in `errno`, if opening failed.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// The most that one `read` or `write` is given, so that each is over soon.
inline constexpr std::size_t kLongestTransfer = std::size_t{1} << 24;

#if defined(_WIN32)

inline Descriptor open_to_read(const std::string& path) {
  return Descriptor(_wopen(native_path(path).c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT));
}

// A folder cannot be renamed while a file in it is open, so its path is as good as a handle.
inline Descriptor open_folder(const std::string& /*path*/) { return Descriptor(); }
inline Descriptor open_in(const Descriptor& /*folder*/, const std::string& /*name*/) { return Descriptor(); }

inline FileStamp stamp_of(int descriptor) {
  struct _stat64 status = {};
  FileStamp stamp;
  if (descriptor < 0 || _fstat64(descriptor, &status) != 0) return stamp;
  stamp.size = static_cast<std::uint64_t>(status.st_size);
  stamp.modified = static_cast<std::uint64_t>(status.st_mtime) * 1000000000;
  stamp.mode = status.st_mode;
  return stamp;
}

// Asked by name, Windows may tell another time.
inline FileStamp stamp_at(const std::string& path) { return stamp_of(open_to_read(path).number()); }

inline std::int64_t read_at(const Descriptor& file, char* into, std::size_t count, std::uint64_t offset) {
  if (_lseeki64(file.number(), static_cast<std::int64_t>(offset), SEEK_SET) < 0) return -1;
  return _read(file.number(), into, static_cast<unsigned>(count));
}

// A file that is open cannot be deleted or replaced, and threads would share its position.
inline std::uint64_t most_held_files() { return 0; }

#else

/// Opening never waits, as it would for a pipe that has no writer.
inline constexpr int kReadFlags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;

inline Descriptor open_to_read(const std::string& path) {
  return Descriptor(despite_signals([&] { return ::open(path.c_str(), kReadFlags); }));
}

/// What `open_in` then opens is in this folder, even if another takes its name.
inline Descriptor open_folder(const std::string& path) {
  return Descriptor(despite_signals([&] { return ::open(path.c_str(), kReadFlags | O_DIRECTORY); }));
}

inline Descriptor open_in(const Descriptor& folder, const std::string& name) {
  return Descriptor(despite_signals([&] { return openat(folder.number(), name.c_str(), kReadFlags); }));
}

inline FileStamp stamp_from(const struct stat& status) {
#if defined(__APPLE__)
  const timespec& time = status.st_mtimespec;
#else
  const timespec& time = status.st_mtim;
#endif
  const auto wide = [](auto number) { return static_cast<std::uint64_t>(number); };
  return {wide(status.st_dev),  wide(status.st_ino),
          wide(status.st_size), wide(time.tv_sec) * 1000000000 + wide(time.tv_nsec),
          status.st_mode,       status.st_uid,
          status.st_gid};
}

inline FileStamp stamp_of(int descriptor) {
  struct stat status = {};
  return fstat(descriptor, &status) == 0 ? stamp_from(status) : FileStamp();
}

/// Follows links.
inline FileStamp stamp_at(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? stamp_from(status) : FileStamp();
}

inline std::int64_t read_at(const Descriptor& file, char* into, std::size_t count, std::uint64_t offset) {
  return despite_signals([&] { return pread(file.number(), into, count, static_cast<off_t>(offset)); });
}

/// The rest of the process's descriptors are left to the program.
inline std::uint64_t most_held_files() {
  rlimit limit = {};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 4 : 0;
}

#endif

inline Error not_a_plain_file(const std::string& path) {
  return file_error(path, Errc::io, "it is not a plain file, but a pipe, a device or a folder");
}

inline Error file_has_changed(const std::string& path) {
  return file_error(path, Errc::io, "the file was cut short, changed or replaced after it was opened; load it again");
}

/// The stamp of what was just opened, which must be a plain file.
inline Result<FileStamp> stamp_plain_file(const Descriptor& file, const std::string& path) {
  if (!file) return last_os_error("open it", path);
  const FileStamp stamp = stamp_of(file.number());
  if (stamp.mode == 0) return last_os_error("read it", path);
  if (!S_ISREG(stamp.mode)) return not_a_plain_file(path);
  return stamp;
}

inline Result<std::size_t> size_in_memory(std::uint64_t size, const std::string& path) {
  if (static_cast<std::size_t>(size) == size) return static_cast<std::size_t>(size);
  return file_error(path, Errc::too_large, "its ", size, " bytes do not fit in memory; use a 64-bit build");
}

inline Result<SharedBytes> map_whole(const Descriptor& file, const FileStamp& stamp, const std::string& path) {
  const Result<std::size_t> size = size_in_memory(stamp.size, path);
  return size ? map_open_file(file.number(), *size, path) : size.error();
}

/// A copy of some of a file's bytes, if it still matches `stamp` once they are read.
inline Result<SharedBytes> read_part(const Descriptor& file, const FileStamp& stamp, std::uint64_t offset,
                                     std::uint64_t count, const std::string& path) {
  const Result<std::size_t> size = size_in_memory(count, path);
  if (!size) return size.error();
  const std::shared_ptr<char[]> copy(new char[*size]);
  advise_huge_pages(copy.get(), *size);
  for (std::size_t done = 0; done < *size;) {
    note_progress();
    const std::int64_t got = read_at(file, copy.get() + done, std::min(*size - done, kLongestTransfer), offset + done);
    if (got <= 0) return got < 0 ? last_os_error("read it", path) : file_has_changed(path);
    done += static_cast<std::size_t>(got);
  }
  if (!stamp_of(file.number()).matches(stamp)) return file_has_changed(path);
  return SharedBytes({copy.get(), *size}, copy);
}

}  // namespace tfgraph_lite::detail
