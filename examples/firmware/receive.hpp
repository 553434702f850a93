#pragma once

#include <cstddef>

#include "board.hpp"
#include "tfgraph_lite/core.hpp"

namespace tfg = tfgraph_lite;

inline tfg::Bytes receive_chunk() {
  const board::Chunk chunk = board::receive();
  return {chunk.data, chunk.size};
}

/// Shows a visitor the model that the board receives.
template <class Visitor>
tfg::Status receive_model(Visitor& visitor, tfg::Format format = tfg::Format::graph_def) {
  static std::byte window[4096];
  tfg::Stream stream(format, window, visitor);
  for (;;) {
    const tfg::Bytes chunk = receive_chunk();
    if (chunk.empty() || !stream.feed(chunk) || stream.is_done()) return stream.finish();
  }
}

/// Prints an error and gives the exit code. `Error::cause` says more, for 1 KB of flash.
inline int fail_briefly(const tfg::Error& error) {
  board::print(error.code() == tfg::Errc::out_of_memory ? "error: out of memory\n" : "error: bad model\n");
  return 1;
}
