#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/native_path.hpp"
#include "tfgraph_lite/io/paths.hpp"
#include "tfgraph_lite/io/stdio.hpp"

#if defined(_WIN32)
#include <io.h>
#else
#include <unistd.h>
#endif

namespace tfgraph_lite {

class AtomicFile::Writer {
 public:
  explicit Writer(const std::string& path) : path_(path), target_(detail::file_to_replace(path)) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { discard(); }

  bool open() {
    if (target_.empty()) {
      file_.reset(open_in_place());
      return file_ != nullptr;
    }
    if (!may_write() && errno != ENOENT) return false;
    const int descriptor = open_temporary();
    if (descriptor < 0) return false;
    file_.reset(fdopen(descriptor, "wb"));
    if (file_ == nullptr) close(descriptor);
    return file_ != nullptr;
  }

  Status write(Bytes piece) {
    if (!status_ || piece.empty()) return status_;
    return std::fwrite(piece.data(), 1, piece.size(), file_.get()) == piece.size() ? Status() : fail("write it");
  }

  Status commit() {
    if (!status_) return status_;
    if (std::fflush(file_.get()) != 0) return fail("write it");
    if (!target_.empty() && !(sync() && give_name())) return fail("write it");
    if (std::fclose(file_.release()) != 0) return fail("write it");
    std::error_code code;
    if (!target_.empty()) std::filesystem::rename(detail::native_path(temporary_), detail::native_path(target_), code);
    if (code) return fail("replace it", code);
    temporary_.clear();
    status_ = with_path(detail::make_error(Errc::bad_argument, "it is already committed"), path_);
    return {};
  }

 private:
  std::string beside_target(const std::string& name) const {
    return (detail::native_path(target_).parent_path() / name).string();
  }

  // Offers `claim` one name after another, until it takes one or fails for another reason than that it exists.
  template <class Claim>
  int claim_name(const Claim& claim) {
    for (unsigned attempt = 0;; ++attempt) {
      std::string name = beside_target(detail::concat(".tfgraph-", attempt, ".tmp"));
      const int result = claim(name.c_str());
      if (result >= 0) temporary_ = std::move(name);
      if (result >= 0 || errno != EEXIST) return result;
    }
  }

#if defined(_WIN32)
  std::FILE* open_in_place() const {
    if (path_ != "/dev/stdout") return detail::open_file(path_, "ab");
    const int descriptor = _dup(_fileno(stdout));
    return descriptor >= 0 && _setmode(descriptor, _O_BINARY) >= 0 ? fdopen(descriptor, "wb") : nullptr;
  }
  bool may_write() const {
    constexpr int kWritable = 2;  // `W_OK`, which Windows does not name.
    return _waccess(detail::native_path(target_).c_str(), kWritable) == 0;
  }
  int open_temporary() {
    constexpr int kFlags = _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT;
    return claim_name(
        [](const char* name) { return _wopen(detail::native_path(name).c_str(), kFlags, _S_IREAD | _S_IWRITE); });
  }
  bool sync() const { return _commit(_fileno(file_.get())) == 0; }
  static bool give_name() { return true; }
#else
  std::FILE* open_in_place() const { return detail::open_file(path_, "ab"); }
  bool may_write() const { return access(target_.c_str(), W_OK) == 0; }
  int open_temporary() {
    struct stat old = {};
    const bool replaces = stat(target_.c_str(), &old) == 0;
    const mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    int descriptor = -1;
#if defined(O_TMPFILE)
    // A file with no name vanishes even if the process is killed. Not every file system has them.
    if (access("/proc/self/fd", F_OK) == 0) {
      descriptor = ::open(beside_target(".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    }
#endif
    const auto create_named = [&](const char* name) {
      return ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    };
    if (descriptor < 0) descriptor = claim_name(create_named);
    if (descriptor >= 0 && replaces) {  // As far as the user may, and the file system can.
      [[maybe_unused]] const int owned = fchown(descriptor, old.st_uid, old.st_gid);
      fchmod(descriptor, mode);
    }
    return descriptor;
  }
  bool sync() const { return fsync(fileno(file_.get())) == 0; }
  bool give_name() {
    const std::string self = detail::concat("/proc/self/fd/", fileno(file_.get()));
    const auto link_to = [&](const char* name) {
      return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    };
    return !temporary_.empty() || claim_name(link_to) == 0;
  }
#endif

  Status fail(std::string_view action, std::error_code code = {errno, std::generic_category()}) {
    status_ = detail::os_error(action, code, path_);
    discard();
    return status_;
  }

  void discard() {
    file_.reset();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(detail::native_path(std::exchange(temporary_, {})), ignored);
  }

  std::string path_;       // As the caller gave it.
  std::string target_;     // Empty if the file is written in place.
  std::string temporary_;  // Empty while the temporary file has no name.
  detail::OpenFile file_;
  Status status_;
};

TFGRAPH_LITE_DEFINE Result<AtomicFile> AtomicFile::create(const std::string& path) {
  AtomicFile file(path);
  if (!file.writer_->open()) return detail::last_os_error("create it", path);
  return file;
}

TFGRAPH_LITE_DEFINE AtomicFile::AtomicFile(const std::string& path) : writer_(std::make_unique<Writer>(path)) {}
TFGRAPH_LITE_DEFINE AtomicFile::AtomicFile(AtomicFile&& other) noexcept = default;
TFGRAPH_LITE_DEFINE AtomicFile::~AtomicFile() = default;
TFGRAPH_LITE_DEFINE Status AtomicFile::write(Bytes piece) { return writer_->write(piece); }
TFGRAPH_LITE_DEFINE Status AtomicFile::commit() { return writer_->commit(); }

}  // namespace tfgraph_lite
