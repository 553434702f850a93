#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/weights/checkpoint_files.hpp"
