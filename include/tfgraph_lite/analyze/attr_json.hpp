#pragma once

#include <string>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/view/attr.hpp"

namespace tfgraph_lite {

struct AttrJsonOptions {
  /// Gives the values of every tensor, and not only of those with up to 64 elements.
  bool with_weights = false;
  Limits limits = {};
};

/// An attr's value as one line of JSON, in the forms that docs/commands.md lists. It fails only where values are
/// asked for that are damaged, left out or past a limit.
Result<std::string> to_json(const AttrView& attr, const AttrJsonOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/attr_json.ipp"
#endif
