#pragma once

#include <fcntl.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/detail/durable.hpp"
#include "tfgraph_lite/io/detail/folder_reader.hpp"
#include "tfgraph_lite/io/detail/interrupts.hpp"

namespace tfgraph_lite::detail {

/// A SavedModel folder that appears whole or not at all, with the files that `load` found in another. If it replaces
/// one, it takes over that one's permissions and those of its files that are no part of its model.
class ModelFolder {
 public:
  /// `source` must outlive this. It has no entries if there is nothing to copy.
  ModelFolder(std::string path, const ModelFiles& source, const HeldInterrupts& interrupts)
      : path_(std::move(path)), source_(&source), interrupts_(&interrupts), target_(native_path(real_path(path_))) {}
  ModelFolder(const ModelFolder&) = delete;
  ModelFolder& operator=(const ModelFolder&) = delete;
  ~ModelFolder() {
    if (!temporary_.empty()) std::filesystem::remove_all(temporary_, code_);
  }

  /// Gives the path at which to write `saved_model.pb`. Then `commit`. It is not for the source itself.
  Result<std::string> prepare() {
    if (Status status = check_target(); !status) return status.error();
    if (!source_->listing) return source_->listing.error();
    for (const FolderEntry& entry : source_->entries) {
      if (!is_copied(entry)) continue;
      if (!entry.file) return entry.file.error();
      if (Status status = check_kind(entry); !status) return status.error();
    }
    temporary_ = new_folder_beside_target();
    if (code_) return failure("create it");
    fresh_ = stamp_at(temporary_.string());
    give_access(open_folder(temporary_.string()), 0700, kAnyOwner, fresh_.group);  // Until its files have their modes.
    return (temporary_ / kBinaryModelFile).string();
  }

  Status commit() {
    for (const FolderEntry& entry : source_->entries) {
      if (Status status = is_copied(entry) ? copy(entry) : Status(); !status) return status;
    }
    pass_on_access(kBinaryModelFile, source_->real_folder.empty() ? FileStamp() : source_->own_stamp);
    const FileStamp own = names_graph_file(source_->own_name) ? source_->folder_stamp : FileStamp();
    const FileStamp& model = old_.mode != 0 ? old_ : own.mode != 0 ? own : fresh_;
    give_access(open_folder(temporary_.string()), folder_mode(model.mode), old_.mode != 0 ? old_.owner : kAnyOwner,
                model.group);
    sync_folder(temporary_.string());
    if (is_replacing_) {
      exchange();
    } else {
      std::filesystem::rename(temporary_, target_, code_);
      if (!code_) temporary_.clear();
    }
    if (code_) return failure("replace it");
    sync_folder(target_.parent_path().string());
    return is_replacing_ ? take_over_other_files() : Status();  // The destructor removes the rest.
  }

  /// An error that blames the folder by the name that it was given, and not by its temporary one.
  Error in_own_name(const Error& error) const {
    if (temporary_.empty() || !starts_with(error.path(), temporary_.string())) return error;
    return with_text(error, {path_, error.node(), error.cause()});
  }

 private:
  using Path = std::filesystem::path;

  // Its owner can always replace or remove it.
  static unsigned folder_mode(unsigned mode) { return (mode & 03777) | 0700; }

  Error failure(std::string_view action) const { return os_error(action, code_, path_); }

  Error refusal(const std::string& what) const {
    return file_error(path_, Errc::io, "the folder holds ", what, "; name a new folder");
  }

  // Only a SavedModel or an empty folder is replaced.
  Status check_target() {
    is_replacing_ = std::filesystem::exists(target_, code_);
    if (!is_replacing_) return {};
    if (lies_within(native_path(source_->real_folder), target_)) return refusal("the model itself");
    const std::vector<Path> names = names_in(target_);
    if (code_) return failure("read it");
    const auto is_graph = [](const Path& name) { return names_graph_file(name.string()); };
    if (!names.empty() && !any_of(names, is_graph)) {
      return refusal(in_quotes(std::min_element(names.begin(), names.end())->string()) + " and no SavedModel");
    }
    if (!may_write(target_.string())) return last_os_error("replace it", path_);
    old_ = stamp_at(target_.string());
    return {};
  }

  // One of the old folder's other files gives way only to a file, and a folder is merged only with a folder.
  Status check_kind(const FolderEntry& entry) const {
    const std::string top(head(entry.name, entry.name.find('/')));
    if (!is_replacing_ || (names_model_part(top) && top != "assets.extra")) return {};
    std::error_code ignored;
    const auto old = std::filesystem::symlink_status(target_ / native_path(entry.name), ignored);
    const bool is_tree = std::filesystem::is_directory(old);
    if (!std::filesystem::exists(old) || is_tree == (*entry.file == nullptr)) return {};
    return refusal(
        concat(in_quotes(entry.name), ", and the model has a ", is_tree ? "file" : "folder", " of that name"));
  }

