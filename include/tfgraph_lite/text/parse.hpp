#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/schema/format.hpp"
#include "tfgraph_lite/text/parser.hpp"

namespace tfgraph_lite {

/// The container that a text holds, told by its first field; or `Errc::not_a_model`.
/// The start of a file is enough.
inline Result<Format> detect_text_format(std::string_view text) {
  detail::TextScanner scanner(text);
  const std::string_view name = scanner.take_name();
  const char next = scanner.peek();
  for (const Format format : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    const detail::FieldInfo* field = find_named(message_info(detail::root_message(format)).fields, name);
    if (field == nullptr) continue;
    if (next == ':' || (field->type == detail::FieldType::message && detail::contains("{<[", {&next, 1})))
      return format;
  }
  return Error(Errc::not_a_model);
}

/// Turns text format into the binary form, which `verify` accepts. An error gives the line, column and field.
/// An expanded `Any` of an unknown type is an error, unless `warnings` is given to note that its contents were dropped.
inline Result<std::string> parse_text(std::string_view text, Format format, Warnings* warnings = nullptr,
                                      const Limits& limits = {}) {
  return detail::TextParser(text, limits, warnings).run(detail::root_message(format));
}

}  // namespace tfgraph_lite
