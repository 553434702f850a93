#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/generated.hpp"
#include "tfgraph_lite/analyze/detail/diff/lists.hpp"
#include "tfgraph_lite/analyze/detail/diff/matching.hpp"
#include "tfgraph_lite/analyze/detail/diff/values.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/weights/roles.hpp"

namespace tfgraph_lite::detail::diffing {

/// Hashes what it is given, wherever the pieces end.
class DigestSink final : public Sink {
 public:
  Status write(Bytes piece) override {
    for (const std::byte byte : piece) value = (value ^ to_unsigned(byte)) * 0x100000001b3 + 1;
    return {};
  }

  std::uint64_t value = 0;
};

/// Pairs variables by key. Keras also saves a set of them, in an order that changes from run to run, so those are
/// paired by their own names, or else by their values, or else by their type.
class CheckpointDiff {
 public:
  CheckpointDiff(const Checkpoint& first, const Checkpoint& second) : first_(first), second_(second) {}

  Result<std::vector<Difference>> run() {
    const auto key_of = [](const Variable& variable) { return std::string_view(variable.key); };
    for_each_key<Variable>(first_.variables(), second_.variables(), key_of, [&](const Variable* a, const Variable* b) {
      const Variable& one = a != nullptr ? *a : *b;
      if (one.key != "_CHECKPOINTABLE_OBJECT_GRAPH" && !is_in_set(one)) compare(a, b);  // That only lists the others.
    });
    Array<Member> set = set_of(first_), other_set = set_of(second_);
    for (const bool by_name : {true, false}) {
      for (const bool by_values : {true, false}) pair_up(set, other_set, by_name, by_values);
    }
    for (const Member& member : set) compare(member.variable, nullptr);
    for (const Member& member : other_set) compare(nullptr, member.variable);
    if (!status_) return status_.error();
    return std::move(found_);
  }

 private:
  struct Member {
    const Variable* variable = nullptr;
    std::string name;
    bool has_own_name = false;  // No other of the set has it.
  };

  static bool has_values(const Variable& variable) {
    return variable.type.dtype == DType::string || number_format(variable.type.dtype).bits != 0;
  }

  static bool is_in_set(const Variable& variable) {
    return head(variable.key, variable.key.find('/')) == kKerasVariableSet;
  }

  static Array<Member> set_of(const Checkpoint& checkpoint) {
    const Span<const Variable> all = checkpoint.variables();
    Array<Member> set;
    if (!any_of(all, is_in_set)) return set;
    const Result<std::vector<VariableInfo>> infos = describe_variables(checkpoint);
    Table<std::size_t> counts;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!is_in_set(all[i])) continue;
      set.push_back({&all[i], infos && (*infos)[i].name != all[i].key ? (*infos)[i].name : std::string()});
      ++counts[set.back().name];
    }
    for (Member& member : set) member.has_own_name = counts[member.name] == 1;
    return set;
  }

  std::uint64_t digest_of(const Checkpoint& checkpoint, const Member& member, bool by_name, bool by_values) {
    DigestSink sink;
    if (status_ && by_values && !(by_name && member.has_own_name) && has_values(*member.variable))
      status_ = checkpoint.write_content(*member.variable, sink);
    return Digest{sink.value}
        .add(to_string(member.variable->type))
        .add(by_name ? std::string_view(member.name) : "")
        .value;
  }

  // Compares those that it can pair, and leaves the others.
  void pair_up(Array<Member>& set, Array<Member>& other_set, bool by_name, bool by_values) {
    MatchPool pool;
    const std::vector<std::uint32_t> partners(other_set.size(), kNoNode);
    for (std::uint32_t i = 0; i < other_set.size(); ++i)
      pool.add(digest_of(second_, other_set[i], by_name, by_values), i);
    for (Member& member : std::exchange(set, {})) {
      const std::uint32_t partner = pool.take(digest_of(first_, member, by_name, by_values), partners);
      if (partner == kNoNode) {
        set.push_back(std::move(member));
      } else {
        compare(member.variable, std::exchange(other_set[partner].variable, nullptr));
      }
    }
    for (Member& member : std::exchange(other_set, {})) {
      if (member.variable != nullptr) other_set.push_back(std::move(member));
    }
  }

  // Either may be null.
  void compare(const Variable* a, const Variable* b) {
    const Variable& one = a != nullptr ? *a : *b;
    Difference difference{DifferenceKind::weight_changed, one.key, {}, {}, to_string(one.type), {}};
    if (a == nullptr || b == nullptr) {
      difference.kind = a != nullptr ? DifferenceKind::weight_removed : DifferenceKind::weight_added;
    } else if (a->type != b->type) {
      difference.message = became(to_string(a->type), to_string(b->type));
    } else if (!status_ || !differ(*a, *b, difference)) {
      return;
    }
    if (b != nullptr && b->key != one.key) difference.new_name = b->key;
    found_.push_back(std::move(difference));
  }

  bool differ(const Variable& a, const Variable& b, Difference& difference) {
    if (!has_values(a)) {  // A variant, such as an iterator's state, is opaque.
      const VariableStorage &ours = Access::storage(a), &theirs = Access::storage(b);
      return ours.size != theirs.size || ours.masked_crc != theirs.masked_crc;
    }
    const Result<std::uint64_t> size = first_.content_size(a), other_size = second_.content_size(b);
    if (!size || !other_size) status_ = (size ? other_size : size).error();
    if (!status_ || *size != *other_size) return true;
    ValueChange change;
    VariableComparer comparer(second_, b, *size, change);
    status_ = first_.write_content(a, comparer);
    if (a.type.dtype != DType::string) difference.values = change;
    return change.changed != 0;
  }

  const Checkpoint& first_;
  const Checkpoint& second_;
  std::vector<Difference> found_;
  Status status_;
};

}  // namespace tfgraph_lite::detail::diffing
