// Takes text to binary and back, and binary to text and back; and loads any input, to reach the wrong-file messages.
// seeds: tests/data/text/*.pbtxt tests/data/odd/graphdef_text/* tests/data/odd/graphdef/[!e]*
// flags: -max_len=4096
#include <optional>
#include <string>

#include "support/fuzz.hpp"
#include "tfgraph_lite/io/detail/diagnose.hpp"
#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace text_fuzzer {

std::string printed(const tfg::ModelView& model) {
  tfg::StringSink text;
  fuzz::require(static_cast<bool>(tfg::print_text(model, text)), "a verified model prints");
  return text.take();
}

tfg::ModelView opened(const tfg::Result<std::string>& bytes, tfg::Format format) {
  fuzz::require(static_cast<bool>(bytes), "printed text parses");
  const tfg::Result<tfg::ModelView> model = tfg::ModelView::open(*bytes, format);
  fuzz::require(static_cast<bool>(model), "parsed text verifies");
  return *model;
}

void check_round_trip(const tfg::ModelView& model) {
  const std::string text = printed(model);
  const tfg::Result<std::string> bytes = tfg::parse_text(text, model.format());
  fuzz::require_same(text, printed(opened(bytes, model.format())), "printed text reads back the same");
  for (const tfg::NodeView& node : model.default_meta_graph().graph().nodes()) {
    fuzz::require(static_cast<bool>(tfg::to_text(node, {false})), "a verified node prints");
  }
}

void check_text(std::string_view text, tfg::Format format) {
  std::vector<std::string> warnings;
  const tfg::Result<std::string> bytes = tfg::parse_text(text, format, &warnings);
  if (bytes) return check_round_trip(opened(bytes, format));
  const tfg::Error& error = bytes.error();
  fuzz::require(error.line() != 0 && error.column() != 0 && error.offset() <= text.size(), "an error has a place");
}

}  // namespace text_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  if (const tfg::Result<tfg::Format> format = tfg::detect_text_format(input.text())) {
    text_fuzzer::check_text(input.text(), *format);
    return 0;
  }
  const tfg::detail::Guess guess = tfg::detail::guess_format(input.bytes());
  const tfg::Status diagnosis = tfg::detail::diagnose(input.bytes(), guess, {});
  fuzz::require(!diagnosis || guess.evidence != tfg::detail::Evidence::none,
                "input with no sign of a graph is refused");
  if (const tfg::Result<tfg::ModelView> model = tfg::ModelView::open(input.bytes(), guess.format)) {
    text_fuzzer::check_round_trip(*model);
  }
  return 0;
}
