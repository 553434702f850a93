#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"

namespace tfgraph_lite::detail {

class Descriptor;

/// A file as it was when it was opened: a read, from any thread, gives those bytes or an error. It is never mapped, so
/// it may be cut short meanwhile.
///
/// It is no `Source`: a virtual `write` would have GCC optimize every sink and source for a program that only loads.
class InputFile {
 public:
  /// What a model may still spend on keeping its files, so that they outlast their names.
  struct Allowance {
    std::uint64_t bytes = std::uint64_t{2} << 20;  ///< For copies of small files.
    bool has_descriptors = true;
  };

  explicit InputFile(SharedBytes bytes);
  /// Takes over a plain file. `path` is for messages. One that can be neither copied nor held open is opened again at
  /// `real_path` for each read, and must then match `stamp`.
  InputFile(Descriptor file, const FileStamp& stamp, std::string path, std::string real_path, Allowance& allowance);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Empty for bytes in memory.
  const std::string& path() const { return path_; }
  std::uint64_t size() const { return stamp_.size; }
  /// Fewer than `count` bytes only at the end.
  Result<SharedBytes> read(std::uint64_t offset, std::uint64_t count) const;
  Status write(Sink& sink) const;

  /// A size for reads that keeps them in the processor's cache.
  static constexpr std::uint64_t kChunk = std::uint64_t{256} << 10;

 private:
  std::string path_, real_path_;
  FileStamp stamp_;
  SharedBytes copy_;
  std::unique_ptr<const Descriptor> held_;
};

using FileHandle = std::shared_ptr<const InputFile>;

/// Opens a plain file that the caller named.
Result<FileHandle> open_input(const std::string& path);

/// Some of these bytes, which keep all of them alive.
inline SharedBytes part_of(const SharedBytes& whole, std::size_t offset, std::size_t size) {
  return SharedBytes(whole.subspan(offset, size), share_new<const SharedBytes>(whole));
}

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/input_file.ipp"
#endif
