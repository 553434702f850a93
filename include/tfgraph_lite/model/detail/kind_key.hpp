#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/graph/name_table.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"
#include "tfgraph_lite/schema/detail/numbers.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"
#include "tfgraph_lite/wire/detail/header.hpp"

namespace tfgraph_lite::detail {

/// Gives `take(key, field)` each attr of a verified `NodeDef`, as a whole field, and finds its device in the same pass.
/// False unless its fields are short and in protobuf's order; what was given does not count then, and a view must tell.
template <class Take>
[[gnu::flatten]] bool read_usual_node(Bytes node, std::string_view& device, const Take& take) {
  using Fields = pb::NodeDef;
  read_ahead(node.end());  // Nodes are mostly read in stored order.
  ShortFields fields(node);
  Bytes body, key;
  if (!fields.take(Fields::name, body) || !fields.take(Fields::op, body)) return false;
  while (fields.take(Fields::input, body)) {
  }
  device = fields.take(Fields::device, body) ? body.text() : std::string_view();
  for (std::ptrdiff_t start = fields.place(); fields.take(Fields::attr, body); start = fields.place()) {
    if (!read_usual_key(body, key)) return false;
    take(key.text(), Bytes(node.end() + start, static_cast<std::size_t>(fields.place() - start)));
  }
  fields.take(Fields::experimental_debug_info, body);
  fields.take(Fields::experimental_type, body);
  return fields.is_done();
}

/// Two Const nodes of one kind may differ in their `tensor_content`, if it is longer than this or a matrix of floats.
inline constexpr std::size_t kLongestComparedContent = 32;

/// What nodes of one kind have in common: their op, and the bytes of their attrs but for colocation and weights.
class KindKey {
 public:
  /// None for a node that is too long or too unusual to be worth comparing.
  static std::optional<KindKey> of(std::string_view op, Bytes node) {
    constexpr std::size_t kLongest = 1024;
    KindKey key;
    key.op_ = op;
    std::string_view device;
    std::size_t run = 0;
    const bool is_usual = read_usual_node(node, device, [&](std::string_view attr, Bytes field) {
      const Bytes gap = run + 1 < kRuns ? left_out(op, attr, field) : Bytes();
      key.extend(run, field.begin(), gap.empty() ? field.end() : gap.begin());
      if (!gap.empty()) key.extend(++run, gap.end(), field.end());
    });
    std::size_t size = 0;
    for (const std::string_view each : key.runs_) size += each.size();
    return is_usual && size <= kLongest ? std::optional<KindKey>(key) : std::nullopt;
  }

  std::uint64_t hash() const {
    std::uint64_t hash = mixed(0, hash_name(op_));
    for (const std::string_view run : runs_) hash = run.empty() ? hash : mixed(hash, hash_name(run));
    return hash;
  }
  bool operator==(const KindKey& other) const {
    return op_ == other.op_ && std::equal(runs_, runs_ + kRuns, other.runs_);
  }

 private:
  static constexpr std::size_t kRuns = 3;

  void extend(std::size_t run, const std::byte* first, const std::byte* last) {
    runs_[run] = Bytes(first - runs_[run].size(), runs_[run].size() + distance(first, last)).text();
  }

  // The part of an attr that is not compared, if any.
  static Bytes left_out(std::string_view op, std::string_view attr, Bytes field) {
    if (attr == "_class") {
      const std::optional<Bytes> list = sole_member(field, pb::AttrValue::list);
      return list && has_only_strings(*list) ? field : Bytes();
    }
    if (field.size() <= kLongestComparedContent || attr != "value" || op != "Const") return {};
    const Bytes tensor = sole_member(field, pb::AttrValue::tensor).value_or(Bytes());
    const Bytes content = Cursor(tensor).last(sized_tag(pb::TensorProto::tensor_content)).body;
    return content.size() > kLongestComparedContent || is_float_matrix(tensor) ? content : Bytes();
  }

  // Whether a tensor is just a float dtype, two or more sizes, and its content.
  static bool is_float_matrix(Bytes tensor) {
    if (head(tensor.text(), 2) != "\x08\x01" && head(tensor.text(), 2) != "\x08\x02") return false;
    ShortFields fields(tail(tensor.text(), 2));
    Bytes shape, skipped;
    if (!fields.take(pb::TensorProto::tensor_shape, shape) || !fields.take(pb::TensorProto::tensor_content, skipped))
      return false;
    ShortFields sizes(shape);
    return fields.is_done() && sizes.take(pb::TensorShapeProto::dim, skipped) &&
           sizes.take(pb::TensorShapeProto::dim, skipped);
  }

  // The message with this number in an attr's value, if that holds nothing else.
  static std::optional<Bytes> sole_member(Bytes field, std::uint32_t number) {
    Bytes body;
    ShortFields(field).take(pb::NodeDef::attr, body);
    ShortFields entry(body);
    if (!entry.take(MapEntry::key, body) || !entry.take(MapEntry::value, body)) return std::nullopt;
    ShortFields value(body);
    return value.take(number, body) && value.is_done() ? std::optional<Bytes>(body) : std::nullopt;
  }

  static bool has_only_strings(Bytes list) {
    ShortFields items(list);
    for (Bytes item; items.take(pb::AttrValueListValue::s, item);) {
    }
    return items.is_done();
  }

  std::string_view op_;
  std::string_view runs_[kRuns];
};

}  // namespace tfgraph_lite::detail
