// Mutates protobuf by fields, at any depth, and mends the lengths around the change: a mutation by bytes seldom gets
// past the outermost length. Some mutations, and all of an input that is not protobuf, are left to libFuzzer.
// This shares no code with the library, so that a fault there cannot hide inputs from the targets.
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "fields.hpp"
#include "fuzz.hpp"
#include "support/proto.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

using fuzz::split_fields;
using fuzz::WireField;

class FieldMutator {
 public:
  FieldMutator(std::string_view file, unsigned seed) : file_(file), random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string mutate(std::string_view message) {
    const std::vector<WireField> fields = split_fields(message);
    if (fields.empty()) return mutate_leaf(message);
    const WireField& field = fields[below(fields.size())];
    const auto start = static_cast<std::size_t>(field.whole.data() - message.data());
    const bool descend = field.type == 2 && below(5) != 0;
    const std::string changed = descend ? sized(field.number, mutate(field.body)) : mutate_field(field, fields);
    return std::string(message).replace(start, field.whole.size(), changed);
  }

  static std::string mutate_bytes(std::string_view bytes, std::size_t growth) {
    std::string out = std::string(bytes).append(growth, '\0');
    out.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(out.data()), bytes.size(), out.size()));
    return out;
  }

 private:
  static std::string sized(std::uint64_t number, std::string_view body) {
    return proto::sized(static_cast<unsigned>(number), std::string(body));
  }

  // A string from elsewhere in the file, so that one node can come to name another.
  std::string_view some_word() {
    std::string_view word = file_;
    for (auto fields = split_fields(word); !fields.empty(); fields = split_fields(word)) {
      word = fields[below(fields.size())].body;
    }
    return word.substr(0, 100);
  }

  std::string mutate_leaf(std::string_view bytes) {
    if (below(4) == 0) return std::string(some_word());
    return below(6) == 0 ? new_field(1 + below(18)) : mutate_bytes(bytes, 16);
  }

  std::int64_t edge_number() {
    const std::uint64_t near_power = (std::uint64_t{1} << below(64)) + below(3) - 1;
    return below(3) == 0 ? static_cast<std::int64_t>(near_power) : static_cast<std::int64_t>(below(34)) - 2;
  }

  std::string new_field(std::uint64_t number) {
    const std::size_t kind = below(6);
    if (kind == 0) return proto::tag(number, 5) + proto::floats({1.5F});
    if (kind == 1) return proto::tag(number, 1) + proto::floats({0, 2});
    if (kind < 4) return proto::number(static_cast<unsigned>(number), edge_number());
    return sized(number, kind == 4 ? "" : new_field(1 + below(10)));
  }

  std::string mutate_field(const WireField& field, const std::vector<WireField>& siblings) {
    std::string whole(field.whole);
    const std::string_view body = field.body;
    if (field.type == 0 && below(2) == 0) return proto::number(static_cast<unsigned>(field.number), edge_number());
    switch (below(10)) {
      case 0:
      case 1:
        return "";
      case 2:
        return whole.append(siblings[below(siblings.size())].whole);
      case 3:
        return whole + sized(field.number, mutate(body));
      case 4:
        return whole + new_field(below(2) == 0 ? field.number : 1 + below(18));
      case 5:
        return sized(1 + below(18), body);
      case 6:
        return proto::group(static_cast<unsigned>(1 + below(18)), whole) + whole;
      case 7:  // Padded varints, up to one byte more than is allowed.
        return proto::varint(field.number * 8 + 2, 1 + below(6)) +
               proto::varint(body.size(), 1 + below(6)).append(body);
      case 8: {  // A sub-message in two pieces.
        const std::vector<WireField> inner = split_fields(body);
        const auto cut =
            inner.empty() ? 0 : static_cast<std::size_t>(inner[below(inner.size())].whole.data() - body.data());
        return sized(field.number, body.substr(0, cut)) + sized(field.number, body.substr(cut));
      }
      default:
        return mutate_bytes(whole, 4);
    }
  }

  std::string_view file_;
  std::minstd_rand random_;
};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  const std::string_view input = tfg::Bytes(data, size).text();
  const std::string_view file = input.substr(0, input.rfind(fuzz::kChoicesMark));
  const std::string_view choices = input.substr(file.size());
  FieldMutator mutator(file, seed);
  std::string out;
  if (mutator.below(16) == 0) {
    const std::string_view old = choices.substr(std::min(choices.size(), fuzz::kChoicesMark.size()));
    out.append(file).append(fuzz::kChoicesMark).append(FieldMutator::mutate_bytes(old, 8));
  } else if (mutator.below(6) != 0 && !split_fields(file).empty()) {
    out = mutator.mutate(file).append(choices);
  }
  if (out.empty() || out.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::copy(out.begin(), out.end(), data);
  return out.size();
}
