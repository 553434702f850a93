// tfgraph_lite's core: reads and indexes binary TensorFlow models with no heap, exceptions or operating system.
#pragma once

// <windows.h> and Arduino define these as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "tfgraph_lite/base/version.hpp"
#include "tfgraph_lite/graph/index.hpp"
#include "tfgraph_lite/graph/indexer.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/graph/metadata.hpp"
#include "tfgraph_lite/graph/traverse.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/stream/stream.hpp"
#include "tfgraph_lite/stream/visit.hpp"
#include "tfgraph_lite/view/model.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

#pragma pop_macro("min")
#pragma pop_macro("max")
