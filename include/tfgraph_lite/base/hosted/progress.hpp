#pragma once

#include <cstddef>

namespace tfgraph_lite {
namespace detail {

inline void (*progress_hook)() = nullptr;

/// For each step of a loop that may run long. It must not be called from a destructor, or halfway through a change to
/// something that outlives the call.
inline void note_progress() {
  if (progress_hook != nullptr) progress_hook();
}

/// For steps of a microsecond or less, which `count` numbers.
inline void note_progress(std::size_t count) {
  if (count % 256 == 0) note_progress();
}

}  // namespace detail

/// Has long calls of the hosted tier call `hook` many times a second, on their own thread. It may throw to abandon
/// the call, which then frees its memory and leaves no file behind. Set it before other threads use the library.
inline void set_progress_hook(void (*hook)()) { detail::progress_hook = hook; }

}  // namespace tfgraph_lite
