#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/strings.hpp"

// What the layers above need to know of the file system.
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

/// Each follows symbolic links, and is false where the system will not say.
bool is_plain_file(const std::string& path);
bool is_folder(const std::string& path);
/// Whether anything but a folder has this name: a file, a pipe, or a link that leads nowhere.
bool has_file(const std::string& path);

/// `a/b`, `c.d` and `.d` for `a/b/c.d`. Each may be empty, and a name such as `.meta` is all extension.
std::string folder_of(const std::string& path);
std::string file_name_of(const std::string& path);
std::string extension_of(const std::string& path);
/// `folder/name`, or `name` for an empty folder.
std::string path_in(const std::string& folder, std::string_view name);

/// The absolute path with no links in it. It need not exist.
std::string real_path(const std::string& path);
/// Whether both lead to one file or folder, by any links; or would, once it was made.
bool is_same_place(const std::string& a, const std::string& b);
/// Whether `path` exists, and is `part`, lies in it, or is what one of its files is a link to.
bool is_held_by(const std::string& path, const std::string& part);
/// The file that writing to `path` should replace: the end of its symbolic links, which need not exist. Empty if it
/// must be written in place, as for a device, a pipe, or a name for an open descriptor such as /dev/stdout.
std::string file_to_replace(const std::string& path);

/// The names in a folder that start and end in this way, sorted.
std::vector<std::string> files_named(const std::string& folder, std::string_view start, std::string_view end);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/paths.ipp"
#endif
