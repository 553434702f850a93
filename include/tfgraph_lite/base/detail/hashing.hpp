#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/detail/vectors.hpp"

// Hashing and comparing texts such as nodes' names, which run to a hundred bytes and may differ in any one of them.
namespace tfgraph_lite::detail {

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
inline constexpr std::size_t kTextBlock = 16;

/// Calls `reader.take(offset)` on blocks that cover a text of at least a block. They overlap, so that there are few
/// branches on the size: anything from two blocks to four takes four.
template <class Reader>
[[gnu::always_inline]] inline void read_blocks(std::size_t size, Reader& reader) {
  constexpr std::size_t kPair = 2 * kTextBlock;
  reader.take(0);
  if (!rarely(size < kPair)) {
    reader.take(kTextBlock);
    for (std::size_t end = size - kPair; end > kPair; end -= kPair) {
      reader.take(end - kPair);
      reader.take(end - kTextBlock);
    }
    reader.take(size - kPair);
  }
  reader.take(size - kTextBlock);
}

/// All the characters of a text that is shorter than a block.
struct ShortText {
  std::uint64_t front = 0, back = 0;

  [[gnu::always_inline]] explicit ShortText(std::string_view text) {
    if (text.size() >= 8) {
      front = load_native<std::uint64_t>(text.data());
      back = load_native<std::uint64_t>(text.data() + text.size() - 8);
    } else if (text.size() >= 4) {
      front = load_native<std::uint32_t>(text.data());
      back = load_native<std::uint32_t>(text.data() + text.size() - 4);
    } else {
      for (const char c : text) front = front << 8 | static_cast<unsigned char>(c);
    }
  }
};

class NameHasher {
 public:
  /// `hash_name`, inlined whatever else the compiler has to do.
  [[gnu::always_inline]] static std::uint32_t hash(std::string_view name) {
    NameHasher hasher(name);
    if (rarely(name.size() < kTextBlock)) {
      const ShortText words(name);
      hasher.mix(words.front, words.back);
      hasher.mix(0, name.size());
    } else {
      read_blocks(name.size(), hasher);
    }
    return static_cast<std::uint32_t>(hasher.state_ >> 32);
  }

  [[gnu::always_inline]] void take(std::size_t at) {
    mix(load_native<std::uint64_t>(name_ + at), load_native<std::uint64_t>(name_ + at + 8));
  }

 private:
  static constexpr std::uint64_t kNotText = 0xd6e8feb886d9fd93;

  explicit NameHasher(std::string_view name) : name_(name.data()), state_(kGoldenRatio + name.size()) {}

  [[gnu::always_inline]] void mix(std::uint64_t a, std::uint64_t b) {
    state_ = folded_product(a ^ kNotText, b ^ state_);
  }

  const char* name_;
  std::uint64_t state_;
};

inline std::uint32_t hash_name(std::string_view name) { return NameHasher::hash(name); }

/// Gathers the bits in which the blocks of two texts differ.
struct TextDifference {
  const char* a;
  const char* b;
  WordPair bits{};

  [[gnu::always_inline]] void take(std::size_t at) { add_difference(bits, a + at, b + at); }
};

/// `a == b`, without a call to `memcmp`.
[[gnu::always_inline]] inline bool is_same_text(std::string_view a, std::string_view b) {
  if constexpr (!kFastPaths) return a == b;
  if (a.size() != b.size()) return false;
  if (rarely(a.size() < kTextBlock)) {
    const ShortText first(a);
    const ShortText second(b);
    return ((first.front ^ second.front) | (first.back ^ second.back)) == 0;
  }
  TextDifference difference{a.data(), b.data()};
  read_blocks(a.size(), difference);
  return (difference.bits[0] | difference.bits[1]) == 0;
}

}  // namespace tfgraph_lite::detail
