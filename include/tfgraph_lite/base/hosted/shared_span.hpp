#pragma once

#include <memory>
#include <utility>

#include "tfgraph_lite/base/span.hpp"

namespace tfgraph_lite {

/// A span that keeps its elements alive, so that it may be taken from a temporary. Copies share them.
template <class T>
class SharedSpan : public Span<const T> {
 public:
  SharedSpan() = default;
  SharedSpan(Span<const T> elements, std::shared_ptr<const void> owner)
      : Span<const T>(elements), owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

}  // namespace tfgraph_lite
