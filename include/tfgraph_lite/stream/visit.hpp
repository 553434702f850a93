#pragma once

#include <cstddef>
#include <type_traits>

#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/stream/detail/dispatcher.hpp"
#include "tfgraph_lite/stream/detail/walker.hpp"

namespace tfgraph_lite {

/// Calls a visitor on a binary model in memory. Nothing is copied, and views are valid for as long as the bytes.
/// It checks the framing of what it walks; `verify` checks everything.
template <class V>
Status visit(Bytes bytes, Format format, V&& visitor) {
  using Dispatcher = detail::Dispatcher<std::remove_reference_t<V>>;
  detail::Walker<Dispatcher> walker(format, detail::Window(), ~std::size_t{0}, Dispatcher(visitor));
  const Status status = walker.feed(bytes);
  return status ? walker.finish() : status;
}

/// The same, for the container that `detect_format` finds.
template <class V>
Status visit(Bytes bytes, V&& visitor) {
  const Result<Format> format = detect_format(bytes);
  return format ? tfgraph_lite::visit(bytes, *format, visitor) : format.error();
}

}  // namespace tfgraph_lite
