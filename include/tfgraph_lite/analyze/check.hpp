#pragma once

#include <vector>

#include "tfgraph_lite/analyze/check_options.hpp"
#include "tfgraph_lite/analyze/problem.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

/// Every problem with the settings, the library, the graph, its shapes and its functions, in that order. It fails only
/// past a limit.
Result<std::vector<Problem>> check(const Model& model, const CheckOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/check.ipp"
#endif
