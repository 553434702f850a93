#pragma once

#include <string>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/text/detail/printer.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Warnings> print_text(const ModelView& model, Sink& sink, const TextOptions& options) {
  detail::TextPrinter printer(model.bytes(), sink, options.with_weights);
  if (Status status = printer.run(detail::root_message(model.format())); !status) return status.error();
  return printer.warnings();
}

TFGRAPH_LITE_DEFINE Result<std::string> to_text(const NodeView& node, const TextOptions& options) {
  StringSink text;
  Status status = detail::verify_message(detail::message_of(node), detail::MessageId::node_def);
  if (status) status = detail::TextPrinter(node.bytes(), text, options.with_weights).run(detail::MessageId::node_def);
  if (!status) return detail::with_node(status.error(), node.name());
  return text.take();
}

}  // namespace tfgraph_lite
