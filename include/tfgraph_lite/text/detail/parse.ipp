#pragma once

#include <algorithm>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/text/detail/parser.hpp"
#include "tfgraph_lite/text/parse.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Format> detect_text_format(std::string_view text) {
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

TFGRAPH_LITE_DEFINE Result<std::string> parse_text(std::string_view text, Format format, Warnings* warnings,
                                                   const Limits& limits) {
  return detail::TextParser(text, limits, warnings).run(detail::root_message(format));
}

TFGRAPH_LITE_DEFINE Result<std::string> detail::parse_text_noting(std::string_view text, Format format,
                                                                  Warnings* warnings, const Limits& limits,
                                                                  std::string& other_reading) {
  TextParser parser(text, limits, warnings);
  Result<std::string> bytes = parser.run(root_message(format));
  if (const char* const escape = parser.odd_escape()) {
    other_reading = concat("line ", 1 + std::count(text.data(), escape, '\n'), " has the escape ",
                           std::string_view(escape, 2), ", which parsers read differently");
  }
  return bytes;
}

}  // namespace tfgraph_lite
