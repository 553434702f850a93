#pragma once

#include <memory>
#include <string>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/io/file.hpp"

namespace tfgraph_lite {

/// A buffered file that appears whole or not at all. It is written beside its target, which stays as it was until
/// `commit`, so the target may be a model that is still mapped. A device or a pipe is written directly.
class AtomicFile final : public Sink {
 public:
  /// Follows symbolic links, keeps an existing file's mode and group, and refuses one that is read-only.
  static Result<AtomicFile> create(const std::string& path);

  AtomicFile(AtomicFile&& other) noexcept;
  /// Without a `commit`, discards what was written.
  ~AtomicFile() override = default;

  Status write(Bytes piece) override { return append(piece); }
  /// Puts what was written on the disk, so that a full one shows before another file is committed.
  Status flush();
  /// Flushes, then replaces the target in one step. It fails if any `write` did. Call it once.
  Status commit();

 private:
  class Writer;

  explicit AtomicFile(const std::string& path);

  // No virtual function is defined outside the class, or GCC would emit them all in every file that includes this.
  Status append(Bytes piece);

  std::shared_ptr<Writer> writer_;
};

/// Creates an `AtomicFile`, calls `write(sink)`, and commits if that succeeds. Meanwhile it holds back Ctrl-C and its
/// like until the temporary file is removed, as `save` does.
Status write_atomically(const std::string& path, detail::FunctionRef<Status(Sink&)> write);

namespace detail {
class HeldInterrupts;
/// The same, for a caller that already holds them.
Status write_atomically(const std::string& path, FunctionRef<Status(Sink&)> write, const HeldInterrupts& interrupts);
}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/atomic_file.ipp"
#endif
