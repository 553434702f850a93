#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/weights/bundle/bundle_index.hpp"
