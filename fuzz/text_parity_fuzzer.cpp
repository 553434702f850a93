// Holds the text parser and printer against libprotobuf's: the same texts are accepted, with the same meaning, and the
// same text is printed.
// seeds: tests/data/text/*.pbtxt tests/data/odd/graphdef_text/*.pbtxt tests/data/odd/graphdef/[!e]*
// flags: -max_len=4096
#include <optional>
#include <string>

#include "support/fuzz.hpp"
#include "support/text_parity.hpp"
#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace text_parity_fuzzer {

using tfg::detail::contains;

// These come from a later TensorFlow than the one whose schema libprotobuf has.
bool names_later_dtype(std::string_view text) {
  return contains(text, "DT_INT2") || contains(text, "DT_UINT2") || contains(text, "DT_FLOAT4_E2M1FN");
}

void compare_printers(tfg::Bytes bytes, tfg::Format format) {
  const tfg::Result<tfg::ModelView> model = tfg::ModelView::open(bytes, format);
  if (!model) return;
  tfg::StringSink sink;
  fuzz::require(static_cast<bool>(tfg::print_text(*model, sink)), "a verified model prints");
  const std::string ours = sink.take();
  const std::string theirs = libprotobuf_print(bytes.text(), format).value_or("refused");
  // libprotobuf also expands an Any whose bytes that changes.
  if (contains(ours, "type_url: ") && contains(theirs, " [")) return;
  if (names_later_dtype(ours)) return;
  fuzz::require_same(ours, theirs, "both print the same text");
}

// The differences that docs/start.md lists.
bool may_differ(std::string_view text, const tfg::Error& error) {
  return error.code() == tfg::Errc::bad_utf8 || error.code() == tfg::Errc::too_deep ||
         error.code() == tfg::Errc::unsupported || tfg::detail::starts_with(text, "\xef\xbb\xbf") ||
         (contains(text, "#") && contains(text, "\r")) || contains(error.cause(), "no field 'attributes'") ||
         contains(error.cause(), "'\\U001") || names_later_dtype(text);
}

void compare_parsers(std::string_view text, tfg::Format format) {
  const tfg::Result<std::string> ours = tfg::parse_text(text, format);
  if (may_differ(text, ours.error())) return;
  const std::optional<std::string> theirs = libprotobuf_parse(text, format);
  fuzz::require_same(ours     ? "accepted"
                     : theirs ? ours.error().cause()
                              : "",
                     theirs ? "accepted" : "", "both accept the same texts");
  if (!ours || !theirs) return;
  fuzz::require_same(libprotobuf_print(*ours, format).value_or("refused"),
                     libprotobuf_print(*theirs, format).value_or(""), "both read the same message");
  compare_printers(*ours, format);
}

}  // namespace text_parity_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz::Input input(data, size);
  if (const tfg::Result<tfg::Format> format = tfg::detect_text_format(input.text())) {
    text_parity_fuzzer::compare_parsers(input.text(), *format);
  } else {
    text_parity_fuzzer::compare_printers(input.bytes(), tfg::detect_format(input.bytes()).value_or({}));
  }
  return 0;
}
