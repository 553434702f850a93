#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/detail/durable.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"

namespace tfgraph_lite {

class AtomicFile::Writer final : private Sink {
 public:
  explicit Writer(const std::string& path) : path_(path), target_(detail::file_to_replace(path)), buffer_(*this) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override { discard(); }

  bool open() {
    if (!target_.empty() && !detail::may_write(target_) && errno != ENOENT) return false;
    file_ = detail::Descriptor(target_.empty() ? open_in_place() : open_temporary());
    return static_cast<bool>(file_);
  }

  Status add(Bytes piece) {
    if (status_) buffer_.write(piece);
    return status_;
  }

  Status commit() {
    if (!status_ || !buffer_.finish()) return status_;
    if (!target_.empty() && !(detail::sync_file(file_) && give_name())) return fail("write it");
    if (close(file_.release()) != 0 && errno != EINTR) return fail("write it");
    if (!target_.empty()) {
      std::error_code code;
      std::filesystem::rename(detail::native_path(temporary_), detail::native_path(target_), code);
      if (code) return fail("replace it", code);
      temporary_.clear();
      detail::sync_folder(beside_target("."));
    }
    status_ = with_path(detail::make_error(Errc::bad_argument, "it is already committed"), path_);
    return {};
  }

 private:
  // Takes what the buffer passes on.
  Status write(Bytes piece) override {
    while (!piece.empty()) {
      detail::note_progress();
      const std::int64_t count = detail::write_some(file_, piece);
      if (count < 0 && errno != EINTR) return fail("write it");
      if (count > 0) piece = piece.subspan(static_cast<std::size_t>(count));
    }
    return {};
  }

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
  static int open_to_write(const std::string& name, int flags) {
    return _wopen(detail::native_path(name).c_str(), _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT | flags,
                  _S_IREAD | _S_IWRITE);
  }
  int open_in_place() const {
    if (path_ != "/dev/stdout") return open_to_write(path_, _O_APPEND);
    const int descriptor = _dup(_fileno(stdout));
    return descriptor >= 0 && _setmode(descriptor, _O_BINARY) >= 0 ? descriptor : -1;
  }
  int open_temporary() {
    return claim_name([](const char* name) { return open_to_write(name, _O_EXCL); });
  }
  static bool give_name() { return true; }
#else
  static int open_to_write(const std::string& name, int flags, unsigned mode) {
    return detail::despite_signals([&] {
      detail::note_progress();  // A pipe may have no reader yet.
      return ::open(name.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
    });
  }
  int open_in_place() const { return open_to_write(path_, O_CREAT | O_APPEND, 0666); }
  int open_temporary() {
    const detail::FileStamp old = detail::stamp_at(target_);
    const unsigned mode = old.mode != 0 ? 0600 : 0666;
    int number = -1;
#if defined(O_TMPFILE)
    // A file with no name vanishes even if the process is killed. Not every file system has them.
    if (access("/proc/self/fd", F_OK) == 0) number = open_to_write(beside_target("."), O_TMPFILE, mode);
#endif
    if (number < 0) number = claim_name([&](const char* name) { return open_to_write(name, O_CREAT | O_EXCL, mode); });
    detail::Descriptor file(number);
    if (file && old.mode != 0) detail::give_access(file, old.mode & 0777, old.owner, old.group);
    return file.release();
  }
  bool give_name() {
    const std::string self = detail::concat("/proc/self/fd/", file_.number());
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
    file_ = detail::Descriptor();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(detail::native_path(std::exchange(temporary_, {})), ignored);
  }

  std::string path_;       // As the caller gave it.
  std::string target_;     // Empty if the file is written in place.
  std::string temporary_;  // Empty while the temporary file has no name.
  detail::Descriptor file_;
  detail::BufferedSink buffer_;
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
TFGRAPH_LITE_DEFINE Status AtomicFile::write(Bytes piece) { return writer_->add(piece); }
TFGRAPH_LITE_DEFINE Status AtomicFile::commit() { return writer_->commit(); }

}  // namespace tfgraph_lite
