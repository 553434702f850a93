#pragma once

#include <cstdint>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/span.hpp"

#if defined(__aarch64__) && defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#endif

// The Castagnoli checksum. The `advance_crc` functions take and give its state, which is the checksum inverted.
namespace tfgraph_lite::detail {

/// `after[n][byte]` is what a byte adds to the state once `n` more bytes have followed it.
struct CrcTables {
  std::uint32_t after[8][256];

  CrcTables() noexcept {
    constexpr std::uint32_t kPolynomial = 0x82f63b78;
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t state = byte;
      for (auto& table : after) {
        for (int bit = 0; bit < 8; ++bit) state = state >> 1 ^ ((state & 1) != 0 ? kPolynomial : 0);
        table[byte] = state;
      }
    }
  }
};

inline std::uint32_t advance_crc_by_table(std::uint32_t state, Bytes bytes) {
  static const CrcTables tables;
  const auto& after = tables.after;
  const std::byte* at = bytes.begin();
  for (; bytes.end() - at >= 8; at += 8) {
    const std::uint32_t low = state ^ load_little_endian<std::uint32_t>(at);
    const auto high = load_little_endian<std::uint32_t>(at + 4);
    state = after[7][low & 255] ^ after[6][low >> 8 & 255] ^ after[5][low >> 16 & 255] ^ after[4][low >> 24] ^
            after[3][high & 255] ^ after[2][high >> 8 & 255] ^ after[1][high >> 16 & 255] ^ after[0][high >> 24];
  }
  for (; at != bytes.end(); ++at) state = state >> 8 ^ after[0][(state ^ to_unsigned(*at)) & 255];
  return state;
}

#if defined(__x86_64__) && defined(__GNUC__)

[[gnu::target("sse4.2")]] inline std::uint32_t advance_crc_by_sse(std::uint32_t state, Bytes bytes) {
  std::uint64_t wide = state;
  const std::byte* at = bytes.begin();
  for (; bytes.end() - at >= 8; at += 8) wide = __builtin_ia32_crc32di(wide, load_native<std::uint64_t>(at));
  state = static_cast<std::uint32_t>(wide);
  for (; at != bytes.end(); ++at) state = __builtin_ia32_crc32qi(state, static_cast<unsigned char>(*at));
  return state;
}

inline std::uint32_t advance_crc(std::uint32_t state, Bytes bytes) {
  return __builtin_cpu_supports("sse4.2") ? advance_crc_by_sse(state, bytes) : advance_crc_by_table(state, bytes);
}

#elif defined(__aarch64__) && defined(__ARM_FEATURE_CRC32)

inline std::uint32_t advance_crc(std::uint32_t state, Bytes bytes) {
  const std::byte* at = bytes.begin();
  for (; bytes.end() - at >= 8; at += 8) state = __crc32cd(state, load_little_endian<std::uint64_t>(at));
  for (; at != bytes.end(); ++at) state = __crc32cb(state, static_cast<std::uint8_t>(*at));
  return state;
}

#else

inline std::uint32_t advance_crc(std::uint32_t state, Bytes bytes) { return advance_crc_by_table(state, bytes); }

#endif

/// The checksum of `bytes`, or of what `before` covers followed by them.
inline std::uint32_t crc32c(Bytes bytes, std::uint32_t before = 0) { return ~advance_crc(~before, bytes); }

/// A checksum in the form in which checkpoints store it.
constexpr std::uint32_t mask_crc(std::uint32_t crc) { return (crc >> 15 | crc << 17) + 0xa282ead8; }

}  // namespace tfgraph_lite::detail
