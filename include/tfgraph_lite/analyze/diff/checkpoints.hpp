#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/diff/lists.hpp"
#include "tfgraph_lite/analyze/diff/matching.hpp"
#include "tfgraph_lite/analyze/diff/values.hpp"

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
/// paired by their values, or else by their type.
class CheckpointDiff {
 public:
  CheckpointDiff(const Checkpoint& first, const Checkpoint& second) : first_(first), second_(second) {}

  Result<std::vector<Difference>> run() {
    std::vector<const Variable*> set, other_set;
    const auto key_of = [](const Variable& variable) { return std::string_view(variable.key); };
    for_each_key<Variable>(first_.variables(), second_.variables(), key_of, [&](const Variable* a, const Variable* b) {
      const std::string_view key = (a != nullptr ? a : b)->key;
      if (key == "_CHECKPOINTABLE_OBJECT_GRAPH") return;  // It only lists the others.
      if (!compare(a, b) || !starts_with(key, "_all_variables/")) return;
      found_.pop_back();
      if (a != nullptr) set.push_back(a);
      if (b != nullptr) other_set.push_back(b);
    });
    for (const bool by_values : {true, false}) pair_up(set, other_set, by_values);
    for (const Variable* variable : set) compare(variable, nullptr);
    for (const Variable* variable : other_set) compare(nullptr, variable);
    if (!status_) return status_.error();
    return std::move(found_);
  }

 private:
  static bool has_values(const Variable& variable) {
    return variable.type.dtype == DType::string || number_format(variable.type.dtype).bits != 0;
  }

  std::uint64_t digest_of(const Checkpoint& checkpoint, const Variable& variable, bool with_values) {
    DigestSink sink;
    if (status_ && with_values && has_values(variable)) status_ = checkpoint.write_content(variable, sink);
    return Digest{sink.value}.add(to_string(variable.type)).value;
  }

  // Compares those that it can pair, and leaves the others.
  void pair_up(std::vector<const Variable*>& set, std::vector<const Variable*>& other_set, bool by_values) {
    Pool pool;
    std::vector<std::uint32_t> partners(other_set.size(), kNoNode);
    for (std::uint32_t i = 0; i < other_set.size(); ++i) pool.add(digest_of(second_, *other_set[i], by_values), i);
    for (const Variable* variable : std::exchange(set, {})) {
      const std::uint32_t partner = pool.take(digest_of(first_, *variable, by_values), partners);
      if (partner == kNoNode) {
        set.push_back(variable);
      } else {
        compare(variable, std::exchange(other_set[partner], nullptr));
      }
    }
    for (const Variable* variable : std::exchange(other_set, {})) {
      if (variable != nullptr) other_set.push_back(variable);
    }
  }

  // True if it has added a difference. Either may be null.
  bool compare(const Variable* a, const Variable* b) {
    const Variable& one = a != nullptr ? *a : *b;
    Difference difference{DifferenceKind::weight_changed, one.key, {}, {}, to_string(one.type), {}};
    if (a == nullptr || b == nullptr) {
      difference.kind = a != nullptr ? DifferenceKind::weight_removed : DifferenceKind::weight_added;
    } else if (a->type != b->type) {
      difference.message = became(to_string(a->type), to_string(b->type));
    } else if (!status_ || !has_values(one) || !differ(*a, *b, difference)) {
      return false;
    }
    if (b != nullptr && b->key != one.key) difference.new_name = b->key;
    found_.push_back(std::move(difference));
    return true;
  }

  bool differ(const Variable& a, const Variable& b, Difference& difference) {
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
