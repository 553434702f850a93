#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tfgraph_lite::detail {

/// A set of attr keys that may hold more than were added. It spares most searches for an attr that a node lacks.
class KeyFilter {
 public:
  static KeyFilter of_all() { return KeyFilter(~std::uint32_t{0}); }

  KeyFilter() = default;
  void add(std::string_view key) { bits_ |= bit_of(key); }
  bool may_have(std::string_view key) const { return (bits_ & bit_of(key)) != 0; }

 private:
  explicit KeyFilter(std::uint32_t bits) : bits_(bits) {}

  static std::uint32_t bit_of(std::string_view key) {
    const std::size_t initial = key.empty() ? 0U : static_cast<unsigned char>(key.front());
    return std::uint32_t{1} << (key.size() + 5 * initial) % 32;
  }

  std::uint32_t bits_ = 0;
};

}  // namespace tfgraph_lite::detail
