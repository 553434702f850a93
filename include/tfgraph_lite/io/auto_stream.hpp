#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/stream/hosted/auto_stream.hpp"
