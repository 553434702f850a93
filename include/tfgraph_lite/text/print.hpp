#pragma once

#include <string>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/view/model.hpp"

namespace tfgraph_lite {

struct TextOptions {
  /// False puts a comment in place of each tensor's values, for text that is only to be looked at.
  bool with_weights = true;
};

/// Streams a whole model as text format, in memory that does not grow with its weights.
/// Gives a warning for each kind of thing that text cannot carry and that was dropped, such as unknown fields.
Result<Warnings> print_text(const ModelView& model, Sink& sink, const TextOptions& options = {});

/// The fields of one node, in ASCII that is safe to print. It fails only for a malformed node, which `load` never
/// gives.
Result<std::string> to_text(const NodeView& node, const TextOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/text/detail/print.ipp"
#endif
