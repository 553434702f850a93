#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/testing.hpp"

// A reader of ONNX files that shares nothing with the library's writer.
namespace onnx_test {

/// By number, each field's occurrences. A varint is given as its decimal digits.
struct Message {
  explicit Message(std::string_view bytes) {
    const auto varint = [&] {
      std::uint64_t value = 0;
      for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        REQUIRE(!bytes.empty());
        byte = static_cast<unsigned char>(bytes[0]);
        value |= std::uint64_t{byte & 0x7f} << shift;
        bytes.remove_prefix(1);
      }
      return value;
    };
    while (!bytes.empty()) {
      const std::uint64_t tag = varint();
      if (tag % 8 == 0) {
        fields[tag / 8].push_back(std::to_string(static_cast<std::int64_t>(varint())));
        continue;
      }
      const auto size = static_cast<std::size_t>(tag % 8 == 5 ? 4 : varint());
      REQUIRE(size <= bytes.size());
      fields[tag / 8].emplace_back(bytes.substr(0, size));
      bytes.remove_prefix(size);
    }
  }

  testing::Strings all(std::uint64_t number) const {
    return fields.count(number) != 0 ? fields.at(number) : testing::Strings();
  }
  std::string one(std::uint64_t number) const { return fields.count(number) != 0 ? fields.at(number).back() : ""; }

  std::map<std::uint64_t, testing::Strings> fields;
};

inline std::string with_commas(const testing::Strings& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

inline Message graph_of(const std::string& model) { return Message(Message(model).one(7)); }

/// As in `y = Relu(x)`.
inline testing::Strings nodes_of(const std::string& model) {
  testing::Strings lines;
  for (const std::string& bytes : graph_of(model).all(1)) {
    const Message node(bytes);
    const std::string domain = node.one(7).empty() ? "" : node.one(7) + "::";
    lines.push_back(with_commas(node.all(2)) + " = " + domain + node.one(4) + "(" + with_commas(node.all(1)) + ")");
  }
  return lines;
}

inline Message initializer_of(const std::string& model, const std::string& name) {
  for (const std::string& bytes : graph_of(model).all(5)) {
    if (Message(bytes).one(8) == name) return Message(bytes);
  }
  FAIL("there is no initializer " << name);
  return Message("");
}

inline std::vector<float> floats_in(const std::string& raw) {
  std::vector<float> numbers(raw.size() / 4);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    std::uint32_t bits = 0;
    for (std::size_t byte = 4; byte-- > 0;) bits = bits << 8 | static_cast<unsigned char>(raw[4 * index + byte]);
    std::memcpy(&numbers[index], &bits, 4);
  }
  return numbers;
}

}  // namespace onnx_test
