#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/weights/bundle/crc32c.hpp"
