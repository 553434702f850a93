#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/strings.hpp"

// What the layers above need to know of the file system.
namespace tfgraph_lite::detail {

/// Each follows symbolic links, and is false where the system will not say.
bool is_plain_file(const std::string& path);
bool is_folder(const std::string& path);

/// `a/b`, `c.d` and `.d` for `a/b/c.d`. Each may be empty.
std::string folder_of(const std::string& path);
std::string file_name_of(const std::string& path);
std::string extension_of(const std::string& path);
/// `folder/name`, or `name` for an empty folder.
std::string path_in(const std::string& folder, std::string_view name);

/// The names in a folder that start and end in this way, sorted.
std::vector<std::string> files_named(const std::string& folder, std::string_view start, std::string_view end);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/paths.ipp"
#endif
