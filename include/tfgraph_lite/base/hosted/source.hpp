#pragma once

#include <cstdint>
#include <memory>
#include <utility>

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

class BytesSource final : public Source {
 public:
  explicit BytesSource(SharedBytes bytes) : bytes_(std::move(bytes)) {}

  std::uint64_t size() const override { return bytes_.size(); }
  Status write(Sink& sink) const override { return sink.write(bytes_); }

 private:
  SharedBytes bytes_;
};

inline std::shared_ptr<const Source> source_of(SharedBytes bytes) {
  return std::make_shared<BytesSource>(std::move(bytes));
}

}  // namespace detail

}  // namespace tfgraph_lite
