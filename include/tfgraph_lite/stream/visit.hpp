#pragma once

#include <cstddef>

#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/stream/detail/dispatcher.hpp"
#include "tfgraph_lite/stream/detail/walker.hpp"

namespace tfgraph_lite {
namespace detail {

template <class V>
Status walk_whole(Bytes bytes, Format format, bool is_detected, V& visitor, const Limits& limits) {
  Walker<Dispatcher<V>> walker(format, Window(), ~std::size_t{0}, Dispatcher<V>(visitor), limits);
  if (is_detected) walker.trust_format();
  const Status status = walker.feed(bytes);
  return status ? walker.finish() : status;
}

}  // namespace detail

/// Calls a visitor on a binary model in memory. Nothing is copied, and views are valid for as long as the bytes.
/// It checks the framing of what it walks, and the container as `Stream` does; `verify` checks everything.
template <class V>
Status visit(Bytes bytes, Format format, V&& visitor, const Limits& limits = {}) {
  return detail::walk_whole(bytes, format, false, visitor, limits);
}

/// The same, for the container that `detect_format` finds.
template <class V>
Status visit(Bytes bytes, V&& visitor, const Limits& limits = {}) {
  const Result<Format> format = detect_format(bytes);
  return format ? detail::walk_whole(bytes, *format, true, visitor, limits) : format.error();
}

}  // namespace tfgraph_lite
