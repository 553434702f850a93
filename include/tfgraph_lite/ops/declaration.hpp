#pragma once

#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/ops/op_def.hpp"

namespace tfgraph_lite {

/// Reads an op's declaration, which looks like this; `ops/detail/table.hpp` has 1,900 more.
///
///     Top(x: T, rest: N * T) -> (values: T, indices: int32) {T: type in {float32, int32}, N: int >= 1, k: int = 5}
Result<OpDef> parse_op(std::string_view declaration);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/ops/detail/declaration.ipp"
#endif