  std::vector<Path> names_in(const Path& folder) {
    std::vector<Path> names;
    for (std::filesystem::directory_iterator it(folder, code_), end; !code_ && it != end; it.increment(code_)) {
      names.push_back(it->path().filename());
    }
    return names;
  }

  // The target may lie in the source.
  bool is_copied(const FolderEntry& entry) const {
    const Path source = native_path(source_->real_folder);
    return lies_within(source, target_) || !lies_within(source / native_path(entry.name), target_);
  }

  Path new_folder_beside_target() {
    for (unsigned attempt = 0;; ++attempt) {
      Path folder = target_.parent_path() / concat(".tfgraph-folder-", attempt, ".tmp");
      if (std::filesystem::create_directory(folder, code_)) return folder;
      if (code_ && code_ != std::errc::file_exists) return {};
    }
  }

  Status copy(const FolderEntry& entry) {
    if (interrupts_->has_any()) return make_error(Errc::io, "interrupted");
    const Path place = temporary_ / native_path(entry.name);
    if (*entry.file == nullptr) {
      std::filesystem::create_directory(place, code_);
      if (code_) return failure("write it");
    } else {
      const auto write = [&](Sink& sink) { return (*entry.file)->write(sink); };
      if (Status status = write_atomically(place.string(), write, *interrupts_); !status) return status;
    }
    pass_on_access(entry.name, entry.stamp);
    return {};
  }

  // A copy has the mode and group of its source. One that replaces a file has that file's, but is closed to whoever
  // cannot read the source.
  void pass_on_access(const std::string& name, const FileStamp& source) const {
    const Descriptor file = open_to_read((temporary_ / native_path(name)).string());
    const FileStamp made = stamp_of(file.number()), own = source.mode != 0 ? source : made;
    const FileStamp old = is_replacing_ ? stamp_at((target_ / native_path(name)).string()) : FileStamp();
    const bool replaces = old.mode != 0 && S_ISDIR(old.mode) == S_ISDIR(made.mode);
    const unsigned closed = ((source.mode & 040) == 0 ? 070U : 0U) | ((source.mode & 04) == 0 ? 07U : 0U);
    const unsigned mode = replaces ? old.mode & ~(source.mode != 0 ? closed : 0U) : own.mode;
    const FileStamp& holder = replaces ? old : is_replacing_ ? old_ : own;
    give_access(file, S_ISDIR(made.mode) ? folder_mode(mode) : mode & 0777, is_replacing_ ? holder.owner : kAnyOwner,
                holder.group);
  }

  // Swaps the new folder and the old. Where that takes two steps, a kill between them leaves both beside the target.
  void exchange() {
    code_.clear();
#if defined(RENAME_EXCHANGE)
    if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) return;
#endif
    const Path old = new_folder_beside_target();
    if (!code_) std::filesystem::remove(old, code_);
    if (!code_) std::filesystem::rename(target_, old, code_);
    if (code_) return;
    std::filesystem::rename(temporary_, target_, code_);
    std::error_code ignored;
    if (code_) std::filesystem::rename(old, target_, ignored);
    if (!code_) temporary_ = old;
  }

  // Moves them from the old folder to the new, unless that has a file of the same name.
  Status take_over_other_files() {
    namespace fs = std::filesystem;
    const Path old = std::exchange(temporary_, {});
    std::vector<Path> pending;
    for (const Path& path : names_in(old)) {
      const std::string name = path.string();
      const bool is_generated = names_graph_file(name) || name == kFingerprintFile || names_model_part(name);
      if (!is_generated || name == "assets.extra") pending.push_back(path);
    }
    for (std::size_t done = 0; !code_ && done < pending.size(); ++done) {
      const Path name = pending[done];
      std::error_code ignored;
      const fs::file_status there = fs::symlink_status(target_ / name, ignored);
      const bool is_tree = fs::is_directory(fs::symlink_status(old / name, ignored));
      if (!fs::exists(there)) {
        fs::rename(old / name, target_ / name, code_);
      } else if (is_tree != fs::is_directory(there)) {
        code_ = std::make_error_code(is_tree ? std::errc::is_a_directory : std::errc::not_a_directory);
      } else if (is_tree) {
        for (const Path& child : names_in(old / name)) pending.push_back(name / child);
      }
    }
    sync_folder(target_.string());
    if (code_)
      return failure(concat("move its other files back from ", in_quotes(old.string()), ", though it is saved"));
    temporary_ = old;
    return {};
  }

  std::string path_;  // As the caller gave it.
  const ModelFiles* source_;
  const HeldInterrupts* interrupts_;
  Path target_, temporary_;
  bool is_replacing_ = false;
  FileStamp old_, fresh_;  // Of the folder that is replaced, and of a new one.
  std::error_code code_;
};

}  // namespace tfgraph_lite::detail
