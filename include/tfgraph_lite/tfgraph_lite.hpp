// tfgraph_lite: reads, analyses and rewrites TensorFlow models, without TensorFlow or protobuf.
#pragma once

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/core.hpp"
#include "tfgraph_lite/io/auto_stream.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/wire/hosted/error_line.hpp"
