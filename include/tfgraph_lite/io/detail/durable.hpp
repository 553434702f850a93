#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "tfgraph_lite/io/detail/descriptor.hpp"

// What a new file or folder needs before it takes another's place.
namespace tfgraph_lite::detail {

inline constexpr unsigned kAnyOwner = ~0U;

#if defined(_WIN32)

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
