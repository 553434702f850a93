#pragma once

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/interrupts.hpp"
#include "tfgraph_lite/io/model_parts.hpp"
#include "tfgraph_lite/io/native_path.hpp"
#include "tfgraph_lite/io/stdio.hpp"

namespace tfgraph_lite::detail {

/// Whether `-o path` means a folder: one that exists or ends in a slash, or for a SavedModel a new name with no
/// extension.
inline bool names_folder(const std::string& path, bool is_saved_model) {
  std::error_code ignored;
  const std::filesystem::path name = native_path(path);
  if (std::filesystem::exists(name, ignored)) return std::filesystem::is_directory(name, ignored);
  return !path.empty() && (!name.has_filename() || (is_saved_model && !name.has_extension()));
}

/// A SavedModel folder that appears whole or not at all, with the variables and assets of another. They are found by
/// listing that folder, so no name in a model is ever used as a path.
class ModelFolder {
 public:
  /// `source` is empty if there is nothing to copy.
  ModelFolder(std::string path, std::string source, const HeldInterrupts& interrupts)
      : path_(std::move(path)), source_name_(std::move(source)), interrupts_(&interrupts) {}
  ModelFolder(const ModelFolder&) = delete;
  ModelFolder& operator=(const ModelFolder&) = delete;
  ~ModelFolder() {
    if (!temporary_.empty()) std::filesystem::remove_all(temporary_, code_);
  }

  /// Gives the path at which to write `saved_model.pb`. Then `commit`. It is not for the source itself.
  Result<std::string> prepare() {
    target_ = std::filesystem::absolute(native_path(path_), code_);
    if (!code_) target_ = std::filesystem::weakly_canonical(target_, code_);
    if (!target_.has_filename()) target_ = target_.parent_path();
    if (!code_ && !source_name_.empty()) source_ = std::filesystem::canonical(native_path(source_name_), code_);
    if (code_) return failure("find it", native_path(path_));
    if (Status status = check_target(); !status) return status.error();
    if (Status status = list_source(); !status) return status.error();
    temporary_ = new_folder_beside_target();
    if (code_) return failure("create it", native_path(path_));
    return (temporary_ / kBinaryModelFile).string();
  }

  Status commit() {
    if (Status status = copy_source(); !status) return status;
    if (std::filesystem::exists(target_, code_)) {
      exchange();  // The destructor removes the old one.
    } else {
      std::filesystem::rename(temporary_, target_, code_);
      if (!code_) temporary_.clear();
    }
    return code_ ? failure("replace it", native_path(path_)) : Status();
  }

  /// An error that blames the folder by the name that it was given, and not by its temporary one.
  Error in_own_name(const Error& error) const {
    if (temporary_.empty() || !starts_with(error.path(), temporary_.string())) return error;
    return with_path(make_error(error.code(), error.cause()), path_);
  }

 private:
  using Path = std::filesystem::path;

  static bool is_within(const Path& inner, const Path& outer) {
    return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
  }

  Error failure(std::string_view action, const Path& path) const {
    return with_path(make_error(Errc::io, "cannot ", action, ": ", code_.message()), path.string());
  }

  // Only a SavedModel or an empty folder is replaced.
  Status check_target() {
    if (!std::filesystem::exists(target_, code_)) return {};
    if (is_within(source_, target_)) return refusal("the model itself");
    const bool is_model = std::filesystem::exists(target_ / kBinaryModelFile, code_) ||
                          std::filesystem::exists(target_ / kTextModelFile, code_);
    for (std::filesystem::directory_iterator entry(target_, code_), end; !code_ && entry != end;
         entry.increment(code_)) {
      const std::string name = entry->path().filename().string();
      const bool is_part = name == kBinaryModelFile || name == kTextModelFile || name == kFingerprintFile ||
                           std::find(std::begin(kModelParts), std::end(kModelParts), name) != std::end(kModelParts);
      if (!is_model || !is_part) return refusal(in_quotes(name));
    }
    return code_ ? failure("read it", native_path(path_)) : Status();
  }

  Error refusal(const std::string& what) const {
    return with_path(
        make_error(Errc::io, "the folder holds ", what, ", which replacing it would lose; name a new folder"), path_);
  }

  Status list_source() {
    for (const char* name : kModelParts) {
      std::error_code absent;
      if (!source_.empty() && std::filesystem::exists(source_ / name, absent)) parts_.push_back(source_ / name);
    }
    for (std::size_t done = 0; done < parts_.size(); ++done) {
      const Path part = parts_[done];
      const Path real = std::filesystem::canonical(part, code_);
      const bool is_folder = !code_ && real == part && std::filesystem::is_directory(real, code_);
      if (is_folder) {
        for (std::filesystem::directory_iterator entry(part, code_), end; !code_ && entry != end;
             entry.increment(code_)) {
          parts_.push_back(entry->path());
        }
      }
      if (code_) return failure("read it", part);
      if (is_folder || (is_within(real, source_) && std::filesystem::is_regular_file(real, code_))) continue;
      return with_path(
          make_error(Errc::io, "it is not a plain file inside the model's folder; if you trust its links, ",
                     "copy the model with cp -RL first"),
          part.string());
    }
    return {};
  }

  Path new_folder_beside_target() {
    for (unsigned attempt = 0;; ++attempt) {
      Path folder = target_.parent_path() / concat(".tfgraph-folder-", attempt, ".tmp");
      if (std::filesystem::create_directory(folder, code_)) return folder;
      if (code_ && code_ != std::errc::file_exists) return {};
    }
  }

  Status copy_source() {
    for (const Path& part : parts_) {
      if (interrupts_->has_any()) return make_error(Errc::io, "interrupted");
      const Path copy = temporary_ / part.lexically_relative(source_);
      if (std::filesystem::is_directory(part, code_)) {
        std::filesystem::create_directory(copy, code_);
      } else if (Status status = copy_file(part.string(), copy.string()); !status) {
        return status;
      }
      if (code_) return failure("write it", native_path(path_));
    }
    return {};
  }

  Status copy_file(const std::string& from, const std::string& to) const {
    const Result<OpenFile> input = open_for_reading(from);
    if (!input) return input.error();
    Result<AtomicFile> file = AtomicFile::create(to);
    if (!file) return file.error();
    InterruptibleSink sink(*file, *interrupts_);
    const Status written = read_chunks(input->get(), [&](Bytes chunk) { return sink.write(chunk); });
    return written ? file->commit() : with_path(written.error(), from);
  }

  // Swaps the new folder and the old. Where that takes two steps, a kill between them leaves both beside the target.
  void exchange() {
    std::filesystem::permissions(temporary_, std::filesystem::status(target_, code_).permissions(), code_);
#if defined(RENAME_EXCHANGE)
    if (!code_ && renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) return;
#endif
    const Path old = code_ ? Path() : new_folder_beside_target();
    if (!code_) std::filesystem::remove(old, code_);
    if (!code_) std::filesystem::rename(target_, old, code_);
    if (code_) return;
    std::filesystem::rename(temporary_, target_, code_);
    std::error_code ignored;
    if (code_) std::filesystem::rename(old, target_, ignored);
    if (!code_) temporary_ = old;
  }

  std::string path_, source_name_;  // As the caller gave them.
  const HeldInterrupts* interrupts_;
  Path target_, source_, temporary_;
  std::vector<Path> parts_;  // What to copy, each folder before what it holds.
  std::error_code code_;
};

}  // namespace tfgraph_lite::detail
