#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tfgraph_lite/schema/format.hpp"

// libprotobuf's side of text_parity_fuzzer.cpp.
namespace text_parity_fuzzer {

/// The bytes of the message that the text parses to, if it does.
std::optional<std::string> libprotobuf_parse(std::string_view text, tfgraph_lite::Format format);

/// The text of the message that the bytes parse to, without its unknown fields.
std::optional<std::string> libprotobuf_print(std::string_view bytes, tfgraph_lite::Format format);

}  // namespace text_parity_fuzzer
