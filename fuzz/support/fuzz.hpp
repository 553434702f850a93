#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/base/span.hpp"

namespace tfg = tfgraph_lite;

namespace fuzz {

/// In an input, what follows the last of these is choices and not part of the file.
inline constexpr std::string_view kChoicesMark = "#choices#";

/// Ends the run with a finding unless `holds`.
inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "\nThis does not hold: %s\n", claim);
  std::abort();
}

/// The same for two texts that must be equal; it shows where they part.
inline void require_same(std::string_view first, std::string_view second, const char* claim) {
  if (first == second) return;
  std::size_t same = 0;
  while (same < first.size() && same < second.size() && first[same] == second[same]) ++same;
  for (const std::string_view text : {first, second}) {
    const std::string_view shown = text.substr(same < 200 ? 0 : same - 200, 400);
    std::fputs("\n-----\n", stderr);
    std::fwrite(shown.data(), 1, shown.size(), stderr);
  }
  require(false, claim);
}

/// Reads every byte, so that ASan sees a range that is out of bounds or dangling.
inline void touch(tfg::Bytes bytes) {
  static volatile std::size_t sink = 0;
  sink = sink + std::hash<std::string_view>()(bytes.text()) + bytes.text().find('\xfe');
}

/// Limits so low that any input within them is quick.
inline tfg::Limits small_limits() {
  tfg::Limits limits;
  limits.max_model_bytes = limits.max_window_bytes = limits.max_tensor_bytes = 1 << 20;
  limits.max_nodes = limits.max_tensors = 1 << 12;
  limits.max_ports = 64;
  limits.max_call_depth = 8;
  return limits;
}

/// One input: a file, and the choices that a target makes about it. Any plain file is an input.
class Input {
 public:
  Input(const std::uint8_t* data, std::size_t size) {
    const std::string_view all = tfg::Bytes(data, size).text();
    const std::size_t mark = all.rfind(kChoicesMark);
    if (mark != std::string_view::npos) choices_ = all.substr(mark + kChoicesMark.size());
    const std::string_view file = all.substr(0, mark);
    file_.assign(file.begin(), file.end());
    state_ = std::hash<std::string_view>()(all);
  }

  /// The file, in an allocation of its exact size.
  tfg::Bytes bytes() const { return file_; }
  std::string_view text() const { return bytes().text(); }

  /// A number from 0 up to, but without, `bound`. When the fuzzer's choices run out, a hash of the input makes them.
  std::size_t below(std::size_t bound) {
    std::size_t value = 0;
    for (std::size_t range = bound - 1; range != 0; range >>= 8) value = value << 8 | next_byte();
    return value % bound;
  }
  bool flip() { return below(2) != 0; }

 private:
  std::uint8_t next_byte() {
    if (choices_.empty()) {
      state_ = state_ * 6364136223846793005U + 1442695040888963407U;
      return static_cast<std::uint8_t>(state_ >> 56);
    }
    const auto byte = static_cast<std::uint8_t>(choices_.front());
    choices_.remove_prefix(1);
    return byte;
  }

  std::vector<char> file_;
  std::string_view choices_;
  std::uint64_t state_ = 0;
};

}  // namespace fuzz
