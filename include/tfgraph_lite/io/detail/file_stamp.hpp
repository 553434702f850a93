#pragma once

#include <cstdint>

namespace tfgraph_lite::detail {

/// What the system says of a file. The mode is 0 where there is none.
struct FileStamp {
  std::uint64_t device = 0, inode = 0, size = 0;
  std::uint64_t modified = 0;  ///< In nanoseconds.
  unsigned mode = 0, owner = 0, group = 0;

  /// Whether both describe one file, which was not written in between.
  bool matches(const FileStamp& other) const {
    return mode != 0 && device == other.device && inode == other.inode && size == other.size &&
           modified == other.modified;
  }
};

}  // namespace tfgraph_lite::detail
