#pragma once

#include <cstddef>

#include "tfgraph_lite/stream/detail/dispatcher.hpp"
#include "tfgraph_lite/stream/detail/walker.hpp"

namespace tfgraph_lite {

/// Calls a visitor on a binary model that arrives in chunks of any size, using no memory but the window.
///
/// A node that fits the window arrives as `visit` would give it. A larger one arrives without its tensors' values
/// (`TensorView::is_left_out`). One that is still too large goes to `node_part` if the visitor has that; otherwise,
/// as for a signature or collection that does not fit, the error is `Errc::window_too_small` with the size needed.
/// An input that is empty or in another container than `format` is `Errc::wrong_format`.
template <class V>
class Stream {
 public:
  /// The window and the visitor must outlive the stream.
  Stream(Format format, Span<std::byte> window, V& visitor, const Limits& limits = {})
      : walker_(format, detail::Window(window), window.size(), detail::Dispatcher<V>(visitor), limits) {}

  /// Takes the next chunk, which is not needed afterwards. After an error, every call returns that error.
  Status feed(Bytes chunk) { return walker_.feed(chunk); }
  /// Marks the end of the input. It is `Errc::truncated` if that falls inside a field.
  Status finish() { return walker_.finish(); }
  /// True after an error, `Flow::stop` or `finish`: further chunks are ignored.
  bool is_done() const { return walker_.is_done(); }

 private:
  detail::Walker<detail::Dispatcher<V>> walker_;
};

}  // namespace tfgraph_lite
