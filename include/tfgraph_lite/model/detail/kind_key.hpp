#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/graph/name_table.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"
#include "tfgraph_lite/model/detail/usual_node.hpp"
#include "tfgraph_lite/wire/detail/cursor.hpp"

namespace tfgraph_lite::detail {

/// Two Const nodes of one kind may differ in their `tensor_content`, if it is longer than this.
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
  bool operator==(const KindKey& other) const { return op_ == other.op_ && runs_ == other.runs_; }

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
    return content.size() > kLongestComparedContent ? content : Bytes();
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
  std::array<std::string_view, kRuns> runs_;
};

}  // namespace tfgraph_lite::detail
