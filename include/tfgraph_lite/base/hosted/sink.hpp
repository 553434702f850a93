#pragma once

#include <string>
#include <utility>

#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// Where a writer puts its output, piece by piece.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Takes the next piece, which is valid only during the call. After an error the writer stops, and returns it.
  virtual Status write(Bytes piece) = 0;
};

/// Collects output in memory.
class StringSink final : public Sink {
 public:
  Status write(Bytes piece) override {
    bytes_ += piece.text();
    return {};
  }

  /// All that was written, leaving the sink empty.
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

}  // namespace tfgraph_lite
