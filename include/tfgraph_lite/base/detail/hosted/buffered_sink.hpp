#pragma once

#include <cstddef>
#include <string>

#include "tfgraph_lite/base/hosted/sink.hpp"

namespace tfgraph_lite::detail {

/// Joins small pieces on their way to a sink, and passes large ones straight on. After an error it drops them all.
class BufferedSink {
 public:
  static constexpr std::size_t kCapacity = std::size_t{1} << 16;

  explicit BufferedSink(Sink& sink) : sink_(&sink) {}

  bool failed() const { return !status_; }

  void write(Bytes piece) {
    if (buffer_.size() + piece.size() > kCapacity) pass_on_buffer();
    if (piece.size() < kCapacity) {
      buffer_ += piece.text();
    } else if (status_) {
      status_ = sink_->write(piece);
    }
  }

  /// Passes on what is left, and gives the first error.
  Status finish() {
    pass_on_buffer();
    return status_;
  }

 private:
  void pass_on_buffer() {
    if (status_ && !buffer_.empty()) status_ = sink_->write(buffer_);
    buffer_.clear();
  }

  Sink* sink_;
  std::string buffer_;
  Status status_;
};

}  // namespace tfgraph_lite::detail
