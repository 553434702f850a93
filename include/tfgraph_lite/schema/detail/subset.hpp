#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/schema/verify.hpp"

// As much of the schema as it takes to check one type of message, cut out at compile time. It has no names, and no
// fields that any bytes would satisfy, so a signature's is a hundredth the size of the whole.
namespace tfgraph_lite::detail {

/// What the sized field with this number must hold. A sub-message is named by its row in the same subset.
struct BodyRule {
  std::uint8_t number = 0;
  Body body = Body::anything;
};

/// A row of rules for each message that one root can hold, at any depth.
struct SchemaSubset {
  static constexpr std::uint8_t kGroupRow = 0;  ///< Empty, as a group is always an unknown field.
  static constexpr std::uint8_t kRootRow = 1;

  const std::uint8_t* row_starts = nullptr;  ///< In `rules`. Each row ends where the next starts.
  const BodyRule* rules = nullptr;

  Body at(unsigned row, std::uint32_t number) const {
    for (unsigned i = row_starts[row]; i != row_starts[row + 1]; ++i) {
      if (rules[i].number == number) return rules[i].body;
    }
    return Body::anything;
  }
};

/// The arrays of a `SchemaSubset`, with room for so many rows and rules.
template <std::size_t kRows, std::size_t kRules>
struct SubsetArrays {
  std::uint8_t row_starts[kRows + 1] = {};
  BodyRule rules[kRules] = {};
  std::uint8_t row_count = SchemaSubset::kRootRow + 1, rule_count = 0;
  bool fits = true;  ///< Whether every field's number is a byte.

  constexpr explicit SubsetArrays(MessageId root) {
    MessageId messages[kRows] = {MessageId::none, root};  // Those met so far, by row.
    for (std::size_t row = SchemaSubset::kRootRow; row < row_count; ++row) {
      for (const FieldInfo& field : message_info(messages[row]).fields) {
        Body body = body_of(field);
        if (body == Body::anything) continue;
        if (body < Body::anything) body = static_cast<Body>(row_of(field.message, messages));
        fits = fits && field.number <= 0xff;
        rules[rule_count++] = {static_cast<std::uint8_t>(field.number), body};
      }
      row_starts[row + 1] = rule_count;
    }
  }

 private:
  constexpr std::uint8_t row_of(MessageId message, MessageId* messages) {
    std::uint8_t row = 0;
    while (row < row_count && messages[row] != message) ++row;
    if (row == row_count) messages[row_count++] = message;
    return row;
  }
};

/// The subset for messages of type `kRoot`. It is laid out twice: with room to spare, and then with just enough.
template <MessageId kRoot>
SchemaSubset subset_for() {
  constexpr SubsetArrays<kMessageCount, 0xff> kRoomy(kRoot);
  static_assert(kRoomy.fits, "a field's number is too large for a BodyRule");
  static constexpr SubsetArrays<kRoomy.row_count, kRoomy.rule_count> kExact(kRoot);
  return {kExact.row_starts, kExact.rules};
}

}  // namespace tfgraph_lite::detail
