#pragma once

#include <cstdint>

#include "tfgraph_lite/base/detail/machine.hpp"

// Work on sixteen bytes at once, and its plain equivalent.
namespace tfgraph_lite::detail {

#if defined(__GNUC__) && (defined(__SSE2__) || defined(__AARCH64EL__))

using Octets = unsigned char __attribute__((vector_size(16)));
using WordPair = std::uint64_t __attribute__((vector_size(16)));

/// A bit for each of the sixteen results of a comparison, the first lowest.
template <class Results>
[[gnu::always_inline]] inline unsigned mask_of(Results results) {
#if defined(__SSE2__)
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<unsigned>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(results)));
#else
  const WordPair bits = reinterpret_cast<WordPair>(results) & 0x8040201008040201;
  return static_cast<unsigned>(bits[0] * 0x0101010101010101 >> 56 | bits[1] * 0x0101010101010101 >> 56 << 8);
#endif
}

/// Sets those of `bits` in which the sixteen bytes at `a` and at `b` differ.
[[gnu::always_inline]] inline void add_difference(WordPair& bits, const char* a, const char* b) {
  bits |= load_native<WordPair>(a) ^ load_native<WordPair>(b);
}

#else

using WordPair = std::uint64_t[2];

[[gnu::always_inline]] inline void add_difference(WordPair& bits, const char* a, const char* b) {
  bits[0] |= load_native<std::uint64_t>(a) ^ load_native<std::uint64_t>(b);
  bits[1] |= load_native<std::uint64_t>(a + 8) ^ load_native<std::uint64_t>(b + 8);
}

#endif

/// Of four words, the place of the first that is 0 or has `value` in the bits of `mask`; or 4.
[[gnu::always_inline]] inline unsigned first_zero_or(std::uint32_t value, std::uint32_t mask,
                                                     const std::uint32_t* words) {
#if defined(__GNUC__) && defined(__SSE2__)
  using Words = std::uint32_t __attribute__((vector_size(16)));
  using Signs = float __attribute__((vector_size(16)));
  const auto four = load_native<Words>(words);
  const int found = __builtin_ia32_movmskps(reinterpret_cast<Signs>((four == 0) | ((four & mask) == value)));
  return rarely(found == 0) ? 4 : static_cast<unsigned>(__builtin_ctz(static_cast<unsigned>(found)));
#else
  unsigned place = 0;
  while (place < 4 && words[place] != 0 && (words[place] & mask) != value) ++place;
  return place;
#endif
}

}  // namespace tfgraph_lite::detail
