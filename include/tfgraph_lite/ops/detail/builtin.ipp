#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/graph/name_table.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/ops/detail/table.hpp"

namespace tfgraph_lite {

namespace detail {

inline constexpr std::size_t kBuiltinOpCount = sizeof kOpTable / sizeof *kOpTable;
static_assert(kBuiltinOpCount <= kBuiltinRowLimit);

/// Finds an op's row in the table.
class BuiltinRows {
 public:
  static const BuiltinRows& instance() {
    static const BuiltinRows rows;
    return rows;
  }

  /// `kNoNode` if there is none.
  std::uint32_t find(std::string_view name) const { return table_.find(name, hash_name(name), 0, *this); }
  /// The name in a row.
  std::string_view operator()(std::uint32_t row) const { return names_[row]; }

 private:
  BuiltinRows() : table_(slots_) {
    for (std::uint32_t row = 0; row < kBuiltinOpCount; ++row) {
      names_[row] = {kOpTable[row], std::strcspn(kOpTable[row], "(")};
      table_.insert(row, hash_name(names_[row]), 0, *this);
    }
  }

  std::string_view names_[kBuiltinOpCount];
  std::uint32_t slots_[kBuiltinOpCount * NameTable::kSlotsPerName] = {};
  NameTable table_;
};

TFGRAPH_LITE_DEFINE bool is_builtin_op(std::string_view name) { return BuiltinRows::instance().find(name) != kNoNode; }

TFGRAPH_LITE_DEFINE std::size_t builtin_row(std::string_view name) {
  const std::uint32_t row = BuiltinRows::instance().find(name);
  return row == kNoNode ? kBuiltinRowLimit : row;
}

}  // namespace detail

TFGRAPH_LITE_DEFINE const OpDef* builtin_op(std::string_view name) {
  static std::atomic<const OpDef*> parsed[detail::kBuiltinOpCount];
  const std::uint32_t row = detail::BuiltinRows::instance().find(name);
  if (row == kNoNode) return nullptr;
  std::atomic<const OpDef*>& slot = parsed[row];
  const OpDef* known = slot.load();
  if (known != nullptr) return known;
  Result<OpDef> op = parse_op(detail::kOpTable[row]);
  if (!op) return nullptr;
  auto fresh = std::make_unique<const OpDef>(*std::move(op));
  return slot.compare_exchange_strong(known, fresh.get()) ? fresh.release() : known;
}

TFGRAPH_LITE_DEFINE std::vector<std::string_view> builtin_op_names() {
  std::vector<std::string_view> names;
  for (std::uint32_t row = 0; row < detail::kBuiltinOpCount; ++row)
    names.push_back(detail::BuiltinRows::instance()(row));
  return names;
}

}  // namespace tfgraph_lite
