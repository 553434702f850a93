#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/hashing.hpp"

namespace tfgraph_lite::detail {

/// A cache of texts that stay in memory, each with a number. It samples a text instead of hashing all of it, and fits
/// the first-level cache: it has `2^kRoomyBits` entries, or 16 on a small machine.
template <unsigned kRoomyBits>
class RecentTexts {
 public:
  [[gnu::always_inline]] void add(std::string_view text, std::uint32_t number) {
    entries_[place_of(text)] = {text.data(), static_cast<std::uint32_t>(text.size()), number};
  }

  /// If true, `number` is the one last added with this text.
  [[gnu::always_inline]] bool find(std::string_view text, std::uint32_t& number) const {
    const Entry& entry = entries_[place_of(text)];
    number = entry.number;
    return text.size() == entry.size && is_same_text(text, {entry.text, text.size()});
  }

 private:
  static constexpr unsigned kBits = kHasRoomyStack ? kRoomyBits : 4;

  struct Entry {
    const char* text = nullptr;
    std::uint32_t size = ~std::uint32_t{0};  // Longer than a model.
    std::uint32_t number = 0;
  };

  // The end of a name tells the nodes of one scope apart, and its middle most scopes.
  [[gnu::always_inline]] static std::size_t place_of(std::string_view text) {
    std::uint64_t sample = text.size();
    if (rarely(text.size() < kTextBlock)) {
      const ShortText words(text);
      sample += words.front + 2 * words.back;
    } else {
      const char* const end = text.data() + text.size();
      sample += load_native<std::uint64_t>(end - 8) + 2 * load_native<std::uint64_t>(end - 16);
      sample ^= load_native<std::uint64_t>(text.data() + text.size() / 2);
    }
    return static_cast<std::size_t>(sample * kGoldenRatio >> (64 - kBits));
  }

  Entry entries_[std::size_t{1} << kBits];
};

}  // namespace tfgraph_lite::detail
