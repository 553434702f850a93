#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/schema/format.hpp"
#include "tfgraph_lite/schema/verify.hpp"

namespace tfgraph_lite {

/// The container that a text holds, told by its first field; or `Errc::not_a_model`.
/// The start of a file is enough.
Result<Format> detect_text_format(std::string_view text);

/// Turns text format into the binary form, which `verify` accepts. An error gives the line, column and field.
/// An expanded `Any` of an unknown type is an error, unless `warnings` is given to note that its contents were dropped.
Result<std::string> parse_text(std::string_view text, Format format, Warnings* warnings = nullptr,
                               const Limits& limits = {});

namespace detail {

/// The same. It sets `other_reading` if the text has an escape that Python's parser reads differently.
Result<std::string> parse_text_noting(std::string_view text, Format format, Warnings* warnings, const Limits& limits,
                                      std::string& other_reading);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/text/detail/parse.ipp"
#endif
