#pragma once

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"
#include "tfgraph_lite/rewrite/inline.hpp"
#include "tfgraph_lite/rewrite/prune.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"

namespace tfgraph_lite {

/// Makes one shape-annotated GraphDef that computes a signature, a saved function or named outputs, with no variables,
/// no calls and no branch that cannot run. It gives the original's results or refuses: where the outputs depend on a
/// write to a variable it is `Errc::unsupported`, and names the node, unless `carries_state` is set.
Result<Frozen> freeze(const Draft& draft, const FreezeOptions& options = {});

namespace detail {

/// For `optimize`, which records shapes only once it is done.
Result<Frozen> freeze_unannotated(const Draft& draft, const FreezeOptions& options);

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/freeze.ipp"
#endif
