#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

// All that depends on the processor or the compiler.
namespace tfgraph_lite::detail {

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
inline constexpr bool kLittleEndian = false;
#else
inline constexpr bool kLittleEndian = true;
#endif

/// Whether a few kilobytes of stack are cheap.
inline constexpr bool kHasRoomyStack = sizeof(void*) >= 8;

/// False under `-Os`, where a fast path is not worth its flash. One program may mix such files with others, so this
/// only ever chooses between code of the same effect: never a type's size, nor a value that is stored.
#if defined(__OPTIMIZE_SIZE__)
inline constexpr bool kFastPaths = false;
#else
inline constexpr bool kFastPaths = true;
#endif

/// `condition`, with a hint to lay the code out for its being false.
[[gnu::always_inline]] constexpr bool rarely(bool condition) {
#if defined(__GNUC__)
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
#else
  return condition;
#endif
}

/// Without an operating system it traps instead, since `assert` would link in stdio and the heap.
[[gnu::always_inline]] inline void assert_has_value([[maybe_unused]] bool has_value) {
#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32) || !defined(__GNUC__)
  assert(has_value && "this Result holds an error; test it before using * or ->");
#elif !defined(NDEBUG)
  if (!has_value) __builtin_trap();
#endif
}

/// Asks for the cache line `distance` bytes after `from`, which need not be a valid address.
[[gnu::always_inline]] inline void prefetch([[maybe_unused]] const void* from,
                                            [[maybe_unused]] std::size_t distance = 0) {
#if defined(__GNUC__)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its object.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) + distance));
#endif
}

/// Keeps the cache ahead of a walk over nodes that has come to `at`. Call it about once a node.
[[gnu::always_inline]] inline void read_ahead(const void* at) {
  prefetch(at, 2048);
  prefetch(at, 2048 + 64);
  prefetch(at, 2048 + 128);
  prefetch(at, 2048 + 192);
}

/// Mixes two words, for hashing: where there is a 128-bit product, its halves combined.
inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
#if defined(__SIZEOF_INT128__)
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
#else
  constexpr std::uint64_t kOdd = 0xbf58476d1ce4e5b9;
  const std::uint64_t sum = (a ^ a >> 32) * kOdd + b;
  const std::uint64_t product = (sum ^ sum >> 32) * kOdd;
  return product ^ product >> 32;
#endif
}

/// Reads a `T` in the machine's byte order, at any alignment.
template <class T>
[[gnu::always_inline]] inline T load_native(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// Reads a little-endian number at any alignment.
template <class T>
T load_little_endian(const std::byte* from) {
  std::byte ordered[sizeof(T)];
  if constexpr (kLittleEndian) {
    std::memcpy(ordered, from, sizeof(T));
  } else {
    for (std::size_t i = 0; i < sizeof(T); ++i) ordered[i] = from[sizeof(T) - 1 - i];
  }
  return load_native<T>(ordered);
}

}  // namespace tfgraph_lite::detail
