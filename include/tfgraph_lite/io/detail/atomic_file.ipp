#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/detail/durable.hpp"
#include "tfgraph_lite/io/detail/interrupts.hpp"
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
    file_ = target_.empty() ? detail::open_in_place(path_) : open_temporary();
    return static_cast<bool>(file_);
  }

  Status add(Bytes piece) {
    if (status_) buffer_.write(piece);
    return status_;
  }

  Status flush() {
    if (!status_ || !buffer_.finish()) return status_;
    return target_.empty() || detail::sync_file(file_) ? Status() : fail("write it");
  }

  Status commit() {
    if (!flush()) return status_;
    if (close(file_.release()) != 0 && errno != EINTR) return fail("write it");
    if (!target_.empty()) {
      std::error_code code;
      std::filesystem::rename(detail::native_path(temporary_), detail::native_path(target_), code);
      if (code) return fail("replace it", code);
      temporary_.clear();
      detail::sync_folder(beside_target("."));
    }
    status_ = detail::file_error(path_, Errc::bad_argument, "it is already committed");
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

  // Tries one name after another, for as long as they are taken.
  detail::Descriptor open_temporary() {
    const detail::FileStamp old = detail::stamp_at(target_);
    for (unsigned attempt = 0;; ++attempt) {
      std::string name = beside_target(detail::concat(".tfgraph-", attempt, ".tmp"));
      detail::Descriptor file = detail::open_to_write(name, O_EXCL, old.mode != 0 ? 0600 : 0666);
      if (!file && errno == EEXIST) continue;
      if (file) temporary_ = std::move(name);
      if (file && old.mode != 0) detail::give_access(file, old.mode & 0777, old.owner, old.group);
      return file;
    }
  }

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
  std::string temporary_;  // Empty unless there is one to remove.
  detail::Descriptor file_;
  detail::BufferedSink buffer_;
  Status status_;
};

TFGRAPH_LITE_DEFINE Result<AtomicFile> AtomicFile::create(const std::string& path) {
  AtomicFile file(path);
  if (!file.writer_->open()) return detail::last_os_error("create it", path);
  return file;
}

TFGRAPH_LITE_DEFINE AtomicFile::AtomicFile(const std::string& path) : writer_(detail::share_new<Writer>(path)) {}
TFGRAPH_LITE_DEFINE AtomicFile::AtomicFile(AtomicFile&& other) noexcept = default;

TFGRAPH_LITE_DEFINE Status AtomicFile::append(Bytes piece) { return writer_->add(piece); }
TFGRAPH_LITE_DEFINE Status AtomicFile::flush() { return writer_->flush(); }
TFGRAPH_LITE_DEFINE Status AtomicFile::commit() { return writer_->commit(); }

TFGRAPH_LITE_DEFINE Status write_atomically(const std::string& path, detail::FunctionRef<Status(Sink&)> write) {
  const detail::HeldInterrupts interrupts(!detail::file_to_replace(path).empty());  // A pipe may block for ever.
  return detail::write_atomically(path, write, interrupts);
}

TFGRAPH_LITE_DEFINE Status detail::write_atomically(const std::string& path, FunctionRef<Status(Sink&)> write,
                                                    const HeldInterrupts& interrupts) {
  Result<AtomicFile> file = AtomicFile::create(path);
  if (!file) return file.error();
  InterruptibleSink sink(*file, interrupts);
  const Status written = write(sink);
  return written ? file->commit() : written;
}

}  // namespace tfgraph_lite
