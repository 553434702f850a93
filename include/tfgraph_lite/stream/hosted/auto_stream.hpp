#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/stream/detail/dispatcher.hpp"
#include "tfgraph_lite/stream/detail/walker.hpp"

namespace tfgraph_lite {

struct StreamOptions {
  /// The container, where it should not be told by content.
  std::optional<Format> format;
  /// Nodes larger than this arrive without their tensors' values.
  std::size_t whole_node_bytes = 4096;
  Limits limits;
};

namespace detail {

/// A `Walker` that holds input back until its container is clear, and whose window grows on the heap.
template <class Handler>
class AutoWalker {
 public:
  AutoWalker(const Handler& handler, const StreamOptions& options) : handler_(handler), options_(options) {}
  AutoWalker(const AutoWalker&) = delete;
  AutoWalker& operator=(const AutoWalker&) = delete;

  Status feed(Bytes chunk) {
    while (!walker_ && !is_refused_) {
      const Bytes taken = chunk.subspan(0, next_look_ - start_.size());
      start_ += taken.text();
      chunk = chunk.subspan(taken.size());
      if (start_.size() < next_look_ && !options_.format) return {};
      next_look_ *= 2;
      begin(start_.size() >= kLongestStart);
    }
    return walker_ ? worded(walker_->feed(chunk)) : Error(Errc::not_a_model);
  }

  Status finish() {
    if (!walker_) begin(true);
    return walker_ ? worded(walker_->finish()) : Error(Errc::not_a_model);
  }

  bool is_done() const { return walker_ ? walker_->is_done() : is_refused_; }
  std::optional<Format> format() const { return options_.format; }

 private:
  static constexpr std::size_t kLongestStart = std::size_t{4} << 20;  // A real graph starts within a few hundred KB.

  void begin(bool must_decide) {
    const bool is_told = options_.format.has_value();
    if (!is_told) {
      const Guess guess = guess_format(start_);
      is_refused_ = must_decide && guess.evidence == Evidence::none;
      if (is_refused_ || (!must_decide && guess.evidence != Evidence::certain)) return;
      options_.format = guess.format;
    }
    walker_.emplace(*options_.format, Window(grow, this, limit()), std::min(options_.whole_node_bytes, limit()),
                    handler_, options_.limits);
    if (!is_told || !Handler::kChecksFormat) walker_->trust_format();
    static_cast<void>(walker_->feed(start_));  // The walker keeps its error for the caller's next step.
    start_ = std::string();
  }

  std::size_t limit() const {
    return static_cast<std::size_t>(std::min<std::uint64_t>(options_.limits.max_window_bytes, ~std::size_t{0} / 2));
  }

  static Span<std::byte> grow(void* owner, std::size_t size) {
    AutoWalker& self = *static_cast<AutoWalker*>(owner);
    const std::size_t roomy = std::min(std::max(size, self.window_.size() * 2), self.limit());
    self.window_.reserve(roomy);  // Alone, `resize` may take twice as much.
    self.window_.resize(roomy);
    return self.window_;
  }

  Status worded(const Status& status) const {
    if (status.error().code() != Errc::window_too_small) return status;
    return with_cause(status.error(),
                      past_limit("an item is too large for the stream's window", "max_window_bytes", limit()));
  }

  Handler handler_;
  StreamOptions options_;
  std::string start_;
  std::size_t next_look_ = 256;
  std::vector<std::byte> window_;
  std::optional<Walker<Handler>> walker_;
  bool is_refused_ = false;
};

}  // namespace detail

/// A `Stream` for programs with a heap: it tells the container by content, and grows its own window up to
/// `Limits::max_window_bytes`.
template <class V>
class AutoStream {
 public:
  /// The visitor must outlive the stream.
  explicit AutoStream(V& visitor, const StreamOptions& options = {})
      : walker_(detail::Dispatcher<V>(visitor), options) {}

  /// As for `Stream`. The first callbacks may wait for a few chunks, until the container is clear.
  Status feed(Bytes chunk) { return walker_.feed(chunk); }
  Status finish() { return walker_.finish(); }
  bool is_done() const { return walker_.is_done(); }
  /// The container, once it is clear.
  std::optional<Format> format() const { return walker_.format(); }

 private:
  detail::AutoWalker<detail::Dispatcher<V>> walker_;
};

}  // namespace tfgraph_lite
