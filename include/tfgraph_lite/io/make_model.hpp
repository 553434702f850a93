#pragma once

// A released path. Include this instead:
#include "tfgraph_lite/model/make_model.hpp"
