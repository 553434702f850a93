#pragma once

#include <cstdint>
#include <memory>

#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"

namespace tfgraph_lite {

/// Bytes of a known size that are produced only when a draft is written, such as a variable in a checkpoint.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::uint64_t size() const = 0;
  /// Writes exactly `size()` bytes, as often as it is called.
  virtual Status write(Sink& sink) const = 0;
};

namespace detail {

std::shared_ptr<const Source> source_of(SharedBytes bytes);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/source.ipp"
#endif
