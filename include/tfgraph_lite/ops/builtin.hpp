#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/ops/declaration.hpp"
#include "tfgraph_lite/ops/table.hpp"

namespace tfgraph_lite {
namespace detail {

inline constexpr std::size_t kBuiltinOpCount = sizeof kOpTable / sizeof *kOpTable;

inline std::string_view declared_name(const char* declaration) { return {declaration, std::strcspn(declaration, "(")}; }

/// The op's row in the table, or null.
inline const char* const* builtin_row(std::string_view name) {
  const Span<const char* const> table = kOpTable;
  const char* const* row =
      std::partition_point(table.begin(), table.end(), [&](const char* op) { return declared_name(op) < name; });
  return row != table.end() && declared_name(*row) == name ? row : nullptr;
}

}  // namespace detail

/// The definition of one of TensorFlow's own ops, or null. It is read from the table on first use, from any thread,
/// and lasts for the rest of the program.
inline const OpDef* builtin_op(std::string_view name) {
  static std::atomic<const OpDef*> parsed[detail::kBuiltinOpCount];
  const char* const* row = detail::builtin_row(name);
  if (row == nullptr) return nullptr;
  std::atomic<const OpDef*>& slot = parsed[row - detail::kOpTable];
  const OpDef* known = slot.load();
  if (known != nullptr) return known;
  auto fresh = std::make_unique<const OpDef>(parse_op(*row).value_or({}));
  return slot.compare_exchange_strong(known, fresh.get()) ? fresh.release() : known;
}

/// The names of all of TensorFlow's own ops, sorted.
inline std::vector<std::string_view> builtin_op_names() {
  std::vector<std::string_view> names;
  for (const char* declaration : detail::kOpTable) names.push_back(detail::declared_name(declaration));
  return names;
}

}  // namespace tfgraph_lite
