#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/proto.hpp"

// Writes checkpoints for tests, sharing nothing with the library.
namespace bundle {

using Rows = std::map<std::string, std::string>;

inline std::string little_endian(std::uint64_t number, unsigned size) {
  std::string out;
  for (unsigned i = 0; i < size; ++i) out += static_cast<char>(number >> 8 * i);
  return out;
}

inline std::uint32_t crc32c(std::string_view bytes) {
  std::uint32_t crc = 0xffffffff;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82f63b78;
  }
  return ~crc;
}

/// The four bytes that a checkpoint stores as the checksum of these.
inline std::string checksum(std::string_view bytes) {
  const std::uint32_t crc = crc32c(bytes);
  return little_endian((crc >> 15 | crc << 17) + 0xa282ead8, 4);
}

inline std::string row(const std::string& key, const std::string& value, std::size_t shared = 0) {
  return proto::varint(shared) + proto::varint(key.size()) + proto::varint(value.size()) + key + value;
}
inline std::string block(const std::string& rows) { return rows + little_endian(0, 4) + little_endian(1, 4); }

/// A table of one block, whatever that holds.
inline std::string table(const std::string& body, char compression = 0) {
  const auto sealed = [](const std::string& bytes) { return bytes + checksum(bytes); };
  const std::string first = sealed(body + compression);
  const std::string directory = block(row("\xff", proto::varint(0) + proto::varint(body.size())));
  std::string footer = std::string(2, '\0') + proto::varint(first.size()) + proto::varint(directory.size());
  footer.resize(40);
  return first + sealed(directory + '\0') + footer + little_endian(0xdb4775248b80fb57, 8);
}

inline std::string index(const Rows& rows) {
  std::string all;
  for (const auto& [key, value] : rows) all += row(key, value);
  return table(block(all));
}

/// A checkpoint of one shard.
struct Writer {
  Rows rows = {{"", proto::number(1, 1)}};
  std::string shard;

  /// Appends bytes to the shard, and gives the fields of an entry that locate them.
  std::string store(const std::string& bytes, const std::string& checked) {
    shard += bytes;
    return proto::number(4, static_cast<std::int64_t>(shard.size() - bytes.size())) +
           proto::number(5, static_cast<std::int64_t>(bytes.size())) + proto::tag(6, 5) + checksum(checked);
  }
  std::string store(const std::string& numbers) { return store(numbers, numbers); }
  std::string store_strings(const std::vector<std::string>& strings) {
    std::string varints;
    std::string words;
    std::string text;
    for (const std::string& one : strings) {
      varints += proto::varint(one.size());
      words += little_endian(one.size(), 4);
      text += one;
    }
    return store(varints + checksum(words) + text, words + checksum(words) + text);
  }

  /// Adds a slice to a variable that has a row. Starts and lengths are under 64; `stored` is from `store`.
  void add_slice(const std::string& key, int dtype, const std::vector<std::int64_t>& starts,
                 const std::vector<std::int64_t>& lengths, const std::string& stored) {
    std::string slice_key = '\0' + key + std::string("\0\1\1", 3) + static_cast<char>(starts.size());
    std::string extents;
    for (std::size_t axis = 0; axis < starts.size(); ++axis) {
      slice_key += {static_cast<char>(0x80 + starts[axis]), static_cast<char>(0x80 + lengths[axis])};
      extents += proto::sized(1, proto::number(1, starts[axis]) + proto::number(2, lengths[axis]));
    }
    rows[key] += proto::sized(7, extents);
    rows[slice_key] = proto::tensor(dtype, lengths, stored);  // An entry starts as a `TensorProto` does.
  }
};

}  // namespace bundle
