// tfgraph_lite with its export to ONNX. A program that includes only tfgraph_lite.hpp pays nothing for that.
#pragma once

#include "tfgraph_lite/tfgraph_lite.hpp"

// <windows.h> and Arduino define these as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "tfgraph_lite/onnx/export.hpp"

#pragma pop_macro("min")
#pragma pop_macro("max")
