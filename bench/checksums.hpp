// What the scan and index jobs must compute, whoever does them.
#pragma once

#include <cstdint>
#include <string_view>

namespace bench {

/// The share of one name, op or input in a scan's checksum. It touches the string, but cheaply, so that decoding is
/// what gets timed.
inline std::uint64_t string_checksum(std::string_view text) {
  return text.empty() ? 0 : text.size() + static_cast<unsigned char>(text.back());
}

inline constexpr std::int32_t control_port = -1;

/// The share of one edge in an index's checksum, which counts it once among the consumer's inputs and once among the
/// producer's consumers. Nodes are numbered in file order.
inline std::uint64_t edge_checksum(std::uint32_t producer, std::int32_t port, std::uint32_t consumer) {
  const std::uint64_t ends = (std::uint64_t{producer} << 32 | consumer) * 0x9e3779b97f4a7c15;
  return (ends ^ ends >> 29) * static_cast<std::uint64_t>(2 * std::int64_t{port} + 3);
}

}  // namespace bench
