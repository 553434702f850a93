#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/io/detail/descriptor.hpp"
#include "tfgraph_lite/io/detail/input_file.hpp"

namespace tfgraph_lite::detail {

/// How many files all of the process's models hold open.
inline std::atomic<std::uint64_t>& held_file_count() {
  static std::atomic<std::uint64_t> count{0};
  return count;
}

TFGRAPH_LITE_DEFINE InputFile::InputFile(SharedBytes bytes) : copy_(std::move(bytes)) { stamp_.size = copy_.size(); }

TFGRAPH_LITE_DEFINE InputFile::InputFile(Descriptor file, const FileStamp& stamp, std::string path,
                                         std::string real_path, Allowance& allowance)
    : path_(std::move(path)), real_path_(std::move(real_path)), stamp_(stamp) {
  if (size() <= std::min(kChunk, allowance.bytes)) {
    copy_ = read_part(file, stamp_, 0, size(), path_).value_or({});
    allowance.bytes -= size();
  }
  if (copy_.size() == size() || !allowance.has_descriptors) return;
  held_ = std::make_unique<const Descriptor>(std::move(file));
  if (++held_file_count() <= most_held_files()) return;
  held_.reset();
  --held_file_count();
}

TFGRAPH_LITE_DEFINE InputFile::~InputFile() {
  if (held_ != nullptr) --held_file_count();
}

TFGRAPH_LITE_DEFINE Result<SharedBytes> InputFile::read(std::uint64_t offset, std::uint64_t count) const {
  offset = std::min(offset, size());
  count = std::min(count, size() - offset);
  if (copy_.size() == size()) return part_of(copy_, static_cast<std::size_t>(offset), static_cast<std::size_t>(count));
  if (held_ != nullptr) return read_part(*held_, stamp_, offset, count, path_);
  const Descriptor again = open_to_read(real_path_);
  if (!again && errno != ENOENT) return last_os_error("open it", path_);
  if (!again || !stamp_of(again.number()).matches(stamp_)) return file_has_changed(path_);
  return read_part(again, stamp_, offset, count, path_);
}

TFGRAPH_LITE_DEFINE Status InputFile::write(Sink& sink) const {
  for (std::uint64_t offset = 0; offset < size(); offset += kChunk) {
    const Result<SharedBytes> chunk = read(offset, kChunk);
    if (Status status = chunk ? sink.write(*chunk) : chunk.error(); !status) return status;
  }
  return {};
}

TFGRAPH_LITE_DEFINE Result<FileHandle> open_input(const std::string& path) {
  Descriptor file = open_to_read(path);
  const Result<FileStamp> stamp = stamp_plain_file(file, path);
  if (!stamp) return stamp.error();
  InputFile::Allowance allowance;
  return FileHandle(share_new<InputFile>(std::move(file), *stamp, path, real_path(path), allowance));
}

}  // namespace tfgraph_lite::detail
