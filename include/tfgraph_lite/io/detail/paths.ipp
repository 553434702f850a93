#pragma once

#include <filesystem>
#include <system_error>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(native_path(path), ignored);
}

TFGRAPH_LITE_DEFINE bool has_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(native_path(path), ignored)) && !is_folder(path);
}

TFGRAPH_LITE_DEFINE bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(native_path(path), ignored);
}

TFGRAPH_LITE_DEFINE std::string folder_of(const std::string& path) { return native_path(path).parent_path().string(); }

TFGRAPH_LITE_DEFINE std::string file_name_of(const std::string& path) { return native_path(path).filename().string(); }

TFGRAPH_LITE_DEFINE std::string extension_of(const std::string& path) {
  const std::string name = file_name_of(path);
  return std::string(tail(name, name.rfind('.')));
}

TFGRAPH_LITE_DEFINE std::string path_in(const std::string& folder, std::string_view name) {
  return (native_path(folder) / native_path(name)).generic_string();
}

TFGRAPH_LITE_DEFINE std::string file_to_replace(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;  // Opening the file gives the reason.
  const fs::file_type type = fs::status(native_path(path), ignored).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return {};
  for (fs::path step = native_path(path);; step = step.parent_path() / fs::read_symlink(step, ignored)) {
    const std::string name = step.lexically_normal().generic_string();
    if (name == "/dev/stdout" || starts_with(name, "/dev/fd/") || starts_with(name, "/proc/")) return {};
    if (!fs::is_symlink(step, ignored)) return step.string();
  }
}

TFGRAPH_LITE_DEFINE std::string real_path(const std::string& path) {
  std::error_code ignored;
  const std::string target = file_to_replace(path);  // Follows a link to what does not exist yet.
  const std::filesystem::path real = std::filesystem::weakly_canonical(
      std::filesystem::absolute(native_path(target.empty() ? path : target), ignored), ignored);
  return (real.has_filename() ? real : real.parent_path()).string();
}

TFGRAPH_LITE_DEFINE bool is_same_place(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (a.empty() || b.empty()) return false;
  const std::filesystem::path first = native_path(a), second = native_path(b);
  // MinGW's `equivalent` finds nothing at a path that ends in a slash.
  const auto bare = [](const std::filesystem::path& path) { return path.has_filename() ? path : path.parent_path(); };
  if (std::filesystem::exists(first, ignored)) return std::filesystem::equivalent(bare(first), bare(second), ignored);
  const std::string real = real_path(a);
  return !real.empty() && real == real_path(b);
}

TFGRAPH_LITE_DEFINE bool is_held_by(const std::string& path, const std::string& part) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path sought = native_path(path), holder = native_path(part);
  if (!fs::exists(sought, ignored)) return false;
  for (fs::path step = native_path(real_path(path)); step.has_relative_path(); step = step.parent_path()) {
    if (fs::equivalent(step, holder, ignored)) return true;
  }
  const bool is_link = fs::is_symlink(holder, ignored);
  std::error_code code;
  for (fs::recursive_directory_iterator it(holder, code), last; !code && it != last; it.increment(code)) {
    if (is_link) it.disable_recursion_pending();  // It may lead to the root.
    if (fs::equivalent(sought, it->path(), ignored)) return true;
  }
  return false;
}

TFGRAPH_LITE_DEFINE std::vector<std::string> files_named(const std::string& folder, std::string_view start,
                                                         std::string_view end) {
  std::vector<std::string> names;
  std::error_code code;
  for (std::filesystem::directory_iterator it(native_path(path_in(folder, ".")), code), last; !code && it != last;
       it.increment(code)) {
    const std::string name = it->path().filename().string();
    if (starts_with(name, start) && ends_with(name, end)) names.push_back(name);
  }
  sort_ascending(names);
  return names;
}

}  // namespace tfgraph_lite::detail
