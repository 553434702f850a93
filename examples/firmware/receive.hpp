#pragma once

#include <cstddef>

#include "board.hpp"
#include "tfgraph_lite/core.hpp"

namespace tfg = tfgraph_lite;

/// Shows a visitor the model that the board receives.
template <class Visitor>
tfg::Status receive_model(Visitor& visitor, tfg::Format format = tfg::Format::graph_def) {
  static std::byte window[4096];
  tfg::Stream stream(format, window, visitor);
  for (;;) {
    const board::Chunk chunk = board::receive();
    if (chunk.size == 0 || !stream.feed({chunk.data, chunk.size}) || stream.is_done()) return stream.finish();
  }
}

/// Prints an error and gives the exit code. `Error::cause` says more, for 1 KB of flash.
inline int fail_briefly(const tfg::Error& error) {
  board::print(error.code() == tfg::Errc::out_of_memory ? "error: out of memory\n" : "error: bad model\n");
  return 1;
}
