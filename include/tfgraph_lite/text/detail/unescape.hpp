#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tfgraph_lite/base/detail/vectors.hpp"
#include "tfgraph_lite/text/detail/escapes.hpp"
#include "tfgraph_lite/text/detail/wire_buffer.hpp"

// The fast path for reading raw weights inside quotes. Which bytes are escaped is a matter of chance, so it does not
// branch on that. Without vectors it reads nothing, and `StringReader` reads all.
namespace tfgraph_lite::detail {

#if defined(__GNUC__) && (defined(__SSE2__) || defined(__AARCH64EL__))

/// Sixty-four characters inside quotes, each read as if a byte's spelling started there. A mask has a bit for each.
struct QuotedBlock {
  static constexpr unsigned kSize = 64;

  std::byte values[kSize];
  std::uint64_t backslashes = 0, octals = 0, others = 0;

  /// Also reads the characters that an escape at its end would have.
  [[gnu::always_inline]] explicit QuotedBlock(const char* text) {
    read(text, 0);
    read(text, 16);
    read(text, 32);
    read(text, 48);
  }

  /// Where spellings start, given that one starts at the first character.
  std::uint64_t starts() const {
    std::uint64_t escapes = backslashes;
    for (std::uint64_t pairs = escapes & escapes >> 1; pairs != 0;) {
      const std::uint64_t first = pairs & (0 - pairs);
      escapes &= ~(first << 1);  // The second of two backslashes starts nothing.
      pairs &= ~(first | first << 1);
    }
    return ~(escapes << 1 | (octals & escapes) << 2 | (octals & escapes) << 3);
  }

 private:
  [[gnu::always_inline]] void read(const char* text, unsigned at) {
    const auto first = load_native<Octets>(text + at);
    const auto second = load_native<Octets>(text + at + 1);
    const Octets high = second - '0';
    const Octets middle = load_native<Octets>(text + at + 2) - '0';
    const Octets low = load_native<Octets>(text + at + 3) - '0';
    const auto is_backslash = first == '\\';
    const auto is_octal = ((high | middle | low) & 0xf8) == 0;
    const Octets control =
        (Octets(second == 'n') & '\n') | (Octets(second == 'r') & '\r') | (Octets(second == 't') & '\t');
    const auto is_letter = (control != 0) | (second == '\\') | (second == '"') | (second == '\'');
    const Octets escaped = is_octal ? high << 6 | middle << 3 | low : control == 0 ? second : control;
    const Octets value = is_backslash ? escaped : first;
    std::memcpy(values + at, &value, sizeof value);
    const auto ends = (first == '"') | (first == '\'') | (first == '\n') | (first == 0);
    backslashes |= std::uint64_t{mask_of(is_backslash)} << at;
    octals |= std::uint64_t{mask_of(is_octal)} << at;
    others |= std::uint64_t{mask_of(ends | (is_backslash & ~(is_octal | is_letter)))} << at;
  }
};

/// Reads bytes that are spelled as printers spell them: as themselves, as `\n` or as `\012`. It stops at anything else,
/// at a quote, and near `end`.
inline const char* unescape_printed(const char* at, const char* end, WireBuffer& out) {
  constexpr std::uint64_t kLastFour = std::uint64_t{0xf} << (QuotedBlock::kSize - 4);  // One of them is a start.
  while (distance(at, end) >= QuotedBlock::kSize + kLongestEscape) {
    prefetch(at, 2048);
    const QuotedBlock block(at);
    const std::uint64_t starts = block.starts();
    const int stop = __builtin_ctzll(starts & (block.others | kLastFour));
    const std::size_t size_before = out.size();
    std::byte* const room = out.extend(QuotedBlock::kSize);
    std::byte* to = room;
    for (std::uint64_t left = starts & ~(~std::uint64_t{0} << stop); left != 0; left &= left - 1) {
      *to++ = block.values[__builtin_ctzll(left)];
    }
    out.cut_to(size_before + static_cast<std::size_t>(to - room));
    at += stop;
    if ((block.others >> stop & 1) != 0) break;
  }
  return at;
}

#else

inline const char* unescape_printed(const char* at, const char* /*end*/, WireBuffer& /*out*/) { return at; }

#endif

}  // namespace tfgraph_lite::detail
