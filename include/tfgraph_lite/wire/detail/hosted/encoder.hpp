#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

inline void append_varint(std::string& out, std::uint64_t value) {
  std::byte encoded[kMaxVarintSize];
  const unsigned size = varint_size(value);
  write_varint(encoded, value, size);
  out += Bytes(encoded, size).text();
}

/// Builds a small message in memory, field by field.
class Encoder {
 public:
  Encoder& varint(std::uint32_t number, std::uint64_t value) {
    append_varint(bytes_, varint_tag(number));
    append_varint(bytes_, value);
    return *this;
  }
  Encoder& integer(std::uint32_t number, std::int64_t value) {
    return varint(number, static_cast<std::uint64_t>(value));
  }
  Encoder& float32(std::uint32_t number, float value) {
    append_varint(bytes_, make_tag(number, WireType::fixed32));
    const auto bits = load_native<std::uint32_t>(&value);
    for (unsigned shift = 0; shift < 32; shift += 8) bytes_ += static_cast<char>(bits >> shift);
    return *this;
  }
  Encoder& sized(std::uint32_t number, std::string_view body) {
    append_varint(bytes_, sized_tag(number));
    append_varint(bytes_, body.size());
    return raw(body);
  }
  Encoder& message(std::uint32_t number, const Encoder& inner) { return sized(number, inner.bytes_); }
  /// Adds fields that are already encoded.
  Encoder& raw(std::string_view fields) {
    bytes_ += fields;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace tfgraph_lite::detail
