#pragma once

#include <vector>

#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace tfgraph_lite {

/// As `find_unsupported` without `options`, but if an op is lacking it also optimizes that part of the model, in
/// memory, to tell which would stay. `selection` replaces what `options` selects, and its shapes are added to the
/// inputs.
Result<Support> find_unsupported(const Draft& draft, const std::vector<SupportedOp>& supported,
                                 const Selection& selection, OptimizeOptions options);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/support.ipp"
#endif
