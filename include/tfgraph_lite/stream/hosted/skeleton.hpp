#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/stream/hosted/auto_stream.hpp"

namespace tfgraph_lite {

/// Keeps a streamed model without its large payloads. The result is a verified model in the same container, which
/// `load` reads like a file; where values were dropped, `TensorView::is_left_out` says so.
class SkeletonStream {
 public:
  explicit SkeletonStream(const StreamOptions& options = {});
  SkeletonStream(const SkeletonStream&) = delete;
  SkeletonStream& operator=(const SkeletonStream&) = delete;
  ~SkeletonStream();

  /// Takes the next chunk, which is not needed afterwards.
  Status feed(Bytes chunk);
  /// Marks the end of the input, and gives the skeleton. Call it once.
  Result<std::string> finish();
  /// The container, once it is clear.
  std::optional<Format> format() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/stream/detail/hosted/skeleton.ipp"
#endif
