#pragma once

#include <vector>

#include "fuzz.hpp"
#include "tfgraph_lite/schema/detect.hpp"

namespace fuzz {

/// The container that the input looks like, or now and then another.
inline tfg::Format choose_format(Input& input) {
  const auto any = static_cast<tfg::Format>(input.below(3));
  return input.below(16) == 1 ? any : tfg::detect_format(input.bytes()).value_or(any);
}

/// A size of up to `2^bits`, with small ones as likely as large ones.
inline std::size_t choose_size(Input& input, std::size_t bits) {
  return input.below((std::size_t{1} << input.below(bits + 1)) + 1);
}

/// Feeds the file in chunks of chosen sizes, each in memory that is freed straight afterwards.
template <class Stream>
tfg::Status feed_in_chunks(Stream& stream, Input& input) {
  const std::size_t longest = 1 + input.bytes().size() / 64 + choose_size(input, 10);
  for (tfg::Bytes rest = input.bytes(); !rest.empty();) {
    const tfg::Bytes next = rest.subspan(0, input.flip() ? input.below(3) : 1 + input.below(longest));
    const std::vector<std::byte> chunk(next.begin(), next.end());
    if (const tfg::Status status = stream.feed(chunk); !status) {
      touch(status.error().node());
      return tfg::Error(status.error().code(), status.error().offset(), status.error().needed());
    }
    rest = rest.subspan(next.size());
  }
  return {};
}

}  // namespace fuzz
