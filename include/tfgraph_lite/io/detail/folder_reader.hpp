#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/io/detail/descriptor.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"

namespace tfgraph_lite::detail {

/// Of two paths with no links in them, whether the first is the second or lies in it.
inline bool lies_within(const std::filesystem::path& inner, const std::filesystem::path& outer) {
  return !outer.empty() && std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

/// Opens a model's files, which it finds by listing folders and never by a name in the model. It holds the one rule for
/// links: a link may lead into the model's folder, or into the folder where the model's own file really lies.
class FolderReader {
 public:
  /// `own_name` is the file that the caller asked for, which may be a link to anywhere.
  FolderReader(const std::string& folder, const std::string& own_name) : files_(std::make_shared<ModelFiles>()) {
    std::error_code code;
    root_ = std::filesystem::canonical(native_path(path_in(folder, ".")), code);
    if (code) root_ = std::filesystem::absolute(native_path(path_in(folder, ".")), code);
    handle_ = open_folder(root_.string());
    second_root_ = root_;
    if (const Path own = root_ / native_path(own_name); std::filesystem::is_symlink(own, code)) {
      second_root_ = std::filesystem::canonical(own, code).parent_path();
    }
    files_->folder = folder;
    files_->real_folder = root_.string();
    files_->own_name = own_name;
    files_->folder_stamp = stamp_of(handle_.number());
  }

  const std::shared_ptr<ModelFiles>& files() const { return files_; }
  Descriptor open_own_file() const { return open(root_ / native_path(files_->own_name)); }
  bool own_file_lies_elsewhere() const { return !lies_within(second_root_, root_); }

  /// A SavedModel's parts; and if the folder is the model's by the name of its file, all else in it.
  void add_saved_model() {
    files_->checkpoint_prefix = kVariablesPrefix;
    for (const char* part : kModelParts) add(part, root_ / part, false);
    if (names_graph_file(files_->own_name)) {
      allowance_.has_descriptors = false;
      room_ = std::min(room_, kMostOtherFiles);
      files_->listing = add_children({}, root_, [](const std::string& name) {
        return !names_model_part(name) && !names_graph_file(name) && name != kFingerprintFile &&
               !starts_with(name, ".tfgraph-");
      });
    }
    sort();
  }

  /// The files of the checkpoint that has this prefix below the folder.
  void add_checkpoint(const std::string& prefix) {
    files_->checkpoint_prefix = prefix;
    const std::string folder = folder_of(prefix), start = file_name_of(prefix);
    const std::string holder = path_in(files_->real_folder, folder);
    for (const std::string& name : files_named(holder, start, {})) {
      if (!names_checkpoint_file(name, start) || is_folder(path_in(holder, name))) continue;
      add(path_in(folder, name), native_path(path_in(holder, name)), !folder.empty());
    }
    sort();
  }

 private:
  using Path = std::filesystem::path;

  static constexpr std::size_t kMostFiles = 100000, kMostOtherFiles = 10000, kMostDepth = 64;

  Descriptor open(const Path& real) const {
    return handle_ && lies_within(real, root_) ? open_in(handle_, real.lexically_relative(root_).string())
                                               : open_to_read(real.string());
  }

  Error refusal(const std::string& name, std::string_view cause) const {
    return file_error(path_in(files_->folder, name), Errc::io, cause);
  }

  // Without `may_pass_links`, only the last step of `path` can be a link.
  void add(const std::string& name, Path path, bool may_pass_links) {
    namespace fs = std::filesystem;
    std::error_code code;
    fs::file_type type = fs::symlink_status(path, code).type();
    if (type == fs::file_type::not_found) return;
    if (!code && (may_pass_links || type == fs::file_type::symlink)) {
      path = fs::canonical(path, code);
      if (!code) type = fs::status(path, code).type();
    }
    FolderEntry entry{name, FileHandle(), {}};
    const std::string shown = path_in(files_->folder, name);
    if (code) {
      entry.file = os_error(type == fs::file_type::symlink ? "follow the link" : "read it", code, shown);
    } else if (!lies_within(path, root_) && !lies_within(path, second_root_)) {
      entry.file =
          refusal(name, "a link leads out of the model's folder; if you trust it, copy the model with cp -RL first");
    } else if (type == fs::file_type::directory) {
      entry.stamp = stamp_at(path.string());
      if (Status status = add_folder(name, path); !status) entry.file = status.error();
    } else {
      entry.file = type == fs::file_type::regular ? keep(path, shown, entry.stamp) : not_a_plain_file(shown);
    }
    files_->entries.push_back(std::move(entry));
  }

  Result<FileHandle> keep(const Path& real, const std::string& shown, FileStamp& stamp) {
    Descriptor file = open(real);
    const Result<FileStamp> found = stamp_plain_file(file, shown);
    if (!found) return found.error();
    stamp = *found;
    return FileHandle(std::make_shared<InputFile>(std::move(file), stamp, shown, real.string(), allowance_));
  }

  Status add_folder(const std::string& name, const Path& real) {
    const auto is_inside = [&](const Path& folder) { return lies_within(folder, real); };
    if (is_inside(root_) || any_of(entered_, is_inside)) {
      return refusal(name, "a link leads back to a folder that holds it");
    }
    if (entered_.size() == kMostDepth) return refusal(name, "its folders are nested too deeply");
    entered_.push_back(real);
    Status status = add_children(name, real, [](const std::string& /*child*/) { return true; });
    entered_.pop_back();
    return status;
  }

  Status add_children(const std::string& name, const Path& real, bool (*is_wanted)(const std::string&)) {
    std::error_code code;
    std::vector<std::string> children;
    for (std::filesystem::directory_iterator it(real, code), end; !code && it != end; it.increment(code)) {
      std::string child = it->path().filename().string();
      if (!is_wanted(child)) continue;
      if (room_ == 0) return refusal(name, "the model's folder holds too many files; move the model to one of its own");
      --room_;
      children.push_back(std::move(child));
    }
    if (code) return os_error("list it", code, path_in(files_->folder, name));
    // An index then comes before its shards, and is the one copied.
    sort_by(children, [](const std::string& a, const std::string& b) { return a > b; });
    for (const std::string& child : children) add(path_in(name, child), real / native_path(child), false);
    return {};
  }

  void sort() {
    sort_by(files_->entries, [](const FolderEntry& a, const FolderEntry& b) { return a.name < b.name; });
  }

  std::shared_ptr<ModelFiles> files_;
  Path root_, second_root_;
  Descriptor handle_;
  InputFile::Allowance allowance_;
  std::size_t room_ = kMostFiles;
  std::vector<Path> entered_;
};

}  // namespace tfgraph_lite::detail
