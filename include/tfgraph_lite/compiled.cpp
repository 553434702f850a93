// The whole of the compiled library, for a build that defines TFGRAPH_LITE_COMPILED in its other files.
#define TFGRAPH_LITE_IMPLEMENTATION
#include "tfgraph_lite/onnx.hpp"
