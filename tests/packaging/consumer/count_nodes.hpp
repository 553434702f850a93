#pragma once

#ifdef SINGLE_HEADER
#include SINGLE_HEADER
#else
#include <tfgraph_lite/core.hpp>
#endif

/// Defined in a second translation unit, so that linking finds any definition in the library that is not inline.
int count_nodes(tfgraph_lite::Bytes model);
