#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

#include "tfgraph_lite/io/detail/stdio.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

/// Collects a pipe's bytes: in memory at first, and past that in a temporary file with no name, which is then mapped.
class Spool {
 public:
  std::uint64_t size() const { return size_; }

  Status add(Bytes chunk) {
    size_ += chunk.size();
    memory_ += chunk.text();
    if (size_ <= kMostInMemory) return {};
    if (file_ == nullptr) file_.reset(std::tmpfile());
    const bool is_written =
        file_ != nullptr && std::fwrite(memory_.data(), 1, memory_.size(), file_.get()) == memory_.size();
    memory_.clear();
    return is_written ? Status() : last_os_error(kAction, {});
  }

  Result<SharedBytes> finish() {
    if (file_ == nullptr) return SharedBytes(std::move(memory_));
    if (std::fflush(file_.get()) != 0) return last_os_error(kAction, {});
    return map_open_file(fileno(file_.get()), static_cast<std::size_t>(size_), {});
  }

 private:
  static constexpr std::size_t kMostInMemory = std::size_t{8} << 20;
  static constexpr const char* kAction = "keep it in a temporary file";

  std::string memory_;
  OpenFile file_;
  std::uint64_t size_ = 0;
};

/// Follows a binary model's outermost fields as they arrive. Their lengths tell early how large it will be.
class OuterFields {
 public:
  /// What the model takes at least.
  std::uint64_t least_size() const { return next_field_; }
  /// Whether it is damaged, whatever follows.
  bool is_damaged() const { return is_damaged_; }

  void add(Bytes chunk) {
    const std::uint64_t start = size_;
    size_ += chunk.size();
    while (!is_damaged_ && next_field_ + header_.size() < size_) {
      header_ += chunk.text()[static_cast<std::size_t>(next_field_ + header_.size() - start)];
      const Bytes bytes = header_;
      const std::byte* at = bytes.begin();
      Header header;
      const Errc code = read_header(at, bytes.end(), header);
      if (code == Errc::truncated) continue;
      is_damaged_ = code != Errc::ok;
      if (!is_damaged_) next_field_ += header_.size() + header.body_size;
      header_.clear();
    }
  }

 private:
  std::string header_;  // As much of the next field's as has come.
  std::uint64_t size_ = 0, next_field_ = 0;
  bool is_damaged_ = false;
};

}  // namespace tfgraph_lite::detail
