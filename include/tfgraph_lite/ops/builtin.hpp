#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/ops/declaration.hpp"

namespace tfgraph_lite {

/// The definition of one of TensorFlow's own ops, or null. It is read from the table on first use, from any thread,
/// and lasts for the rest of the program.
const OpDef* builtin_op(std::string_view name);

/// The names of all of TensorFlow's own ops, sorted.
std::vector<std::string_view> builtin_op_names();

namespace detail {

/// As `builtin_op(name) != nullptr`, without reading the definition.
bool is_builtin_op(std::string_view name);

/// Each of TensorFlow's ops has its own row below this.
inline constexpr std::size_t kBuiltinRowLimit = 2048;
/// An op's row, or else `kBuiltinRowLimit`.
std::size_t builtin_row(std::string_view name);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/ops/detail/builtin.ipp"
#endif
