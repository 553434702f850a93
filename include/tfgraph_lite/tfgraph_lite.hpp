// tfgraph_lite: reads, analyses and rewrites TensorFlow models, without TensorFlow or protobuf.
#pragma once

// The one file that holds the compiled library's definitions has each header include its .ipp file.
#ifdef TFGRAPH_LITE_IMPLEMENTATION
#undef TFGRAPH_LITE_COMPILED
#endif

// <windows.h> and Arduino define these as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/analyze/census.hpp"
#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/analyze/draw.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/base/hosted/json_string.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/core.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/model/objects.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/constant_value.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"
#include "tfgraph_lite/rewrite/inline.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"
#include "tfgraph_lite/rewrite/portable.hpp"
#include "tfgraph_lite/rewrite/prune.hpp"
#include "tfgraph_lite/rewrite/save.hpp"
#include "tfgraph_lite/rewrite/saved_model.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"
#include "tfgraph_lite/rewrite/support.hpp"
#include "tfgraph_lite/stream/hosted/auto_stream.hpp"
#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/text/print.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/protect.hpp"
#include "tfgraph_lite/weights/safetensors.hpp"
#include "tfgraph_lite/weights/weights.hpp"

#pragma pop_macro("min")
#pragma pop_macro("max")
