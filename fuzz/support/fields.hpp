#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// A protobuf reader that shares no code with the library.
namespace fuzz {

struct WireField {
  std::uint64_t number = 0;
  unsigned type = 0;
  std::string_view whole, body;
};

inline bool take_varint(std::string_view& bytes, std::uint64_t& value) {
  value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) return true;
  }
  return false;
}

/// The fields of a message, or none if it is not one. A group's start and end count as fields.
inline std::vector<WireField> split_fields(std::string_view bytes) {
  std::vector<WireField> fields;
  fields.reserve(16);
  while (!bytes.empty()) {
    const std::string_view start = bytes;
    std::uint64_t tag = 0;
    std::uint64_t value = 0;
    if (!take_varint(bytes, tag) || tag < 8 || tag % 8 > 5) return {};
    const auto type = static_cast<unsigned>(tag % 8);
    if ((type == 0 || type == 2) && !take_varint(bytes, value)) return {};
    const std::uint64_t size = type == 2 ? value : type == 1 ? 8 : type == 5 ? 4 : 0;
    if (size > bytes.size()) return {};
    fields.push_back({tag / 8, type, start.substr(0, start.size() - bytes.size() + size), bytes.substr(0, size)});
    bytes.remove_prefix(size);
  }
  return fields;
}

}  // namespace fuzz
