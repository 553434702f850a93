#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "tfgraph_lite/io/detail/descriptor.hpp"

// Writing a new file or folder, and what it needs before it takes another's place.
namespace tfgraph_lite::detail {

inline constexpr unsigned kAnyOwner = ~0U;

#if defined(_WIN32)

inline Descriptor open_to_write(const std::string& path, int flags, unsigned /*mode*/) {
  return Descriptor(
      _wopen(native_path(path).c_str(), _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT | flags, _S_IREAD | _S_IWRITE));
}

inline Descriptor open_in_place(const std::string& path) {
  if (path != "/dev/stdout") return open_to_write(path, _O_APPEND, 0);
  const int number = _dup(_fileno(stdout));
  return Descriptor(number >= 0 && _setmode(number, _O_BINARY) >= 0 ? number : -1);
}

// A new file takes its permissions from its folder, and a folder cannot be flushed.
inline void give_access(const Descriptor& /*file*/, unsigned /*mode*/, unsigned /*owner*/, unsigned /*group*/) {}
inline bool sync_file(const Descriptor& file) { return _commit(file.number()) == 0; }
inline void sync_folder(const std::string& /*path*/) {}

inline bool may_write(const std::string& path) {
  constexpr int kWritable = 2;  // `W_OK`, which Windows does not name.
  return _waccess(native_path(path).c_str(), kWritable) == 0;
}

inline std::int64_t write_some(const Descriptor& file, Bytes bytes) {
  return _write(file.number(), bytes.data(), static_cast<unsigned>(std::min(bytes.size(), kLongestTransfer)));
}

#else

inline Descriptor open_to_write(const std::string& path, int flags, unsigned mode) {
  return Descriptor(despite_signals([&] {
    note_progress();  // A pipe may have no reader yet.
    return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
  }));
}

inline Descriptor open_in_place(const std::string& path) { return open_to_write(path, O_APPEND, 0666); }

/// As far as the user may, and the file system can. A group that cannot be kept is allowed no more than everyone is.
inline void give_access(const Descriptor& file, unsigned mode, unsigned owner, unsigned group) {
  if (fchown(file.number(), owner, group) != 0 && fchown(file.number(), kAnyOwner, group) != 0) {
    mode &= ~070U | (mode & 07U) << 3;
  }
  fchmod(file.number(), static_cast<mode_t>(mode));
}

inline bool sync_file(const Descriptor& file) {
  return despite_signals([&] { return fsync(file.number()); }) == 0;
}

/// Makes the names in a folder outlast a power cut, where the file system can.
inline void sync_folder(const std::string& path) { sync_file(open_folder(path)); }

inline bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

inline std::int64_t write_some(const Descriptor& file, Bytes bytes) {
  return write(file.number(), bytes.data(), std::min(bytes.size(), kLongestTransfer));
}

#endif

}  // namespace tfgraph_lite::detail
