#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/rewrite/released.hpp"
