#pragma once

#include <string>

#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/text/printer.hpp"
#include "tfgraph_lite/view/model.hpp"

namespace tfgraph_lite {

struct TextOptions {
  /// False puts a comment in place of each tensor's values, for text that is only to be looked at.
  bool with_weights = true;
};

/// Streams a whole model as text format, in memory that does not grow with its weights.
/// Gives a warning for each kind of thing that text cannot carry and that was dropped, such as unknown fields.
inline Result<Warnings> print_text(const ModelView& model, Sink& sink, const TextOptions& options = {}) {
  detail::TextPrinter printer(model.bytes(), sink, options.with_weights);
  if (Status status = printer.run(detail::root_message(model.format())); !status) return status.error();
  return printer.warnings();
}

/// The fields of one node, in ASCII that is safe to print. It fails only for a malformed node, which `load` never
/// gives.
inline Result<std::string> to_text(const NodeView& node, const TextOptions& options = {}) {
  StringSink text;
  Status status = detail::verify_message(node.message(), detail::MessageId::node_def);
  if (status) status = detail::TextPrinter(node.bytes(), text, options.with_weights).run(detail::MessageId::node_def);
  if (!status) return detail::with_node(status.error(), node.name());
  return text.take();
}

}  // namespace tfgraph_lite
