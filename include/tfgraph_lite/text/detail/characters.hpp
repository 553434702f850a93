#pragma once

#include "tfgraph_lite/base/detail/vectors.hpp"

// The kinds of character in text format, and how to pass over a run of one kind. Each `stops` is written so that it
// tests one character or sixteen at once.
namespace tfgraph_lite::detail {

/// Characters that stand for themselves inside quotes.
struct PlainCharacters {
  template <class Chars>
  static auto stops(Chars c) {
    return (c < ' ') | (c == 0x7f) | (c == '"') | (c == '\'') | (c == '\\');
  }
};

/// Those of a name: letters, digits and the underscore.
struct WordCharacters {
  template <class Chars>
  static auto stops(Chars c) {
    return (((c | 0x20) < 'a') | ((c | 0x20) > 'z')) & ((c < '0') | (c > '9')) & (c != '_');
  }
};

/// White space.
struct BlankCharacters {
  template <class Chars>
  static auto stops(Chars c) {
    return (c != ' ') & ((c < '\t') | (c > '\r'));
  }
};

template <class Kind>
bool is_one_of(char c) {
  return Kind::stops(static_cast<signed char>(c)) == 0;
}

/// The first character from `at` on that is not of this kind, or `end`.
template <class Kind>
[[gnu::always_inline]] inline const char* skip_run(const char* at, const char* end) {
#if defined(__GNUC__) && defined(__SSE2__)
  using Block = signed char __attribute__((vector_size(16)));
  for (; end - at >= 16; at += 16) {
    const unsigned stops = mask_of(Kind::stops(load_native<Block>(at)));
    if (stops != 0) return at + __builtin_ctz(stops);
  }
#endif
  while (at != end && is_one_of<Kind>(*at)) ++at;
  return at;
}

}  // namespace tfgraph_lite::detail
