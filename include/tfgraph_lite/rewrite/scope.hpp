#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

/// `x` becomes `scope/x`, `^x` becomes `^scope/x` and `loc:@x` becomes `loc:@scope/x`. The scope may end in a slash.
/// An empty one changes nothing.
std::string prepend_name_scope(std::string_view name, std::string_view scope);

/// Moves the whole graph under a name scope, with its resources, its loops and all that names its nodes, so that copies
/// under different scopes can share a session. An empty scope changes nothing.
Result<Draft> scope(const Draft& draft, std::string_view prefix);

/// The same for the non-empty `shared_name` attrs alone, for a graph that an importer will put under the scope.
Result<Draft> scope_shared_names(const Draft& draft, std::string_view prefix);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/scope.ipp"
#endif
